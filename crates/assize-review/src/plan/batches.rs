//! Groups the changed files into batches of related files, each of which fits one prompt.

use std::collections::HashMap;

use assize_change::{FileChange, Workspace};
use assize_core::short_hash;
use assize_syntax::{file_name, is_test_path};

use crate::prompt::{Part, size_of};

/// Returns the files to review, sorted by path so that related files end up in the same batch.
///
/// A test follows the file that it is named after, and the old path of a moved file comes just before the new one.
pub(super) fn in_order(workspace: &Workspace) -> Vec<&FileChange> {
    let mut files: Vec<&FileChange> = workspace.files_to_review().collect();
    let sources_by_stem: HashMap<String, &str> =
        files.iter().filter(|file| !is_test_path(file.path())).map(|file| (stem(file.path()), file.path())).collect();
    files.sort_by_cached_key(|file| {
        let path = file.moved_to.as_deref().unwrap_or(file.path());
        let tested_file = if is_test_path(path) { sources_by_stem.get(&stem(path)).copied() } else { None };
        (tested_file.unwrap_or(path), tested_file.is_some(), path, file.moved_to.is_none())
    });
    files
}

/// Returns the name that a file shares with its test: `cart` for both `src/cart.py` and `tests/test_cart.py`.
fn stem(path: &str) -> String {
    let name = file_name(path).split('.').next().unwrap_or(path).to_lowercase();
    let without_test =
        name.trim_start_matches("test").trim_end_matches("tests").trim_end_matches("test").trim_end_matches("spec");
    without_test.trim_matches(['_', '-']).to_owned()
}

/// Groups `parts`, in order, into batches of at most `max_bytes`. Makes no more than `max_batches` if that is possible.
pub(crate) fn group<'c>(parts: Vec<Part<'c>>, max_bytes: usize, max_batches: usize) -> Vec<Vec<Part<'c>>> {
    let parts: Vec<Part<'c>> = parts.into_iter().flat_map(|part| part.split(max_bytes)).collect();
    let mut lengths = lengths_by_halving(&parts, max_bytes);
    if lengths.len() > max_batches {
        lengths = lengths_by_filling(&parts, max_bytes);
    }
    let mut parts = parts.into_iter();
    lengths.into_iter().map(|length| parts.by_ref().take(length).collect()).collect()
}

/// Returns the number of parts in each batch, when `parts` is halved until every piece fits.
///
/// The paths rather than the sizes choose each cut. After a small push the cuts therefore stay where they were, and the
/// answers for the unchanged batches are still in the cache.
fn lengths_by_halving(parts: &[Part<'_>], max_bytes: usize) -> Vec<usize> {
    if parts.is_empty() {
        return Vec::new();
    }
    if parts.len() == 1 || size_of(parts) <= max_bytes {
        return vec![parts.len()];
    }
    let (first, second) = parts.split_at(best_cut(parts));
    [lengths_by_halving(first, max_bytes), lengths_by_halving(second, max_bytes)].concat()
}

/// Chooses where to cut `parts` in two: within the middle half, between the two paths that are least related.
fn best_cut(parts: &[Part<'_>]) -> usize {
    let cost = |index: &usize| {
        let before = parts[index - 1].file.path();
        let after = parts[*index].file.path();
        let has_same_stem = stem(before) == stem(after);
        let shared_folders = before.split('/').zip(after.split('/')).take_while(|(a, b)| a == b).count();
        // The hash breaks ties between files. Between the parts of one file, only the distance from the middle can.
        (has_same_stem, shared_folders, short_hash(after), index.abs_diff(parts.len() / 2))
    };
    let quarter = parts.len() / 4;
    (quarter.max(1)..parts.len() - quarter).min_by_key(cost).unwrap_or(1)
}

/// Returns the number of parts in each batch, when each batch is filled before the next is started.
///
/// This needs the fewest batches, but one file that grows then shifts all the files after it.
fn lengths_by_filling(parts: &[Part<'_>], max_bytes: usize) -> Vec<usize> {
    let mut lengths = Vec::new();
    let mut batch_bytes: usize = 0;
    for part in parts {
        batch_bytes = batch_bytes.saturating_add(part.size);
        match lengths.last_mut() {
            Some(length) if batch_bytes <= max_bytes => *length += 1,
            _ => {
                lengths.push(1);
                batch_bytes = part.size;
            }
        }
    }
    lengths
}
