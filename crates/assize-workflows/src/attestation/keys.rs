//! Reads P-256 keys in PEM format. No error message includes any of a key's text.

use std::path::Path;

use assize_core::text::decode;
use assize_host::Refusal;
use assize_host::files::read_file;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_ASN1, ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, UnparsedPublicKey};
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{PrivatePkcs8KeyDer, SubjectPublicKeyInfoDer};

const MAX_KEY_BYTES: u64 = 64 << 10;
/// The DER bytes with which the `SubjectPublicKeyInfo` of every P-256 key starts. The key's curve point follows them.
const P256_KEY_PREFIX: &[u8] =
    b"\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00";

/// The key that signs attestations.
pub struct SigningKey(EcdsaKeyPair);

impl SigningKey {
    /// Parses a private key. The error is the rest of a sentence, which the caller starts with where the key came from.
    pub fn from_pem(pem: &str) -> Result<Self, &'static str> {
        let der = PrivatePkcs8KeyDer::from_pem_slice(normalize_pem(pem).as_bytes()).map_err(|_| {
            if pem.contains("ENCRYPTED") || pem.contains("EC PRIVATE KEY") {
                "is encrypted, or not in PKCS #8; convert it with `openssl pkcs8 -topk8 -nocrypt`"
            } else {
                "is not a private key in PKCS #8 PEM; it takes the key's text with its line breaks, not a file's name"
            }
        })?;
        EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_ASN1_SIGNING, der.secret_pkcs8_der(), &SystemRandom::new())
            .map(Self)
            .map_err(|_| "is not a P-256 key; make one with `openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256`")
    }

    pub(super) fn sign(&self, message: &[u8]) -> Option<Vec<u8>> {
        Some(self.0.sign(&SystemRandom::new(), message).ok()?.as_ref().to_vec())
    }
}

/// The key that verifies attestations.
pub(crate) struct PublicKey(UnparsedPublicKey<Vec<u8>>);

impl PublicKey {
    pub(crate) fn read(path: &Path) -> Result<Self, Refusal> {
        let pem = normalize_pem(&decode(&read_file(path, MAX_KEY_BYTES)?));
        let der = SubjectPublicKeyInfoDer::from_pem_slice(pem.as_bytes()).ok();
        let point = der.as_ref().and_then(|der| der.strip_prefix(P256_KEY_PREFIX)).ok_or_else(|| {
            Refusal::Usage(format!(
                "{} is not a P-256 public key in PEM; `openssl pkey -pubout` writes one",
                path.display()
            ))
        })?;
        Ok(Self(UnparsedPublicKey::new(&ECDSA_P256_SHA256_ASN1, point.to_vec())))
    }

    pub(super) fn verify(&self, message: &[u8], signature: &[u8]) -> bool {
        self.0.verify(message, signature).is_ok()
    }
}

/// Removes indentation and a byte order mark, which a key may have kept when it was pasted into a CI's settings.
fn normalize_pem(pem: &str) -> String {
    pem.trim_start_matches('\u{feff}').lines().flat_map(|line| [line.trim(), "\n"]).collect()
}
