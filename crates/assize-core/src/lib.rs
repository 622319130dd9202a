//! The types that all of Assize shares: findings, the gate, and the records that it saves.
//!
//! This crate does no I/O, reads no clock and draws no random numbers.
//!
//! Most structs here are saved as JSON, so renaming a field changes a stored format.

pub mod audit;
pub mod council;
pub mod coverage;
pub mod finding;
pub mod gate;
pub mod globs;
pub mod harm;
pub mod json;
pub mod locale;
pub mod markdown;
pub mod memory;
pub mod mission;
pub mod named;
pub mod overrule;
pub mod pack;
pub mod proof;
pub mod reason;
pub mod record;
mod redacted;
pub mod replay;
pub mod subject;
pub mod test_output;
pub mod text;
pub mod usage;
pub mod yaml;

pub use finding::{Finding, Origin, Severity};
pub use locale::Locale;
pub use reason::{Problem, Reason};
pub use record::Record;
pub use redacted::{Redacted, RedactedLines};

use sha2::{Digest, Sha256};

/// Returns the SHA-256 of `bytes`, in lower-case hex.
pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Returns the first 16 hex digits of the SHA-256 of `bytes`. Every id that Assize shows has this form.
pub fn short_hash(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(bytes)[..8])
}

/// The folders at the root of a repository that hold its configuration, rules and skills.
pub const CONFIG_FOLDERS: [&str; 2] = [".assize", ".aurumcode"];
