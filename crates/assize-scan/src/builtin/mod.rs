//! The scanners that need no set-up and always run.

mod bidi;
mod conflicts;
mod forks;
mod patterns;
mod secrets;
mod workflows;

use std::collections::{BTreeMap, BTreeSet};

use assize_core::gate::Outcome;
use assize_core::text::Lines;
use assize_core::{Finding, Locale, Problem, Reason, say};
use assize_syntax::{FileType, is_test_path};
use assize_system::parallel;

use crate::code::Code;
use crate::gap::Gap;
use crate::paths::{is_test_or_example, is_workflow};
use crate::unwrapped::Unwrapped;
use crate::{Job, OldVersion, Target, UserRules, changes, dependencies, flow, structural};

/// Less text than this is scanned sooner than a thread pays off.
const BYTES_PER_THREAD: usize = 16 << 10;

/// Each gives the findings of one file that touch an added line.
const LINE_CHECKS: [fn(Target<'_>, Locale) -> Vec<Finding>; 5] =
    [secrets::check, conflicts::check, bidi::check, workflows::check, patterns::check];

/// How many unchecked files a message names.
const NAMED_GAPS: usize = 5;

/// The outcome of the built-in scanners, with the paths that each kind vouches for.
#[derive(Clone, Debug)]
pub struct BuiltInScan {
    pub outcome: Outcome,
    /// The paths that were searched for secrets.
    pub secrets: BTreeSet<String>,
    /// The paths that have rules, and were put through all of them.
    pub rules: BTreeSet<String>,
}

#[derive(Default)]
struct FileScan {
    findings: Vec<Finding>,
    has_rules: bool,
    gap: Option<Gap>,
    /// What the rules about the whole change need to know of it.
    change: changes::FileFacts,
}

impl FileScan {
    fn note<T>(&mut self, result: Result<T, Gap>) -> Option<T> {
        self.gap = self.gap.or(result.as_ref().err().copied());
        result.ok()
    }
}

/// The versions before a change, by the path that each file has after it.
type OldVersions<'a> = BTreeMap<&'a str, OldVersion<'a>>;

/// Runs every built-in check and the repository's own rules. Findings come in the order of the targets.
///
/// With `old`, the rules that compare versions run too, and a deleted file is a target with no text. `on_findings` hears
/// of findings as they are made, for a caller that may not wait for the end.
pub fn builtin_scan(
    job: &Job<'_>,
    user_rules: &UserRules,
    old: Option<&BTreeMap<&str, OldVersion<'_>>>,
    on_findings: &(dyn Fn(&[Finding]) + Sync),
) -> BuiltInScan {
    let bytes: usize = job.targets.iter().map(|target| target.text.text().len()).sum();
    let threads = (bytes / BYTES_PER_THREAD).min(parallel::cores());
    // These are quick, so they come first and run even when time is up: a slow file must not hide a leaked token.
    let on_lines = parallel::map(job.targets, threads, |target| {
        let findings = check_lines(*target, job.locale);
        on_findings(&findings);
        findings
    });
    let scanned = parallel::map(job.targets, threads, |target| {
        if job.is_overdue() {
            return None;
        }
        let scan = scan_file(job, *target, user_rules, old);
        on_findings(&scan.findings);
        Some(scan)
    });

    let mut changed = Vec::new();
    let (mut secrets, mut rules) = (BTreeSet::new(), BTreeSet::new());
    let (mut findings, mut gaps, mut left) = (Vec::new(), Vec::new(), 0);
    for ((target, on_lines), scan) in job.targets.iter().zip(on_lines).zip(scanned) {
        findings.extend(on_lines);
        let Some(scan) = scan else {
            left += 1;
            continue;
        };
        findings.extend(scan.findings);
        secrets.insert(target.path.to_owned());
        match scan.gap {
            None => rules.extend(scan.has_rules.then(|| target.path.to_owned())),
            Some(Gap::Overdue) => left += 1,
            Some(gap) => gaps.push((target.path, gap)),
        }
        let old = old.and_then(|old| old.get(target.path)).map(|old| old.target);
        changed.push(changes::Changed { new: *target, old, facts: scan.change });
    }
    if old.is_some() {
        findings.extend(changes::check(&changed, job.locale));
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

fn scan_file(job: &Job<'_>, target: Target<'_>, user_rules: &UserRules, olds: Option<&OldVersions<'_>>) -> FileScan {
    let old = olds.and_then(|olds| olds.get(target.path)).map(|old| old.target);
    let mut scan = FileScan::default();
    let scripts = scan.note(Code::in_file(job, target)).unwrap_or_default();
    let old_scripts = old.and_then(|old| Code::in_file(job, old).ok()).unwrap_or_default();
    for code in &scripts {
        let mut found = Vec::new();
        scan.note(structural::check(code, target.text.text(), user_rules, &mut found));
        scan.note(flow::check(code, old.map(|_| old_scripts.as_slice()), &mut found));
        found.iter_mut().for_each(|finding| code.unwrapped.place(finding));
        scan.findings.extend(found);
        scan.has_rules |= structural::has_rules(code, user_rules);
    }
    let of_forks = scan.note(forks::check(target, old, job.locale));
    let of_packages = scan.note(dependencies::check(target, old, job.locale)).flatten();
    scan.has_rules |= of_packages.is_some();
    scan.findings.extend(of_forks.into_iter().chain(of_packages).flatten());
    if olds.is_some() {
        scan.change = scan.note(changes::FileFacts::of(target, &scripts, old, &old_scripts)).unwrap_or_default();
    }
    let by_name = [is_workflow, patterns::has_rules];
    scan.has_rules |= target.text.count() > 0 && by_name.iter().any(|has_rules| has_rules(target.path));
    scan
}

fn check_lines(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    if !target.adds_any(1, u32::MAX) {
        return Vec::new();
    }
    let plain = Unwrapped::with_plain_line_ends(target);
    let lines = plain.as_ref().map_or(target, Unwrapped::target);
    let mut findings: Vec<_> = LINE_CHECKS.iter().flat_map(|check| check(lines, locale)).collect();
    plain.iter().for_each(|plain| findings.iter_mut().for_each(|finding| plain.place(finding)));
    findings
}

/// The findings of credentials in a file's name.
pub fn secrets_in_name(path: &str, locale: Locale) -> Vec<Finding> {
    secrets::check_name(path, locale)
}

/// The findings of credentials in a text that is not part of a change, each with the credential and its title.
pub fn secrets_in_text<'t>(path: &str, text: &'t Lines, locale: Locale) -> Vec<(Finding, &'t str, &'static str)> {
    secrets::in_text(path, text, locale).collect()
}

/// Whether the built-in scanners and `user_rules` would judge the same text alike under both names.
pub fn treats_alike(from: &str, to: &str, user_rules: &UserRules) -> bool {
    let by_path = [
        is_test_path,
        is_test_or_example,
        conflicts::may_quote_conflicts,
        bidi::is_translation,
        is_workflow,
        changes::is_found_by_runners,
        changes::runs_checks,
        dependencies::is_lockfile,
        dependencies::is_manifest,
    ];
    FileType::of_path(from) == FileType::of_path(to)
        && secrets::treats_alike(from, to)
        && by_path.iter().all(|holds| holds(from) == holds(to))
        && patterns::treats_alike(from, to)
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
