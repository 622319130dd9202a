//! The scanners, through the crate's public API.
#![allow(clippy::unwrap_used, clippy::single_range_in_vec_init)]

mod builtin;
mod changes;
mod code_rules;
mod dependencies;
mod fake_semgrep;
mod flows;
mod real_semgrep;
mod sarif;
mod user_rules;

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
    fn add(self, path: &str, text: &str) -> Self {
        self.edit(path, text, 1..text.lines().count() as u32 + 1)
    }

    fn edit(mut self, path: &str, text: &str, added: Range<u32>) -> Self {
        self.files.push((path.into(), Lines::new(text.into()), vec![added]));
        self
    }

    fn scan(&self, scanner: impl FnOnce(&Job<'_>) -> Outcome) -> Outcome {
        let targets: Vec<_> = self.files.iter().map(|(path, text, added)| Target { path, text, added }).collect();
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
    let (mut change, mut olds) = (Change::default(), Vec::new());
    for file in format!("\n{diff}").split("\n--- ").skip(1) {
        let (path, lines) = file.split_once('\n').unwrap();
        let [new, old] = ["+", "-"].map(|sign| {
            let own = lines.lines().filter(|line| line.starts_with(sign) || !line.starts_with(['+', '-']));
            let ending = if path.ends_with('\r') { "\r\n" } else { "\n" };
            let changed = (1..).zip(own.clone()).filter(|(_, line)| line.starts_with(sign)).map(|(at, _)| at..at + 1);
            let text = own.map(|line| [line.get(1..).unwrap_or_default().trim_end_matches('\r'), ending].concat());
            (path.trim().to_owned(), Lines::new(text.collect()), changed.collect::<Vec<_>>())
        });
        change.files.push(new);
        olds.extend((old.1.count() > 0).then_some(old));
    }
    let olds = olds.iter().map(|(path, text, removed)| (path.as_str(), OldVersion::new(path, text, removed))).collect();
    change.scan(|job| assize_scan::builtin_scan(job, &Default::default(), Some(&olds), &|_| {}).outcome)
}

/// Each case is a diff, after a line `=== ` with the rules that it has to give, without `code/`.
#[track_caller]
fn assert_cases(cases: &str) {
    let faults = cases.split("\n=== ").skip(1).filter_map(|case| {
        let (head, diff) = case.split_once('\n').unwrap();
        let expected: Vec<_> =
            head.split(':').next().unwrap().split_whitespace().filter(|rule| *rule != "quiet").collect();
        let found = found(&scan_diff(diff));
        let rules: Vec<_> = found.iter().map(|finding| finding.rsplit("code/").next().unwrap()).collect();
        (rules != expected).then(|| format!("{head}: {found:?}"))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty() && cases.contains("\n=== "), "{}", faults.join("\n"));
}

fn semgrep(path: &str, rules: &str) -> Semgrep {
    Semgrep { rule_packs: vec![RulePack::File { path: path.into(), content: rules.into() }] }
}

/// The findings of a scan that has to have finished.
fn found(outcome: &Outcome) -> Vec<String> {
    assert_eq!(outcome.problem(), None);
    outcome.findings().iter().map(|f| format!("{}:{} {} {}", f.file, f.line, f.severity, f.rule)).collect()
}

#[track_caller]
fn assert_unfinished(outcome: &Outcome, reason: Reason, words: &str) {
    assert!(outcome.problem().is_some_and(|p| p.reason == reason && p.detail.contains(words)), "{words}: {outcome:?}");
}

fn token() -> String {
    format!("ghp_{}", ["x7Kq2Lm9", "Zt4Vb8Nc", "1Rw6Hy3J", "d5Fs0G23", "BFY2"].concat())
}
