//! Makes excerpts of the function around an edit or around a finding.

use std::ops::RangeInclusive;
use std::sync::Arc;

use assize_syntax::{Content, Definition, FileType, Language, is_prose, is_test_path};

use super::changed::ChangedPart;
use super::source::{Excerpt, ParsedFile, signature_lines};

/// A longer function is not shown whole.
const MAX_FUNCTION_LINES: u32 = 250;
/// A longer comment above a function is left out.
const MAX_COMMENT_LINES: u32 = 12;
const MAX_FUNCTIONS: usize = 200;
/// How many lines on each side a narrow excerpt shows.
const NARROW_MARGIN: u32 = 3;
/// How many lines are shown on each side of an edit in a file with no syntax tree, and in such a file of data.
const TEXT_MARGIN: u32 = 20;
const DATA_MARGIN: u32 = 8;

/// Returns an excerpt of each edited function, with its signature as the fallback. Short functions come first, and
/// tests come last.
pub(super) fn edited_functions(batch: &[ChangedPart<'_>]) -> Vec<Excerpt> {
    let mut excerpts = Vec::new();
    for part in batch {
        for function in part.edited_functions() {
            let why = format!("part of {}", function.name);
            let signature = part.source.excerpt(signature_lines(function), why.clone());
            excerpts.push(match function_lines(function) {
                Some(lines) if !is_added_by_other_batch(part, lines.clone()) => {
                    part.source.excerpt(lines, why).with_fallback(signature)
                }
                _ => signature,
            });
        }
    }
    excerpts.sort_by_cached_key(|excerpt| (is_test_path(&excerpt.source.path), excerpt.lines.clone().count()));
    excerpts.truncate(MAX_FUNCTIONS);
    excerpts
}

/// Returns the lines around each edit that has no function to show, as in a template. Prose needs none.
pub(super) fn around_unparsed_edits(batch: &[ChangedPart<'_>]) -> Vec<Excerpt> {
    let mut excerpts = Vec::new();
    for part in batch {
        let path = part.file.path();
        if Language::of_path(path).is_some() || is_prose(path) || assize_scan::lists_dependencies(path) {
            continue;
        }
        let is_data = FileType::of_path(path).is_some_and(|file_type| file_type.content() == Content::Data);
        let margin = if is_data { DATA_MARGIN } else { TEXT_MARGIN };
        let outside_functions = part.edits.iter().filter(|edit| part.source.function_at(edit.new.start + 1).is_none());
        for edit in outside_functions.take(MAX_FUNCTIONS) {
            let around = |margin| with_margin(edit.new.start + 1..=edit.new.end, margin);
            if !is_added_by_other_batch(part, around(margin)) {
                let excerpt = |margin| part.source.excerpt(around(margin), "near the edit".to_owned());
                excerpts.push((is_data, excerpt(margin).with_fallback(excerpt(margin / 2))));
            }
        }
    }
    excerpts.sort_by_key(|(is_data, _)| *is_data);
    excerpts.into_iter().map(|(_, excerpt)| excerpt).collect()
}

/// Whether another batch adds any of the lines. Such lines are reviewed in that batch, so they are not shown here.
fn is_added_by_other_batch(part: &ChangedPart<'_>, mut lines: RangeInclusive<u32>) -> bool {
    lines.any(|line| !part.shown_lines.contains(&line) && part.adds(line))
}

/// Returns the lines of a function and its comment, or `None` if the function is too long to show.
fn function_lines(function: &Definition) -> Option<RangeInclusive<u32>> {
    let comment_lines = function.name_line.saturating_sub(function.start_line);
    let first = if comment_lines <= MAX_COMMENT_LINES { function.start_line } else { function.name_line };
    (function.end_line.saturating_sub(first) < MAX_FUNCTION_LINES).then_some(first..=function.end_line)
}

/// Returns an excerpt of `lines` with a few lines on each side. The fallback is only the first line.
pub(super) fn narrow_excerpt(source: &Arc<ParsedFile>, lines: RangeInclusive<u32>, why: &str) -> Excerpt {
    let first_line = source.excerpt(*lines.start()..=*lines.start(), why.to_owned());
    source.excerpt(with_margin(lines, NARROW_MARGIN), why.to_owned()).with_fallback(first_line)
}

/// Returns an excerpt of the whole function around `lines`, or else of `lines` with `margin` more lines on each side.
pub(super) fn wide_excerpt(source: &Arc<ParsedFile>, lines: RangeInclusive<u32>, margin: u32, why: &str) -> Excerpt {
    let function = source.function_at(*lines.start()).and_then(function_lines);
    let padded = source.excerpt(with_margin(lines, margin), why.to_owned());
    match function {
        Some(function) => source.excerpt(function, why.to_owned()).with_fallback(padded),
        None => padded,
    }
}

/// Truncates a very long range, and then widens it by `margin` lines on each side.
fn with_margin(lines: RangeInclusive<u32>, margin: u32) -> RangeInclusive<u32> {
    let (first, last) = lines.into_inner();
    let last = last.min(first.saturating_add(MAX_FUNCTION_LINES));
    first.saturating_sub(margin)..=last.saturating_add(margin)
}
