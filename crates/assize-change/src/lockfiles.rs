//! Keeps a lockfile from the model only if a reader has understood all of its change.

use assize_core::coverage::Skip;
use assize_scan::{LockfileReading, OldVersion, Target};

use crate::file::FileChange;
use crate::path_rules::PathRules;
use crate::treatment::Treatment;

/// Says how far the scanner's readers understand the change to `file`.
pub(crate) fn reading(file: &FileChange) -> LockfileReading {
    let old = OldVersion::new(file.old_path(), &file.old.raw, &[]);
    assize_scan::read_lockfile(Target::new(file.path(), &file.new.raw, &file.added), old)
}

/// Whether `file` is a lockfile that the model has to read.
pub(crate) fn needs_review(file: &FileChange, rules: &PathRules) -> bool {
    if file.treatment != Treatment::ScanOnly(Skip::Lockfile) || file.is_deleted() {
        return false;
    }
    // A binary lockfile gets this far only if the base has declared that it is only scanned.
    let is_binary = file.new.raw.text().contains('\0');
    !is_binary && !rules.matches_scan_only(file.path()) && !reading(file).is_complete
}
