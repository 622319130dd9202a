//! Tests the scanners through the crate's public API. This file has the shared helpers.
#![allow(clippy::unwrap_used, clippy::single_range_in_vec_init)]

mod builtin;
mod changes;
mod code_rules;
mod command_base;
mod command_output;
mod command_scripts;
mod dependencies;
mod fake_semgrep;
mod flows;
mod project;
mod real_semgrep;
mod sarif;
mod user_rules;
mod workflows;

use std::ffi::OsString;
use std::ops::Range;
use std::time::Instant;

use assize_core::gate::Outcome;
use assize_core::text::Lines;
use assize_core::{Locale, Reason};
use assize_scan::{Job, OldVersion, RulePack, Semgrep, Target};

const EVAL_RULE: &str =
    "rules:\n  - {id: no-eval, languages: [javascript], severity: ERROR, message: eval of $X, pattern: eval($X)}\n";

#[derive(Default)]
struct Change {
    files: Vec<(String, Lines, Vec<Range<u32>>)>,
    environment: Vec<(OsString, OsString)>,
    deadline: Option<Instant>,
}

impl Change {
    /// Adds a new file.
    fn add(self, path: &str, text: &str) -> Self {
        self.edit(path, text, 1..text.lines().count() as u32 + 1)
    }

    /// Adds a file of which only the lines `added` are new.
    fn edit(mut self, path: &str, text: &str, added: Range<u32>) -> Self {
        self.files.push((path.into(), Lines::new(text.into()), vec![added]));
        self
    }

    fn scan(&self, scanner: impl FnOnce(&Job<'_>) -> Outcome) -> Outcome {
        let targets: Vec<_> = self
            .files
            .iter()
            .map(|(path, text, added)| Target { is_deleted: text.count() == 0, ..Target::new(path, text, added) })
            .collect();
        let Self { deadline, environment, .. } = self;
        scanner(&Job { targets: &targets, locale: Locale::English, deadline: *deadline, environment })
    }
}

fn builtin(job: &Job<'_>) -> Outcome {
    builtin_with(job, &assize_scan::UserRules::default())
}

fn builtin_with(job: &Job<'_>, rules: &assize_scan::UserRules) -> Outcome {
    assize_scan::builtin_scan(job, rules, None, &|_| {}).outcome
}

/// Scans a change that is written as `--- PATH` and then all of the file's lines, each after `-`, `+` or a space.
fn scan_diff(diff: &str) -> Outcome {
    let mut change = Change::default();
    let mut old_files = Vec::new();
    for file in format!("\n{diff}").split("\n--- ").skip(1) {
        let (path, lines) = file.split_once('\n').unwrap();
        change.files.push(one_side(path, lines, '+'));
        let (path, text, removed) = one_side(path, lines, '-');
        if text.count() > 0 {
            old_files.push((path, text, removed));
        }
    }
    let old_versions =
        old_files.iter().map(|(path, text, removed)| (path.as_str(), OldVersion::new(path, text, removed))).collect();
    change.scan(|job| assize_scan::builtin_scan(job, &Default::default(), Some(&old_versions), &|_| {}).outcome)
}

/// Extracts the new (`+`) or the old (`-`) version from a file's diff, with its path and its changed lines.
fn one_side(path: &str, diff: &str, sign: char) -> (String, Lines, Vec<Range<u32>>) {
    let line_end = if path.ends_with('\r') { "\r\n" } else { "\n" };
    let lines = diff.lines().filter(|line| line.starts_with(sign) || !line.starts_with(['+', '-']));
    let mut text = String::new();
    let mut changed = Vec::new();
    for (number, line) in (1..).zip(lines) {
        if line.starts_with(sign) {
            changed.push(number..number + 1);
        }
        text += line.get(1..).unwrap_or_default().trim_end_matches('\r');
        text += line_end;
    }
    (path.trim().to_owned(), Lines::new(text), changed)
}

/// Checks a file of cases. Each case is a line `=== RULES: description`, followed by a diff for [`scan_diff`].
///
/// `RULES` lists the expected rules without `code/`, or is `quiet` if there are none.
#[track_caller]
fn assert_cases(cases: &str) {
    assert!(cases.contains("\n=== "), "the file has no cases");
    let mut failures = Vec::new();
    for case in cases.split("\n=== ").skip(1) {
        let (heading, diff) = case.split_once('\n').unwrap();
        let expected: Vec<_> =
            heading.split(':').next().unwrap().split_whitespace().filter(|rule| *rule != "quiet").collect();
        let found = found(&scan_diff(diff));
        let rules: Vec<_> = found.iter().map(|finding| finding.rsplit("code/").next().unwrap()).collect();
        if rules != expected {
            failures.push(format!("{heading}: {found:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn semgrep(path: &str, rules: &str) -> Semgrep {
    Semgrep { rule_packs: vec![RulePack::File { path: path.into(), content: rules.into() }] }
}

/// Asserts that a scan finished, and returns its findings as `PATH:LINE SEVERITY RULE`.
fn found(outcome: &Outcome) -> Vec<String> {
    assert_eq!(outcome.problem(), None);
    outcome.findings().iter().map(|f| format!("{}:{} {} {}", f.file, f.line, f.severity, f.rule)).collect()
}

#[track_caller]
fn assert_unfinished(outcome: &Outcome, reason: Reason, words: &str) {
    assert!(outcome.problem().is_some_and(|p| p.reason == reason && p.detail.contains(words)), "{words}: {outcome:?}");
}

/// Returns a fake GitHub token. It is built from pieces so that secret scanners do not report this file.
fn token() -> String {
    format!("ghp_{}", ["x7Kq2Lm9", "Zt4Vb8Nc", "1Rw6Hy3J", "d5Fs0G23", "BFY2"].concat())
}
