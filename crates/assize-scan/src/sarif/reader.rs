//! Collects the findings in a program's SARIF logs, and the files that the logs show were not checked.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use assize_core::gate::Outcome;
use assize_core::{Finding, Locale, Origin, Problem, Reason, Redacted, Severity, say};

use super::locations::{Extent, TreeCopy, full_uri};
use super::log::{Invocation, Location, Log, Report, Run};
use super::message::safe_message;
use super::rules::{ResolvedRule, RuleIndex};
use crate::Target;
use crate::external::{TargetsByPath, UncheckedFiles, safe_summary, sort_and_dedup};

/// Ruff uses these rules to report a file that it could not read or parse. It applies few other rules, or none, to it.
const FAILURE_RULES: [&str; 4] = ["invalid-syntax", "io-error", "E902", "E999"];

/// The file that a SARIF location refers to.
enum ReportedFile<'a> {
    Changed(Target<'a>),
    /// A file of the tree that has no added lines, so findings in it do not count.
    Unchanged,
    /// The location names no file of the tree.
    Unknown,
}

/// Accumulates what the logs of one scan report. A scan has one log for each batch of files.
pub(super) struct LogReader<'a> {
    scanner_name: &'a str,
    tree: &'a TreeCopy,
    files: &'a TargetsByPath<'a>,
    locale: Locale,
    /// A cache of the repository's path for each URI.
    paths_by_uri: HashMap<String, Option<String>>,
    findings: Vec<Finding>,
    /// The files that the program failed on, each with the first cause.
    gaps: BTreeMap<&'a str, String>,
    /// The first failure of the scan as a whole.
    problem: Option<Problem>,
    /// How many failures the program itself has reported.
    reported_failures: usize,
}

impl<'a> LogReader<'a> {
    pub(super) fn new(scanner_name: &'a str, tree: &'a TreeCopy, files: &'a TargetsByPath<'a>, locale: Locale) -> Self {
        Self {
            scanner_name,
            tree,
            files,
            locale,
            paths_by_uri: HashMap::new(),
            findings: Vec::new(),
            gaps: BTreeMap::new(),
            problem: None,
            reported_failures: 0,
        }
    }

    /// Fails the scan. Only the first problem is kept.
    pub(super) fn fail(&mut self, problem: Problem) {
        self.problem.get_or_insert(problem);
    }

    pub(super) fn fail_as_invalid(&mut self, detail: String) {
        self.fail(Problem::new(Reason::ScannerInvalidOutput, detail));
    }

    fn fail_as_unusable(&mut self, cause: String) {
        self.fail_as_invalid(say!(self.locale, "sarif-no-report", name = self.scanner_name, cause = cause));
    }

    /// Reads a log, and returns whether the log itself reports a failure.
    pub(super) fn add_log(&mut self, log: &Log) -> bool {
        let failures_before = self.reported_failures;
        if log.runs.is_empty() {
            self.fail_as_unusable(say!(self.locale, "sarif-no-runs"));
        }
        for run in &log.runs {
            let rules = RuleIndex::of(run);
            for invocation in &run.invocations {
                self.add_invocation(invocation, run, &rules);
            }
            let Some(results) = &run.results else {
                self.fail_as_unusable(say!(self.locale, "sarif-no-results"));
                continue;
            };
            for result in results.iter().filter(|result| is_current_problem(result)) {
                self.add_result(result, run, &rules);
            }
        }
        self.reported_failures > failures_before
    }

    /// Records the failures that an invocation reports.
    fn add_invocation(&mut self, invocation: &Invocation, run: &Run, rules: &RuleIndex<'_>) {
        let failures_before = self.reported_failures;
        let mut cause_in_unchanged_file = None;
        let notifications =
            invocation.tool_execution_notifications.iter().chain(&invocation.tool_configuration_notifications);
        for notification in notifications {
            let Some(message) = rules.error_message(notification) else { continue };
            let cause = safe_summary(&self.tree.strip_root(&message));
            if notification.locations.is_empty() {
                self.record_scan_failure(&cause);
            }
            for location in &notification.locations {
                match self.resolve(location, run) {
                    ReportedFile::Changed(target) => self.record_file_failure(target.path, &cause),
                    ReportedFile::Unchanged => cause_in_unchanged_file = Some(cause.clone()),
                    ReportedFile::Unknown => self.record_scan_failure(&cause),
                }
            }
        }
        if invocation.execution_successful == Some(false) && self.reported_failures == failures_before {
            let cause = cause_in_unchanged_file.or(invocation.exit_code_description.as_deref().map(safe_summary));
            self.record_scan_failure(cause.as_deref().unwrap_or("`executionSuccessful: false`"));
        }
    }

    fn record_file_failure(&mut self, path: &'a str, cause: &str) {
        self.reported_failures += 1;
        self.gaps.entry(path).or_insert_with(|| cause.to_owned());
    }

    fn record_scan_failure(&mut self, cause: &str) {
        self.reported_failures += 1;
        self.fail_as_invalid(say!(self.locale, "sarif-failed", name = self.scanner_name, cause = cause));
    }

    /// Adds a finding for each of a result's locations that touches an added line.
    fn add_result(&mut self, result: &Report, run: &Run, rules: &RuleIndex<'_>) {
        let rule = rules.rule_of(result);
        let id = rule.id.unwrap_or("unnamed");
        let severity = rules.severity(result, &rule);
        let mut has_valid_location = false;
        for location in &result.locations {
            let target = match self.resolve(location, run) {
                ReportedFile::Changed(target) => target,
                ReportedFile::Unchanged => {
                    has_valid_location = true;
                    continue;
                }
                ReportedFile::Unknown => continue,
            };
            let (lines, code) = match location.physical_location.region.extent(target.text) {
                Extent::Lines(first, last) => ((first, last), target.text.span(first, last)),
                // A result about the whole file is shown on the first added line.
                Extent::WholeFile => {
                    let first = target.added.iter().find(|range| !range.is_empty()).map_or(1, |range| range.start);
                    ((first, first), target.text.text())
                }
                Extent::PastTheEnd => continue,
            };
            has_valid_location = true;
            if FAILURE_RULES.contains(&id) && !self.gaps.contains_key(target.path) {
                self.gaps.insert(target.path, safe_summary(&self.message(result, &rule, code)));
            }
            if target.adds_any(lines.0, lines.1) {
                let rule_id = format!("{}:{}", self.scanner_name, safe_summary(id));
                let message = self.message(result, &rule, code);
                self.findings.push(Finding {
                    cwe: rule.cwes(result).first().copied(),
                    help: rule.help().map(|help| Redacted::new(&safe_summary(help))),
                    ..Finding::new(Origin::Scanner, &rule_id, severity, target.path, lines, &message)
                });
            }
        }
        // An error that cannot be located might be about the change, so it must not be dropped silently.
        if !has_valid_location && severity == Severity::Error && self.problem.is_none() {
            let cause = safe_summary(&format!("{id}: {}", self.message(result, &rule, "")));
            self.fail_as_invalid(say!(self.locale, "sarif-unplaced", name = self.scanner_name, cause = cause));
        }
    }

    /// Returns the message of a result about `code`, ready to be shown.
    fn message(&self, result: &Report, rule: &ResolvedRule<'_>, code: &str) -> String {
        safe_message(&self.tree.strip_root(&rule.message_text(&result.message)), code, &rule.cwes(result))
    }

    fn resolve(&mut self, location: &Location, run: &Run) -> ReportedFile<'a> {
        let Some(uri) = full_uri(&location.physical_location.artifact_location, run) else {
            return ReportedFile::Unknown;
        };
        match self.paths_by_uri.entry(uri).or_insert_with_key(|uri| self.tree.repository_path(uri)) {
            Some(path) => self.files.get(path.as_str()).copied().map_or(ReportedFile::Unchanged, ReportedFile::Changed),
            None => ReportedFile::Unknown,
        }
    }

    /// Returns the files that the program was given and did not fail on.
    pub(super) fn checked_paths(&self) -> BTreeSet<String> {
        if self.problem.is_some() {
            return BTreeSet::new();
        }
        self.files.keys().filter(|path| !self.gaps.contains_key(*path)).map(|path| (*path).to_owned()).collect()
    }

    pub(super) fn into_outcome(mut self) -> Outcome {
        if !self.gaps.is_empty() {
            let UncheckedFiles { causes, exclude_entry } = UncheckedFiles::new(&self.gaps, String::clone, self.locale);
            let name = self.scanner_name;
            self.fail_as_invalid(say!(self.locale, "sarif-gaps", name = name, causes = causes, entry = exclude_entry));
        }
        Outcome::new(sort_and_dedup(self.findings), self.problem)
    }
}

/// SARIF also has results for checks that passed or did not apply, and for problems that have been fixed.
fn is_current_problem(result: &Report) -> bool {
    let is = |value: &Option<String>, word| value.as_deref().is_some_and(|value| value.eq_ignore_ascii_case(word));
    !is(&result.kind, "pass") && !is(&result.kind, "notApplicable") && !is(&result.baseline_state, "absent")
}
