//! A file's diff as the model reads it.
//!
//! Every line of code starts with its number and a sign, so no content can pose as a heading or an instruction.

use std::ops::Range;

use assize_core::text::printable_line;
use assize_core::{Redacted, RedactedLines};
use assize_git::{Edit, Mode};

use super::file::FileChange;

const CONTEXT_LINES: u32 = 3;

impl FileChange {
    /// How the file changed, in a word or two.
    pub(crate) fn status(&self) -> String {
        let git = &self.git;
        let what = match (&git.old, &git.new, &git.renamed_from) {
            (_, None, _) => match &self.moved_to {
                Some(to) => format!("deleted; it moved to {}", printable_line(to)),
                None => "deleted".to_owned(),
            },
            (None, _, Some(from)) => format!("added; it moved here from {}", printable_line(from)),
            (None, _, None) => "added".to_owned(),
            (_, _, Some(from)) => format!("renamed from {}", printable_line(from)),
            _ => "modified".to_owned(),
        };
        let was = git.old.as_ref().map(|entry| entry.mode);
        match git.new.as_ref().map(|entry| entry.mode) {
            Some(Mode::Symlink) => what + ", symbolic link",
            Some(Mode::Executable) if was != Some(Mode::Executable) => what + ", executable",
            _ => what,
        }
    }

    /// The hunks, each under a line of `@@`.
    pub(crate) fn diff(&self) -> &Redacted {
        self.diff.get_or_init(|| {
            let (mut text, heading) = (Redacted::default(), Redacted::new("@@\n"));
            let are_close =
                |before: &Edit, after: &Edit| after.new.start.saturating_sub(before.new.end) <= 2 * CONTEXT_LINES;
            for edits in self.edits.chunk_by(are_close) {
                text.push(&heading);
                push_hunk(self.old.shown(), self.new.shown(), edits, &mut text);
            }
            text
        })
    }
}

fn push_hunk(old: &RedactedLines, new: &RedactedLines, edits: &[Edit], text: &mut Redacted) {
    let mut push = |lines: &RedactedLines, sign: char, range: Range<u32>| {
        range.for_each(|index| lines.push_line(index + 1, sign, text));
    };
    let mut shown = edits.first().map_or(0, |edit| edit.new.start.saturating_sub(CONTEXT_LINES));
    for edit in edits {
        push(new, ' ', shown..edit.new.start);
        push(old, '-', edit.old.clone());
        push(new, '+', edit.new.clone());
        shown = edit.new.end;
    }
    push(new, ' ', shown..new.count().min(shown + CONTEXT_LINES));
}
