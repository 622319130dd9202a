//! Cutting a file into excerpts along its definitions.

use std::cmp::Reverse;

use assize_core::text::Lines;
use assize_syntax::Outline;

/// A chunk is longer only where one line is.
const MAX_BYTES: usize = 1500;
/// A chunk is shorter only at the end of a file or before a very long line.
const MIN_BYTES: usize = 300;
const AFTER_BLANK_LINE: u8 = u8::MAX - 1;

/// The first and last line of each chunk. Together they hold every line that is not blank.
pub(crate) fn spans(lines: &Lines, outline: &Outline) -> Vec<(u32, u32)> {
    let costs = cut_costs(lines, outline);
    let is_filled = |line: &u32| !lines.line(*line).trim().is_empty();
    let mut spans = Vec::new();
    let mut next = 1;
    while let Some(first) = (next..=lines.count()).find(is_filled) {
        let fitting = (first..=lines.count()).scan(0, |bytes, last| {
            *bytes += lines.line(last).len() + 1;
            (*bytes <= MAX_BYTES).then_some((last, *bytes))
        });
        let last = fitting
            .min_by_key(|&(last, bytes)| {
                (bytes < MIN_BYTES && last < lines.count(), costs[last as usize], Reverse(last))
            })
            .map_or(first, |(last, _)| last);
        spans.push((first, (first..=last).rfind(is_filled).unwrap_or(first)));
        next = last + 1;
    }
    spans
}

/// What a cut after each line would break: least between outer definitions, most inside a paragraph.
fn cut_costs(lines: &Lines, outline: &Outline) -> Vec<u8> {
    let plain = |line| if lines.line(line).trim().is_empty() { AFTER_BLANK_LINE } else { u8::MAX };
    let mut costs: Vec<u8> = (0..lines.count()).map(plain).chain([0]).collect();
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
