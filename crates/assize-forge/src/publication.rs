//! Defines the input and the result of publishing a review.

use assize_core::Finding;
use assize_core::audit::Audit;
use assize_core::memory::Memory;

/// A review's record, together with the text to publish for it.
pub struct Publication<'a> {
    pub audit: &'a Audit,
    /// Renders the summary, given the findings that have no inline comment.
    pub summary: &'a dyn Fn(&[&Finding]) -> String,
    /// Renders a finding as escaped Markdown, without its fix.
    pub inline: &'a dyn Fn(&Finding) -> String,
    /// The line to put on the comment of a finding that is gone, such as "Resolved."
    pub resolved: &'a str,
    /// The memory to store in the summary comment. With `None`, the memory that is already stored there stays.
    pub memory: Option<&'a Memory>,
    pub answers: &'a [Answer],
}

/// An answer to post under a finding that people have replied to.
pub struct Answer {
    pub fingerprint: String,
    /// The ids of the replies that the review examined.
    /// If there are none, the same text is posted only once in a thread.
    pub replies: Vec<String>,
    /// The answer as escaped Markdown.
    pub text: String,
}

impl Answer {
    pub fn new(fingerprint: &str, replies: Vec<String>, text: String) -> Self {
        Self { fingerprint: fingerprint.to_owned(), replies, text }
    }
}

/// What publishing changed on the pull request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Published {
    /// The number of inline comments that were added or reopened.
    pub added: usize,
    /// The number of inline comments that were closed.
    pub resolved: usize,
    /// The number of findings that appear only in the summary.
    pub in_summary: usize,
    /// Whether the pull request has a newer head.
    /// Nothing was written then, because the review of that head owns the comments.
    pub head_moved: bool,
}
