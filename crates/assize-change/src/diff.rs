//! A file's diff as the model reads it.
//!
//! Every line of code starts with its number and a sign, so no content can pose as a heading or an instruction.

use std::ops::Range;

use assize_core::text::{printable_line, spell_out};
use assize_core::{Redacted, RedactedLines};
use assize_git::{Edit, Mode};

use crate::encoded;
use crate::file::FileChange;

const CONTEXT_LINES: u32 = 3;

pub(crate) struct Diff {
    text: Redacted,
    is_sample: bool,
}

impl FileChange {
    /// How the file changed, in a word or two.
    pub fn status(&self) -> String {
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
            _ if self.is_sampled() => what + ", data; only a sample of its lines is shown",
            _ => what,
        }
    }

    /// The hunks, each under a line of `@@`.
    pub fn diff(&self) -> &Redacted {
        &self.written().text
    }

    /// Whether [`Self::diff`] is only a sample.
    pub fn is_sampled(&self) -> bool {
        self.written().is_sample
    }

    fn written(&self) -> &Diff {
        self.diff.get_or_init(|| {
            let text = self.hunks(&self.edits);
            let sample = self.sample(&text);
            Diff { is_sample: sample.is_some(), text: sample.unwrap_or(text) }
        })
    }

    pub(crate) fn hunks(&self, edits: &[Edit]) -> Redacted {
        let (mut text, heading) = (Redacted::default(), Redacted::new("@@\n"));
        let are_close =
            |before: &Edit, after: &Edit| after.new.start.saturating_sub(before.new.end) <= 2 * CONTEXT_LINES;
        for edits in edits.chunk_by(are_close) {
            text.push(&heading);
            push_hunk(self.old.shown(), self.new.shown(), edits, &mut text);
        }
        text
    }
}

fn push_hunk(old: &RedactedLines, new: &RedactedLines, edits: &[Edit], text: &mut Redacted) {
    let mut push = |lines: &RedactedLines, sign: char, range: Range<u32>| {
        for (number, shortened) in encoded::rows(lines, range.start + 1..range.end + 1) {
            match shortened {
                Some(line) => text.push(&Redacted::new(&format!("{number} {sign}{}\n", spell_out(&line)))),
                None => lines.push_line(number, sign, text),
            }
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
}
