//! Renders a file's diff for the model.
//!
//! Every line of code starts with its number and a sign, so no content can pose as a heading or an instruction.

use std::ops::Range;

use assize_core::coverage::Skip;
use assize_core::replay::SubmoduleCommits;
use assize_core::text::{Lines, escape_controls, printable_line};
use assize_core::{Redacted, RedactedLines};
use assize_git::{Edit, Mode, diff_lines};

use crate::file::{FileChange, RenderedDiff};
use crate::notice::LargeMove;
use crate::{encoded, lockfiles, sample};

const CONTEXT_LINES: u32 = 3;
/// The diff of a data file is sampled if it is longer than this.
const MAX_DATA_DIFF_BYTES: usize = 128 << 10;
/// The limit is lower for a lockfile that was parsed, because the model only has to see what the parser passed over.
const MAX_PARSED_LOCKFILE_DIFF_BYTES: usize = 32 << 10;

impl FileChange {
    /// Describes in a few words how the file changed, such as `added, executable`.
    pub fn status(&self) -> String {
        let is_only_a_submodule = self.submodule.is_some() && self.git.old.is_none() && self.git.new.is_none();
        let mut remarks = Vec::new();
        if !is_only_a_submodule {
            remarks.push(self.path_status());
        } else if let Some(from) = &self.git.renamed_from {
            remarks.push(format!("renamed from {}", printable_line(from)));
        }
        remarks.extend(self.submodule.as_ref().map(submodule_status));
        remarks.extend(self.mode_status().map(str::to_owned));
        match self.withheld {
            Some(Skip::Rename | Skip::ModeChange) => remarks.push("same content".to_owned()),
            Some(_) => remarks.push("content not shown".to_owned()),
            None if self.is_sampled() => remarks.push("data; only a sample of its lines is shown".to_owned()),
            None => {}
        }
        if let Some(LargeMove { from, to, count }) = &self.large_move {
            let remark = format!("one of {count} files that move from {from} to {to}, of which only some are listed");
            remarks.push(printable_line(&remark));
        }
        remarks.join(", ")
    }

    fn path_status(&self) -> String {
        match (&self.git.old, &self.git.new, &self.git.renamed_from) {
            (_, None, _) => match &self.moved_to {
                Some(to) => format!("deleted; it moved to {}", printable_line(to)),
                None => "deleted".to_owned(),
            },
            (None, _, Some(from)) => format!("added; it moved here from {}", printable_line(from)),
            (None, _, None) => "added".to_owned(),
            (_, _, Some(from)) => format!("renamed from {}", printable_line(from)),
            _ => "modified".to_owned(),
        }
    }

    fn mode_status(&self) -> Option<&'static str> {
        match (self.git.old.as_ref().map(|entry| entry.mode), self.new_mode()?) {
            (_, Mode::Symlink) => Some("symbolic link"),
            (Some(Mode::Executable), Mode::Executable) => None,
            (_, Mode::Executable) => Some("executable"),
            (Some(Mode::Executable), _) => Some("no longer executable"),
            (Some(Mode::Symlink), _) => Some("no longer a symbolic link"),
            _ => None,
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
            match self.sample_of(&text) {
                Some(sample) => RenderedDiff { text: sample, is_sample: true },
                None => RenderedDiff { text, is_sample: false },
            }
        })
    }

    /// Returns what the model gets in place of `diff`, if that is a large change to data or to a lockfile.
    fn sample_of(&self, diff: &Redacted) -> Option<Redacted> {
        if !self.may_be_sampled {
            return None;
        }
        if diff.len() > MAX_PARSED_LOCKFILE_DIFF_BYTES && assize_scan::is_lockfile(self.path()) {
            let reading = lockfiles::reading(self);
            let is_large = reading.is_parsed || diff.len() > MAX_DATA_DIFF_BYTES;
            return is_large.then(|| sample::sample(diff, &reading.notable_lines));
        }
        (diff.len() > MAX_DATA_DIFF_BYTES && sample::is_data(self)).then(|| self.render_sample())
    }

    /// Renders a shorter diff for a large change to a data file.
    fn render_sample(&self) -> Redacted {
        // Indentation is ignored, so that a few real edits are not lost in a reformatted file.
        let edits = diff_lines(&trim_lines(self.old.shown()), &trim_lines(self.new.shown()));
        let text = self.render_hunks(&edits);
        if text.len() <= MAX_DATA_DIFF_BYTES { text } else { sample::sample(&text, &[]) }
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

fn submodule_status(commits: &SubmoduleCommits) -> String {
    match (&commits.old, &commits.new) {
        (Some(old), Some(new)) if old == new => format!("submodule at commit {}", printable_line(new)),
        (Some(old), Some(new)) => printable_line(&format!("submodule moved from commit {old} to {new}")),
        (None, Some(new)) => format!("submodule added at commit {}", printable_line(new)),
        (_, None) => "submodule removed".to_owned(),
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
