//! The part of a changed file that one batch shows.

use std::ops::Range;
use std::sync::Arc;

use assize_git::Edit;
use assize_syntax::Definition;

use super::source::Source;
use crate::file::FileChange;

/// A changed file, and the lines of each version that a batch's diff reaches: zero-based and half-open.
#[derive(Clone)]
pub struct Shown<'f> {
    pub file: &'f FileChange,
    pub old: Range<u32>,
    pub new: Range<u32>,
}

pub(super) struct Changed<'f> {
    pub file: &'f FileChange,
    pub new: Arc<Source>,
    /// Only those in the batch, and cut to its lines.
    pub edits: Vec<Edit>,
    /// The new lines from the first that the batch's diff shows to the last, one-based.
    pub reach: Range<u32>,
}

impl<'f> Changed<'f> {
    pub fn new(shown: &Shown<'f>, new: Arc<Source>) -> Self {
        let edits = &shown.file.edits;
        let is_before = |lines: &Range<u32>, shown: &Range<u32>| shown.is_empty() || lines.end < shown.start;
        let is_reached = |lines: &Range<u32>, shown: &Range<u32>| !shown.is_empty() && lines.start <= shown.end;
        let first = edits.partition_point(|edit| is_before(&edit.old, &shown.old) && is_before(&edit.new, &shown.new));
        let reached = edits[first..]
            .iter()
            .take_while(|edit| is_reached(&edit.old, &shown.old) || is_reached(&edit.new, &shown.new));
        let cut = |lines: &Range<u32>, shown: &Range<u32>| {
            shown.start.clamp(lines.start, lines.end)..shown.end.clamp(lines.start, lines.end)
        };
        let edits = reached.map(|edit| Edit { old: cut(&edit.old, &shown.old), new: cut(&edit.new, &shown.new) });
        Self { file: shown.file, new, edits: edits.collect(), reach: shown.new.start + 1..shown.new.end + 1 }
    }

    pub fn adds(&self, line: u32) -> bool {
        self.file.adds(line..=line)
    }

    /// The new lines from the batch's first edit to its last, one-based.
    pub fn span(&self) -> Range<u32> {
        self.edits.first().zip(self.edits.last()).map_or(0..0, |(first, last)| first.new.start + 1..last.new.end + 1)
    }

    /// The functions that the edits are in, in order, without those that are new.
    pub fn edited_functions(&self) -> Vec<&Definition> {
        let holders = |lines: &Range<u32>| {
            let first = self.new.function_at(lines.start + 1);
            let last = self.new.function_at(lines.end.max(1));
            // Lines removed between two functions were in neither.
            if lines.is_empty() && first != last { [None, None] } else { [first, last] }
        };
        let mut functions: Vec<_> = self.edits.iter().flat_map(|edit| holders(&edit.new)).flatten().collect();
        functions.sort_by_key(|found| found.name_line);
        functions.dedup();
        functions.retain(|found| !self.file.adds(found.name_line..=found.end_line));
        functions
    }
}
