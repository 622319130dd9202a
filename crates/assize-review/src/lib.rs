//! `assize review`: pack the evidence, deliberate within limits, decide in code.

mod answer;
mod batches;
mod board;
pub mod checks;
mod evidence;
mod input;
mod instructions;
mod interim;
mod listing;
mod memory;
mod merge;
mod objections;
mod opinion;
mod options;
mod packages;
mod placement;
mod places;
mod plan;
mod preview;
mod prompt;
mod raised;
mod reading;
mod record;
mod refutation;
mod reviewer;
mod run;
mod tools;
mod verifier;
mod verifying;
mod waivers;

pub use board::outcome as board_outcome;
pub use input::{Files, Input};
pub use interim::Interim;
pub use memory::{since_audit, since_record};
pub use opinion::{is_kept, withdraws};
pub use options::Options;
pub use preview::{PlannedRequest, Preview, preview};
pub use record::{Report, is_outage};
pub use reviewer::{Chosen, Models, Reviewer};
pub use run::{conduct, review, review_watched};
pub use verifier::is_refuted_by;

assize_core::catalog!();
