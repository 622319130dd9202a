//! Groups the changed files into batches of related files, each of which fits one prompt.

use std::collections::HashMap;

use assize_change::{FileChange, Workspace};
use assize_core::short_hash;
use assize_syntax::{file_name, is_test_path};

use crate::prompt::{Part, size_of};

/// The files to review, by folder. A test stands beside the file that it is named after, and a move's halves together.
pub(super) fn in_order(workspace: &Workspace) -> Vec<&FileChange> {
    let mut files: Vec<&FileChange> = workspace.files_to_review().collect();
    let subjects: HashMap<String, &str> =
        files.iter().filter(|file| !is_test_path(file.path())).map(|file| (stem(file.path()), file.path())).collect();
    files.sort_by_cached_key(|file| {
        let path = file.moved_to.as_deref().unwrap_or(file.path());
        let subject = subjects.get(&stem(path)).filter(|_| is_test_path(path));
        (subject.copied().unwrap_or(path), subject.is_some(), path, file.moved_to.is_none())
    });
    files
}

fn stem(path: &str) -> String {
    let name = file_name(path).split('.').next().unwrap_or(path).to_lowercase();
    let bare =
        name.trim_start_matches("test").trim_end_matches("tests").trim_end_matches("test").trim_end_matches("spec");
    bare.trim_matches(['_', '-']).to_owned()
}

/// Groups `parts`, in order, into batches of at most `room` bytes; into at most `wanted` of them if that can be done.
pub(crate) fn group<'c>(parts: Vec<Part<'c>>, room: usize, wanted: usize) -> Vec<Vec<Part<'c>>> {
    let parts: Vec<Part<'c>> = parts.into_iter().flat_map(|part| part.split(room)).collect();
    let mut lengths = Vec::new();
    halve(&parts, room, &mut lengths);
    if lengths.len() > wanted {
        // Filling each batch in turn needs the fewest, though one larger file then shifts all that follow it.
        let mut used = usize::MAX;
        lengths.clear();
        for part in &parts {
            used = used.saturating_add(part.size);
            match lengths.last_mut().filter(|_| used <= room) {
                Some(length) => *length += 1,
                None => {
                    lengths.push(1);
                    used = part.size;
                }
            }
        }
    }
    let mut parts = parts.into_iter();
    lengths.into_iter().map(|length| parts.by_ref().take(length).collect()).collect()
}

/// Cuts near the middle, at the widest change of folder. The names choose the place, so after a small push the cuts
/// stay where they were and the other batches are still in the cache.
fn halve(parts: &[Part<'_>], room: usize, lengths: &mut Vec<usize>) {
    if parts.len() <= 1 || size_of(parts) <= room {
        lengths.extend((!parts.is_empty()).then_some(parts.len()));
        return;
    }
    let strength = |at: &usize| {
        let before = parts[at - 1].file.path();
        let after = parts[*at].file.path();
        let shared = before.split('/').zip(after.split('/')).take_while(|(a, b)| a == b).count();
        // Inside one file nothing else tells the places apart.
        (stem(before) == stem(after), shared, short_hash(after), at.abs_diff(parts.len() / 2))
    };
    let quarter = parts.len() / 4;
    let at = (quarter.max(1)..parts.len() - quarter).min_by_key(strength).unwrap_or(1);
    halve(&parts[..at], room, lengths);
    halve(&parts[at..], room, lengths);
}
