//! A file's diff as it goes into a prompt: whole, or cut into parts if it is too large.

use std::ops::Range;

use assize_change::FileChange;
use assize_change::context::Shown;
use assize_core::Redacted;
use assize_core::finding::{Location, Side};
use assize_core::pack::{FileText, json_bytes};

/// A prompt with less room than this could show too little to judge.
pub(crate) const MIN_ROOM: usize = 600;
/// What a part may grow by for its number in the heading, and for the number and sign of a line that it starts in.
const NUMBERING_BYTES: usize = 56;

/// A file's diff or, if that is too large for a batch, a stretch of it.
#[derive(Clone)]
pub(crate) struct Part<'c> {
    pub(crate) file: &'c FileChange,
    /// Its bytes of the diff.
    pub(crate) bytes: Range<usize>,
    /// Where the line that it starts in begins.
    line_start: usize,
    status: String,
    /// What it takes in a pack.
    pub(crate) size: usize,
}

/// Bytes of a diff that are not cut apart, with the start of their first line and their size as JSON.
struct Unit {
    bytes: Range<usize>,
    line_start: usize,
    size: usize,
}

impl<'c> Part<'c> {
    pub(crate) fn whole(file: &'c FileChange) -> Self {
        let size = frame_size(file, &file.status()) + json_size(file.diff());
        Self { file, bytes: 0..file.diff().len(), line_start: 0, status: file.status(), size }
    }

    /// The hunk that holds the first line of `place`, or as much around that line as fits `most` bytes.
    pub(crate) fn around(file: &'c FileChange, place: &Location, most: usize) -> Option<Self> {
        let diff = file.diff().as_str();
        let signs: &[char] = if place.side == Side::Old { &['-'] } else { &['+', ' '] };
        let at = 1 + signs.iter().find_map(|sign| diff.find(&format!("\n{} {sign}", place.line)))?;
        let earliest = diff.floor_char_boundary(at.saturating_sub(most / 2));
        let hunk_start = diff[..at].rfind("\n@@\n").map_or(0, |end| end + 1);
        let start = if hunk_start >= earliest { hunk_start } else { earliest + diff[earliest..at].find('\n')? + 1 };
        let latest = diff.floor_char_boundary((start + most).max(at + MIN_ROOM));
        let hunk_end = diff[at..].find("\n@@\n").map_or(diff.len(), |end| at + end + 1);
        let end = hunk_end.min(diff[at..latest].rfind('\n').map_or(latest, |end| at + end + 1));
        Some(Self { file, bytes: start..end, line_start: start, status: file.status(), size: end - start })
    }

    /// As it goes into a pack. A line that is cut repeats its number and sign.
    pub(crate) fn text(&self) -> FileText {
        let diff = self.file.diff();
        let mut text = Redacted::default();
        if self.line_start < self.bytes.start {
            let sign = self.line_start + diff[self.line_start..].find(' ').map_or(0, |space| space + 2);
            text.push(&diff.part(self.line_start..sign.min(self.bytes.start)));
        }
        text.push(&diff.part(self.bytes.clone()));
        if !text.is_empty() && !text.ends_with('\n') {
            text.push(&Redacted::new("\n"));
        }
        FileText { path: self.file.path().to_owned(), status: Some(self.status.clone()), text }
    }

    /// The lines of each version that it reaches.
    pub(crate) fn shown(&self) -> Shown<'c> {
        let mut reached: [Option<Range<u32>>; 2] = [None, None];
        let diff = self.file.diff();
        let later = diff[self.bytes.clone()].match_indices('\n').map(|(at, _)| self.bytes.start + at + 1);
        for start in [self.line_start].into_iter().chain(later).filter(|start| *start < self.bytes.end) {
            let digits = diff[start..].bytes().take_while(u8::is_ascii_digit).count();
            if let Ok(number) = diff[start..start + digits].parse::<u32>() {
                let is_removed = diff[start + digits..].starts_with(" -");
                reached[usize::from(is_removed)].get_or_insert(number - 1..number).end = number;
            }
        }
        let [new, old] = reached.map(Option::unwrap_or_default);
        Shown { file: self.file, old, new }
    }

    /// This part, cut to fit `room`: between hunks where that is enough, else between lines, else inside one.
    pub(crate) fn split(self, room: usize) -> Vec<Self> {
        if self.size <= room {
            return vec![self];
        }
        let frame = frame_size(self.file, &self.status) + NUMBERING_BYTES;
        let most = room.saturating_sub(frame).max(MIN_ROOM / 2);
        let mut pieces: Vec<Unit> = Vec::new();
        self.units(most, &mut |unit| match pieces.last_mut() {
            Some(piece) if piece.size + unit.size <= most => {
                piece.bytes.end = unit.bytes.end;
                piece.size += unit.size;
            }
            _ => pieces.push(unit),
        });
        let total = pieces.len();
        let part = |(number, Unit { bytes, line_start, size }): (usize, Unit)| {
            let status = format!("{}, part {number} of {total}", self.status);
            Self { file: self.file, bytes, line_start, status, size: frame + size }
        };
        (1..).zip(pieces).map(part).collect()
    }

    /// Hands over its bytes in order, as the largest units that fit `most`.
    fn units(&self, most: usize, take: &mut dyn FnMut(Unit)) {
        let diff = self.file.diff().as_str();
        let unit =
            |bytes: Range<usize>, line_start: usize| Unit { size: json_size(&diff[bytes.clone()]), bytes, line_start };
        let line_start = |start: usize| if start == self.bytes.start { self.line_start } else { start };
        let hunk_ends = diff[self.bytes.clone()].match_indices("\n@@\n").map(|(at, _)| self.bytes.start + at + 1);
        let mut start = self.bytes.start;
        for hunk_end in hunk_ends.chain([self.bytes.end]) {
            if let Some(hunk) = (hunk_end - start <= most)
                .then(|| unit(start..hunk_end, line_start(start)))
                .filter(|hunk| hunk.size <= most)
            {
                take(hunk);
                start = hunk_end;
            }
            while start < hunk_end {
                let line = line_start(start);
                let line_end = diff[start..hunk_end].find('\n').map_or(hunk_end, |at| start + at + 1);
                while start < line_end {
                    let end = start + cut_length(&diff[start..line_end], most);
                    take(unit(start..end, line));
                    start = end;
                }
            }
        }
    }
}

/// How much of the start of a line fits `most` bytes of JSON.
fn cut_length(line: &str, most: usize) -> usize {
    if line.len() <= most && json_size(line) <= most {
        return line.len();
    }
    // Escaping at most doubles the text, and a cut between words keeps a name or a quote in one piece.
    let end = line.floor_char_boundary(most / 2);
    line[..end].rfind([' ', ';', ',']).filter(|at| *at > end / 2).map_or(end, |at| at + 1)
}

/// The size of a diff's text as JSON, without its quotes. Other control characters than these have been spelled out.
fn json_size(text: &str) -> usize {
    text.len() + text.bytes().filter(|byte| matches!(byte, b'"' | b'\\' | b'\n' | b'\t')).count()
}

fn frame_size(file: &FileChange, status: &str) -> usize {
    json_bytes(&FileText { path: file.path().to_owned(), status: Some(status.to_owned()), text: Redacted::default() })
        + 1
}

/// The bytes that `parts` take in a pack.
pub(crate) fn size_of(parts: &[Part<'_>]) -> usize {
    parts.iter().map(|part| part.size).sum()
}

/// The files that `parts` come from, each once and sorted by path.
pub(crate) fn files_of<'c>(parts: &[Part<'c>]) -> Vec<&'c FileChange> {
    let mut files: Vec<&FileChange> = parts.iter().map(|part| part.file).collect();
    files.sort_by_key(|file| file.path());
    files.dedup_by_key(|file| file.path());
    files
}
