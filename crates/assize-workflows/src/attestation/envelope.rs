//! The DSSE (Dead Simple Signing Envelope) format, which wraps a statement together with its signatures.

use std::path::Path;

use assize_core::text::decode;
use assize_host::Refusal;
use assize_host::files::read_file;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use serde::{Deserialize, Serialize};

use super::keys::{PublicKey, SigningKey};
use super::statement::Statement;

const MAX_BYTES: u64 = 16 << 20;
const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
/// Checking a signature takes a pass over the payload, so further signatures are ignored.
const MAX_SIGNATURES: usize = 32;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Envelope {
    payload_type: String,
    payload: String,
    signatures: Vec<Signature>,
}

#[derive(Serialize, Deserialize)]
struct Signature {
    sig: String,
}

/// Why no statement could be taken from an envelope.
pub(crate) enum OpenError {
    /// The envelope or its statement is malformed. The text is the parser's error.
    Damaged(String),
    /// The envelope has no valid signature by the key.
    NotSigned,
}

impl From<serde_json::Error> for OpenError {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl Envelope {
    /// Signs a statement, and returns its envelope as one line of JSON.
    pub(super) fn seal(statement: &Statement, key: &SigningKey) -> Result<String, String> {
        let payload = serde_json::to_vec(statement).map_err(|error| error.to_string())?;
        let signature = key.sign(&signed_bytes(&payload)).ok_or("the system gives no random numbers")?;
        let envelope = Self {
            payload_type: PAYLOAD_TYPE.to_owned(),
            payload: STANDARD.encode(payload),
            signatures: vec![Signature { sig: STANDARD.encode(signature) }],
        };
        serde_json::to_string(&envelope).map(|json| json + "\n").map_err(|error| error.to_string())
    }

    /// Reads an envelope. The outer error is an unreadable file, and the inner error is a file of another format.
    pub(crate) fn read(path: &Path) -> Result<Result<Self, OpenError>, Refusal> {
        Ok(serde_json::from_str(&decode(&read_file(path, MAX_BYTES)?)).map_err(OpenError::from))
    }

    /// Verifies the signature, and only then parses the statement.
    pub(crate) fn open(&self, key: &PublicKey) -> Result<Statement, OpenError> {
        if self.payload_type != PAYLOAD_TYPE {
            return Err(OpenError::NotSigned);
        }
        let payload = from_base64(&self.payload).ok_or(OpenError::NotSigned)?;
        let message = signed_bytes(&payload);
        let mut signatures =
            self.signatures.iter().take(MAX_SIGNATURES).filter_map(|signature| from_base64(&signature.sig));
        if !signatures.any(|signature| key.verify(&message, &signature)) {
            return Err(OpenError::NotSigned);
        }
        Ok(serde_json::from_slice(&payload)?)
    }
}

/// Decodes standard or URL-safe base64. DSSE allows both.
fn from_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD.decode(text).or_else(|_| URL_SAFE.decode(text)).ok()
}

/// Returns the bytes that are signed, which DSSE calls the pre-authentication encoding.
fn signed_bytes(payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), payload.len()).as_bytes(), payload].concat()
}
