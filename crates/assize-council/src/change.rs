//! Describes a code change as evidence for a board.

use assize_change::{FileChange, Treatment, Workspace};
use assize_core::text::{clip, one_line};
use assize_core::{Finding, say};
use assize_syntax::{Language, is_test_path, outline};

use crate::evidence::{Evidence, Fact};

/// How many files or findings one signal lists.
const MAX_LISTED: usize = 10;
/// Each diff is a signal of its own. The limit keeps the signals' numbers easy to cite.
const MAX_DIFFS: usize = 60;
const COMMENT_PREFIXES: [&str; 4] = ["//", "#", "/*", "*"];
/// Text that marks a test inside a source file, as in Rust's unit tests and Python's doctests.
const INLINE_TEST_MARKERS: [&str; 4] = ["#[test]", "::test]", "assert_eq!(", ">>> "];

/// Adds the facts that code can measure about a change, and then as many of its diffs as fit in `max_diff_bytes`.
///
/// `blocking` are the findings that block the change.
pub fn describe_change(evidence: &mut Evidence, workspace: &Workspace, blocking: &[&Finding], max_diff_bytes: usize) {
    let files = &workspace.files;
    let (added, removed) = workspace.size();
    let size = say!(evidence.locale, "signal-change", files = workspace.count(), added = added, removed = removed);
    evidence.signal(&size);

    let untested = if files.iter().any(adds_tests) { None } else { list_paths(files, adds_logic) };
    evidence.fact(Fact::ChangeHasTests, untested);
    let findings: Vec<String> = blocking.iter().map(|finding| describe_finding(finding)).collect();
    evidence.fact(Fact::NothingBlocks, list(&findings));
    evidence.fact(Fact::AllIsReadable, list_paths(files, |file| matches!(file.treatment, Treatment::Unreviewable(_))));

    add_diffs(evidence, workspace, max_diff_bytes);
}

/// Adds a signal for each diff that fits, and one more that names the files whose diffs do not.
fn add_diffs(evidence: &mut Evidence, workspace: &Workspace, mut bytes_left: usize) {
    let mut shown_count = 0;
    let mut omitted = Vec::new();
    for file in workspace.files_to_review() {
        // Each changed line takes at least a byte, so this check avoids rendering a diff that cannot fit.
        let (added, removed) = file.size();
        if shown_count < MAX_DIFFS && added + removed < bytes_left {
            let diff = format!("{} ({})\n{}", file.path(), file.status(), file.diff());
            // The prompt quotes each line, which adds two bytes.
            let size = diff.len() + 2 * diff.lines().count();
            if size <= bytes_left {
                bytes_left -= size;
                shown_count += 1;
                evidence.signal(&diff);
                continue;
            }
        }
        omitted.push(file.path().to_owned());
    }
    if let Some(paths) = list(&omitted) {
        evidence.signal(&say!(evidence.locale, "signal-unshown", count = omitted.len(), paths = paths));
    }
}

/// Joins the first items with commas. It returns `None` if there are no items.
fn list(items: &[String]) -> Option<String> {
    if items.is_empty() { None } else { Some(items[..items.len().min(MAX_LISTED)].join(", ")) }
}

fn list_paths(files: &[FileChange], include: fn(&FileChange) -> bool) -> Option<String> {
    let paths: Vec<String> = files.iter().filter(|file| include(file)).map(|file| file.path().to_owned()).collect();
    list(&paths)
}

fn describe_finding(finding: &Finding) -> String {
    format!("{}:{} ({})", finding.file, finding.line, clip(&one_line(&finding.message), 160))
}

/// Whether the change adds lines, other than comments, inside a function of a file that is not a test.
fn adds_logic(file: &FileChange) -> bool {
    if file.treatment != Treatment::Review || Language::of_path(file.path()).is_none() || is_test_path(file.path()) {
        return false;
    }
    let functions = outline(file.path(), file.new.raw.text());
    added_line_numbers(file).any(|number| is_code(file.new.raw.line(number)) && functions.enclosing(number).is_some())
}

fn is_code(line: &str) -> bool {
    let line = line.trim();
    !line.is_empty() && !COMMENT_PREFIXES.iter().any(|prefix| line.starts_with(prefix))
}

/// Whether the change adds lines to a test file, or adds an inline test to a source file.
fn adds_tests(file: &FileChange) -> bool {
    if file.added.is_empty() {
        return false;
    }
    let is_inline_test = |number| INLINE_TEST_MARKERS.iter().any(|marker| file.new.raw.line(number).contains(marker));
    is_test_path(file.path()) || added_line_numbers(file).any(is_inline_test)
}

fn added_line_numbers(file: &FileChange) -> impl Iterator<Item = u32> {
    file.added.iter().cloned().flatten()
}
