//! Replacing secrets with marks. Every line stays where it was, and hiding twice changes nothing more.

use std::borrow::Cow;
use std::ops::Range;

use crate::known::{self, Values};
use crate::repeats::Repeats;
use crate::search::{self, Match, merged};
use crate::{Numbering, Syntax, looks};

/// A mark changes what its neighbours touch, which can lay bare another match.
const MAX_PASSES: usize = 8;

/// `text` without anything that could be a secret.
pub fn hide(text: &str, syntax: Syntax) -> Cow<'_, str> {
    hide_numbered(text, syntax, &Numbering::default())
}

/// As [`hide`], with a number in the mark of each value that has one.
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

/// `text` without the secrets that are reported, which is all that releases up to 0.1.2 hid.
pub fn hide_reported(text: &str, syntax: Syntax) -> String {
    let mut matches = search::matches(text, syntax, None);
    matches.retain(|found| found.report.is_some());
    replace(text, &spans_of(&matches), &Numbering::default())
}

/// As [`hide`], for what a model is told to do.
///
/// A change could erase a sentence or a keyword from that by calling it a password, so no such known value is hidden.
pub fn hide_in_instructions(text: &str) -> String {
    let is_wording = |value: &str| {
        let has_sign = value.contains(|letter: char| !letter.is_alphanumeric() && letter != '-');
        has_sign && looks::is_made_of_words(value) && !looks::mixes_letters_and_digits(value)
    };
    let mut matches = search::matches(text, Syntax::Prose, Some(&known::read()));
    matches.retain(|found| !found.is_known || !found.hidden.iter().all(|span| is_wording(&text[span.clone()])));
    replace(text, &spans_of(&matches), &Numbering::default())
}

/// Hides `values`, however short, and any piece of a random one: for a message that may quote them or cut them off.
pub fn hide_values<'v>(values: impl IntoIterator<Item = &'v str>) -> impl Fn(&str) -> String {
    let mut set = Values::default();
    for value in values {
        set.insert_with_pieces(value);
    }
    move |message| replace(message, &set.find(message), &Numbering::default())
}

/// What [`hide`] takes out of `text`, in order.
pub fn values(text: &str, syntax: Syntax) -> Vec<&str> {
    spans(text, syntax, &mut Repeats::default()).into_iter().map(|span| &text[span]).collect()
}

/// The stretches of `text` to hide: sorted, and apart from each other.
pub(crate) fn spans(text: &str, syntax: Syntax, repeats: &mut Repeats) -> Vec<Range<usize>> {
    let matches = search::matches(text, syntax, Some(&known::read()));
    for span in matches.iter().filter(|found| !found.is_known).flat_map(|found| &found.hidden) {
        repeats.add(&text[span.clone()]);
    }
    merged([spans_of(&matches), repeats.find(text, syntax)].concat())
}

fn spans_of(matches: &[Match]) -> Vec<Range<usize>> {
    let all = merged(matches.iter().flat_map(|found| found.hidden.clone()).collect());
    let by_look = matches.iter().filter(|found| !found.is_known);
    if all != merged(by_look.flat_map(|found| found.hidden.clone()).collect()) {
        known::note_use();
    }
    all
}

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
