//! The scanners, through the crate's public API.
#![allow(clippy::unwrap_used, clippy::single_range_in_vec_init)]

mod builtin;
mod code_rules;
mod fake_semgrep;
mod real_semgrep;
mod sarif;
mod user_rules;

use std::ffi::OsString;
use std::ops::Range;
use std::time::Instant;

use assize_core::gate::Outcome;
use assize_core::text::Lines;
use assize_core::{Locale, Reason};
use assize_scan::{Job, RulePack, Semgrep, Target};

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
    assize_scan::builtin(job, &assize_scan::UserRules::default())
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
