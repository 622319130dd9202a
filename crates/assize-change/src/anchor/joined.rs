//! Searches one version of a file for an anchor's code, regardless of where its lines break.

use std::ops::Range;

use assize_core::finding::{Location, Side};
use assize_core::memory::Anchor;
use assize_core::short_hash;

use crate::quote::{overlapping_matches, squeeze};
use crate::version::Version;

/// An anchor covers at most this much code. Only the start of longer code is searched for.
pub(super) const MAX_CODE_BYTES: usize = 4000;
/// How much of the code on each side of an anchor is hashed.
const NEIGHBOUR_BYTES: usize = 40;
const NEIGHBOUR_HASH_DIGITS: usize = 8;
/// Next to a secret, the hash is kept too short to confirm a guess at the secret.
const NEIGHBOUR_HASH_DIGITS_NEAR_SECRET: usize = 2;
/// Code with more occurrences than this cannot be told apart from them anyway.
const MAX_OCCURRENCES: usize = 200;
/// The limit on the places in one file at which the code is hashed.
const MAX_CANDIDATES: usize = 20_000;

/// The index in `around` of the hash of the code before an anchor.
pub(super) const BEFORE: usize = 0;
/// The index in `around` of the hash of the code after an anchor.
pub(super) const AFTER: usize = 1;

/// A file's lines, joined into one text without white space.
pub(super) struct JoinedText<'v> {
    path: &'v str,
    version: &'v Version,
    text: String,
    /// The offset in `text` at which each line starts, followed by the length of `text`.
    line_starts: Vec<usize>,
}

/// A place where an anchor's code occurs. `around` and `step` mean the same as in [`Anchor`].
pub(super) struct Occurrence {
    pub(super) place: Location,
    pub(super) around: [String; 2],
    pub(super) step: Option<i8>,
}

impl<'v> JoinedText<'v> {
    pub(super) fn new(path: &'v str, version: &'v Version, keeps_comments: bool) -> Self {
        let mut text = String::new();
        let mut line_starts = vec![0];
        for number in 1..=version.raw.count() {
            if keeps_comments {
                text.extend(squeeze(version.raw.line(number)));
            } else if let Some(code) = version.raw_code_only(path).get(number as usize - 1) {
                text.push_str(code);
            }
            line_starts.push(text.len());
        }
        Self { path, version, text, line_starts }
    }

    /// Returns the code on the lines of `place` and describes where it is, or returns `None` if they have no code.
    pub(super) fn code_at(&self, place: &Location) -> Option<(&str, Occurrence)> {
        let start = self.offset_after(place.line.saturating_sub(1));
        let end = self.offset_after(place.end_line).min(self.text.floor_char_boundary(start + MAX_CODE_BYTES));
        let code = self.text.get(start..end).filter(|code| !code.is_empty())?;
        Some((code, self.occurrence(place.side, start..end)))
    }

    /// Finds the places where the code of `anchor` occurs.
    pub(super) fn find(&self, anchor: &Anchor) -> Vec<Occurrence> {
        let match_at = |start| self.match_at(start, anchor);
        if anchor.start.is_empty() {
            // The start of the code was withheld as a possible secret, so the start of every line is tried.
            let distinct_line_starts = self.line_starts.chunk_by(usize::eq).map(|equal| equal[0]);
            return distinct_line_starts.filter_map(match_at).take(MAX_OCCURRENCES).collect();
        }
        let candidates = overlapping_matches(&self.text, &anchor.start).take(MAX_CANDIDATES);
        candidates.filter_map(match_at).take(MAX_OCCURRENCES).collect()
    }

    /// Returns the occurrence of the code of `anchor` that begins at the offset `start`, if there is one.
    fn match_at(&self, start: usize, anchor: &Anchor) -> Option<Occurrence> {
        let end = start.checked_add(anchor.bytes).filter(|end| *end > start)?;
        let code = self.text.get(start..end).filter(|code| short_hash(code) == anchor.hash)?;
        let occurrence = self.occurrence(anchor.side, start..end);
        // New code before or after the match on the same line makes it different code: `x / 0.5` is not `x / 0`.
        let is_boundary = |offset: usize, neighbour: usize| {
            self.is_line_break(offset) || hashes_agree(&occurrence.around[neighbour], &anchor.around[neighbour])
        };
        if !is_boundary(start, BEFORE) {
            return None;
        }
        let ends_statement = code.ends_with([';', '{', '}']) || self.text[end..].starts_with([';', '}']);
        // Long code is cut at a character boundary, which can be up to three bytes before the limit.
        let was_truncated = code.len() + 4 > MAX_CODE_BYTES;
        (is_boundary(end, AFTER) || ends_statement || was_truncated).then_some(occurrence)
    }

    fn occurrence(&self, side: Side, Range { start, end }: Range<usize>) -> Occurrence {
        let before = self.text.floor_char_boundary(start.saturating_sub(NEIGHBOUR_BYTES))..start;
        let after = end..self.text.floor_char_boundary(end + NEIGHBOUR_BYTES);
        Occurrence {
            place: Location::new(self.path, side, (self.line_at(start), self.line_at(end - 1))),
            around: [self.neighbour_hash(before), self.neighbour_hash(after)],
            step: self.indent_step_at(start),
        }
    }

    fn neighbour_hash(&self, bytes: Range<usize>) -> String {
        let has_secret =
            !bytes.is_empty() && self.version.has_secret_in(self.line_at(bytes.start), self.line_at(bytes.end - 1));
        let digits = if has_secret { NEIGHBOUR_HASH_DIGITS_NEAR_SECRET } else { NEIGHBOUR_HASH_DIGITS };
        short_hash(&self.text[bytes])[..digits].to_owned()
    }

    /// Returns 1, 0 or -1 if the line that begins at `start` is indented more, equally or less than the code before it.
    fn indent_step_at(&self, start: usize) -> Option<i8> {
        if start == 0 || !self.is_line_break(start) {
            return None;
        }
        let indents = self.version.indents(self.path)?;
        let indent_at = |offset| indents.get(self.line_at(offset) as usize - 1);
        Some(indent_at(start)?.cmp(indent_at(start - 1)?) as i8)
    }

    /// Returns the offset just past the one-based `line`.
    fn offset_after(&self, line: u32) -> usize {
        self.line_starts.get(line as usize).copied().unwrap_or(self.text.len())
    }

    /// Returns the one-based line that contains `offset`.
    fn line_at(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    fn is_line_break(&self, offset: usize) -> bool {
        self.line_starts.binary_search(&offset).is_ok()
    }
}

/// Whether two hashes of neighbouring code match, up to the length of the shorter one.
///
/// An anchor that was made from an excerpt has empty hashes, which match no real hash.
pub(super) fn hashes_agree(a: &str, b: &str) -> bool {
    a.is_empty() == b.is_empty() && (a.starts_with(b) || b.starts_with(a))
}
