//! Builds a tool's output line by line, within the call's size limit.

use std::collections::BTreeSet;
use std::ops::Range;

use assize_change::{Denied, Found, Workspace, encoded};
use assize_core::text::{Lines, clip, escape_controls, printable_line};
use assize_core::{RedactedLines, say};
use assize_git::GitError;

use super::tool::{CallLimits, Output};

/// How much of a matching line is shown on either side of the match.
const AROUND_MATCH_BYTES: usize = 120;
/// How many of the unreadable files the output names.
const MAX_NAMED_FILES: usize = 10;

/// A tool's output under construction. Once a line does not fit, that line and all later ones are dropped.
pub struct Page {
    text: String,
    limits: CallLimits,
    is_truncated: bool,
    /// The files whose lines were added.
    shown_paths: BTreeSet<String>,
    /// The files that a search had to skip.
    unreadable_paths: BTreeSet<String>,
}

impl Page {
    pub fn new(limits: &CallLimits) -> Self {
        Self {
            text: String::new(),
            limits: *limits,
            is_truncated: false,
            shown_paths: BTreeSet::new(),
            unreadable_paths: BTreeSet::new(),
        }
    }

    /// Adds a line, and returns whether it fitted.
    ///
    /// The first line is always added, shortened if necessary, so that a model that reads page by page makes progress.
    pub fn push(&mut self, line: &str) -> bool {
        let line = escape_controls(line);
        if !self.text.is_empty() && self.text.len() + line.len() >= self.limits.max_bytes {
            self.is_truncated = true;
        }
        if self.is_truncated {
            return false;
        }
        self.text.push_str(&clip(&line, self.limits.max_bytes));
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

    /// Returns the paths that a search found. The files that it could not read will be named in the output.
    pub(super) fn take_search_hits<T>(&mut self, found: Found<T>) -> Vec<String> {
        self.unreadable_paths.extend(found.unreadable);
        found.hits.into_iter().map(|(path, _)| path).collect()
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
                self.unreadable_paths.insert(path.to_owned());
                Ok(None)
            }
        }
    }

    /// Records that the tool left out some results because of a limit of its own.
    pub(super) fn mark_truncated(&mut self) {
        self.is_truncated = true;
    }

    /// Builds the output: `summary`, the lines, the unreadable files, and a hint if anything was left out.
    ///
    /// `truncation_hint` tells the model how to get the rest. The default tells it to ask for something narrower.
    pub fn finish(self, summary: String, truncation_hint: Option<String>) -> Output {
        let locale = self.limits.locale;
        let mut text = format!("{summary}\n{}", self.text);
        if !self.unreadable_paths.is_empty() {
            let count = self.unreadable_paths.len();
            let named: Vec<String> =
                self.unreadable_paths.iter().take(MAX_NAMED_FILES).map(|path| printable_line(path)).collect();
            text.push_str(&say!(locale, "page-unreadable", count = count, paths = named.join(", ")));
            text.push('\n');
        }
        if self.is_truncated {
            text.push_str(&truncation_hint.unwrap_or_else(|| say!(locale, "page-cut")));
        }
        Output { text, summary, paths: self.shown_paths }
    }
}
