//! The function around each edit.

use super::changed::Changed;
use super::source::Excerpt;
use super::source::signature_lines;

/// Of a longer function only the signature is shown.
const MAX_WHOLE_LINES: u32 = 40;
const MAX_FUNCTIONS: usize = 200;

/// Whole functions, each followed by its signature alone in case the whole does not fit.
pub(super) fn find(batch: &[Changed<'_>]) -> Vec<Excerpt> {
    let mut excerpts = Vec::new();
    for changed in batch {
        for (turn, function) in changed.edited_functions().into_iter().enumerate() {
            let why = format!("part of {}", function.name);
            let whole = (function.end_line - function.name_line < MAX_WHOLE_LINES)
                .then(|| changed.new.excerpt(function.name_line..=function.end_line, why.clone()));
            excerpts.push((turn, whole, changed.new.excerpt(signature_lines(function), why)));
        }
    }
    excerpts.sort_by_key(|(turn, ..)| *turn);
    let best = excerpts.into_iter().take(MAX_FUNCTIONS);
    best.flat_map(|(_, whole, signature)| whole.into_iter().chain([signature])).collect()
}
