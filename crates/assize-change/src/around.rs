//! The few lines of a diff that a record keeps with a finding.

use std::ops::Range;

use assize_core::Redacted;
use assize_core::finding::{DiffLine, Side};
use assize_core::text::clip;
use assize_git::Edit;

use crate::file::{FileChange, Treatment};

const CONTEXT_LINES: u32 = 3;
/// The most lines that are taken from the other version.
const MAX_OTHER_LINES: usize = 6;
const MAX_LINE_BYTES: usize = 400;

impl FileChange {
    /// The diff around the lines `first..=last` of one side. Empty unless the model may read the file.
    ///
    /// It depends only on the edits and the redacted texts, which is all that a record keeps of uncommitted work.
    pub fn diff_around(&self, side: Side, first: u32, last: u32) -> Vec<DiffLine> {
        if self.treatment != Treatment::Review {
            return Vec::new();
        }
        let sides = |edit: &Edit| -> (Range<u32>, Range<u32>) {
            let (old, new) = (edit.old.clone(), edit.new.clone());
            if side == Side::New { (new, old) } else { (old, new) }
        };
        let line = |own: Option<u32>, other: Option<u32>| {
            let (old, new) = if side == Side::New { (other, own) } else { (own, other) };
            let old = old.map(|index| index + 1);
            let new = new.map(|index| index + 1);
            let text = new.map_or_else(|| self.old.shown().line(old.unwrap_or(0)), |new| self.new.shown().line(new));
            DiffLine { old, new, text: Redacted::new(&clip(text, MAX_LINE_BYTES)) }
        };
        // Removed lines stand before the lines that replace them.
        let seam = |edit: &Edit| if side == Side::New { edit.new.start } else { edit.old.end };
        let count = self.version(side).shown().count();
        let end = last.saturating_add(CONTEXT_LINES).min(count);
        let (mut lines, mut room) = (Vec::new(), MAX_OTHER_LINES);
        for index in first.saturating_sub(CONTEXT_LINES + 1)..=end {
            let next = self.edits.get(self.edits.partition_point(|edit| seam(edit) < index));
            if let Some(edit) = next.filter(|edit| seam(edit) == index && (index < end || end == count)) {
                let others = sides(edit).1.take(room);
                room -= others.len();
                lines.extend(others.map(|other| line(None, Some(other))));
            }
            if index < end {
                let begun = self.edits.partition_point(|edit| sides(edit).0.start <= index);
                let (own, other) = self.edits[..begun].last().map_or((0..0, 0..0), sides);
                lines.push(line(Some(index), index.checked_sub(own.end).map(|after| other.end + after)));
            }
        }
        lines
    }
}
