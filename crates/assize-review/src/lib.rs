//! Reviews a change. Start reading at `pipeline.rs`, which calls one module for each stage:
//!
//! ```text
//! load → scan → plan → ask → reconcile → confirm → decide → record
//! ```
//!
//! A stage takes what it needs and returns a value. The other modules serve several stages: `memory` follows an
//! earlier review, `prompt` writes what a model is sent, and `findings` gives fingerprints.

// The stages.
mod ask;
mod confirm;
mod decide;
mod load;
mod plan;
mod reconcile;
mod record;
mod scan;

// What runs the stages.
mod interim;
mod pipeline;
mod preview;

// What the stages share.
mod findings;
mod memory;
mod notes;
mod options;
mod prompt;
mod reviewers;
mod tools;

pub use ask::{drops_an_objection, keeps_blocking_issues};
pub use confirm::{Repetition, board_outcome, confirm_again, repeat_tests};
pub use decide::recount;
pub use interim::{Interim, unfinished_audit};
pub use load::{ChangeSource, Loaded, describe_gate_rules, load_from};
pub use memory::{since_audit, since_record};
pub use options::Options;
pub use pipeline::{check, review};
pub use preview::{PlannedRequest, Preview, preview};
pub use record::Report;
pub use reviewers::{ChosenModels, Reviewers};
pub use scan::RecordedScans;

assize_core::catalog!();
