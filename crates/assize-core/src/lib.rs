//! Findings, the gate and the records of Assize.
//!
//! Nothing here does I/O, reads a clock or draws a random number.

pub mod audit;
pub mod council;
pub mod coverage;
pub mod finding;
pub mod gate;
pub mod globs;
pub mod json;
pub mod locale;
pub mod markdown;
pub mod memory;
pub mod mission;
pub mod named;
pub mod overrule;
pub mod pack;
pub mod reason;
pub mod record;
mod redacted;
pub mod replay;
pub mod subject;
pub mod text;
pub mod yaml;

pub use finding::{Finding, Origin, Severity};
pub use locale::Locale;
pub use reason::{Problem, Reason};
pub use record::Record;
pub use redacted::{Redacted, RedactedLines};

use sha2::{Digest, Sha256};

/// The SHA-256 of `bytes`, in lower-case hex.
pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The first 16 hex digits of the SHA-256 of `bytes`: the form of every id that Assize shows.
pub fn short_hash(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(bytes)[..8])
}
