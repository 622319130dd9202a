//! Stage 2: runs the built-in scan and the outside scanners, such as Semgrep.

mod built_in;
mod conceal;
mod history;
mod outside;
mod own_check;
mod run;
mod scanners;

use assize_core::memory::Memory;
pub(crate) use history::is_final_version;
pub(crate) use run::ScanRun;
pub use scanners::{RecordedScans, Scanners};

/// Runs the built-in scan and the required scanners side by side, and returns their runs.
///
/// An optional scanner runs now only `with_optional`, or if it ran in the `earlier` review or in the record that is
/// being replayed. The model may not ask for it a second time, and its findings must not vanish.
pub(crate) fn scan<'s>(scanners: &'s Scanners, with_optional: bool, earlier: Option<&Memory>) -> Vec<&'s ScanRun> {
    scanners.run_where(|scanner| {
        scanner.required
            || with_optional
            || earlier.is_some_and(|memory| memory.scanners.contains(&scanner.name))
            || scanners.is_recorded(&scanner.name)
    })
}
