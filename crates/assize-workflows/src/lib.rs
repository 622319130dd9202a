//! The commands that build on a review or a board: missions, `verify`, `eval`, `learn`, `fix`, `doctor` and `rules`.

pub mod attestation;
pub mod doctor;
pub mod eval;
pub mod fix;
pub mod learn;
pub mod mission;
mod rules;
mod verify;

pub use rules::{RuleDescription, rules};
pub use verify::{Verification, VerifyOptions, verify, verify_attestation};

assize_core::catalog!();
