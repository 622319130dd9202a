//! Reads what a linter, a compiler or a test runner prints for people.

mod diagnostics;
mod tests_run;

use std::sync::LazyLock;

use assize_core::text::decode;
use assize_core::{Redacted, Severity};
use regex::Regex;

use super::{Diagnostic, Tree};
use crate::regex;
use crate::sarif::safe_message;
use diagnostics::{Label, Parsed};
use tests_run::TestsRun;

/// The rule of a result that names none.
const UNNAMED_RULE: &str = "unnamed";

/// Colours, cursor movements and links.
static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\x1b(?:\[[0-9;:?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z])"));
/// A shell that misses a program, or git in the copy. A script may go on after either, and end well.
static SKIPPED_STEP: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^\S+: (?:line )?[0-9]+: \S+: (?:command )?not found$|^fatal: not a git repository"));

/// What one run of a command printed.
pub(super) struct Report {
    pub results: Vec<Diagnostic>,
    pub tests: TestsRun,
    /// The lines that are no result, redacted. A result leaves an empty line.
    pub other_lines: Vec<String>,
    /// The line that shows that a step of a script could not run.
    pub skipped_step: Option<String>,
}

/// Returns both streams as one text, without escape sequences and without the name of the temporary folder.
pub(super) fn plain(tree: &Tree<'_>, stdout: &[u8], stderr: &[u8]) -> String {
    let text = format!("{}\n{}\n", decode(stdout), decode(stderr));
    tree.strip_root(&ESCAPE.replace_all(&text, "")).replace("\r\n", "\n").replace('\r', "\n")
}

/// Reads the [`plain`] output of a command. `has_succeeded` says whether it ended with exit code 0.
pub(super) fn read(printed: &str, tree: &Tree<'_>, has_succeeded: bool) -> Report {
    let lines: Vec<&str> = printed.lines().collect();
    let is_test_output = tests_run::is_test_output(&lines);
    let has_crashed = lines.iter().any(|line| line.starts_with("Traceback (most recent call last)"));
    let in_report_of_tests = tests_run::lines_of_pytest_report(&lines);

    let mut results = Vec::new();
    let mut is_result = vec![false; lines.len()];
    for parsed in diagnostics::parse(&lines, tree) {
        // A log line or a frame of a traceback also starts with a file and a line.
        let is_bare = parsed.label.is_none() && parsed.rule.is_none() && parsed.column.is_none();
        let may_be_a_log_line = is_bare && (has_succeeded || is_test_output || has_crashed);
        if may_be_a_log_line || in_report_of_tests[parsed.printed_on.start] {
            continue;
        }
        is_result[parsed.printed_on.clone()].fill(true);
        let severity = match parsed.label {
            Some(Label::Note) => continue,
            Some(Label::Warning) => Severity::Warning,
            // A test that passes may log an error, but hardly with a rule.
            _ if has_succeeded && is_test_output && parsed.rule.is_none() => continue,
            None if has_succeeded => Severity::Warning,
            Some(Label::Error) | None => Severity::Error,
        };
        results.push(diagnostic(parsed, severity, tree));
    }
    // A test may try what happens without a program.
    let own_lines = if is_test_output { &[][..] } else { &lines };
    let skipped_step = own_lines.iter().find(|line| SKIPPED_STEP.is_match(line)).map(|line| (*line).to_owned());
    // A pipe or a later step can hide the exit code of the tests.
    if has_succeeded && !tests_run::sums_up_failures(&lines) {
        return Report { results, tests: TestsRun::default(), other_lines: Vec::new(), skipped_step };
    }
    // The text is redacted as a whole, since a secret may span lines.
    let redacted = Redacted::prose(printed);
    let keep = |(line, is_result): (&str, bool)| if is_result { String::new() } else { line.to_owned() };
    let other_lines: Vec<String> = redacted.lines().zip(is_result).map(keep).collect();
    Report { results, tests: TestsRun::read(&other_lines), other_lines, skipped_step }
}

fn diagnostic(parsed: Parsed<'_>, severity: Severity, tree: &Tree<'_>) -> Diagnostic {
    let text = tree.text(parsed.path);
    let line = parsed.line.map(|line| line.min(text.count()).max(1));
    let message = safe_message(&Redacted::prose(&parsed.message), text.line(line.unwrap_or(0)), &[]);
    let rule = parsed.rule.as_deref().unwrap_or(UNNAMED_RULE);
    Diagnostic {
        column: parsed.column,
        word: line.zip(parsed.column).and_then(|(line, column)| tree.word_at(parsed.path, line, column)),
        ..Diagnostic::new(parsed.path, line.map(|line| (line, line)), rule, severity, message)
    }
}
