//! The scanners that need no set-up and always run.

mod bidi;
mod conflicts;
mod secrets;
mod workflows;

use std::collections::BTreeSet;

use assize_core::gate::Outcome;
use assize_core::{Finding, Locale, Problem, Reason, say};
use assize_process::parallel;
use assize_syntax::{FileType, is_test_path};

use crate::structural::{self, Gap};
use crate::unwrapped::Unwrapped;
use crate::{Job, Target, UserRules};

/// Less text than this is scanned sooner than a thread pays off.
const BYTES_PER_THREAD: usize = 256 << 10;

/// Each gives the findings of one file that touch an added line.
const LINE_CHECKS: [fn(Target<'_>, Locale) -> Vec<Finding>; 4] =
    [secrets::check, conflicts::check, bidi::check, workflows::check];

/// How many unchecked files a message names.
const NAMED_GAPS: usize = 5;

/// The outcome of the built-in scanners, with the paths that each kind vouches for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BuiltInScan {
    pub outcome: Outcome,
    /// The paths that were searched for secrets.
    pub secrets: BTreeSet<String>,
    /// The paths that have rules, and were put through all of them.
    pub rules: BTreeSet<String>,
}

struct FileScan {
    findings: Vec<Finding>,
    /// Whether there are rules for its code.
    rules: Result<bool, Gap>,
}

/// Runs every built-in check and the repository's own rules. Findings come in the order of the targets.
pub fn builtin(job: &Job<'_>, user_rules: &UserRules) -> Outcome {
    builtin_scan(job, user_rules).outcome
}

/// As [`builtin`], and says what was checked.
pub fn builtin_scan(job: &Job<'_>, user_rules: &UserRules) -> BuiltInScan {
    let bytes: usize = job.targets.iter().map(|target| target.text.text().len()).sum();
    let threads = (bytes / BYTES_PER_THREAD).min(parallel::cores());
    let scanned =
        parallel::map(job.targets, threads, |target| (!job.is_overdue()).then(|| scan_file(job, *target, user_rules)));

    let (mut secrets, mut rules) = (BTreeSet::new(), BTreeSet::new());
    let (mut findings, mut gaps, mut left) = (Vec::new(), Vec::new(), 0);
    for (target, scan) in job.targets.iter().zip(scanned) {
        let Some(scan) = scan else {
            left += 1;
            continue;
        };
        findings.extend(scan.findings);
        secrets.insert(target.path.to_owned());
        match scan.rules {
            Ok(has_rules) => rules.extend(has_rules.then(|| target.path.to_owned())),
            Err(Gap::Overdue) => left += 1,
            Err(gap) => gaps.push((target.path, gap)),
        }
    }
    let outcome = if left > 0 {
        let problem = Problem::new(Reason::ScannerTimeout, say!(job.locale, "builtin-timeout", count = left));
        Outcome::Unfinished { problem, findings }
    } else if gaps.is_empty() {
        Outcome::Finished(findings)
    } else {
        Outcome::Unfinished { problem: unchecked(&gaps, job.locale), findings }
    };
    BuiltInScan { outcome, secrets, rules }
}

fn scan_file(job: &Job<'_>, target: Target<'_>, user_rules: &UserRules) -> FileScan {
    let mut findings = Vec::new();
    if target.adds_any(1, u32::MAX) {
        let plain = Unwrapped::with_plain_line_ends(target);
        let lines = plain.as_ref().map_or(target, Unwrapped::target);
        findings.extend(LINE_CHECKS.iter().flat_map(|check| check(lines, job.locale)));
        plain.iter().for_each(|plain| findings.iter_mut().for_each(|finding| plain.place(finding)));
    }
    let rules = structural::check(job, target, user_rules, &mut findings);
    let is_workflow = workflows::is_workflow(target.path) && target.text.count() > 0;
    FileScan { findings, rules: rules.map(|has_rules| has_rules || is_workflow) }
}

/// The findings of credentials in a file's name.
pub fn secrets_in_name(path: &str, locale: Locale) -> Vec<Finding> {
    secrets::check_name(path, locale)
}

/// Whether the built-in scanners and `user_rules` would judge the same text alike under both names.
pub fn treats_alike(from: &str, to: &str, user_rules: &UserRules) -> bool {
    let by_path = [
        is_test_path,
        secrets::is_illustrative,
        conflicts::may_quote_conflicts,
        bidi::is_translation,
        workflows::is_workflow,
    ];
    FileType::of_path(from) == FileType::of_path(to)
        && by_path.iter().all(|holds| holds(from) == holds(to))
        && user_rules.treats_alike(from, to)
}

fn unchecked(gaps: &[(&str, Gap)], locale: Locale) -> Problem {
    let causes: Vec<_> =
        gaps.iter().take(NAMED_GAPS).map(|(path, gap)| format!("{path}: {}", gap.explain(locale))).collect();
    Problem::new(
        Reason::ScannerInvalidOutput,
        say!(locale, "rules-gaps", count = gaps.len(), causes = causes.join("; ")),
    )
}
