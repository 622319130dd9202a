//! Honours the `nosemgrep` comments that the base already had.
//!
//! Semgrep itself is told to heed none, since it would also heed a new one, and one in a string.

use std::collections::{BTreeMap, HashSet};

use assize_core::Finding;

use crate::changed::{Changed, Version, Versions};
use crate::suppressions::Suppressions;
use crate::{OldVersion, Target};

const MARK: &str = "nosem";

pub(super) fn drop_suppressed(
    findings: &mut Vec<Finding>,
    targets: &[Target<'_>],
    old: &BTreeMap<&str, OldVersion<'_>>,
) {
    if findings.is_empty() {
        return;
    }
    let version = |target: &Target<'_>| Version::new(target.path, target.text.text().to_owned());
    let has_mark = |target: &Target<'_>| target.text.text().contains(MARK);
    let mut files = Vec::new();
    for target in targets {
        let before = old.get(target.path).map(|old| &old.target);
        if has_mark(target) || before.is_some_and(has_mark) {
            files.push(Versions::new(before.map(version), Some(version(target))));
        }
    }
    let still_there: HashSet<&str> = targets.iter().map(|target| target.path).collect();
    for (path, OldVersion { target, .. }) in old {
        if !still_there.contains(path) && has_mark(target) {
            files.push(Versions::new(Some(version(target)), None));
        }
    }
    let suppressions = Suppressions::of(&Changed::new(files));
    findings.retain(|found| !suppressions.old_about(&found.file, found.line).any(|text| covers(text, &found.rule)));
}

/// Whether a comment is `nosemgrep` alone, or lists `rule`. A listed id may lack the folders of its file.
fn covers(comment: &str, rule: &str) -> bool {
    let Some((_, rest)) = comment.split_once(MARK) else { return false };
    let Some(list) = rest.trim_start_matches("grep").strip_prefix([':', '=']) else { return true };
    let mut ids = list.split([',', ' ']).filter(|id| !id.is_empty());
    ids.any(|id| rule.strip_suffix(id).is_some_and(|start| start.ends_with([':', '.'])))
}
