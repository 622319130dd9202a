//! What checking a record showed.

use assize_core::{Finding, Locale, say};
use serde::Serialize;

/// Enough to see what kind of thing differs.
const MAX_DIFFERENCES: usize = 50;

/// What checking a record showed.
#[derive(Clone, Debug, Serialize)]
pub struct Verification {
    pub language: Locale,
    /// What was checked, in a sentence.
    pub subject: String,
    /// Empty if the record holds.
    pub differences: Vec<String>,
    /// Whether all of the differences only say that something could not be checked.
    pub inconclusive: bool,
    /// What could not be repeated, and so is taken on the record's word.
    pub unrepeated: Vec<String>,
}

impl Verification {
    pub(super) fn new(language: Locale, subject: String) -> Self {
        Self { language, subject, differences: Vec::new(), inconclusive: false, unrepeated: Vec::new() }
    }

    /// 0 if the record holds, 3 if it does not, and 1 if that cannot be told.
    pub fn exit_code(&self) -> u8 {
        match (self.differences.is_empty(), self.inconclusive) {
            (true, _) => 0,
            (false, true) => 1,
            (false, false) => 3,
        }
    }

    pub(super) fn differ(&mut self, difference: String) {
        self.inconclusive = false;
        self.differences.push(difference);
    }

    pub(super) fn doubt(&mut self, doubt: String) {
        self.inconclusive |= self.differences.is_empty();
        self.differences.push(doubt);
    }

    /// Notes that a field of an audit comes out differently.
    pub(super) fn field_differs(&mut self, field: &str) {
        self.differ(say!(self.language, "replay-differs", part = field));
    }

    /// Notes a difference for each of `findings`, with the message `key`.
    pub(super) fn findings_differ<'f>(&mut self, key: &str, findings: impl Iterator<Item = &'f Finding>) {
        for finding in findings.take(MAX_DIFFERENCES) {
            self.differ(say!(self.language, key, finding = name(finding)));
        }
    }

    pub(super) fn misstates(&mut self, fields: Vec<&str>) {
        for field in fields {
            self.differ(say!(self.language, "misstated", field = field));
        }
    }
}

pub(super) fn name(finding: &Finding) -> String {
    format!("{}:{} {}", assize_change::shown_path(&finding.file), finding.line, finding.rule)
}
