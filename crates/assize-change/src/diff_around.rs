//! Extracts the few lines of a diff that a record stores with a finding.

use assize_core::Redacted;
use assize_core::finding::{DiffLine, Side};
use assize_core::text::clip;
use assize_git::Edit;

use crate::file::{FileChange, lines_on};
use crate::treatment::Treatment;

const CONTEXT_LINES: u32 = 3;
/// The limit on the lines that are taken from the side that the finding is not on.
const MAX_OTHER_LINES: usize = 6;
const MAX_LINE_BYTES: usize = 400;

impl FileChange {
    /// Returns the diff around the lines `first..=last` of `side`. It is empty unless the model may read the file.
    ///
    /// The result depends only on the edits and the redacted texts, which is all that a record keeps of uncommitted
    /// work.
    pub fn diff_around(&self, side: Side, first: u32, last: u32) -> Vec<DiffLine> {
        if self.treatment != Treatment::Review {
            return Vec::new();
        }
        let line_count = self.version(side).shown().count();
        let start = first.saturating_sub(CONTEXT_LINES + 1);
        let end = last.saturating_add(CONTEXT_LINES).min(line_count);
        let mut lines = Vec::new();
        let mut other_lines_left = MAX_OTHER_LINES;
        // `end` itself is visited only for an edit that comes after the last line of the file.
        for index in start..=end {
            if (index < end || end == line_count)
                && let Some(edit) = self.edit_shown_before(side, index)
            {
                let other_lines = lines_on(opposite(side), edit).take(other_lines_left);
                other_lines_left -= other_lines.len();
                lines.extend(other_lines.map(|other| self.diff_line(side, None, Some(other))));
            }
            if index < end {
                lines.push(self.diff_line(side, Some(index), self.index_on_other_side(side, index)));
            }
        }
        lines
    }

    /// Returns the edit whose lines from the other side are shown just before the line `index` of `side`.
    fn edit_shown_before(&self, side: Side, index: u32) -> Option<&Edit> {
        // In a diff, removed lines come before the lines that replace them.
        let position = |edit: &Edit| if side == Side::New { edit.new.start } else { edit.old.end };
        let edit = self.edits.get(self.edits.partition_point(|edit| position(edit) < index))?;
        (position(edit) == index).then_some(edit)
    }

    /// Returns the index on the other side of the line `index` of `side`, or `None` if that line was edited.
    fn index_on_other_side(&self, side: Side, index: u32) -> Option<u32> {
        let edits_so_far = self.edits.partition_point(|edit| lines_on(side, edit).start <= index);
        let Some(edit) = self.edits[..edits_so_far].last() else { return Some(index) };
        let distance = index.checked_sub(lines_on(side, edit).end)?;
        Some(lines_on(opposite(side), edit).end + distance)
    }

    /// Builds a line of the diff from its zero-based index on `side` and its index on the other side.
    fn diff_line(&self, side: Side, index: Option<u32>, other_index: Option<u32>) -> DiffLine {
        let (old, new) = if side == Side::New { (other_index, index) } else { (index, other_index) };
        let old = old.map(|index| index + 1);
        let new = new.map(|index| index + 1);
        let text = match new {
            Some(number) => self.new.shown().line(number),
            None => self.old.shown().line(old.unwrap_or(0)),
        };
        DiffLine { old, new, text: Redacted::new(&clip(text, MAX_LINE_BYTES)) }
    }
}

fn opposite(side: Side) -> Side {
    match side {
        Side::Old => Side::New,
        Side::New => Side::Old,
    }
}
