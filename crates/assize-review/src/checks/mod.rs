//! Scans, fingerprints and the checklist, which is the only way into the gate.

mod checklist;
mod conceal;
mod gate_files;
mod history;
mod identity;
mod loosening;
mod scans;

pub(crate) use checklist::Unread;
pub use checklist::{Checklist, Decided, Source};
pub(crate) use gate_files::GateChange;
pub use gate_files::describe_gate_rules;
pub(crate) use identity::{by_place, identify};
pub use scans::{RecordedScans, describe};
pub(crate) use scans::{ScanRun, Scans};
