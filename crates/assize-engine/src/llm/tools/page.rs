//! A tool result of bounded size.

use assize_core::say;
use assize_core::text::{clip, printable_line, spell_out};

use super::tool::{Allowance, Output};

/// How much of a matching line is shown on either side of the match.
const AROUND_MATCH_BYTES: usize = 120;

/// Lines that are taken while they fit.
pub(crate) struct Page {
    text: String,
    allowance: Allowance,
    overflowed: bool,
}

impl Page {
    pub(crate) fn new(allowance: &Allowance) -> Self {
        Self { text: String::new(), allowance: *allowance, overflowed: false }
    }

    /// Adds a line, and says whether it fitted. A first line always does, cut if need be, so that paging advances.
    pub(crate) fn push(&mut self, line: &str) -> bool {
        let line = spell_out(line);
        self.overflowed |= !self.text.is_empty() && self.text.len() + line.len() >= self.allowance.bytes;
        if !self.overflowed {
            self.text.push_str(&clip(&line, self.allowance.bytes));
            self.text.push('\n');
        }
        !self.overflowed
    }

    /// Adds `path:line: text`, with a long line cut down to the part around `needle`.
    pub(crate) fn push_match(&mut self, path: &str, number: u32, line: &str, needle: &str) -> bool {
        let line = line.trim();
        let start = line.floor_char_boundary(line.find(needle).unwrap_or(0).saturating_sub(AROUND_MATCH_BYTES));
        let shown = clip(&line[start..], needle.len() + 2 * AROUND_MATCH_BYTES);
        self.push(&format!("{}:{number}: {}{shown}", printable_line(path), if start > 0 { "…" } else { "" }))
    }

    /// Marks that there was more than was pushed.
    pub(crate) fn cut(&mut self) {
        self.overflowed = true;
    }

    /// The result: the summary, the lines, and `if_cut` when there was more.
    pub(crate) fn finish(self, summary: String, if_cut: Option<String>) -> Output {
        let ending = match self.overflowed {
            true => if_cut.unwrap_or_else(|| say!(self.allowance.locale, "page-cut")),
            false => String::new(),
        };
        Output { text: format!("{summary}\n{}{ending}", self.text), summary }
    }
}
