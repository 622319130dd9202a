//! The part of a changed file that one batch shows. A large file may be spread over several batches.

use std::ops::Range;
use std::sync::Arc;

use assize_git::Edit;
use assize_syntax::Definition;

use super::source::ParsedFile;
use crate::FileChange;

/// A changed file, and the lines of each version that a batch's diff covers. The ranges are zero-based and half-open.
#[derive(Clone)]
pub struct ShownLines<'f> {
    pub file: &'f FileChange,
    pub old: Range<u32>,
    pub new: Range<u32>,
}

pub(super) struct ChangedPart<'f> {
    pub file: &'f FileChange,
    /// The new version of the whole file.
    pub source: Arc<ParsedFile>,
    /// The edits in this batch, trimmed to the batch's lines.
    pub edits: Vec<Edit>,
    /// The one-based lines of the new version, from the first to the last that the batch's diff shows.
    pub shown_lines: Range<u32>,
}

impl<'f> ChangedPart<'f> {
    pub fn new(shown: &ShownLines<'f>, source: Arc<ParsedFile>) -> Self {
        let all_edits = &shown.file.edits;
        let first =
            all_edits.partition_point(|edit| ends_before(&edit.old, &shown.old) && ends_before(&edit.new, &shown.new));
        let edits = all_edits[first..]
            .iter()
            .take_while(|edit| starts_by_end_of(&edit.old, &shown.old) || starts_by_end_of(&edit.new, &shown.new))
            .map(|edit| Edit { old: trim(&edit.old, &shown.old), new: trim(&edit.new, &shown.new) })
            .collect();
        Self { file: shown.file, source, edits, shown_lines: shown.new.start + 1..shown.new.end + 1 }
    }

    /// Whether the change adds this line, in this batch or in another.
    pub fn adds(&self, line: u32) -> bool {
        self.file.adds(line..=line)
    }

    /// Returns the one-based lines of the new version, from the batch's first edit to its last.
    pub fn edited_span(&self) -> Range<u32> {
        match (self.edits.first(), self.edits.last()) {
            (Some(first), Some(last)) => first.new.start + 1..last.new.end + 1,
            _ => 0..0,
        }
    }

    /// Returns the functions in which an edit starts or ends, in order. Functions that are entirely new are left out.
    pub fn edited_functions(&self) -> Vec<&Definition> {
        let mut functions = Vec::new();
        for edit in &self.edits {
            let at_start = self.source.function_at(edit.new.start + 1);
            let at_end = self.source.function_at(edit.new.end.max(1));
            // Lines that were removed between two functions belonged to neither.
            if edit.new.is_empty() && at_start != at_end {
                continue;
            }
            functions.extend(at_start);
            functions.extend(at_end);
        }
        functions.sort_by_key(|function| function.name_line);
        functions.dedup();
        functions.retain(|function| !self.file.adds(function.name_line..=function.end_line));
        functions
    }
}

/// Whether an edit ends before the shown lines. It is also true if the batch shows nothing of this version, so that the
/// other version decides.
fn ends_before(edit: &Range<u32>, shown: &Range<u32>) -> bool {
    shown.is_empty() || edit.end < shown.start
}

fn starts_by_end_of(edit: &Range<u32>, shown: &Range<u32>) -> bool {
    !shown.is_empty() && edit.start <= shown.end
}

fn trim(edit: &Range<u32>, shown: &Range<u32>) -> Range<u32> {
    shown.start.clamp(edit.start, edit.end)..shown.end.clamp(edit.start, edit.end)
}
