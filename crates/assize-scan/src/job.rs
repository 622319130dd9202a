//! The input and the output of a scanner.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::ops::Range;
use std::time::Instant;

use assize_core::Locale;
use assize_core::gate::Outcome;
use assize_core::text::Lines;
use assize_syntax::is_test_path;

use crate::paths::is_example;

/// One changed file.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    /// The path from the repository's root, with `/` between folders.
    pub path: &'a str,
    /// The new version, not redacted.
    pub text: &'a Lines,
    /// The lines that the change adds: sorted, one-based and half-open.
    pub added: &'a [Range<u32>],
    /// Tells a deleted file from an empty one.
    pub is_deleted: bool,
    /// Says whether product code imports a path that is named like a test. The first call may search the repository.
    pub is_imported: &'a (dyn Fn(&str) -> bool + Sync),
}

impl<'a> Target<'a> {
    /// Creates a file that exists, and that nothing is known to import.
    pub fn new(path: &'a str, text: &'a Lines, added: &'a [Range<u32>]) -> Self {
        Self { path, text, added, is_deleted: false, is_imported: &|_| false }
    }

    /// Whether the file is named like a test, and no product code imports it. This can be slow, so ask it last.
    pub(crate) fn is_test(&self) -> bool {
        is_test_path(self.path) && !(self.is_imported)(self.path)
    }

    /// Whether the file is documentation, an example, a fixture or [a test](Self::is_test).
    pub(crate) fn is_test_or_example(&self) -> bool {
        is_example(self.path) || self.is_test()
    }

    pub(crate) fn has_added_lines(&self) -> bool {
        self.adds_any(1, u32::MAX)
    }

    /// Returns the number and the text of each added line.
    pub(crate) fn added_lines(&self) -> impl Iterator<Item = (u32, &str)> {
        let numbers = self.added.iter().flat_map(|range| range.start..range.end.min(self.text.count() + 1));
        numbers.map(|number| (number, self.text.line(number)))
    }

    /// Whether the change adds any of the lines `first..=last`.
    pub fn adds_any(&self, first: u32, last: u32) -> bool {
        let ranges_before = self.added.partition_point(|range| range.end <= first);
        self.added[ranges_before..]
            .iter()
            .take_while(|range| range.start <= last.max(first))
            .any(|range| !range.is_empty())
    }
}

/// The version of a file before the change.
#[derive(Clone, Copy)]
pub struct OldVersion<'a> {
    /// The old text. Its `added` ranges are the lines that the change removes.
    pub(crate) target: Target<'a>,
}

impl<'a> OldVersion<'a> {
    /// `removed` are the lines that the change takes out of `text`: sorted, one-based and half-open.
    pub fn new(path: &'a str, text: &'a Lines, removed: &'a [Range<u32>]) -> Self {
        Self { target: Target::new(path, text, removed) }
    }
}

/// One scan's input.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub targets: &'a [Target<'a>],
    /// The language of messages.
    pub locale: Locale,
    /// The time at which an unfinished scan is abandoned.
    pub deadline: Option<Instant>,
    /// The whole environment of child processes, `PATH` included, with API keys already removed.
    pub environment: &'a [(OsString, OsString)],
}

impl Job<'_> {
    pub(crate) fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// A scanner's outcome, and the paths that it checked.
#[derive(Clone, Debug)]
pub struct Scan {
    pub outcome: Outcome,
    /// A path that is missing from this set was not checked.
    pub checked: BTreeSet<String>,
    /// The rules that the scanner's edition or version cannot run.
    pub skipped_rules: BTreeSet<String>,
}

impl Scan {
    pub fn new(outcome: Outcome, checked: BTreeSet<String>) -> Self {
        Self { outcome, checked, skipped_rules: BTreeSet::new() }
    }
}

impl From<Outcome> for Scan {
    /// Makes a scan that checked no path.
    fn from(outcome: Outcome) -> Self {
        Self::new(outcome, BTreeSet::new())
    }
}
