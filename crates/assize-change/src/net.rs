//! Counts the lines of code that a change adds, minus the lines that it removes. A line that only moves cancels out.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use assize_core::finding::Side;
use assize_core::memory::Baseline;
use assize_core::short_hash;
use assize_secrets::without_numbers;
use assize_syntax::{SPACE_IN_STRING, is_prose};

use crate::file::FileChange;
use crate::version::Version;
use crate::workspace::Workspace;

const HASH_DIGITS: usize = 6;

/// For the hash of each line of code, how many copies of the line were added. A negative count means removed.
#[derive(Clone, Default)]
pub struct NetEdits(BTreeMap<String, i64>);

/// Hashes a line of code, ignoring its white space. The caller must already have removed any comment.
fn line_hash(line: &str) -> String {
    let code = without_numbers(line).replace(|c: char| c.is_whitespace() || c == SPACE_IN_STRING, "");
    short_hash(code)[..HASH_DIGITS].to_owned()
}

/// Returns the number and the code of each line that the change adds (on the new side) or removes (on the old side).
///
/// Prose files, comments, and lines that have no letter or digit are left out.
pub fn edited_code(file: &FileChange, side: Side) -> Vec<(u32, &str)> {
    let ranges = if side == Side::New { file.added.clone() } else { file.removed() };
    if ranges.is_empty() || is_prose(file.path()) {
        return Vec::new();
    }
    let code_lines = file.version(side).code_only(file.path());
    ranges
        .into_iter()
        .flatten()
        .filter_map(|number| Some((number, code_lines.get(number as usize - 1)?.as_str())))
        .filter(|(_, code)| code.contains(char::is_alphanumeric))
        .collect()
}

/// Returns the lines of the new version at which the change edits code, and not only comments or spaces within lines.
///
/// A removal counts for the line before it, or for the first line.
pub(crate) fn lines_with_code_edits(file: &FileChange) -> BTreeSet<u32> {
    let mut lines = BTreeSet::new();
    for edit in &file.edits {
        if indented_code(file, &file.old, &edit.old) == indented_code(file, &file.new, &edit.new) {
            continue;
        }
        if edit.new.is_empty() {
            lines.insert(edit.new.start.max(1));
        }
        lines.extend(edit.new.start + 1..=edit.new.end);
    }
    lines
}

/// The code of these zero-based `lines`, with the indentation of its first line.
fn indented_code(file: &FileChange, version: &Version, lines: &Range<u32>) -> String {
    let all_code = version.code_only(file.path());
    let mut text = String::new();
    for index in lines.clone() {
        let Some(code) = all_code.get(index as usize).filter(|code| !code.is_empty()) else { continue };
        if text.is_empty() {
            text.extend(version.shown().line(index + 1).chars().take_while(|c| c.is_whitespace()));
        }
        text.push_str(code);
    }
    text
}

impl NetEdits {
    /// Counts the edits to the files that the model reviews.
    pub fn of(workspace: &Workspace) -> Self {
        let mut net = Self::default();
        for (side, sign) in [(Side::New, 1), (Side::Old, -1)] {
            for (_, code) in workspace.files_to_review().flat_map(|file| edited_code(file, side)) {
                net.add(line_hash(code), sign);
            }
        }
        net
    }

    /// Parses the stored form that [`Self::write`] produces.
    pub fn read(baseline: &Baseline) -> Self {
        let mut net = Self::default();
        for (hashes, sign) in [(&baseline.added, 1), (&baseline.removed, -1)] {
            for hash in hashes.as_bytes().chunks(HASH_DIGITS).filter_map(|hash| str::from_utf8(hash).ok()) {
                net.add(hash.to_owned(), sign);
            }
        }
        net
    }

    /// Returns the stored form: the hashes joined together, each repeated once for every copy of its line.
    pub fn write(&self) -> Baseline {
        let hashes_with_sign =
            |sign: i64| self.0.iter().map(|(hash, count)| hash.repeat((count * sign).max(0) as usize)).collect();
        Baseline { added: hashes_with_sign(1), removed: hashes_with_sign(-1) }
    }

    /// Adds the counts of `other` if `sign` is 1, or subtracts them if `sign` is -1.
    pub fn plus(mut self, other: &Self, sign: i64) -> Self {
        for (hash, count) in &other.0 {
            self.add(hash.clone(), count * sign);
        }
        self
    }

    /// Whether more copies of `line` were added than removed. `line` must have no comment.
    pub fn adds_line(&self, line: &str) -> bool {
        self.0.get(&line_hash(line)).is_some_and(|count| *count > 0)
    }

    /// Whether any line had more copies added than removed.
    pub fn adds_any_line(&self) -> bool {
        self.0.values().any(|count| *count > 0)
    }

    /// Whether any line had more copies removed than added.
    pub fn removes_any_line(&self) -> bool {
        self.0.values().any(|count| *count < 0)
    }

    fn add(&mut self, hash: String, count: i64) {
        *self.0.entry(hash).or_default() += count;
    }
}
