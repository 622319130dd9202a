//! Runs the scanners that need no set-up, and combines their results.

mod bidi;
mod conflicts;
mod expressions;
mod forks;
mod patterns;
mod script_injection;
mod secrets;

use std::collections::{BTreeMap, BTreeSet};

use assize_core::gate::Outcome;
use assize_core::{Finding, Locale, Problem, Reason, say};
use assize_syntax::{FileType, is_test_path};
use assize_system::parallel;

use ast_grep_language::SupportLang::{JavaScript, Tsx};
pub use secrets::{key_store, secrets_in_name, secrets_in_text};

use crate::code::Code;
use crate::gap::Gap;
use crate::paths::{is_test_or_example, is_workflow};
use crate::unwrapped::Unwrapped;
use crate::{Job, OldVersion, Target, UserRules, changes, dependencies, flow, manifests, structural};

/// Starting a thread costs more than scanning less text than this.
const BYTES_PER_THREAD: usize = 16 << 10;

/// The checks that read only text. Each returns the findings of one file that touch an added line.
const LINE_CHECKS: [fn(Target<'_>, Locale) -> Vec<Finding>; 4] =
    [secrets::check, conflicts::check, bidi::check, patterns::check];

/// How many unchecked files a message names.
const MAX_LISTED_GAPS: usize = 5;

/// The outcome of the built-in scanners, and the paths that they checked.
#[derive(Clone, Debug)]
pub struct BuiltInScan {
    pub outcome: Outcome,
    /// The paths that were searched for secrets.
    pub secrets: BTreeSet<String>,
    /// The paths to which some rule applies, and on which all such rules ran to the end.
    pub rules: BTreeSet<String>,
}

/// The result of the checks that parse a file.
#[derive(Default)]
struct FileScan {
    findings: Vec<Finding>,
    /// Whether any rule applies to the file.
    has_rules: bool,
    /// The first reason why a check did not finish.
    gap: Option<Gap>,
    /// What the rules about the whole change need to know about this file.
    change_facts: changes::FileFacts,
}

impl FileScan {
    /// Returns the value of a check that finished. Otherwise it records the gap, so that the other checks can still
    /// run.
    fn ok_or_record_gap<T>(&mut self, result: Result<T, Gap>) -> Option<T> {
        if let Err(gap) = result {
            self.gap.get_or_insert(gap);
        }
        result.ok()
    }
}

/// The versions of the files before a change, by the path that each file has after the change.
type OldVersions<'a> = BTreeMap<&'a str, OldVersion<'a>>;

/// Runs every built-in check and the repository's own rules. Findings come in the order of the targets.
///
/// If `old` is given, the rules that compare versions run too, and a deleted file is a target with no text.
/// `on_findings` is called with findings as they are made, for a caller that may not wait for the scan to end.
pub fn builtin_scan(
    job: &Job<'_>,
    user_rules: &UserRules,
    old: Option<&BTreeMap<&str, OldVersion<'_>>>,
    on_findings: &(dyn Fn(&[Finding]) + Sync),
) -> BuiltInScan {
    let bytes: usize = job.targets.iter().map(|target| target.text.text().len()).sum();
    let threads = (bytes / BYTES_PER_THREAD).min(parallel::cores());
    // The line checks are quick, so they run first and ignore the deadline: a slow file must not hide a leaked token.
    let line_findings = parallel::map(job.targets, threads, |target| {
        let findings = check_lines(*target, job.locale);
        on_findings(&findings);
        findings
    });
    let file_scans = parallel::map(job.targets, threads, |target| {
        if job.is_overdue() {
            return None;
        }
        let scan = scan_file(job, *target, user_rules, old);
        on_findings(&scan.findings);
        Some(scan)
    });

    let mut findings = Vec::new();
    let mut secrets = BTreeSet::new();
    let mut rules = BTreeSet::new();
    let mut gaps = Vec::new();
    let mut timed_out = 0;
    let mut changed = Vec::new();
    for ((target, line_findings), scan) in job.targets.iter().zip(line_findings).zip(file_scans) {
        findings.extend(line_findings);
        let Some(scan) = scan else {
            timed_out += 1;
            continue;
        };
        findings.extend(scan.findings);
        secrets.insert(target.path.to_owned());
        match scan.gap {
            Some(Gap::Overdue) => timed_out += 1,
            Some(gap) => gaps.push((target.path, gap)),
            None if scan.has_rules => {
                rules.insert(target.path.to_owned());
            }
            None => {}
        }
        changed.push(changes::Changed { new: *target, old: old_version(old, target.path), facts: scan.change_facts });
    }
    if old.is_some() {
        findings.extend(changes::check(&changed, job.locale));
    }
    let outcome = if timed_out > 0 {
        let problem = Problem::new(Reason::ScannerTimeout, say!(job.locale, "builtin-timeout", count = timed_out));
        Outcome::Unfinished { problem, findings }
    } else if gaps.is_empty() {
        Outcome::Finished(findings)
    } else {
        Outcome::Unfinished { problem: gaps_problem(&gaps, job.locale), findings }
    };
    BuiltInScan { outcome, secrets, rules }
}

fn old_version<'a>(old_versions: Option<&OldVersions<'a>>, path: &str) -> Option<Target<'a>> {
    Some(old_versions?.get(path)?.target)
}

/// Runs the checks that parse the file.
fn scan_file(
    job: &Job<'_>,
    target: Target<'_>,
    user_rules: &UserRules,
    old_versions: Option<&OldVersions<'_>>,
) -> FileScan {
    let old = old_version(old_versions, target.path);
    let mut scan = FileScan::default();
    let mut scripts = scan.ok_or_record_gap(Code::in_file(job, target)).unwrap_or_default();
    let mut old_scripts = old.and_then(|old| Code::in_file(job, old).ok()).unwrap_or_default();
    // The repository's own rules match only the trees of the language that they name.
    if !user_rules.any_applies(target.path, JavaScript) && !user_rules.any_applies(target.path, Tsx) {
        scripts.iter_mut().chain(&mut old_scripts).for_each(Code::read_flow_as_tsx);
    }
    let flow_baseline = old.is_some().then_some(old_scripts.as_slice());
    for code in &scripts {
        let mut findings = Vec::new();
        scan.ok_or_record_gap(structural::check(code, target.text.text(), user_rules, &mut findings));
        scan.ok_or_record_gap(flow::check(code, flow_baseline, &mut findings));
        for finding in &mut findings {
            code.unwrapped.map_to_file_lines(finding);
        }
        scan.findings.extend(findings);
        scan.has_rules |= structural::has_rules(code, user_rules);
    }
    let injections = script_injection::check(target, old, job.locale, &mut scan.findings);
    scan.ok_or_record_gap(injections);
    if let Some(findings) = scan.ok_or_record_gap(forks::check(target, old, job.locale)) {
        scan.findings.extend(findings);
    }
    if let Some(Some(findings)) = scan.ok_or_record_gap(dependencies::check(target, old, job.locale)) {
        scan.has_rules = true;
        scan.findings.extend(findings);
    }
    if old_versions.is_some() {
        let facts = changes::FileFacts::of(target, &scripts, old, &old_scripts);
        scan.change_facts = scan.ok_or_record_gap(facts).unwrap_or_default();
    }
    if let Some(finding) = manifests::check(target, old, scan.change_facts.new_syntax_error, job.locale) {
        scan.findings.push(finding);
        // The warning about syntax in general would only repeat this.
        scan.change_facts.new_syntax_error = None;
    }
    if target.text.count() > 0 {
        scan.has_rules |= is_workflow(target.path) || patterns::has_rules(target.path);
    }
    scan
}

fn check_lines(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    if !target.has_added_lines() {
        return Vec::new();
    }
    let normalized = Unwrapped::with_normalized_line_ends(target);
    let scanned = normalized.as_ref().map_or(target, Unwrapped::target);
    let mut findings: Vec<_> = LINE_CHECKS.iter().flat_map(|check| check(scanned, locale)).collect();
    if let Some(normalized) = &normalized {
        for finding in &mut findings {
            normalized.map_to_file_lines(finding);
        }
    }
    findings
}

/// Whether the built-in scanners and `user_rules` would give the same results for the same text under both paths.
pub fn treats_alike(from: &str, to: &str, user_rules: &UserRules) -> bool {
    let path_tests = [
        is_test_path,
        is_test_or_example,
        is_workflow,
        conflicts::may_quote_conflicts,
        bidi::may_hold_translated_text,
        changes::is_found_by_test_runners,
        changes::is_migration,
        changes::runs_checks,
        dependencies::is_lockfile,
        dependencies::is_manifest,
    ];
    FileType::of_path(from) == FileType::of_path(to)
        && secrets::treats_alike(from, to)
        && manifests::format_of_path(from) == manifests::format_of_path(to)
        && path_tests.iter().all(|test| test(from) == test(to))
        && patterns::treats_alike(from, to)
        && user_rules.treats_alike(from, to)
}

/// Describes the files that could not be fully checked.
fn gaps_problem(gaps: &[(&str, Gap)], locale: Locale) -> Problem {
    let causes: Vec<_> =
        gaps.iter().take(MAX_LISTED_GAPS).map(|(path, gap)| format!("{path}: {}", gap.explain(locale))).collect();
    let detail = say!(locale, "rules-gaps", count = gaps.len(), causes = causes.join("; "));
    Problem::new(Reason::ScannerInvalidOutput, detail)
}
