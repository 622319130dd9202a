//! An issue that a reply raised in any form, and whether an issue of the answer is the same.

use assize_change::quote::squeeze;
use assize_core::Severity;

use super::answer::Issue;
use crate::findings::are_alike;

/// How an issue was rated.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rating {
    Lesser,
    /// No severity was given.
    Missing,
    /// At blocking severity, or by a word that we do not know.
    Serious,
}

/// An issue that can be told from others.
#[derive(PartialEq)]
pub(super) struct Raised {
    pub(super) rating: Rating,
    pub(super) severity: Option<Severity>,
    pub(super) file: Option<String>,
    pub(super) line: Option<u64>,
    pub(super) quote: String,
    pub(super) message: String,
    pub(super) rule: Option<String>,
}

impl Raised {
    /// Whether it is that very issue, as it was given.
    pub(super) fn is(&self, issue: &Issue) -> bool {
        self.severity == Some(issue.severity)
            && self.message == issue.message
            && self.rule == issue.rule
            && self.file == issue.file
    }

    /// Whether it could be that issue, mended.
    pub(super) fn may_be(&self, issue: &Issue) -> bool {
        let is_nameless = self.quote.is_empty() && self.line.is_none();
        is_nameless && (self.rating != Rating::Serious || have_one_subject(&self.message, &issue.message))
            || !self.quote.is_empty() && squeeze(issue.quote.as_deref().unwrap_or_default()).eq(self.quote.chars())
            || self.line.is_some() && self.line == issue.line.map(u64::from) && self.file == issue.file
            || are_alike(&self.message, &issue.message)
    }
}

/// Whether two messages share a word of some weight, or the first has none.
fn have_one_subject(first: &str, second: &str) -> bool {
    let (first, second) = (first.to_lowercase(), second.to_lowercase());
    let mut words = first.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3).peekable();
    words.peek().is_none() || words.any(|word| second.contains(word))
}
