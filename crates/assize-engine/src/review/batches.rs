//! Cutting a change into batches of related files that each fit one prompt.

use std::collections::HashMap;

use assize_core::pack::{FileText, json_bytes};
use assize_core::{Redacted, short_hash};
use assize_syntax::is_test_path;

use crate::change::{Fate, FileChange};

/// A prompt with less room than this could show too little to judge.
pub(super) const MIN_ROOM: usize = 600;
/// What a part's heading may grow by when it is numbered.
const NUMBERING_BYTES: usize = 40;

/// A file's diff or, if that is too large for a batch, a stretch of it.
#[derive(Clone)]
pub(super) struct Part<'c> {
    pub(super) file: &'c FileChange,
    pub(super) diff: FileText,
    /// What it takes in a pack.
    bytes: usize,
}

impl<'c> Part<'c> {
    fn new(file: &'c FileChange, status: String, text: &str) -> Self {
        let diff = FileText { path: file.path().to_owned(), status: Some(status), text: Redacted::new(text) };
        Self { file, bytes: json_bytes(&diff) + 1, diff }
    }

    /// This part, cut to fit `room`: between hunks where that is enough, else between lines, else inside one.
    fn split(self, room: usize) -> Vec<Self> {
        if self.bytes <= room {
            return vec![self];
        }
        let (status, text) = (self.diff.status.as_deref().unwrap_or_default(), self.diff.text.as_str());
        let most =
            room.saturating_sub(Self::new(self.file, status.to_owned(), "").bytes + NUMBERING_BYTES).max(MIN_ROOM / 2);
        let mut pieces = vec![(String::new(), 0)];
        let mut push = |text: &str| {
            let size = json_bytes(&text) - 2;
            match pieces.last_mut() {
                Some((piece, used)) if *used + size <= most || piece.is_empty() => {
                    piece.push_str(text);
                    *used += size;
                }
                _ => pieces.push((text.to_owned(), size)),
            }
        };
        let starts: Vec<usize> =
            [0].into_iter().chain(text.match_indices("\n@@\n").map(|(at, _)| at + 1)).chain([text.len()]).collect();
        for hunk in starts.windows(2).map(|bounds| &text[bounds[0]..bounds[1]]) {
            if json_bytes(&hunk) <= most {
                push(hunk);
            } else {
                hunk.split_inclusive('\n').flat_map(|line| fold(line, most)).for_each(|line| push(&line));
            }
        }
        let total = pieces.len();
        (1..)
            .zip(pieces)
            .map(|(number, (piece, _))| Self::new(self.file, format!("{status}, part {number} of {total}"), &piece))
            .collect()
    }
}

/// A diff line as lines that each fit `most` bytes of JSON and each repeat its number and sign.
fn fold(line: &str, most: usize) -> Vec<String> {
    if json_bytes(&line) <= most {
        return vec![line.to_owned()];
    }
    let (prefix, mut rest) =
        line.trim_end_matches('\n').split_at(line.ceil_char_boundary(line.find(' ').map_or(0, |at| at + 2)));
    let mut lines = Vec::new();
    while !rest.is_empty() {
        // Escaping at most doubles the text.
        let end = rest.floor_char_boundary(most / 2 - prefix.len() - 4);
        // A cut between words keeps a name or a quote in one piece.
        let end =
            rest[..end].rfind([' ', ';', ',']).filter(|at| *at > end / 2 && end < rest.len()).map_or(end, |at| at + 1);
        lines.push(format!("{prefix}{}\n", &rest[..end]));
        rest = &rest[end..];
    }
    lines
}

pub(super) fn size(parts: &[Part<'_>]) -> usize {
    parts.iter().map(|part| part.bytes).sum()
}

/// One part for each file to review, by folder, with a test beside the file that it is named after.
pub(super) fn parts(files: &[FileChange]) -> Vec<Part<'_>> {
    let mut files: Vec<&FileChange> = files.iter().filter(|file| file.fate == Fate::Review).collect();
    let subjects: HashMap<String, &str> =
        files.iter().filter(|file| !is_test_path(file.path())).map(|file| (stem(file.path()), file.path())).collect();
    files.sort_by_cached_key(|file| {
        let subject = subjects.get(&stem(file.path())).filter(|_| is_test_path(file.path()));
        (subject.copied().unwrap_or(file.path()), subject.is_some(), file.path())
    });
    files.into_iter().map(|file| Part::new(file, file.status(), &file.hunks().concat())).collect()
}

fn stem(path: &str) -> String {
    let name = path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path).to_lowercase();
    let bare =
        name.trim_start_matches("test").trim_end_matches("tests").trim_end_matches("test").trim_end_matches("spec");
    bare.trim_matches(['_', '-']).to_owned()
}

/// Groups `parts`, in order, into batches of at most `room` bytes; into at most `wanted` of them if that can be done.
pub(super) fn group<'c>(parts: Vec<Part<'c>>, room: usize, wanted: usize) -> Vec<Vec<Part<'c>>> {
    let parts: Vec<Part<'c>> = parts.into_iter().flat_map(|part| part.split(room)).collect();
    let mut lengths = Vec::new();
    halve(&parts, room, &mut lengths);
    if lengths.len() > wanted {
        // Filling each batch in turn needs the fewest, though one larger file then shifts all that follow it.
        let mut used = usize::MAX;
        lengths.clear();
        for part in &parts {
            used = used.saturating_add(part.bytes);
            match lengths.last_mut().filter(|_| used <= room) {
                Some(length) => *length += 1,
                None => {
                    lengths.push(1);
                    used = part.bytes;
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
    if parts.len() <= 1 || size(parts) <= room {
        lengths.extend((!parts.is_empty()).then_some(parts.len()));
        return;
    }
    let strength = |at: &usize| {
        let (before, after) = (parts[at - 1].file.path(), parts[*at].file.path());
        let shared = before.split('/').zip(after.split('/')).take_while(|(a, b)| a == b).count();
        (stem(before) == stem(after), shared, short_hash(after))
    };
    let quarter = parts.len() / 4;
    let at = (quarter.max(1)..parts.len() - quarter).min_by_key(strength).unwrap_or(1);
    halve(&parts[..at], room, lengths);
    halve(&parts[at..], room, lengths);
}
