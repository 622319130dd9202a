//! Configuration, tools, deliberation and the review of Assize.
//!
//! This is the library behind the command line. It prints nothing and reads no environment: the caller hands it a
//! [`Host`] and gets a record back.

pub mod attestation;
mod checks;
pub mod config;
pub mod council;
pub mod doctor;
pub mod eval;
mod files;
pub mod fix;
mod host;
pub mod learn;
mod llm;
pub mod mission;
pub mod pack;
mod refusal;
pub mod retrieval;
pub mod review;
mod rules;
mod verify;
mod workspace;

pub use files::read_record;
pub use host::{Host, Progress, Silent};
pub use refusal::Refusal;
pub use rules::{RuleDescription, rules};
pub use verify::{Verification, VerifyOptions, verify, verify_attestation};

assize_core::catalog!();
