//! Decides whether the code that the parser could not read may hide a flow.

use std::ops::Range;

use assize_syntax::is_word_char;

use super::hits::SinkHits;
use super::languages::SpecFile;
use super::spec::Spec;
use crate::code::{Code, located_words, words};
use crate::gap::Gap;

/// A name that is followed by one of these is part of a type, as in `Map<string, Request>`, and holds no data.
const TYPE_MARKS: [&str; 7] = [":", "?:", ">", "|", "[]", "}", ";"];

/// Fails if unread code on an added line calls a sink, reads the request, or computes a value for a sink.
pub(super) fn ensure_no_flow_is_hidden(
    code: &Code<'_>,
    language: &'static SpecFile,
    hits: &SinkHits,
) -> Result<(), Gap> {
    let text = code.text();
    let spec = language.spec();
    let unread = &code.parsed()?.unread;
    if unread.is_empty() || language.trigger_offsets(text).next().is_none() {
        return Ok(());
    }
    let mut offsets: Vec<usize> = sink_calls(text, spec).collect();
    // Without a sink, it does not matter what the request's data does.
    if offsets.is_empty() {
        return Ok(());
    }
    offsets.extend(language.trigger_offsets(text).filter(|offset| !is_in_type(&text[*offset..])));
    offsets.extend(source_members(text, spec));
    offsets.extend(unread.iter().filter(|range| feeds_sink(code, range, hits)).map(|range| range.start));
    code.ensure_parsed(offsets.into_iter())
}

/// Returns the offsets of the calls that are named like a sink.
fn sink_calls<'t>(text: &'t str, spec: &'t Spec) -> impl Iterator<Item = usize> + 't {
    located_words(text).filter_map(move |(offset, word)| {
        if !text[offset + word.len()..].starts_with(['(', '<']) {
            return None;
        }
        let dollar = if text[..offset].ends_with('$') { "$" } else { "" };
        let name = format!("{dollar}{}", word.to_ascii_lowercase());
        spec.sinks.values().flat_map(|rule| &rule.calls).any(|sink| sink.names.ends_with(&name)).then_some(offset)
    })
}

/// Returns the offsets of the members that are named like a part of the request, such as `.FormValue`.
fn source_members<'t>(text: &'t str, spec: &'t Spec) -> impl Iterator<Item = usize> + 't {
    let members = located_words(text).filter(|(offset, _)| text[..*offset].ends_with('.'));
    members.filter(|(_, word)| spec.inputs.sources.ends_with(&word.to_ascii_lowercase())).map(|(offset, _)| offset)
}

fn is_in_type(from_name: &str) -> bool {
    let after_name = from_name.trim_start_matches(is_word_char).trim_start();
    TYPE_MARKS.iter().any(|mark| after_name.starts_with(mark))
}

/// Whether an unread expression stands in a sink's call whose value is known neither to be safe nor to be a flow.
fn feeds_sink(code: &Code<'_>, unread: &Range<usize>, hits: &SinkHits) -> bool {
    let lost = &code.text()[unread.clone()];
    // A single word is a keyword or the like, and `<…>` holds types.
    if lost.chars().all(is_word_char) || lost.starts_with('<') || words(lost).next().is_none() {
        return false;
    }
    let line = code.target().text.line_at(unread.start);
    hits.iter()
        .any(|((first, _), hit)| !hit.is_safe && hit.flows.is_empty() && (*first..=hit.last_line).contains(&line))
}
