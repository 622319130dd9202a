//! What a check said of one tree, in the same form whatever it printed.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::{Problem, Severity};

use super::failure::Failure;
use super::reach::Reach;

/// One thing that a program reports about a file.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub path: String,
    /// The first and the last line. `None` stands for the whole file.
    pub lines: Option<(u32, u32)>,
    pub column: Option<u32>,
    /// The word that starts in that column.
    pub word: Option<String>,
    pub rule: String,
    pub severity: Severity,
    /// Redacted, and on one line.
    pub message: String,
    pub cwe: Option<u32>,
    pub help: Option<String>,
    /// Whether the program says that a comment suppresses it.
    pub is_suppressed: bool,
}

/// Linters use these rules for a file that they could not read or parse. They apply few other rules to it, or none.
const UNREAD_FILE_RULES: [&str; 6] = ["invalid-syntax", "io-error", "E902", "E999", "E0001", "F0002"];

impl Diagnostic {
    pub(crate) fn new(path: &str, lines: Option<(u32, u32)>, rule: &str, severity: Severity, message: String) -> Self {
        Self {
            path: path.to_owned(),
            lines,
            column: None,
            word: None,
            rule: rule.to_owned(),
            severity,
            message,
            cwe: None,
            help: None,
            is_suppressed: false,
        }
    }

    /// Returns the first line, or zero for the whole file.
    pub(crate) fn line(&self) -> u32 {
        self.lines.map_or(0, |(first, _)| first)
    }

    /// Whether the program gave up on this file, and went on with the others.
    pub(crate) fn is_about_unread_file(&self) -> bool {
        UNREAD_FILE_RULES.contains(&self.rule.as_str()) || self.message.starts_with("Parsing error:")
    }
}

/// The outcome of running a check on one tree.
#[derive(Default)]
pub(crate) struct Reading {
    pub results: Vec<Diagnostic>,
    /// The changed files that the program failed on, each with the first cause.
    pub gaps: BTreeMap<String, String>,
    /// Set if the command ran, and did not pass.
    pub failure: Option<Failure>,
    pub reach: Reach,
    /// Why the command could not run, or its output cannot be used.
    pub problem: Option<Problem>,
    /// The files that the program was given.
    pub given: BTreeSet<String>,
}

impl Reading {
    /// Only the first problem is kept.
    pub(crate) fn fail(&mut self, problem: Problem) {
        self.problem.get_or_insert(problem);
    }

    /// Drops a file's results, and with them a failure that they may be the cause of.
    pub(super) fn drop_results_in(&mut self, path: &str) {
        if self.results.iter().any(|result| result.path == path) {
            self.results.retain(|result| result.path != path);
            self.failure.take_if(|failure| failure.tests.is_empty());
        }
    }

    /// Whether there is anything that the base may have had too.
    pub(super) fn needs_comparing(&self) -> bool {
        !self.results.is_empty() || self.failure.is_some()
    }

    pub(super) fn has_only_failed_tests(&self) -> bool {
        let has_errors = self.results.iter().any(|result| result.severity == Severity::Error);
        !has_errors && self.failure.as_ref().is_some_and(|failure| !failure.tests.is_empty())
    }
}
