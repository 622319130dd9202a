//! The DSSE envelope.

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
const IN_TOTO: &str = "application/vnd.in-toto+json";
/// Each one costs a pass over the payload.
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

/// Why an envelope gives no statement.
pub(crate) enum Unopened {
    Damaged(String),
    NotSigned,
}

impl From<serde_json::Error> for Unopened {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl Envelope {
    pub(super) fn seal(statement: &Statement, key: &SigningKey) -> Result<String, String> {
        let payload = serde_json::to_vec(statement).map_err(|error| error.to_string())?;
        let signature = key.sign(&signed_bytes(&payload)).ok_or("the system gives no random numbers")?;
        let envelope = Self {
            payload_type: IN_TOTO.to_owned(),
            payload: STANDARD.encode(payload),
            signatures: vec![Signature { sig: STANDARD.encode(signature) }],
        };
        serde_json::to_string(&envelope).map(|json| json + "\n").map_err(|error| error.to_string())
    }

    pub(crate) fn read(path: &Path) -> Result<Result<Self, Unopened>, Refusal> {
        Ok(serde_json::from_str(&decode(&read_file(path, MAX_BYTES)?)).map_err(Unopened::from))
    }

    /// The statement, which is not parsed until its signature holds.
    pub(crate) fn open(&self, key: &PublicKey) -> Result<Statement, Unopened> {
        let payload = from_base64(&self.payload).filter(|_| self.payload_type == IN_TOTO);
        let payload = payload.ok_or(Unopened::NotSigned)?;
        let message = signed_bytes(&payload);
        let mut signatures = self.signatures.iter().take(MAX_SIGNATURES).filter_map(|it| from_base64(&it.sig));
        if !signatures.any(|signature| key.has_signed(&message, &signature)) {
            return Err(Unopened::NotSigned);
        }
        Ok(serde_json::from_slice(&payload)?)
    }
}

/// DSSE allows both alphabets.
fn from_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD.decode(text).or_else(|_| URL_SAFE.decode(text)).ok()
}

/// DSSE's pre-authentication encoding.
fn signed_bytes(payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 {} {IN_TOTO} {} ", IN_TOTO.len(), payload.len()).as_bytes(), payload].concat()
}
