//! What the output of a command that failed says about the cause.

use std::ops::Range;
use std::process::ExitStatus;
use std::sync::LazyLock;

use assize_core::text::{clip, one_line};
use assize_core::{Redacted, Severity};
use regex::Regex;

use super::text::Report;
use super::{Diagnostic, Tree};
use crate::regex;

const MAX_CAUSE_LINES: usize = 4;
const MAX_LINE_BYTES: usize = 300;
const MAX_PLACES: usize = 50;
/// With these a shell says that a signal has ended its child.
const SIGNAL_CODES: Range<i32> = 129..160;

/// An exception or a panic, which is the best answer to why something failed.
static RAISED: LazyLock<Regex> =
    LazyLock::new(|| regex(r"^\s*[\w.]*(?:Error|Exception)\b(?:$|:| \[)|panicked at |^panic: |^ +error: "));
/// A line of the program's own that reports an error.
static TROUBLE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?xi) ^ (?: \S+ :\ )* (?: [\w.]* (?: error | exception ) | fatal | panic | traceback | oops | fail(?:ed|ure)?
            | cannot | can't | could\ not | unable\ to | segmentation\ fault ) \b
        | ^ \S+ : [0-9]+ : [0-9]+ :\ | ^ \S .* (?: :\ error\b | not\ found | no\ such\ file | permission\ denied | no\ module\ named )",
    )
});
/// A line that only sums up the results.
static TALLY: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?i)\b[0-9]+ (?:previous )?(?:errors?|warnings?|problems?|issues?|failed)\b|^FAIL(?:ED)?\b")
});
/// A line of source code that is shown with a result.
static QUOTED_CODE: LazyLock<Regex> = LazyLock::new(|| regex(r"^(?: *[0-9]* +\||[0-9]+ |    )"));
/// With these a program says that it did not do all of its work.
static STOPPED: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?xi) prevented\ further\ checking | ^ !+\ (?: interrupted | stopping ) | \[ (?: build | setup ) \ failed \]
        | ^ panic:\ | ^ g?make (?: \[[0-9]+\] )? :\ \*\*\* | ^ compilation\ terminated | too\ many\ errors | internal\ ?error
        | _FailedTest | Test\ suite\ failed\ to\ run | \ Failed\ Suites\ | ^ bail\ out
        | ^ (?: \S+ :\ )* (?: fatal | abort(?:ed|ing) | stopp(?:ed|ing) | cannot | can't | unable\ to ) \b",
    )
});
/// A file and a line anywhere in a line, as in a traceback.
static PLACE: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"File "([^"]+)", line ([0-9]+)|(?:file://)?([^\s:()'"\[\]]+):(?: line)? ?([0-9]+)"#));

/// A line of the tree that the output mentions.
#[derive(Clone)]
pub(super) struct Place {
    pub path: String,
    pub line: u32,
    /// The line's text, redacted.
    pub code: String,
}

/// The lines that say why something failed, redacted, and the places that they point to.
pub(super) struct Cause {
    pub lines: Vec<String>,
    pub places: Vec<Place>,
}

pub(crate) struct Failure {
    pub(super) status: ExitStatus,
    pub(super) cause: Cause,
    /// The tests that failed, by name.
    pub(super) tests: Vec<(String, Cause)>,
    /// The lines that report an error which is neither a result nor part of a test.
    pub(super) trouble: Vec<String>,
    /// The line that shows that the command stopped early.
    pub(super) stop: Option<String>,
    /// The line with which Cargo gives up on a crate, and so on those that depend on it.
    pub(super) unbuilt_crate: Option<String>,
}

impl Failure {
    pub(super) fn new(status: ExitStatus, report: Report, tree: &Tree<'_>) -> Self {
        let Report { tests: run, other_lines: lines, .. } = report;
        let mut is_of_a_test = vec![false; lines.len()];
        let mut tests = Vec::new();
        for test in run.failed {
            is_of_a_test[test.details.start.saturating_sub(1)..test.details.end].fill(true);
            tests.push((test.name, Cause::of_test(&lines[test.details], tree)));
        }
        let own_lines = lines.iter().zip(is_of_a_test).filter(|(_, is_of_a_test)| !is_of_a_test).map(|(line, _)| line);
        let is_trouble =
            |line: &&String| TROUBLE.is_match(line) && !TALLY.is_match(line) && !QUOTED_CODE.is_match(line);
        let trouble = own_lines.filter(is_trouble).map(|line| shown(line)).collect();

        let cause = Cause::of_command(&lines, tree);
        let find = |is_it: &dyn Fn(&str) -> bool| lines.iter().find(|line| is_it(line)).map(|line| shown(line));
        let mut stop = find(&|line| STOPPED.is_match(line) && !QUOTED_CODE.is_match(line));
        if find(&|line| line.starts_with("error: ") && line.ends_with(" failed:")).is_none() {
            // Without `--no-fail-fast`, Cargo runs no further tests.
            stop = stop.or_else(|| find(&|line| line.starts_with("error: test failed, to rerun")));
        }
        let has_crashed = tests.is_empty() && find(&|line| line.starts_with("Traceback (")).is_some();
        let has_only_failed_tests = !tests.is_empty() && !run.has_passed_any;
        if has_crashed || has_only_failed_tests {
            stop = stop.or_else(|| Some(cause.on_one_line()));
        }
        if status.code().is_none_or(|code| SIGNAL_CODES.contains(&code)) {
            stop = stop.or_else(|| Some(status.to_string()));
        }
        let unbuilt_crate = find(&|line| line.starts_with("error: could not compile "));
        Self { status, cause, tests, trouble, stop, unbuilt_crate }
    }

    /// Whether the command fails for its warnings, as with `--max-warnings 0`.
    pub(super) fn is_for_warnings(&self, results: &[Diagnostic]) -> bool {
        let has_other_cause = !self.tests.is_empty() || !self.trouble.is_empty() || self.stop.is_some();
        let worst = results.iter().map(|result| result.severity).max();
        !has_other_cause && worst.is_some_and(|worst| worst < Severity::Error)
    }

    /// Whether the output lists what failed, so that it can be compared with another run's.
    pub(super) fn is_itemised(&self, results: &[Diagnostic]) -> bool {
        let has_errors = results.iter().any(|result| result.severity == Severity::Error);
        has_errors || !self.tests.is_empty() || self.is_for_warnings(results)
    }
}

impl Cause {
    fn of_test(lines: &[String], tree: &Tree<'_>) -> Self {
        let chosen = raised(lines).unwrap_or_else(|| worded(lines).take(MAX_CAUSE_LINES).collect());
        Self::new(chosen, lines, tree)
    }

    fn of_command(lines: &[String], tree: &Tree<'_>) -> Self {
        let chosen = raised(lines).unwrap_or_else(|| {
            let all: Vec<&String> = worded(lines).collect();
            let last_lines = all.len().saturating_sub(MAX_CAUSE_LINES);
            let first_trouble = all.iter().position(|line| TROUBLE.is_match(line));
            let start = first_trouble.map_or(last_lines, |first| first.min(last_lines));
            all.into_iter().skip(start).take(MAX_CAUSE_LINES).collect()
        });
        Self::new(chosen, lines, tree)
    }

    fn new(chosen: Vec<&String>, all: &[String], tree: &Tree<'_>) -> Self {
        let place = |captures: regex::Captures<'_>| {
            let mut parts = captures.iter().skip(1).flatten();
            let path = tree.file_named(parts.next()?.as_str())?;
            let line = parts.next()?.as_str().parse().ok()?;
            let text = tree.text(path);
            let code = shown(&Redacted::new(text.line(line)));
            (1..=text.count()).contains(&line).then(|| Place { path: path.to_owned(), line, code })
        };
        let places = all.iter().flat_map(|line| PLACE.captures_iter(line)).filter_map(place).take(MAX_PLACES).collect();
        Self { lines: chosen.into_iter().map(|line| shown(line)).collect(), places }
    }

    pub(super) fn on_one_line(&self) -> String {
        self.lines.join(" | ")
    }
}

/// Returns the lines that describe an exception: those that pytest marks, or else from the exception's name on.
fn raised(lines: &[String]) -> Option<Vec<&String>> {
    let marked: Vec<&String> = lines.iter().filter(|line| line.starts_with("E  ")).take(MAX_CAUSE_LINES).collect();
    if !marked.is_empty() {
        return Some(marked);
    }
    let from_name = &lines[lines.iter().position(|line| RAISED.is_match(line))?..];
    let is_the_stack = |line: &str| {
        ["at ", "❯ ", "stack backtrace", "note: ", "===", "stack:"].iter().any(|it| line.trim().starts_with(it))
    };
    Some(from_name.iter().take_while(|line| !line.is_empty() && !is_the_stack(line)).take(MAX_CAUSE_LINES).collect())
}

fn worded(lines: &[String]) -> impl Iterator<Item = &String> {
    lines.iter().filter(|line| line.contains(char::is_alphanumeric))
}

fn shown(redacted_line: &str) -> String {
    clip(&one_line(redacted_line), MAX_LINE_BYTES).into_owned()
}

/// Returns the last line that says anything, redacted.
pub(super) fn last_line(printed: &str) -> Option<String> {
    Redacted::prose(printed).lines().rfind(|line| !line.trim().is_empty()).map(shown)
}
