//! Cuts a file's diff into parts that each fit a prompt.
//!
//! Each line of a diff is a line number, a space, a sign and the code, as in `12 +let x = 1;`.
//! A line `@@` separates hunks.

use std::ops::Range;

use assize_change::FileChange;
use assize_change::context::ShownLines;
use assize_core::Redacted;
use assize_core::finding::{Location, Side};
use assize_core::pack::{FileText, json_bytes};

/// A prompt with fewer bytes than this for diffs could not show enough to review.
pub(crate) const MIN_DIFF_BYTES: usize = 600;
/// The bytes to reserve in each part for "part 2 of 5" in its heading, and for repeating the number and
/// sign of a cut line.
const NUMBERING_BYTES: usize = 56;

/// The text between two hunks, from the end of the last line of the first.
const HUNK_SEPARATOR: &str = "\n@@\n";

/// A file's whole diff, or a piece of a diff that is too large for one batch.
#[derive(Clone)]
pub(crate) struct Part<'c> {
    pub(crate) file: &'c FileChange,
    /// The part's range in the file's diff.
    pub(crate) bytes: Range<usize>,
    /// The offset in the diff of the line that the part starts in. It is before `bytes` if that line was cut.
    line_start: usize,
    /// The text for the part's heading, which says how the file changed.
    status: String,
    /// The number of bytes that the part takes in a pack.
    pub(crate) size: usize,
}

/// A range of a diff that is kept in one piece.
struct Chunk {
    bytes: Range<usize>,
    /// The offset of the line that the chunk starts in.
    line_start: usize,
    /// The chunk's size as JSON.
    size: usize,
}

impl Chunk {
    fn new(diff: &str, bytes: Range<usize>, line_start: usize) -> Self {
        Self { size: json_size(&diff[bytes.clone()]), bytes, line_start }
    }
}

impl<'c> Part<'c> {
    pub(crate) fn whole(file: &'c FileChange) -> Self {
        let size = frame_size(file, &file.status()) + json_size(file.diff());
        Self { file, bytes: 0..file.diff().len(), line_start: 0, status: file.status(), size }
    }

    /// Returns the hunk that contains the first line of `place`, or as much around that line as fits `max_bytes`.
    pub(crate) fn around(file: &'c FileChange, place: &Location, max_bytes: usize) -> Option<Self> {
        let diff = file.diff().as_str();
        let signs: &[char] = if place.side == Side::Old { &['-'] } else { &['+', ' '] };
        let line_offset = 1 + signs.iter().find_map(|sign| diff.find(&format!("\n{} {sign}", place.line)))?;

        // Start at the hunk's start if that is within half of the limit, and otherwise at the first line that is.
        let earliest = diff.floor_char_boundary(line_offset.saturating_sub(max_bytes / 2));
        let hunk_start = diff[..line_offset].rfind(HUNK_SEPARATOR).map_or(0, |newline| newline + 1);
        let start =
            if hunk_start >= earliest { hunk_start } else { earliest + diff[earliest..line_offset].find('\n')? + 1 };

        // End at the hunk's end, or after the last line that fits.
        let latest = diff.floor_char_boundary((start + max_bytes).max(line_offset + MIN_DIFF_BYTES));
        let hunk_end = diff[line_offset..].find(HUNK_SEPARATOR).map_or(diff.len(), |newline| line_offset + newline + 1);
        let last_line_end = diff[line_offset..latest].rfind('\n').map_or(latest, |newline| line_offset + newline + 1);
        let end = hunk_end.min(last_line_end);
        Some(Self { file, bytes: start..end, line_start: start, status: file.status(), size: end - start })
    }

    /// Returns the part as it goes into a pack. If it starts inside a line, that line's number and sign are repeated.
    pub(crate) fn text(&self) -> FileText {
        let diff = self.file.diff();
        let mut text = Redacted::default();
        if self.line_start < self.bytes.start {
            let sign_end = self.line_start + diff[self.line_start..].find(' ').map_or(0, |space| space + 2);
            text.push(&diff.part(self.line_start..sign_end.min(self.bytes.start)));
        }
        text.push(&diff.part(self.bytes.clone()));
        if !text.is_empty() && !text.ends_with('\n') {
            text.push(&Redacted::new("\n"));
        }
        FileText { path: self.file.path().to_owned(), status: Some(self.status.clone()), text }
    }

    /// Returns the ranges of old and new lines that the part shows, counted from 0.
    pub(crate) fn shown(&self) -> ShownLines<'c> {
        let diff = self.file.diff();
        let mut old: Option<Range<u32>> = None;
        let mut new: Option<Range<u32>> = None;
        let after_newlines = diff[self.bytes.clone()].match_indices('\n').map(|(at, _)| self.bytes.start + at + 1);
        let line_starts = std::iter::once(self.line_start).chain(after_newlines);
        for start in line_starts.filter(|start| *start < self.bytes.end) {
            let digits = diff[start..].bytes().take_while(u8::is_ascii_digit).count();
            let Ok(number) = diff[start..start + digits].parse::<u32>() else { continue };
            let is_removed = diff[start + digits..].starts_with(" -");
            let lines = if is_removed { &mut old } else { &mut new };
            lines.get_or_insert(number - 1..number).end = number;
        }
        ShownLines { file: self.file, old: old.unwrap_or_default(), new: new.unwrap_or_default() }
    }

    /// Cuts the part into parts of at most `max_bytes`: between hunks if possible, else between lines, else
    /// inside a line.
    pub(crate) fn split(self, max_bytes: usize) -> Vec<Self> {
        if self.size <= max_bytes {
            return vec![self];
        }
        let overhead = frame_size(self.file, &self.status) + NUMBERING_BYTES;
        let max_text_bytes = max_bytes.saturating_sub(overhead).max(MIN_DIFF_BYTES / 2);
        let mut merged: Vec<Chunk> = Vec::new();
        self.for_each_chunk(max_text_bytes, |chunk| match merged.last_mut() {
            Some(last) if last.size + chunk.size <= max_text_bytes => {
                last.bytes.end = chunk.bytes.end;
                last.size += chunk.size;
            }
            _ => merged.push(chunk),
        });

        let total = merged.len();
        let mut parts = Vec::new();
        for (number, Chunk { bytes, line_start, size }) in (1..).zip(merged) {
            let status = format!("{}, part {number} of {total}", self.status);
            parts.push(Self { file: self.file, bytes, line_start, status, size: overhead + size });
        }
        parts
    }

    /// Visits the part in order, in the largest chunks that fit `max_bytes`: hunks, else lines, else pieces of a line.
    fn for_each_chunk(&self, max_bytes: usize, mut visit: impl FnMut(Chunk)) {
        let diff = self.file.diff().as_str();
        // Only the part's first line can have started earlier.
        let line_start_at = |start: usize| if start == self.bytes.start { self.line_start } else { start };
        let hunk_ends = diff[self.bytes.clone()].match_indices(HUNK_SEPARATOR).map(|(at, _)| self.bytes.start + at + 1);
        let mut start = self.bytes.start;
        for hunk_end in hunk_ends.chain([self.bytes.end]) {
            // The length is tested first, because measuring a huge hunk as JSON takes time.
            if hunk_end - start <= max_bytes {
                let hunk = Chunk::new(diff, start..hunk_end, line_start_at(start));
                if hunk.size <= max_bytes {
                    visit(hunk);
                    start = hunk_end;
                    continue;
                }
            }
            while start < hunk_end {
                let line_start = line_start_at(start);
                let line_end = diff[start..hunk_end].find('\n').map_or(hunk_end, |at| start + at + 1);
                while start < line_end {
                    let end = start + fitting_length(&diff[start..line_end], max_bytes);
                    visit(Chunk::new(diff, start..end, line_start));
                    start = end;
                }
            }
        }
    }
}

/// Returns the length of a prefix of `line` that fits `max_bytes` as JSON. That is the whole line if it fits.
fn fitting_length(line: &str, max_bytes: usize) -> usize {
    if line.len() <= max_bytes && json_size(line) <= max_bytes {
        return line.len();
    }
    // Escaping at most doubles the text.
    let end = line.floor_char_boundary(max_bytes / 2);
    // Cutting between words keeps a name or a quote in one piece.
    match line[..end].rfind([' ', ';', ',']) {
        Some(separator) if separator > end / 2 => separator + 1,
        _ => end,
    }
}

/// Returns the size of a diff's text as a JSON string, without the quotes.
///
/// Only four characters need escaping, because the other control characters in a diff are already spelled out.
fn json_size(text: &str) -> usize {
    text.len() + text.bytes().filter(|byte| matches!(byte, b'"' | b'\\' | b'\n' | b'\t')).count()
}

/// Returns the bytes that a part takes in a pack besides its text, including the comma before it.
fn frame_size(file: &FileChange, status: &str) -> usize {
    let empty = FileText { path: file.path().to_owned(), status: Some(status.to_owned()), text: Redacted::default() };
    json_bytes(&empty) + 1
}

/// Returns the bytes that `parts` take in a pack.
pub(crate) fn size_of(parts: &[Part<'_>]) -> usize {
    parts.iter().map(|part| part.size).sum()
}

/// Returns the files that `parts` come from, sorted by path and without duplicates.
pub(crate) fn files_of<'c>(parts: &[Part<'c>]) -> Vec<&'c FileChange> {
    let mut files: Vec<&FileChange> = parts.iter().map(|part| part.file).collect();
    files.sort_by_key(|file| file.path());
    files.dedup_by_key(|file| file.path());
    files
}
