//! Splits a file into chunks, preferably at the boundaries of its definitions.

use std::cmp::Reverse;

use assize_core::text::Lines;
use assize_syntax::Outline;

/// A chunk is longer than this only if a single line is.
const MAX_BYTES: usize = 1500;
/// A chunk is shorter than this only at the end of a file, or before a very long line.
const MIN_BYTES: usize = 300;
const COST_AFTER_BLANK_LINE: u8 = u8::MAX - 1;

/// Returns the first and last line of each chunk. Together, the chunks cover every line that is not blank.
pub(crate) fn spans(lines: &Lines, outline: &Outline) -> Vec<(u32, u32)> {
    let costs = cut_costs(lines, outline);
    let has_text = |line: &u32| !lines.line(*line).trim().is_empty();
    let mut spans = Vec::new();
    let mut next = 1;
    while let Some(first) = (next..=lines.count()).find(has_text) {
        let last = best_last_line(lines, &costs, first);
        spans.push((first, (first..=last).rfind(has_text).unwrap_or(first)));
        next = last + 1;
    }
    spans
}

/// Chooses the last line of the chunk that starts at `first`. It prefers a chunk that is long enough, then the cheapest
/// cut, then the longest chunk.
fn best_last_line(lines: &Lines, costs: &[u8], first: u32) -> u32 {
    let ends_that_fit = (first..=lines.count()).scan(0, |bytes, last| {
        *bytes += lines.line(last).len() + 1;
        (*bytes <= MAX_BYTES).then_some((last, *bytes))
    });
    let best = ends_that_fit.min_by_key(|&(last, bytes)| {
        let is_too_short = bytes < MIN_BYTES && last < lines.count();
        (is_too_short, costs[last as usize], Reverse(last))
    });
    best.map_or(first, |(last, _)| last)
}

/// Returns the cost of a cut after each line: lowest between top-level definitions, highest inside a paragraph.
fn cut_costs(lines: &Lines, outline: &Outline) -> Vec<u8> {
    let base_cost = |line| if lines.line(line).trim().is_empty() { COST_AFTER_BLANK_LINE } else { u8::MAX };
    let mut costs: Vec<u8> = (0..lines.count()).map(base_cost).chain([0]).collect();
    let mut depths: Vec<u8> = Vec::with_capacity(outline.definitions.len());
    for definition in &outline.definitions {
        let depth = definition.parent.and_then(|parent| depths.get(parent)).map_or(1, |depth| depth.saturating_add(1));
        depths.push(depth);
        for line in [definition.start_line.saturating_sub(1), definition.end_line] {
            if let Some(cost) = costs.get_mut(line as usize) {
                *cost = depth.min(*cost);
            }
        }
    }
    costs
}
