//! The result that every matcher returns.

use std::ops::Range;

use crate::Secret;

/// Text to hide, which may also be reported as a finding.
pub(crate) struct Match {
    /// The spans to hide. No span contains a line break, so hiding keeps the line numbers.
    pub hidden: Vec<Range<usize>>,
    /// The finding, if the value is clearly a real secret.
    pub report: Option<Secret>,
    /// True if the value matched a known secret, false if it was recognised by its shape or its name.
    pub is_known: bool,
}

impl Match {
    pub fn new(hidden: Vec<Range<usize>>, report: Option<Secret>) -> Self {
        Self { hidden, report, is_known: false }
    }

    /// A match that hides one span and is not reported.
    pub fn unreported(span: Range<usize>) -> Self {
        Self::new(vec![span], None)
    }
}

impl From<Secret> for Match {
    fn from(secret: Secret) -> Self {
        Self::new(vec![secret.range.clone()], Some(secret))
    }
}

/// Sorts the spans and joins those that overlap.
pub(crate) fn merge_spans(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_by_key(|span| span.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for span in spans {
        match merged.last_mut() {
            Some(last) if span.start < last.end => last.end = last.end.max(span.end),
            _ => merged.push(span),
        }
    }
    merged
}
