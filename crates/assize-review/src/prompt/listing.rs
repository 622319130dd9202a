//! Lays out diffs and their context for a model. Each file is shown in line order, and a long repeated edit is shown once.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;

use assize_change::Workspace;
use assize_core::Redacted;
use assize_core::pack::{FileText, Snippet};
use assize_core::text::{escape_controls, printable_line};
use assize_syntax::extension;

/// The line that separates two hunks.
const GAP: &str = "@@\n";
/// Repeated code that is shorter than this is shown again, because a reference to it would save nothing.
const MIN_REPEATED_BYTES: usize = 120;
/// Short code is easier to read and to quote than a reference, so it is shown several times before one is used.
const MAX_SHORT_BYTES: usize = 800;
const MAX_SHOWINGS_OF_SHORT: usize = 6;

/// One line of a diff, such as `12 +let x = 1;`.
struct Row<'d> {
    /// The line's range in the diff.
    bytes: Range<usize>,
    number: u32,
    /// The line without its number, starting with its sign: `+`, `-` or a space.
    code: &'d str,
}

struct Listing<'w> {
    workspace: &'w Workspace,
    text: Redacted,
    /// The line number, in the new version, that would continue the listing without a gap.
    next_line: Option<u32>,
    /// The `PATH:LINE` at which each piece of a diff was first shown and how often it has come, by the file's
    /// extension and the piece's code.
    first_shown_at: HashMap<(String, String), (String, usize)>,
}

/// Writes the `diffs`, with the `context` from the same file between their hunks, and then the context from
/// other files.
pub(crate) fn write(diffs: &[FileText], context: &[Snippet], workspace: &Workspace) -> Redacted {
    let mut sorted: Vec<&Snippet> = context.iter().collect();
    sorted.sort_by_key(|snippet| snippet.start_line);
    let mut context_by_file: BTreeMap<&str, VecDeque<&Snippet>> = BTreeMap::new();
    for snippet in sorted {
        context_by_file.entry(&snippet.path).or_default().push_back(snippet);
    }

    let mut listing = Listing { workspace, text: Redacted::default(), next_line: None, first_shown_at: HashMap::new() };
    for parts in diffs.chunk_by(|a, b| a.path == b.path) {
        listing.push_file(parts, context_by_file.remove(parts[0].path.as_str()).unwrap_or_default());
    }
    if !context_by_file.is_empty() {
        listing.push("\n# Context: unchanged code\n");
    }
    for mut snippets in context_by_file.into_values() {
        listing.push_context_file(snippets.make_contiguous());
    }
    listing.text
}

impl Listing<'_> {
    fn push(&mut self, text: &str) {
        self.text.push(&Redacted::new(text));
    }

    /// Writes the `parts` of one file's diff, with the file's `context` in line order between the hunks.
    fn push_file(&mut self, parts: &[FileText], mut context: VecDeque<&Snippet>) {
        let mut last_status = None;
        for FileText { path, status, text: diff } in parts {
            if last_status != Some(status) {
                self.push(&format!("\n# {} ({})\n", printable_line(path), status.as_deref().unwrap_or_default()));
                self.next_line = None;
                last_status = Some(status);
            }
            for hunk in hunks(diff) {
                // A hunk that has only removed lines has neither a first nor a last line in the new version.
                let is_in_new_version = |row: &&Row<'_>| !row.code.starts_with('-');
                let first_line = hunk.iter().find(is_in_new_version).map(|row| row.number);
                let last_line = hunk.iter().rfind(is_in_new_version).map(|row| row.number);
                while let Some(snippet) = context.pop_front_if(|snippet| Some(snippet.start_line) < first_line) {
                    self.push_between_hunks(snippet);
                }
                let joins_previous = first_line.is_some() && self.next_line == first_line;
                if !joins_previous {
                    self.push(GAP);
                }
                self.next_line = last_line.map(|line| line + 1);
                let joins_next = context.front().is_some_and(|snippet| Some(snippet.start_line) == self.next_line);
                self.push_hunk(path, diff, &hunk, !joins_previous && !joins_next);
            }
        }
        for snippet in context {
            self.push_between_hunks(snippet);
        }
    }

    /// Writes the context from a file that has no diff here. Adjacent snippets with the same reason share a heading.
    fn push_context_file(&mut self, snippets: &[&Snippet]) {
        for adjacent in snippets.chunk_by(|a, b| a.end_line + 1 == b.start_line && a.why == b.why) {
            let Snippet { path, start_line, why, .. } = adjacent[0];
            let end_line = adjacent[adjacent.len() - 1].end_line;
            let why = why.as_deref().unwrap_or_default();
            self.push(&(printable_line(&format!("# {path}:{start_line}-{end_line} ({why})")) + "\n"));
            for snippet in adjacent {
                self.push_context(snippet);
            }
        }
    }

    /// Writes a snippet of context between a file's hunks. After a gap, it first says why the snippet is shown.
    fn push_between_hunks(&mut self, snippet: &Snippet) {
        if self.next_line != Some(snippet.start_line) {
            self.push(&format!("@@ {}\n", snippet.why.as_deref().unwrap_or_default()));
        }
        self.push_context(snippet);
        self.next_line = Some(snippet.end_line + 1);
    }

    /// Writes the lines of `snippet` with their numbers.
    fn push_context(&mut self, snippet: &Snippet) {
        let file = self.workspace.find(&snippet.path);
        let mut text = String::new();
        for (number, line) in (snippet.start_line..).zip(snippet.text.lines()) {
            // The snippet may overlap a hunk that is not shown, whose added lines must not look like old ones.
            let sign = if file.is_some_and(|file| file.adds(number..=number)) { '+' } else { ' ' };
            text.push_str(&format!("{number} {sign}{}\n", escape_controls(line)));
        }
        self.push(&text);
    }

    /// Writes a hunk, with a reference in place of each edit that was already shown.
    ///
    /// The same edit may be right in one place and wrong in another, so the unchanged lines around it are kept. They
    /// are left out only if they repeat too, and the hunk `is_isolated`: no other lines are shown directly next to it.
    fn push_hunk(&mut self, path: &str, diff: &Redacted, hunk: &[Row<'_>], is_isolated: bool) {
        let is_edited = |row: &Row<'_>| !row.code.starts_with(' ');
        let runs: Vec<&[Row<'_>]> = hunk.chunk_by(|a, b| is_edited(a) == is_edited(b)).collect();
        if is_isolated && runs.len() > 1 && self.push_reference(path, hunk) {
            return;
        }
        for run in runs {
            if is_edited(&run[0]) && self.push_reference(path, run) {
                continue;
            }
            self.text.push(&diff.part(run[0].bytes.start..run[run.len() - 1].bytes.end));
        }
    }

    /// If the same `rows` were shown often enough, writes a reference to them and returns true.
    /// Otherwise remembers their place.
    fn push_reference(&mut self, path: &str, rows: &[Row<'_>]) -> bool {
        let code: String = rows.iter().map(|row| row.code).collect();
        if code.len() < MIN_REPEATED_BYTES {
            return false;
        }
        let line = rows[0].number;
        let max_showings = if code.len() <= MAX_SHORT_BYTES { MAX_SHOWINGS_OF_SHORT } else { 1 };
        let here = || (format!("{}:{line}", printable_line(path)), 0);
        let (earlier, count) = self.first_shown_at.entry((extension(path), code)).or_insert_with(here);
        *count += 1;
        if *count <= max_showings {
            return false;
        }
        let earlier = earlier.clone();
        self.push(&format!("@@ from line {line}: the same {} diff lines as from {earlier}\n", rows.len()));
        true
    }
}

/// Parses a diff into its hunks.
fn hunks(diff: &str) -> Vec<Vec<Row<'_>>> {
    let mut hunks = Vec::new();
    let mut hunk = Vec::new();
    let mut start = 0;
    for line in diff.split_inclusive('\n') {
        let bytes = start..start + line.len();
        start = bytes.end;
        if line == GAP {
            hunks.push(std::mem::take(&mut hunk));
        } else {
            let (number, code) = line.split_once(' ').unwrap_or_default();
            hunk.push(Row { bytes, number: number.parse().unwrap_or_default(), code });
        }
    }
    hunks.push(hunk);
    hunks.retain(|hunk| !hunk.is_empty());
    hunks
}
