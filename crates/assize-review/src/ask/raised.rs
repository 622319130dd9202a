//! An issue that the model raised in any reply, and how to recognise it in the final answer.

use assize_change::quote::squeeze;
use assize_core::Severity;

use super::answer::Issue;
use crate::findings::are_alike;

/// How an issue's severity compares with the severity that blocks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rating {
    /// The severity is too low to block.
    Lesser,
    /// No severity was given.
    Missing,
    /// The severity blocks, or it is a word that Assize does not know.
    Serious,
}

/// An issue in a reply. Unlike an [`Issue`] of a valid answer, it may lack any of its fields.
#[derive(PartialEq)]
pub(super) struct RaisedIssue {
    pub(super) rating: Rating,
    pub(super) severity: Option<Severity>,
    pub(super) file: Option<String>,
    pub(super) line: Option<u32>,
    /// The quoted code without white space, or an empty string.
    pub(super) quote: String,
    pub(super) message: String,
    pub(super) rule: Option<String>,
}

impl RaisedIssue {
    /// Makes an issue from a bare string in a list of defects. It has no severity, so it counts as serious.
    pub(super) fn from_message(message: &str) -> Self {
        Self {
            rating: Rating::Serious,
            severity: None,
            file: None,
            line: None,
            quote: String::new(),
            message: message.to_owned(),
            rule: None,
        }
    }

    /// Whether `issue` is this issue with the same severity, message, rule and file.
    pub(super) fn is_same_as(&self, issue: &Issue) -> bool {
        self.severity == Some(issue.severity)
            && self.message == issue.message
            && self.rule == issue.rule
            && self.file == issue.file
    }

    /// Whether `issue` could be this issue after the model corrected or reworded it.
    pub(super) fn could_have_become(&self, issue: &Issue) -> bool {
        let has_quote = !self.quote.is_empty();
        let has_place = has_quote || self.line.is_some();
        if !has_place && (self.rating != Rating::Serious || share_a_keyword(&self.message, &issue.message)) {
            return true;
        }
        if has_quote && squeeze(issue.quote.as_deref().unwrap_or_default()).eq(self.quote.chars()) {
            return true;
        }
        if self.line.is_some() && self.line == issue.line && self.file == issue.file {
            return true;
        }
        are_alike(&self.message, &issue.message)
    }
}

/// Whether `second` contains a word of more than three bytes from `first`. Also true if `first` has no such word.
fn share_a_keyword(first: &str, second: &str) -> bool {
    let first = first.to_lowercase();
    let second = second.to_lowercase();
    let mut keywords = first.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3).peekable();
    keywords.peek().is_none() || keywords.any(|word| second.contains(word))
}
