//! Diffs and the code around them, as a model reads them: each file in the order of its lines, and no edit twice.

use std::collections::hash_map::{Entry, HashMap};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use assize_change::Workspace;
use assize_core::Redacted;
use assize_core::pack::{FileText, Snippet};
use assize_core::text::{printable_line, spell_out};
use assize_syntax::extension;

const GAP: &str = "@@\n";
/// Shorter lines cost less than a reference to them.
const MIN_REPEATED_BYTES: usize = 120;

/// One line of a diff.
struct Row<'d> {
    bytes: Range<usize>,
    number: u32,
    /// With its sign in front.
    code: &'d str,
}

struct Listing<'w> {
    workspace: &'w Workspace,
    text: Redacted,
    /// The number that the next new line has if there is no gap.
    next: Option<u32>,
    /// Where each stretch of a diff was first shown, by the file's extension and the stretch's code.
    shown: HashMap<(String, String), String>,
}

/// The `diffs`, each with the `context` from its own file between its hunks, and then the rest of the context.
pub(crate) fn write(diffs: &[FileText], context: &[Snippet], workspace: &Workspace) -> Redacted {
    let mut sorted: Vec<&Snippet> = context.iter().collect();
    sorted.sort_by_key(|snippet| snippet.start_line);
    let mut by_file: BTreeMap<&str, VecDeque<&Snippet>> = BTreeMap::new();
    sorted.into_iter().for_each(|snippet| by_file.entry(&snippet.path).or_default().push_back(snippet));

    let mut listing = Listing { workspace, text: Redacted::default(), next: None, shown: HashMap::new() };
    for parts in diffs.chunk_by(|a, b| a.path == b.path) {
        listing.push_file(parts, by_file.remove(parts[0].path.as_str()).unwrap_or_default());
    }
    if !by_file.is_empty() {
        listing.push("\n# Context: unchanged code\n");
    }
    for mut snippets in by_file.into_values() {
        for run in snippets.make_contiguous().chunk_by(|a, b| a.end_line + 1 == b.start_line && a.why == b.why) {
            let Snippet { path, start_line, why, .. } = run[0];
            let (end_line, why) = (run[run.len() - 1].end_line, why.as_deref().unwrap_or_default());
            listing.push(&(printable_line(&format!("# {path}:{start_line}-{end_line} ({why})")) + "\n"));
            run.iter().for_each(|snippet| listing.push_context(snippet));
        }
    }
    listing.text
}

impl Listing<'_> {
    fn push(&mut self, text: &str) {
        self.text.push(&Redacted::new(text));
    }

    fn push_file(&mut self, parts: &[FileText], mut context: VecDeque<&Snippet>) {
        let mut heading = None;
        for FileText { path, status, text: diff } in parts {
            if heading.replace(status) != Some(status) {
                self.push(&format!("\n# {} ({})\n", printable_line(path), status.as_deref().unwrap_or_default()));
                self.next = None;
            }
            for hunk in hunks(diff) {
                let mut new_lines = hunk.iter().filter(|row| !row.code.starts_with('-')).map(|row| row.number);
                let (first, last) = (new_lines.clone().next(), new_lines.next_back());
                while let Some(snippet) = context.pop_front_if(|snippet| Some(snippet.start_line) < first) {
                    self.push_between(snippet);
                }
                let follows = first.is_some() && self.next == first;
                self.push(if follows { "" } else { GAP });
                self.next = last.map(|last| last + 1);
                let is_alone = !follows && context.front().is_none_or(|snippet| Some(snippet.start_line) != self.next);
                self.push_hunk(path, diff, &hunk, is_alone);
            }
        }
        context.into_iter().for_each(|snippet| self.push_between(snippet));
    }

    /// Context among a file's hunks.
    fn push_between(&mut self, snippet: &Snippet) {
        if self.next != Some(snippet.start_line) {
            self.push(&format!("@@ {}\n", snippet.why.as_deref().unwrap_or_default()));
        }
        self.push_context(snippet);
        self.next = Some(snippet.end_line + 1);
    }

    /// Context may reach into a hunk that is not shown, and its added lines must not pass for old ones.
    fn push_context(&mut self, snippet: &Snippet) {
        let file = self.workspace.find(&snippet.path);
        let sign = |number| if file.is_some_and(|file| file.adds(number..=number)) { '+' } else { ' ' };
        let numbered = (snippet.start_line..).zip(snippet.text.lines());
        self.push(
            &numbered
                .map(|(number, line)| format!("{number} {}{}\n", sign(number), spell_out(line)))
                .collect::<String>(),
        );
    }

    /// The same edit may be right in one place and wrong in another, so the lines around it stay unless they repeat too.
    fn push_hunk(&mut self, path: &str, diff: &Redacted, hunk: &[Row<'_>], is_alone: bool) {
        let is_edited = |row: &Row<'_>| !row.code.starts_with(' ');
        let runs: Vec<&[Row<'_>]> = hunk.chunk_by(|a, b| is_edited(a) == is_edited(b)).collect();
        if is_alone && runs.len() > 1 && self.push_reference(path, hunk) {
            return;
        }
        for run in runs {
            if !(is_edited(&run[0]) && self.push_reference(path, run)) {
                self.text.push(&diff.part(run[0].bytes.start..run[run.len() - 1].bytes.end));
            }
        }
    }

    /// Says where `rows` were shown before, if they were.
    fn push_reference(&mut self, path: &str, rows: &[Row<'_>]) -> bool {
        let code: String = rows.iter().map(|row| row.code).collect();
        if code.len() < MIN_REPEATED_BYTES {
            return false;
        }
        let line = rows[0].number;
        let earlier = match self.shown.entry((extension(path), code)) {
            Entry::Occupied(earlier) => earlier.get().clone(),
            Entry::Vacant(first) => {
                first.insert(format!("{}:{line}", printable_line(path)));
                return false;
            }
        };
        self.push(&format!("@@ from line {line}: the same {} diff lines as from {earlier}\n", rows.len()));
        true
    }
}

fn hunks(diff: &str) -> Vec<Vec<Row<'_>>> {
    let (mut hunks, mut start) = (vec![Vec::new()], 0);
    for line in diff.split_inclusive('\n') {
        let bytes = start..start + line.len();
        start = bytes.end;
        let (number, code) = line.split_once(' ').unwrap_or_default();
        match hunks.last_mut().filter(|_| line != GAP) {
            Some(hunk) => hunk.push(Row { bytes, number: number.parse().unwrap_or_default(), code }),
            None => hunks.push(Vec::new()),
        }
    }
    hunks.retain(|hunk| !hunk.is_empty());
    hunks
}
