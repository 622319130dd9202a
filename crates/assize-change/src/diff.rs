//! Renders a file's diff for the model.
//!
//! Every line of code starts with its number and a sign, so no content can pose as a heading or an instruction.

use std::ops::Range;

use assize_core::text::{Lines, escape_controls, printable_line};
use assize_core::{Redacted, RedactedLines};
use assize_git::{Edit, Mode, diff_lines};

use crate::file::{FileChange, RenderedDiff};
use crate::{encoded, sample};

const CONTEXT_LINES: u32 = 3;
/// The diff of a data file is sampled if it is longer than this.
const MAX_DATA_DIFF_BYTES: usize = 128 << 10;

impl FileChange {
    /// Describes in a few words how the file changed, such as `added, executable`.
    pub fn status(&self) -> String {
        let status = match (&self.git.old, &self.git.new, &self.git.renamed_from) {
            (_, None, _) => match &self.moved_to {
                Some(to) => format!("deleted; it moved to {}", printable_line(to)),
                None => "deleted".to_owned(),
            },
            (None, _, Some(from)) => format!("added; it moved here from {}", printable_line(from)),
            (None, _, None) => "added".to_owned(),
            (_, _, Some(from)) => format!("renamed from {}", printable_line(from)),
            _ => "modified".to_owned(),
        };
        let was_executable = self.git.old.as_ref().is_some_and(|entry| entry.mode == Mode::Executable);
        if self.is_link() {
            status + ", symbolic link"
        } else if self.new_mode() == Some(Mode::Executable) && !was_executable {
            status + ", executable"
        } else if self.is_sampled() {
            status + ", data; only a sample of its lines is shown"
        } else {
            status
        }
    }

    /// Returns the diff as a series of hunks, each of which starts with a line of `@@`.
    pub fn diff(&self) -> &Redacted {
        &self.rendered().text
    }

    /// Whether [`Self::diff`] returns only a sample of the diff.
    pub fn is_sampled(&self) -> bool {
        self.rendered().is_sample
    }

    fn rendered(&self) -> &RenderedDiff {
        self.rendered_diff.get_or_init(|| {
            let text = self.render_hunks(&self.edits);
            if text.len() > MAX_DATA_DIFF_BYTES && self.may_be_sampled && sample::is_data(self) {
                RenderedDiff { text: self.render_sample(), is_sample: true }
            } else {
                RenderedDiff { text, is_sample: false }
            }
        })
    }

    /// Renders a shorter diff for a large change to a data file.
    fn render_sample(&self) -> Redacted {
        // Indentation is ignored, so that a few real edits are not lost in a reformatted file.
        let edits = diff_lines(&trim_lines(self.old.shown()), &trim_lines(self.new.shown()));
        let text = self.render_hunks(&edits);
        if text.len() <= MAX_DATA_DIFF_BYTES { text } else { sample::sample(&text) }
    }

    fn render_hunks(&self, edits: &[Edit]) -> Redacted {
        let heading = Redacted::new("@@\n");
        let share_a_hunk =
            |before: &Edit, after: &Edit| after.new.start.saturating_sub(before.new.end) <= 2 * CONTEXT_LINES;
        let mut text = Redacted::default();
        for hunk in edits.chunk_by(share_a_hunk) {
            text.push(&heading);
            push_hunk(&mut text, self.old.shown(), self.new.shown(), hunk);
        }
        text
    }
}

fn trim_lines(lines: &Lines) -> String {
    lines.text().lines().flat_map(|line| [line.trim(), "\n"]).collect()
}

/// Appends `edits` to `text`, with the unchanged lines between and around them.
fn push_hunk(text: &mut Redacted, old: &RedactedLines, new: &RedactedLines, edits: &[Edit]) {
    let mut next_line = edits.first().map_or(0, |edit| edit.new.start.saturating_sub(CONTEXT_LINES));
    for edit in edits {
        push_lines(text, new, ' ', next_line..edit.new.start);
        push_lines(text, old, '-', edit.old.clone());
        push_lines(text, new, '+', edit.new.clone());
        next_line = edit.new.end;
    }
    push_lines(text, new, ' ', next_line..new.count().min(next_line + CONTEXT_LINES));
}

/// Appends the zero-based `range` of `lines` to `text`. Long base64 is replaced by a placeholder.
fn push_lines(text: &mut Redacted, lines: &RedactedLines, sign: char, range: Range<u32>) {
    for (number, shortened) in encoded::rows(lines, range.start + 1..range.end + 1) {
        match shortened {
            Some(line) => text.push(&Redacted::new(&format!("{number} {sign}{}\n", escape_controls(&line)))),
            None => lines.push_line(number, sign, text),
        }
    }
}
