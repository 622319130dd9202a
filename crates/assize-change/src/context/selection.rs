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
            let lines = lines.filter(|line| changed.reach.contains(line));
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
            let mut choices = std::iter::successors(Some(excerpt), |excerpt| excerpt.lesser.as_deref());
            choices.any(|choice| self.take_one(choice, most_bytes.min(self.most_bytes)));
        }
    }

    fn take_one(&mut self, excerpt: &Excerpt, most_bytes: usize) -> bool {
        let Source { path, lines, .. } = &*excerpt.source;
        let wanted = *excerpt.lines.start().max(&1)..=lines.count().min(*excerpt.lines.end());
        let fresh: Vec<u32> = wanted.filter(|line| !self.shows(path, *line)).collect();
        let runs = fresh.chunk_by(|before, after| before + 1 == *after);
        let snippets: Vec<Snippet> = runs.map(|run| snippet(excerpt, run[0], run[run.len() - 1])).collect();
        let bytes = self.bytes + snippets.iter().map(rendered_bytes).sum::<usize>();
        if bytes <= most_bytes {
            self.bytes = bytes;
            self.shown.entry(path.clone()).or_default().extend(fresh);
            self.snippets.extend(snippets);
        }
        bytes <= most_bytes
    }

    /// The bytes that it has taken.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn finish(self) -> Vec<Snippet> {
        self.snippets
    }
}

fn snippet(excerpt: &Excerpt, start_line: u32, end_line: u32) -> Snippet {
    let line = |number| format!("{}\n", clip(excerpt.source.lines.line(number), MAX_LINE_BYTES));
    let text = Redacted::new(&(start_line..=end_line).map(line).collect::<String>());
    Snippet { path: excerpt.source.path.clone(), start_line, end_line, text, why: Some(printable_line(&excerpt.why)) }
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
    use crate::Version;

    fn select(text: &str, ranges: &[RangeInclusive<u32>], most_bytes: usize) -> Vec<Snippet> {
        let source = Source::new("a.py", Version::new("a.py", text.to_owned()).shown().clone());
        let excerpts: Vec<_> = ranges.iter().map(|lines| source.excerpt(lines.clone(), "why".to_owned())).collect();
        let mut selection = Selection::beside(&[], most_bytes);
        selection.take(&excerpts);
        selection.finish()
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
