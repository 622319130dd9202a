//! Builds a tool's output line by line, within the call's size limit.

use std::collections::BTreeSet;
use std::ops::Range;

use assize_change::{Denied, LeftOut, Workspace, encoded};
use assize_core::text::{Lines, clip, escape_controls, printable_line};
use assize_core::{Redacted, RedactedLines, say};
use assize_git::GitError;

use super::left_out::LeftOutPaths;
use super::tool::{CallLimits, Output};

/// How much of a matching line is shown on either side of the match.
const AROUND_MATCH_BYTES: usize = 120;

/// A tool's output under construction. Once a line does not fit, that line and all later ones are dropped.
pub struct Page {
    text: String,
    limits: CallLimits,
    is_truncated: bool,
    /// The files whose lines were added.
    shown_paths: BTreeSet<String>,
    /// The paths that a search did not read.
    left_out: LeftOutPaths,
    /// The bytes that are left for lines once those paths are named.
    max_text_bytes: usize,
}

impl Page {
    pub fn new(limits: &CallLimits) -> Self {
        Self {
            text: String::new(),
            limits: *limits,
            is_truncated: false,
            shown_paths: BTreeSet::new(),
            left_out: LeftOutPaths::default(),
            max_text_bytes: limits.max_bytes,
        }
    }

    /// Adds a line, and returns whether it fitted.
    ///
    /// The first line is always added, shortened if necessary, so that a model that reads page by page makes progress.
    pub fn push(&mut self, line: &str) -> bool {
        let line = escape_controls(line);
        if !self.text.is_empty() && self.text.len() + line.len() >= self.max_text_bytes {
            self.is_truncated = true;
        }
        if self.is_truncated {
            return false;
        }
        self.text.push_str(&clip(&line, self.max_text_bytes));
        self.text.push('\n');
        true
    }

    /// Adds the lines of `text` until one does not fit.
    pub fn push_text(&mut self, text: &str) {
        for line in text.lines() {
            if !self.push(line) {
                break;
            }
        }
    }

    /// Adds the lines `numbers` of a file, each after its number. Returns the number of the first line not added.
    pub(super) fn push_numbered_lines(
        &mut self,
        path: &str,
        lines: &Lines,
        numbers: Range<u32>,
        max_line_bytes: usize,
    ) -> u32 {
        self.shown_paths.insert(path.to_owned());
        let end = numbers.end;
        for (number, shortened) in encoded::rows(lines, numbers) {
            let line = shortened.as_deref().unwrap_or(lines.line(number));
            if !self.push(&format!("{number} {}", clip(line, max_line_bytes))) {
                return number;
            }
        }
        end
    }

    /// Adds `path:number: line`, and returns whether it fitted. A long line is cut down to the part around `matched`.
    pub(super) fn push_match(&mut self, path: &str, number: u32, line: &str, matched: &str) -> bool {
        self.shown_paths.insert(path.to_owned());
        let line = line.trim();
        let match_start = line.find(matched).unwrap_or(0);
        let start = line.floor_char_boundary(match_start.saturating_sub(AROUND_MATCH_BYTES));
        let ellipsis = if start > 0 { "…" } else { "" };
        let shown = clip(&line[start..], matched.len() + 2 * AROUND_MATCH_BYTES);
        self.push(&format!("{}:{number}: {ellipsis}{shown}", printable_line(path)))
    }

    /// Has the output name the paths that a search did not read. Call it before any line is added.
    pub(super) fn name_left_out(&mut self, paths: Vec<(String, LeftOut)>) {
        for (path, why) in paths {
            self.left_out.add(path, why);
        }
        self.max_text_bytes = self.limits.max_bytes.saturating_sub(self.left_out_line().len());
    }

    fn left_out_line(&self) -> String {
        let Some(line) = self.left_out.describe(self.limits.locale) else { return String::new() };
        // Redacting comes before clipping, which could leave a secret too short to be recognised.
        format!("{}\n", clip(&Redacted::new(&line), self.limits.max_bytes / 2))
    }

    /// Reads a file that a search found. If the file cannot be read, it will be named in the output.
    pub(super) fn read_search_hit(
        &mut self,
        workspace: &Workspace,
        path: &str,
    ) -> Result<Option<RedactedLines>, GitError> {
        match workspace.snapshot.read(path) {
            Ok(lines) => Ok(Some(lines)),
            Err(Denied::Git(error)) => Err(error),
            Err(Denied::Rule(_)) => {
                self.left_out.add(path.to_owned(), LeftOut::Unreadable);
                Ok(None)
            }
        }
    }

    /// Records that the tool left out some results because of a limit of its own.
    pub(super) fn mark_truncated(&mut self) {
        self.is_truncated = true;
    }

    /// Builds the output: `summary`, the lines, the paths that were not searched, and a hint if lines were cut.
    ///
    /// `truncation_hint` tells the model how to get the rest. The default tells it to ask for something narrower.
    pub fn finish(self, summary: String, truncation_hint: Option<String>) -> Output {
        let locale = self.limits.locale;
        let mut text = format!("{summary}\n{}{}", self.text, self.left_out_line());
        if self.is_truncated {
            text.push_str(&truncation_hint.unwrap_or_else(|| say!(locale, "page-cut")));
        }
        Output { text, summary, paths: self.shown_paths }
    }
}
