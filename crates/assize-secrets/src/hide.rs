//! Replaces secrets with marks. Hiding keeps the line numbers, and hiding a second time changes nothing.

use std::borrow::Cow;
use std::ops::Range;

use crate::matches::{Match, merge_spans};
use crate::repeats::Repeats;
use crate::value_set::ValueSet;
use crate::{Numbering, Syntax, known, looks, search};

/// Replacing a secret changes the context of the text around it, which can reveal a new match. So hiding repeats.
const MAX_PASSES: usize = 8;

/// Returns `text` with a mark in place of anything that could be a secret.
pub fn hide(text: &str, syntax: Syntax) -> Cow<'_, str> {
    hide_numbered(text, syntax, &Numbering::default())
}

/// Hides the secrets in `text`. A value that has a number in `numbering` gets a numbered mark, such as `[REDACTED-2]`.
pub fn hide_numbered<'t>(text: &'t str, syntax: Syntax, numbering: &Numbering) -> Cow<'t, str> {
    let mut text = Cow::Borrowed(text);
    for _ in 0..MAX_PASSES {
        let spans = spans(&text, syntax, &mut Repeats::default());
        if spans.is_empty() {
            break;
        }
        text = replace(&text, &spans, numbering).into();
    }
    text
}

/// Hides only the secrets that [`detect`](crate::detect) reports. Releases up to 0.1.2 hid no more than this.
pub fn hide_reported(text: &str, syntax: Syntax) -> String {
    let mut matches = search::matches(text, syntax, None);
    matches.retain(|found| found.report.is_some());
    replace(text, &merge_and_note_use(&matches), &Numbering::default())
}

/// Hides the secrets in the instructions for a model.
///
/// A known secret that reads as ordinary wording is not hidden. Otherwise a change could erase a sentence or a keyword
/// from the instructions by calling it a password.
pub fn hide_in_instructions(text: &str) -> String {
    let mut matches = search::matches(text, Syntax::Prose, Some(&known::read()));
    matches
        .retain(|found| !found.is_known || !found.hidden.iter().all(|span| is_ordinary_wording(&text[span.clone()])));
    replace(text, &merge_and_note_use(&matches), &Numbering::default())
}

/// Whether `value` is a phrase or an identifier such as `request_a_change`.
fn is_ordinary_wording(value: &str) -> bool {
    let has_separator = value.contains(|letter: char| !letter.is_alphanumeric() && letter != '-');
    has_separator && looks::is_made_of_words(value) && !looks::mixes_letters_and_digits(value)
}

/// Returns a function that hides `values` in a message, even short values.
///
/// A message may cut a value off, so fragments of the values that look random are hidden too.
pub fn hide_values<'v>(values: impl IntoIterator<Item = &'v str>) -> impl Fn(&str) -> String {
    let mut set = ValueSet::default();
    for value in values {
        set.insert_with_pieces(value);
    }
    move |message| replace(message, &set.find(message), &Numbering::default())
}

/// Returns the values that [`hide`] removes from `text`, in order.
pub fn values(text: &str, syntax: Syntax) -> Vec<&str> {
    spans(text, syntax, &mut Repeats::default()).into_iter().map(|span| &text[span]).collect()
}

/// Returns the spans of `text` to hide. They are sorted and do not overlap.
pub(crate) fn spans(text: &str, syntax: Syntax, repeats: &mut Repeats) -> Vec<Range<usize>> {
    let matches = search::matches(text, syntax, Some(&known::read()));
    for span in matches.iter().filter(|found| !found.is_known).flat_map(|found| &found.hidden) {
        repeats.add(&text[span.clone()]);
    }
    merge_spans([merge_and_note_use(&matches), repeats.find(text, syntax)].concat())
}

/// Merges the spans of `matches`, and records if the known secrets hid anything that the matchers alone would miss.
fn merge_and_note_use(matches: &[Match]) -> Vec<Range<usize>> {
    let all = merge_spans(matches.iter().flat_map(|found| found.hidden.clone()).collect());
    let detected = matches.iter().filter(|found| !found.is_known);
    if all != merge_spans(detected.flat_map(|found| found.hidden.clone()).collect()) {
        known::note_use();
    }
    all
}

/// Replaces each of `spans`, which are sorted and do not overlap, with a mark.
pub(crate) fn replace(text: &str, spans: &[Range<usize>], numbering: &Numbering) -> String {
    let mut hidden = String::with_capacity(text.len());
    let mut copied = 0;
    for span in spans {
        hidden.push_str(&text[copied..span.start]);
        hidden.push_str(&numbering.mark(&text[span.clone()]));
        copied = span.end;
    }
    hidden + &text[copied..]
}
