//! The commands that build on a review or on a board. Each returns a result for the `assize` crate to print.
//!
//! | module | job |
//! |---|---|
//! | [`mission`] | `assize run`: has a board judge a plan, runs it, and validates the result |
//! | `verify` | `assize verify`: checks a saved record or an attestation |
//! | [`attestation`] | signs and reads the proof that a change was reviewed |
//! | [`eval`] | `assize eval`: scores a model on labelled changes, and mines such changes from a history |
//! | [`learn`] | `assize learn`: drafts review rules from past findings |
//! | [`fix`] | `assize fix`: turns suggested fixes into a patch |
//! | [`doctor`] | `assize doctor`: checks git, the configuration, the scanners and the models |
//! | [`project_tools`] | `assize init`: finds the project's linters, type checkers and test runners |
//! | `rules` | `assize rules`: lists the rules |

pub mod attestation;
pub mod doctor;
pub mod eval;
pub mod fix;
pub mod learn;
pub mod mission;
pub mod project_tools;
mod rules;
mod verify;

pub use rules::{RuleDescription, rules};
pub use verify::{Verification, VerifyOptions, verify, verify_attestation};

assize_core::catalog!();
