//! The findings in a program's logs, and what the logs show was not checked.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use assize_core::gate::Outcome;
use assize_core::{Finding, Locale, Origin, Problem, Reason, Redacted, Severity, say};

use super::log::{Invocation, Location, Log, Report, Run};
use super::message::guarded;
use super::places::{Extent, Tree, full_uri};
use super::rules::Rules;
use crate::Target;
use crate::outside::{Files, brief, in_order, unchecked};

/// Ruff reports a file that it could not read or parse as a result, and applies few rules or none to it.
const FAILURE_RULES: [&str; 4] = ["invalid-syntax", "io-error", "E902", "E999"];

enum NamedFile<'a> {
    Changed(Target<'a>),
    /// A file of the tree in which no finding counts.
    Elsewhere,
    Nowhere,
}

/// All that the runs of one scan have said so far.
pub(super) struct Reading<'a> {
    name: &'a str,
    tree: &'a Tree,
    files: &'a Files<'a>,
    locale: Locale,
    paths: HashMap<String, Option<String>>,
    findings: Vec<Finding>,
    gaps: BTreeMap<&'a str, String>,
    problem: Option<Problem>,
    /// How many failures the program itself has owned up to.
    admissions: usize,
}

impl<'a> Reading<'a> {
    pub(super) fn new(name: &'a str, tree: &'a Tree, files: &'a Files<'a>, locale: Locale) -> Self {
        let (paths, findings, gaps) = Default::default();
        Self { name, tree, files, locale, paths, findings, gaps, problem: None, admissions: 0 }
    }

    /// The first problem is the one that is reported.
    pub(super) fn fail(&mut self, problem: Problem) {
        self.problem.get_or_insert(problem);
    }

    fn invalid(&mut self, detail: String) {
        self.fail(Problem::new(Reason::ScannerInvalidOutput, detail));
    }

    /// Takes in a log, and tells whether it names a failure, which then accounts for a bad exit code.
    pub(super) fn add(&mut self, log: &Log) -> bool {
        let (before, name, locale) = (self.admissions, self.name, self.locale);
        if log.runs.is_empty() {
            self.invalid(say!(locale, "sarif-no-report", name = name, cause = say!(locale, "sarif-no-runs")));
        }
        for run in &log.runs {
            let rules = Rules::of(run);
            for invocation in &run.invocations {
                self.add_invocation(invocation, run, &rules);
            }
            if run.results.is_none() {
                self.invalid(say!(locale, "sarif-no-report", name = name, cause = say!(locale, "sarif-no-results")));
            }
            for report in run.results.iter().flatten() {
                self.add_report(report, run, &rules);
            }
        }
        self.admissions > before
    }

    fn add_invocation(&mut self, invocation: &Invocation, run: &Run, rules: &Rules<'_>) {
        let before = self.admissions;
        let mut elsewhere = None;
        for note in invocation.tool_execution_notifications.iter().chain(&invocation.tool_configuration_notifications) {
            let Some(words) = rules.error(note) else { continue };
            let cause = brief(&self.tree.unstaged(&words));
            if note.locations.is_empty() {
                self.admit(None, &cause);
            }
            for location in &note.locations {
                match self.place(location, run) {
                    NamedFile::Changed(target) => self.admit(Some(target.path), &cause),
                    NamedFile::Elsewhere => elsewhere = Some(cause.clone()),
                    NamedFile::Nowhere => self.admit(None, &cause),
                }
            }
        }
        if invocation.execution_successful == Some(false) && self.admissions == before {
            let cause = elsewhere.or(invocation.exit_code_description.as_deref().map(brief));
            self.admit(None, cause.as_deref().unwrap_or("`executionSuccessful: false`"));
        }
    }

    fn admit(&mut self, path: Option<&'a str>, cause: &str) {
        self.admissions += 1;
        match path {
            Some(path) => _ = self.gaps.entry(path).or_insert_with(|| cause.to_owned()),
            None => self.invalid(say!(self.locale, "sarif-failed", name = self.name, cause = cause)),
        }
    }

    fn add_report(&mut self, report: &Report, run: &Run, rules: &Rules<'_>) {
        let is = |value: &Option<String>, word| value.as_deref().is_some_and(|value| value.eq_ignore_ascii_case(word));
        if is(&report.kind, "pass") || is(&report.kind, "notApplicable") || is(&report.baseline_state, "absent") {
            return;
        }
        let described = rules.describe(report);
        let id = described.id.unwrap_or("unnamed");
        let severity = rules.severity(report, &described);
        let tree = self.tree;
        let message =
            |code| guarded(&tree.unstaged(&described.wording(&report.message)), code, &described.cwes(report));
        let mut is_placed = false;
        for location in &report.locations {
            let target = match self.place(location, run) {
                NamedFile::Changed(target) => target,
                NamedFile::Elsewhere => {
                    is_placed = true;
                    continue;
                }
                NamedFile::Nowhere => continue,
            };
            let (lines, code) = match location.physical_location.region.extent(target.text) {
                Extent::Lines(first, last) => ((first, last), target.text.span(first, last)),
                Extent::Whole => {
                    let first = target.added.iter().find(|range| !range.is_empty()).map_or(1, |range| range.start);
                    ((first, first), target.text.text())
                }
                Extent::PastTheEnd => continue,
            };
            is_placed = true;
            if FAILURE_RULES.contains(&id) {
                self.gaps.entry(target.path).or_insert_with(|| brief(&message(code)));
            }
            if target.adds_any(lines.0, lines.1) {
                let rule = format!("{}:{}", self.name, brief(id));
                self.findings.push(Finding {
                    cwe: described.cwes(report).first().copied(),
                    help: described.help().map(|help| Redacted::new(&brief(help))),
                    ..Finding::new(Origin::Scanner, &rule, severity, target.path, lines, &message(code))
                });
            }
        }
        if !is_placed && severity == Severity::Error && self.problem.is_none() {
            let cause = brief(&format!("{id}: {}", message("")));
            self.invalid(say!(self.locale, "sarif-unplaced", name = self.name, cause = cause));
        }
    }

    fn place(&mut self, location: &Location, run: &Run) -> NamedFile<'a> {
        let Some(uri) = full_uri(&location.physical_location.artifact_location, run) else { return NamedFile::Nowhere };
        match self.paths.entry(uri).or_insert_with_key(|uri| self.tree.file(uri)) {
            Some(path) => self.files.get(path.as_str()).copied().map_or(NamedFile::Elsewhere, NamedFile::Changed),
            None => NamedFile::Nowhere,
        }
    }

    /// The files that the program was given and did not fail on.
    pub(super) fn checked(&self) -> BTreeSet<String> {
        let sound = self.files.keys().filter(|path| self.problem.is_none() && !self.gaps.contains_key(*path));
        sound.map(|path| (*path).to_owned()).collect()
    }

    pub(super) fn outcome(self) -> Outcome {
        let gaps = (!self.gaps.is_empty()).then(|| {
            let (causes, entry) = unchecked(&self.gaps, String::clone, self.locale);
            let detail = say!(self.locale, "sarif-gaps", name = self.name, causes = causes, entry = entry);
            Problem::new(Reason::ScannerInvalidOutput, detail)
        });
        let findings = in_order(self.findings);
        match self.problem.or(gaps) {
            None => Outcome::Finished(findings),
            Some(problem) => Outcome::Unfinished { problem, findings },
        }
    }
}
