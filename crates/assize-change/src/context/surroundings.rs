//! The function around each edit.

use std::ops::RangeInclusive;
use std::sync::Arc;

use assize_syntax::{Definition, is_test_path};

use super::changed::Changed;
use super::source::{Excerpt, Source, signature_lines};

/// Of a longer function only the signature is shown.
const MAX_WHOLE_LINES: u32 = 250;
/// A longer comment above a function is left out.
const MAX_LEAD_LINES: u32 = 12;
const MAX_FUNCTIONS: usize = 200;

/// Each edited function, with its signature in case the whole does not fit. Short ones come first, and tests last.
pub(super) fn find(batch: &[Changed<'_>]) -> Vec<Excerpt> {
    let mut excerpts = Vec::new();
    for changed in batch {
        for function in changed.edited_functions() {
            let signature = changed.new.excerpt(signature_lines(function), format!("part of {}", function.name));
            // Lines that another batch adds are reviewed there.
            let is_all_here =
                |whole: &Excerpt| whole.lines.clone().all(|line| changed.reach.contains(&line) || !changed.adds(line));
            excerpts.push(match whole(&changed.new, function).filter(is_all_here) {
                Some(whole) => whole.or(signature),
                None => signature,
            });
        }
    }
    excerpts.sort_by_cached_key(|excerpt| (is_test_path(&excerpt.source.path), excerpt.lines.clone().count()));
    excerpts.truncate(MAX_FUNCTIONS);
    excerpts
}

fn whole(source: &Arc<Source>, function: &Definition) -> Option<Excerpt> {
    let Definition { name, start_line, name_line, end_line, .. } = function;
    let first = if name_line.saturating_sub(*start_line) <= MAX_LEAD_LINES { start_line } else { name_line };
    (end_line.saturating_sub(*first) < MAX_WHOLE_LINES)
        .then(|| source.excerpt(*first..=*end_line, format!("part of {name}")))
}

/// Some lines with their neighbours; and their whole function, or else `around` more lines on each side.
pub(super) fn widening(source: &Arc<Source>, lines: RangeInclusive<u32>, around: u32, why: &str) -> [Excerpt; 2] {
    let (first, last) = (*lines.start(), *lines.end().min(&lines.start().saturating_add(MAX_WHOLE_LINES)));
    let near = |more: u32| source.excerpt(first.saturating_sub(more)..=last.saturating_add(more), why.to_owned());
    let function = source.function_at(first).and_then(|function| whole(source, function));
    let function = function.map(|function| Excerpt { why: why.to_owned(), ..function });
    let first_line = source.excerpt(first..=first, why.to_owned());
    [near(3).or(first_line), function.map_or_else(|| near(around), |function| function.or(near(around)))]
}
