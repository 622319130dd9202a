//! The result of `assize verify`.

use assize_core::{Finding, Locale, say};
use serde::Serialize;

/// The most findings that one comparison lists, which is enough to show what kind of thing differs.
const MAX_DIFFERENCES: usize = 50;

/// The result of checking a record.
#[derive(Clone, Debug, Serialize)]
pub struct Verification {
    pub language: Locale,
    /// One sentence that says what was checked.
    pub subject: String,
    /// The differences and the doubts. Empty if the record is verified.
    pub differences: Vec<String>,
    /// Whether `differences` holds only doubts, which say that something could not be checked.
    pub inconclusive: bool,
    /// The parts of the record that could not be repeated, and are taken on trust.
    pub unrepeated: Vec<String>,
}

impl Verification {
    pub(super) fn new(language: Locale, subject: String) -> Self {
        Self { language, subject, differences: Vec::new(), inconclusive: false, unrepeated: Vec::new() }
    }

    /// Returns 0 if the record is verified, 3 if it is wrong, and 1 if that could not be determined.
    pub fn exit_code(&self) -> u8 {
        match (self.differences.is_empty(), self.inconclusive) {
            (true, _) => 0,
            (false, true) => 1,
            (false, false) => 3,
        }
    }

    /// Whether the record has been shown to be wrong.
    pub(super) fn is_refuted(&self) -> bool {
        !self.differences.is_empty() && !self.inconclusive
    }

    /// Reports something that shows the record to be wrong.
    pub(super) fn add_difference(&mut self, difference: String) {
        self.inconclusive = false;
        self.differences.push(difference);
    }

    /// Reports something that keeps the record from being verified, but does not show it to be wrong.
    pub(super) fn add_doubt(&mut self, doubt: String) {
        if self.differences.is_empty() {
            self.inconclusive = true;
        }
        self.differences.push(doubt);
    }

    /// Reports that a field of an audit has a different value when it is computed again.
    pub(super) fn add_differing_field(&mut self, field: &str) {
        self.add_difference(say!(self.language, "replay-differs", part = field));
    }

    /// Reports a difference for each of `findings`, with the message `key`.
    pub(super) fn add_differing_findings<'f>(&mut self, key: &str, findings: impl IntoIterator<Item = &'f Finding>) {
        for finding in findings.into_iter().take(MAX_DIFFERENCES) {
            self.add_difference(say!(self.language, key, finding = label(finding)));
        }
    }

    /// Reports the fields of a council or a mission that do not follow from its votes and steps.
    pub(super) fn add_misstated_fields(&mut self, fields: Vec<&str>) {
        for field in fields {
            self.add_difference(say!(self.language, "misstated", field = field));
        }
    }
}

/// Names a finding in a message, as `PATH:LINE RULE`.
pub(super) fn label(finding: &Finding) -> String {
    format!("{}:{} {}", assize_change::redacted_path(&finding.file), finding.line, finding.rule)
}
