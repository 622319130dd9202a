//! Checks that an audit accounts for every changed file and every required scanner.

use std::collections::{BTreeMap, BTreeSet};

use assize_change::{FileChange, Treatment, redacted_path};
use assize_core::coverage::Skip;
use assize_git::ChangedFile;

use super::reloaded::ReloadedReview;

/// Whether the coverage lists exactly the changed paths, and ignores no file that has to be reviewed.
pub(super) fn is_plausible(review: &ReloadedReview<'_>) -> bool {
    let coverage = &review.audit.coverage;
    let change = &review.loaded.change;
    let reviewed: BTreeSet<String> = coverage.reviewed.iter().map(|path| redacted_path(path)).collect();
    let unreviewed: BTreeSet<String> = coverage.unreviewed.iter().map(|skipped| redacted_path(&skipped.path)).collect();
    let ignored: BTreeMap<String, &str> =
        coverage.ignored.iter().map(|skipped| (redacted_path(&skipped.path), skipped.reason.as_str())).collect();
    let with_same_content: BTreeSet<&str> =
        change.git.files.iter().filter(|file| has_same_content(file)).map(|file| file.path.as_str()).collect();

    for file in change.workspace.files.iter() {
        let path = redacted_path(file.path());
        if file.moved_to.is_some() || unreviewed.contains(&path) {
            continue;
        }
        let is_pure_rename =
            file.git.renamed_from.is_some() && (review.is_rebuilt || with_same_content.contains(file.path()));
        let is_listed_correctly = match ignored.get(&path) {
            Some(reason) => may_be_ignored(file, reason, is_pure_rename),
            None => reviewed.contains(&path) && !must_be_unreviewed(file),
        };
        if !is_listed_correctly {
            return false;
        }
    }
    let changed: BTreeSet<String> = change.workspace.files.iter().map(|file| redacted_path(file.path())).collect();
    reviewed.iter().chain(&unreviewed).chain(ignored.keys()).all(|path| changed.contains(path))
}

fn has_same_content(file: &ChangedFile) -> bool {
    file.old.as_ref().map(|entry| entry.id) == file.new.as_ref().map(|entry| entry.id)
}

/// Whether a review could have listed `file` as ignored for `reason`.
fn may_be_ignored(file: &FileChange, reason: &str, is_pure_rename: bool) -> bool {
    if reason == Skip::Rename.as_str() && is_pure_rename {
        return true;
    }
    if file.treatment == Treatment::Review {
        // Earlier releases gave no lockfile to the model.
        let is_lockfile = reason == Skip::Lockfile.as_str() && assize_scan::is_lockfile(file.path());
        return is_lockfile || reason == Skip::Sampled.as_str() && file.is_sampled();
    }
    !must_be_unreviewed(file)
}

/// Whether `file` cannot be reviewed, so that a record has to list it as unreviewed.
fn must_be_unreviewed(file: &FileChange) -> bool {
    matches!(file.treatment, Treatment::Unreviewable(_))
}

/// Whether the record has a scan by each scanner that had to run.
pub(super) fn has_every_required_scan(review: &ReloadedReview<'_>) -> bool {
    let required = review.loaded.settings.due_scanners(review.recorded.model.is_some());
    required.iter().all(|name| review.recorded.scans.contains_key(*name))
}
