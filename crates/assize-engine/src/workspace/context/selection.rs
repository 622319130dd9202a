//! Fitting excerpts into the room there is, with no line shown twice.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::Redacted;
use assize_core::pack::Snippet;
use assize_core::text::{clip, printable_line, spell_out};

use super::changed::Changed;
use super::source::{Excerpt, Source};

/// Longer lines are clipped.
pub(super) const MAX_LINE_BYTES: usize = 240;
/// The unchanged lines that a diff shows on each side of an edit.
const DIFF_CONTEXT_LINES: u32 = 3;

pub(super) struct Selection {
    shown: BTreeMap<String, BTreeSet<u32>>,
    snippets: Vec<Snippet>,
    bytes: usize,
    most_bytes: usize,
}

impl Selection {
    /// An empty selection for a prompt that holds the diffs of `files`.
    pub fn beside(files: &[Changed<'_>], most_bytes: usize) -> Self {
        let mut shown: BTreeMap<String, BTreeSet<u32>> = BTreeMap::new();
        for changed in files {
            let edits = changed.edits.iter().map(|edit| &edit.new);
            let lines =
                edits.flat_map(|new| new.start.saturating_sub(DIFF_CONTEXT_LINES) + 1..=new.end + DIFF_CONTEXT_LINES);
            shown.entry(changed.file.path().to_owned()).or_default().extend(lines);
        }
        Self { shown, snippets: Vec::new(), bytes: 0, most_bytes }
    }

    pub fn shows(&self, path: &str, line: u32) -> bool {
        self.shown.get(path).is_some_and(|lines| lines.contains(&line))
    }

    pub fn take(&mut self, excerpts: &[Excerpt]) {
        self.take_within(excerpts, self.most_bytes);
    }

    /// Takes the new lines of each excerpt in turn, if they all fit in a total of `most_bytes`.
    pub fn take_within(&mut self, excerpts: &[Excerpt], most_bytes: usize) {
        for excerpt in excerpts {
            let Source { path, lines, .. } = &*excerpt.source;
            let fresh = excerpt.lines.clone().filter(|&n| (1..=lines.count()).contains(&n) && !self.shows(path, n));
            let fresh: Vec<u32> = fresh.collect();
            let runs = fresh.chunk_by(|before, after| before + 1 == *after);
            let snippets: Vec<Snippet> = runs.filter_map(|run| snippet(excerpt, run)).collect();
            let bytes = self.bytes + snippets.iter().map(rendered_bytes).sum::<usize>();
            if bytes <= most_bytes {
                self.bytes = bytes;
                let shown = self.shown.entry(path.clone()).or_default();
                shown.extend(snippets.iter().flat_map(|snippet| snippet.start_line..=snippet.end_line));
                self.snippets.extend(snippets);
            }
        }
    }

    pub fn finish(self) -> Vec<Snippet> {
        self.snippets
    }
}

/// Consecutive lines without the blank ones at their ends; nothing if they hold only brackets.
fn snippet(excerpt: &Excerpt, run: &[u32]) -> Option<Snippet> {
    let line = |number: u32| excerpt.source.lines.line(number);
    run.iter().find(|&&number| line(number).contains(char::is_alphanumeric))?;
    let mut filled = run.iter().copied().filter(|&number| !line(number).trim().is_empty());
    let start_line = filled.next()?;
    let end_line = filled.next_back().unwrap_or(start_line);
    let text: String = (start_line..=end_line).map(|n| format!("{}\n", clip(line(n), MAX_LINE_BYTES))).collect();
    let why = Some(printable_line(&excerpt.why));
    Some(Snippet { path: excerpt.source.path.clone(), start_line, end_line, text: Redacted::new(&text), why })
}

fn rendered_bytes(snippet: &Snippet) -> usize {
    let Snippet { path, start_line, end_line, text, why } = snippet;
    let heading = format!("\n# {}:{start_line}-{end_line} ({})\n", printable_line(path), why.as_deref().unwrap_or(""));
    let margin = format!("{end_line}  \n").len();
    heading.len() + text.as_str().lines().map(|line| margin + spell_out(line).len()).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use std::ops::RangeInclusive;

    use super::*;
    use crate::workspace::Version;

    fn select(text: &str, ranges: &[RangeInclusive<u32>], most_bytes: usize) -> Vec<Snippet> {
        let source = Source::new("a.py", Version::new(text.to_owned()).shown().clone());
        let excerpts: Vec<_> = ranges.iter().map(|lines| source.excerpt(lines.clone(), "why".to_owned())).collect();
        let mut selection = Selection::beside(&[], most_bytes);
        selection.take(&excerpts);
        selection.finish()
    }

    #[test]
    fn no_line_is_shown_twice() {
        let snippets = select("a\nb\nc\nd\n\n", &[2..=3, 0..=9, 1..=2], 1000);
        let spans: Vec<_> = snippets.iter().map(|snippet| (snippet.start_line, snippet.end_line)).collect();
        assert_eq!(spans, [(2, 3), (1, 1), (4, 4)]);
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
