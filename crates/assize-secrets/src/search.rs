//! Running every matcher over a text, and over what its escapes and base64 hold.

use std::ops::Range;

use crate::known::Values;
use crate::{Secret, Syntax, formats, layers, named};

/// Enough for a Docker login in a Kubernetes Secret in a JSON string. The limit keeps the search linear.
const MAX_LAYERS: usize = 4;

/// Something to hide, which may also be worth a finding.
pub(crate) struct Match {
    /// No span holds a line break, so every line stays where it was.
    pub hidden: Vec<Range<usize>>,
    pub report: Option<Secret>,
    /// Whether it was found among the known values, and not by its look or its name.
    pub is_known: bool,
}

impl Match {
    pub fn new(hidden: Vec<Range<usize>>, report: Option<Secret>) -> Self {
        Self { hidden, report, is_known: false }
    }
}

impl From<Secret> for Match {
    fn from(secret: Secret) -> Self {
        Self::new(vec![secret.range.clone()], Some(secret))
    }
}

/// Every match in `text`, overlapping or not.
pub(crate) fn matches(text: &str, syntax: Syntax, known: Option<&Values>) -> Vec<Match> {
    under_layers(text, syntax, known, MAX_LAYERS)
}

/// What is hidden in `text` without any known value: sorted, and apart from each other.
pub(crate) fn hidden_by_look(text: &str, syntax: Syntax) -> Vec<Range<usize>> {
    merged(matches(text, syntax, None).into_iter().flat_map(|found| found.hidden).collect())
}

pub(crate) fn merged(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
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

fn under_layers(text: &str, syntax: Syntax, known: Option<&Values>, layers_left: usize) -> Vec<Match> {
    let mut found = formats::find(text);
    found.extend(named::find(text, syntax));
    for range in known.map(|known| known.find(text)).unwrap_or_default() {
        found.push(Match { hidden: vec![range], report: None, is_known: true });
    }
    if layers_left > 0 {
        found.extend(layers::escapes::find(text, |plain| under_layers(plain, syntax, known, layers_left - 1)));
        found.extend(layers::encoded::find(text, |plain| under_layers(plain, Syntax::Prose, known, layers_left - 1)));
    }
    found
}
