//! Fits excerpts into a byte limit, without showing any line twice.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::Redacted;
use assize_core::pack::Snippet;
use assize_core::text::{clip, escape_controls, printable_line};

use super::changed::ChangedPart;
use super::source::{Excerpt, ParsedFile};

/// Longer lines are clipped.
pub(super) const MAX_LINE_BYTES: usize = 240;
/// How many unchanged lines a diff shows on each side of an edit.
const DIFF_CONTEXT_LINES: u32 = 3;

pub(super) struct Selection {
    /// The lines of each file that the prompt already shows, in a diff or in a snippet.
    shown: BTreeMap<String, BTreeSet<u32>>,
    snippets: Vec<Snippet>,
    bytes: usize,
    max_bytes: usize,
}

impl Selection {
    /// Creates an empty selection for a prompt that already shows the diffs of `parts`.
    pub fn beside_diffs(parts: &[ChangedPart<'_>], max_bytes: usize) -> Self {
        let mut shown: BTreeMap<String, BTreeSet<u32>> = BTreeMap::new();
        for part in parts {
            let lines = shown.entry(part.file.path().to_owned()).or_default();
            for edit in &part.edits {
                let hunk = edit.new.start.saturating_sub(DIFF_CONTEXT_LINES) + 1..=edit.new.end + DIFF_CONTEXT_LINES;
                lines.extend(hunk.filter(|line| part.shown_lines.contains(line)));
            }
        }
        Self { shown, snippets: Vec::new(), bytes: 0, max_bytes }
    }

    pub fn shows(&self, path: &str, line: u32) -> bool {
        self.shown.get(path).is_some_and(|lines| lines.contains(&line))
    }

    /// Adds each excerpt that fits in the selection's own limit.
    pub fn add(&mut self, excerpts: &[Excerpt]) {
        self.add_within(excerpts, self.max_bytes);
    }

    /// Adds each excerpt, or else its fallback, if the whole selection then stays within `max_bytes`.
    pub fn add_within(&mut self, excerpts: &[Excerpt], max_bytes: usize) {
        let max_bytes = max_bytes.min(self.max_bytes);
        for mut excerpt in excerpts {
            while !self.try_add(excerpt, max_bytes)
                && let Some(fallback) = &excerpt.fallback
            {
                excerpt = fallback;
            }
        }
    }

    /// Adds the lines of an excerpt that are not shown yet. Returns `false`, and adds nothing, if they do not all fit.
    fn try_add(&mut self, excerpt: &Excerpt, max_bytes: usize) -> bool {
        let ParsedFile { path, lines, .. } = &*excerpt.source;
        let first = (*excerpt.lines.start()).max(1);
        let last = (*excerpt.lines.end()).min(lines.count());
        let new_lines: Vec<u32> = (first..=last).filter(|line| !self.shows(path, *line)).collect();
        let runs = new_lines.chunk_by(|line, next| line + 1 == *next);
        let snippets: Vec<Snippet> = runs.map(|run| snippet(excerpt, run[0], run[run.len() - 1])).collect();
        let bytes = self.bytes + snippets.iter().map(rendered_bytes).sum::<usize>();
        if bytes > max_bytes {
            return false;
        }
        self.bytes = bytes;
        self.shown.entry(path.clone()).or_default().extend(new_lines);
        self.snippets.extend(snippets);
        true
    }

    /// Returns the rendered size of the snippets that have been added.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn into_snippets(self) -> Vec<Snippet> {
        self.snippets
    }
}

fn snippet(excerpt: &Excerpt, start_line: u32, end_line: u32) -> Snippet {
    let line = |number| format!("{}\n", clip(excerpt.source.lines.line(number), MAX_LINE_BYTES));
    let text = Redacted::new(&(start_line..=end_line).map(line).collect::<String>());
    Snippet { path: excerpt.source.path.clone(), start_line, end_line, text, why: Some(printable_line(&excerpt.why)) }
}

/// Returns the size of a snippet in the prompt, including its heading and line numbers.
fn rendered_bytes(snippet: &Snippet) -> usize {
    let Snippet { path, start_line, end_line, text, why } = snippet;
    let heading = format!("\n# {}:{start_line}-{end_line} ({})\n", printable_line(path), why.as_deref().unwrap_or(""));
    let margin = format!("{end_line}  \n").len();
    heading.len() + text.as_str().lines().map(|line| margin + escape_controls(line).len()).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use std::ops::RangeInclusive;

    use super::*;
    use crate::Version;

    fn select(text: &str, ranges: &[RangeInclusive<u32>], max_bytes: usize) -> Vec<Snippet> {
        let source = ParsedFile::new("a.py", Version::new("a.py", text.to_owned()).shown().clone());
        let excerpts: Vec<_> = ranges.iter().map(|lines| source.excerpt(lines.clone(), "why".to_owned())).collect();
        let mut selection = Selection::beside_diffs(&[], max_bytes);
        selection.add(&excerpts);
        selection.into_snippets()
    }

    #[test]
    fn no_line_is_shown_twice() {
        let snippets = select("a\nb\nc\nd\n\n", &[2..=3, 0..=9, 1..=2], 1000);
        let spans: Vec<_> = snippets.iter().map(|snippet| (snippet.start_line, snippet.end_line)).collect();
        assert_eq!(spans, [(2, 3), (1, 1), (4, 5)]);
    }

    #[test]
    fn what_does_not_fit_gives_way_to_what_does() {
        let snippets = select(&format!("{}\nb\n", "a ".repeat(5000)), &[1..=1, 2..=2], 100);
        assert_eq!(snippets.iter().map(|snippet| snippet.text.as_str()).collect::<Vec<_>>(), ["b\n"]);
    }

    #[test]
    fn a_long_line_is_clipped() {
        assert!(select(&"é ".repeat(5000), &[1..=1], 1000)[0].text.as_str().len() < MAX_LINE_BYTES + 8);
    }
}
