//! Runs every matcher over a text, and again over the decoded form of its escapes and base64.

use std::ops::Range;

use crate::matches::{Match, merge_spans};
use crate::value_set::ValueSet;
use crate::{Syntax, formats, layers, named};

/// How many nested encodings are decoded. The limit keeps the search linear, and is enough for a Docker login in a
/// Kubernetes Secret in a JSON string.
const MAX_LAYERS: usize = 4;

/// Returns every match in `text`. Matches may overlap.
pub(crate) fn matches(text: &str, syntax: Syntax, known: Option<&ValueSet>) -> Vec<Match> {
    find_recursively(text, syntax, known, MAX_LAYERS)
}

/// Returns the spans that the matchers hide without the help of known secrets. They are sorted and do not overlap.
pub(crate) fn detected_spans(text: &str, syntax: Syntax) -> Vec<Range<usize>> {
    merge_spans(matches(text, syntax, None).into_iter().flat_map(|found| found.hidden).collect())
}

fn find_recursively(text: &str, syntax: Syntax, known: Option<&ValueSet>, layers_left: usize) -> Vec<Match> {
    let mut found = formats::find(text);
    found.extend(named::find(text, syntax));
    if let Some(known) = known {
        for range in known.find(text) {
            found.push(Match { hidden: vec![range], report: None, is_known: true });
        }
    }
    if layers_left > 0 {
        let find_in = |decoded: &str, syntax| find_recursively(decoded, syntax, known, layers_left - 1);
        found.extend(layers::escapes::find(text, |decoded| find_in(decoded, syntax)));
        found.extend(layers::encoded::find(text, |decoded| find_in(decoded, Syntax::Prose)));
    }
    found
}
