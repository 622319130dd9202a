//! A file's diff as the model reads it.
//!
//! Every line of code starts with its number and a sign, so no content can pose as a heading or an instruction.

use assize_core::text::{Lines, printable_line, spell_out};
use assize_git::{Edit, Mode};

use super::FileChange;

const CONTEXT_LINES: u32 = 3;

impl FileChange {
    /// How the file changed, in a word or two.
    pub(crate) fn status(&self) -> String {
        let git = &self.git;
        let what = match (&git.old, &git.new, &git.renamed_from) {
            (_, None, _) => "deleted".to_owned(),
            (None, _, _) => "added".to_owned(),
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

    /// The hunks, redacted, each ending in a newline.
    pub(crate) fn hunks(&self) -> Vec<String> {
        let groups =
            self.edits.chunk_by(|before, after| after.new.start.saturating_sub(before.new.end) <= 2 * CONTEXT_LINES);
        groups.map(|edits| hunk(self.old.shown(), self.new.shown(), edits)).collect()
    }
}

fn hunk(old: &Lines, new: &Lines, edits: &[Edit]) -> String {
    let mut text = String::from("@@\n");
    let mut push = |lines: &Lines, sign: char, range: std::ops::Range<u32>| {
        for number in range.map(|index| index + 1) {
            text.push_str(&format!("{number} {sign}{}\n", spell_out(lines.line(number))));
        }
    };
    let mut shown = edits.first().map_or(0, |edit| edit.new.start.saturating_sub(CONTEXT_LINES));
    for edit in edits {
        push(new, ' ', shown..edit.new.start);
        push(old, '-', edit.old.clone());
        push(new, '+', edit.new.clone());
        shown = edit.new.end;
    }
    push(new, ' ', shown..new.count().min(shown + CONTEXT_LINES));
    text
}
