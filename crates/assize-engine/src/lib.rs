//! Configuration, tools, deliberation and the review of Assize.
//!
//! This is the library behind the command line. It prints nothing and reads no environment: the caller hands it a
//! [`Host`] and gets a record back.

mod answer;
mod cache;
mod change;
pub mod config;
pub mod council;
mod deliberation;
pub mod doctor;
pub mod eval;
pub mod fix;
mod guidance;
mod host;
pub mod mission;
pub mod pack;
use assize_process::parallel;
mod record;
mod refusal;
pub mod retrieval;
pub mod review;
mod rules;
mod snapshot;
mod tools;
mod verification;

pub use host::{Host, Progress, Silent};
pub use record::Record;
pub use refusal::Refusal;
pub use rules::{RuleDescription, rules};
pub use verification::{Verification, verify};

assize_core::catalog!();
