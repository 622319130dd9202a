//! A tool result of bounded size.

use std::collections::BTreeSet;
use std::ops::Range;

use assize_change::{Denied, Found, Workspace, encoded};
use assize_core::text::{Lines, clip, printable_line, spell_out};
use assize_core::{RedactedLines, say};
use assize_git::GitError;

use super::tool::{Allowance, Output};

/// How much of a matching line is shown on either side of the match.
const AROUND_MATCH_BYTES: usize = 120;
const MAX_NAMED_FILES: usize = 10;

/// Lines that are taken while they fit.
pub struct Page {
    text: String,
    allowance: Allowance,
    overflowed: bool,
    paths: BTreeSet<String>,
    unreadable: BTreeSet<String>,
}

impl Page {
    pub fn new(allowance: &Allowance) -> Self {
        Self {
            text: String::new(),
            allowance: *allowance,
            overflowed: false,
            paths: BTreeSet::new(),
            unreadable: BTreeSet::new(),
        }
    }

    /// Adds a line, and says whether it fitted. A first line always does, cut if need be, so that paging advances.
    pub fn push(&mut self, line: &str) -> bool {
        let line = spell_out(line);
        self.overflowed |= !self.text.is_empty() && self.text.len() + line.len() >= self.allowance.bytes;
        if !self.overflowed {
            self.text.push_str(&clip(&line, self.allowance.bytes));
            self.text.push('\n');
        }
        !self.overflowed
    }

    /// Adds numbered lines of a file while they fit, each of at most `width` bytes. Gives the number of the next.
    pub(crate) fn push_lines(&mut self, path: &str, lines: &Lines, numbers: Range<u32>, width: usize) -> u32 {
        self.paths.insert(path.to_owned());
        let end = numbers.end;
        let fails = |(number, shortened): &(u32, Option<String>)| {
            !self.push(&format!("{number} {}", clip(shortened.as_deref().unwrap_or(lines.line(*number)), width)))
        };
        encoded::rows(lines, numbers).find(fails).map_or(end, |(number, _)| number)
    }

    /// The paths that a search found. Those that it could not read are named in the result.
    pub(super) fn note<T>(&mut self, found: Found<T>) -> Vec<String> {
        self.unreadable.extend(found.unreadable);
        found.hits.into_iter().map(|(path, _)| path).collect()
    }

    /// A file that a search found. If it cannot be read now, it is named in the result.
    pub(super) fn read(&mut self, workspace: &Workspace, path: &str) -> Result<Option<RedactedLines>, GitError> {
        match workspace.snapshot.read(path) {
            Ok(lines) => return Ok(Some(lines)),
            Err(Denied::Git(error)) => return Err(error),
            Err(Denied::Rule(_)) => self.unreadable.insert(path.to_owned()),
        };
        Ok(None)
    }

    /// Adds `path:line: text`, with a long line cut down to the part around `needle`.
    pub(crate) fn push_match(&mut self, path: &str, number: u32, line: &str, needle: &str) -> bool {
        self.paths.insert(path.to_owned());
        let line = line.trim();
        let start = line.floor_char_boundary(line.find(needle).unwrap_or(0).saturating_sub(AROUND_MATCH_BYTES));
        let shown = clip(&line[start..], needle.len() + 2 * AROUND_MATCH_BYTES);
        self.push(&format!("{}:{number}: {}{shown}", printable_line(path), if start > 0 { "…" } else { "" }))
    }

    /// Marks that there was more than was pushed.
    pub fn cut(&mut self) {
        self.overflowed = true;
    }

    /// The result: the summary, the lines, and `if_cut` when there was more.
    pub fn finish(self, summary: String, if_cut: Option<String>) -> Output {
        let mut ending = match self.overflowed {
            true => if_cut.unwrap_or_else(|| say!(self.allowance.locale, "page-cut")),
            false => String::new(),
        };
        if !self.unreadable.is_empty() {
            let named: Vec<String> =
                self.unreadable.iter().take(MAX_NAMED_FILES).map(|path| printable_line(path)).collect();
            let (count, paths) = (self.unreadable.len(), named.join(", "));
            ending
                .insert_str(0, &(say!(self.allowance.locale, "page-unreadable", count = count, paths = paths) + "\n"));
        }
        Output { text: format!("{summary}\n{}{ending}", self.text), summary, paths: self.paths }
    }
}
