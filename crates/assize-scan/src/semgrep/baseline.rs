//! Tells the results that a change causes on unchanged lines from those that the old version already had.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::Finding;

use super::report::LocatedResult;
use crate::Target;

/// Both versions of one file.
#[derive(Clone, Copy)]
pub(super) struct Versions<'a> {
    pub old: Target<'a>,
    pub new: Target<'a>,
}

/// Identifies a result in both versions of a file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ResultKey<'a> {
    /// The path after the change.
    path: &'a str,
    rule: &'a str,
    /// The first and the last line, as [`UnchangedLines`] numbers them.
    lines: [u32; 2],
    column: Option<u32>,
}

impl<'a> ResultKey<'a> {
    fn new(result: &'a LocatedResult, path: &'a str, unchanged: &UnchangedLines) -> Self {
        let Finding { rule, line, end_line, .. } = &result.finding;
        Self { path, rule, lines: [unchanged.number(*line), unchanged.number(*end_line)], column: result.column }
    }
}

/// Returns the findings of `new_results` that have no counterpart in `old_results`.
pub(super) fn introduced(
    files: &[Versions<'_>],
    old_results: &[LocatedResult],
    new_results: &[LocatedResult],
) -> Vec<Finding> {
    let by_old_path: BTreeMap<_, _> =
        files.iter().map(|file| (file.old.path, (file, UnchangedLines::of(file.old)))).collect();
    let mut existing = BTreeSet::new();
    for result in old_results {
        let Some((file, unchanged)) = by_old_path.get(result.finding.file.as_str()) else { continue };
        // In an old version, the "added" lines are those that the change removes.
        let is_removed = |line: u32| file.old.adds_any(line, line);
        if !is_removed(result.finding.line) && !is_removed(result.finding.end_line) {
            existing.insert(ResultKey::new(result, file.new.path, unchanged));
        }
    }

    let by_new_path: BTreeMap<_, _> = files.iter().map(|file| (file.new.path, UnchangedLines::of(file.new))).collect();
    let mut findings = Vec::new();
    for result in new_results {
        let path = result.finding.file.as_str();
        if !existing.contains(&ResultKey::new(result, path, &by_new_path[path])) {
            findings.push(result.finding.clone());
        }
    }
    findings
}

/// Numbers only the unchanged lines of a file, so that such a line has the same number in both versions.
struct UnchangedLines {
    /// The end of each changed range, and how many lines have changed up to there.
    changed: Vec<(u32, u32)>,
}

impl UnchangedLines {
    fn of(target: Target<'_>) -> Self {
        let mut changed = Vec::new();
        let mut count = 0;
        for range in target.added {
            count += range.len() as u32;
            changed.push((range.end, count));
        }
        Self { changed }
    }

    fn number(&self, line: u32) -> u32 {
        let before = &self.changed[..self.changed.partition_point(|(end, _)| *end <= line)];
        line - before.last().map_or(0, |(_, count)| *count)
    }
}
