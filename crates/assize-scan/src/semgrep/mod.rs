//! Semgrep, run on a private copy of the changed files.

mod baseline;
mod forms;
#[cfg(test)]
mod fuzz;
mod gaps;
mod packs;
mod report;
mod stage;

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::process::Command;

use assize_core::gate::Outcome;
use assize_core::{Finding, Problem, Reason, say};
use assize_system::{Limits, Output, RunError, run};

use crate::OldVersion;
use crate::outside::{Files, MAX_OUTPUT_BYTES, brief, in_order, last_words};
use crate::{Job, Scan, Target};
use baseline::KeptLines;
use forms::Forms;
pub use packs::RulePack;
use report::{Located, Report};
use stage::Stage;

const OPTIONS: [&str; 9] = [
    "scan",
    "--json",
    // Only then does the report list the files that were skipped.
    "--verbose",
    "--metrics=off",
    "--disable-version-check",
    "--disable-nosem",
    "--no-git-ignore",
    "--max-target-bytes=0",
    // Per rule and file. The default of 5 seconds would let a busy machine decide the verdict.
    "--timeout=30",
];

/// Set in many CI jobs; they would hide findings or bring in other rules.
const OVERRIDING_VARIABLES: [&str; 3] = ["SEMGREP_BASELINE_COMMIT", "SEMGREP_BASELINE_REF", "SEMGREP_RULES"];

/// The Semgrep scanner.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Semgrep {
    pub rule_packs: Vec<RulePack>,
}

/// What one run of Semgrep gave.
#[derive(Default)]
struct Results {
    located: Vec<Located>,
    checked: BTreeSet<String>,
    skipped_rules: BTreeSet<String>,
    problem: Option<Problem>,
}

impl Semgrep {
    /// Scans the targets that changed. Without any, Semgrep is not started.
    ///
    /// A result on unchanged lines counts too, if the file's `old` version does not give it.
    pub fn scan(&self, job: &Job<'_>, old: &BTreeMap<&str, OldVersion<'_>>) -> Scan {
        let has_changed = |target: &&Target<'_>| target.adds_any(1, u32::MAX) || old.contains_key(target.path);
        let targets: Vec<Target<'_>> = job.targets.iter().filter(has_changed).copied().collect();
        let Results { located, checked, skipped_rules, mut problem } = match self.run(job, &targets) {
            Ok(results) => results,
            Err(problem) => return Outcome::failed(problem).into(),
        };
        let (added, on_old_lines): (Vec<_>, Vec<_>) = located.into_iter().partition(|result| result.touches_added);
        let mut findings: Vec<Finding> = added.into_iter().map(|result| result.finding).collect();
        match self.caused(job, &targets, old, on_old_lines) {
            Ok(caused) => findings.extend(caused),
            Err(failure) => problem = problem.or(Some(failure)),
        }
        let findings = in_order(findings);
        let outcome = match problem {
            None => Outcome::Finished(findings),
            Some(problem) => Outcome::Unfinished { problem, findings },
        };
        Scan { outcome, checked, skipped_rules }
    }

    /// Those of `results` that the old versions do not give. Semgrep runs again only for files that have some.
    fn caused(
        &self,
        job: &Job<'_>,
        targets: &[Target<'_>],
        old: &BTreeMap<&str, OldVersion<'_>>,
        mut results: Vec<Located>,
    ) -> Result<Vec<Finding>, Problem> {
        results.retain(|result| old.contains_key(result.finding.file.as_str()));
        let paths: BTreeSet<&str> = results.iter().map(|result| result.finding.file.as_str()).collect();
        let now = targets.iter().filter(|target| paths.contains(target.path));
        let pairs: Vec<(Target<'_>, Target<'_>)> = now.map(|target| (old[target.path].target, *target)).collect();
        let before = self.run(job, &pairs.iter().map(|(old, _)| *old).collect::<Vec<_>>())?;
        // Old code that cannot be parsed only makes more results new, but a run that checked nothing has failed.
        if let Some(problem) = before.problem.filter(|_| before.checked.is_empty() && before.located.is_empty()) {
            return Err(problem);
        }

        let old_lines: BTreeMap<_, _> =
            pairs.iter().map(|(old, new)| (old.path, (new.path, *old, KeptLines::of(*old)))).collect();
        let new_lines: BTreeMap<_, _> = pairs.iter().map(|(_, new)| (new.path, KeptLines::of(*new))).collect();
        let known = before.located.iter().filter_map(|Located { finding, column, .. }| {
            let (path, old, kept) = old_lines.get(finding.file.as_str())?;
            let ends = [finding.line, finding.end_line];
            let is_kept = ends.iter().all(|line| !old.adds_any(*line, *line));
            is_kept.then(|| (*path, finding.rule.as_str(), ends.map(|line| kept.number(line)), *column))
        });
        let known: BTreeSet<_> = known.collect();
        let is_new = |Located { finding, column, .. }: &&Located| {
            let ends = [finding.line, finding.end_line].map(|line| new_lines[finding.file.as_str()].number(line));
            !known.contains(&(finding.file.as_str(), finding.rule.as_str(), ends, *column))
        };
        Ok(results.iter().filter(is_new).map(|result| result.finding.clone()).collect())
    }

    /// Runs Semgrep on the targets, each in a form that it understands.
    fn run(&self, job: &Job<'_>, targets: &[Target<'_>]) -> Result<Results, Problem> {
        let forms = Forms::of(targets);
        Ok(forms.restore(self.run_on(job, &forms.files())?))
    }

    fn run_on(&self, job: &Job<'_>, files: &Files<'_>) -> Result<Results, Problem> {
        if files.is_empty() {
            return Ok(Results::default());
        }
        let locale = job.locale;
        if self.rule_packs.is_empty() {
            return Err(Problem::new(Reason::SastUnavailable, say!(locale, "semgrep-no-rules")));
        }
        let stage = Stage::new(&self.rule_packs, files).map_err(|error| {
            Problem::new(Reason::SastUnavailable, say!(locale, "semgrep-not-staged", cause = error.to_string()))
        })?;
        let output = execute(&stage, job)?;
        let failure = |cause: &str| {
            let status = output.status.to_string();
            let cause = brief(&stage.unstaged(cause));
            Problem::new(Reason::SastInvalidOutput, say!(locale, "semgrep-failed", status = status, cause = cause))
        };
        let report = Report::parse(&output.stdout).map_err(|error| {
            if output.status.success() {
                Problem::new(
                    Reason::SastInvalidOutput,
                    say!(locale, "semgrep-no-report", cause = brief(&error.to_string())),
                )
            } else {
                failure(&last_words(&output).unwrap_or_else(|| error.to_string()))
            }
        })?;

        let (located, unplaced) = report.located(files);
        let gaps = gaps::find(&report, files, &packs::Certain::of(&self.rule_packs));
        let general_failure = report.general_failure(files);
        let is_checked =
            |path: &&str| general_failure.is_none() && files.contains_key(path) && !gaps.contains_key(path);
        let checked = report.scanned().filter(is_checked).map(str::to_owned).collect();
        let gaps = || gaps::problem(&gaps, locale);
        let problem = if let Some(cause) = general_failure {
            Some(failure(&cause))
        } else if !(output.status.success() || output.status.code() == Some(1) && report.has_results()) {
            let blamed = report.blames_a_file().then(gaps).flatten();
            blamed.or_else(|| Some(failure(&last_words(&output).unwrap_or_else(|| say!(locale, "semgrep-silent")))))
        } else if let Some(rule) = unplaced {
            Some(Problem::new(Reason::SastInvalidOutput, say!(locale, "semgrep-unplaced", rule = brief(rule))))
        } else {
            gaps()
        };
        Ok(Results { located, checked, skipped_rules: report.skipped_rules().map(brief).collect(), problem })
    }
}

fn execute(stage: &Stage, job: &Job<'_>) -> Result<Output, Problem> {
    let locale = job.locale;
    let kept = job.environment.iter().filter(|(name, _)| !OVERRIDING_VARIABLES.iter().any(|variable| name == variable));
    let mut command = Command::new("semgrep");
    command.env_clear().envs(kept.map(|(name, value)| (name, value))).args(OPTIONS);
    stage.direct(&mut command);
    run(command, &[], Limits { deadline: job.deadline, max_output: MAX_OUTPUT_BYTES }).map_err(|error| match error {
        RunError::Spawn(cause) if cause.kind() == ErrorKind::NotFound => {
            Problem::new(Reason::SastUnavailable, say!(locale, "semgrep-missing"))
        }
        RunError::Spawn(cause) => {
            Problem::new(Reason::SastUnavailable, say!(locale, "semgrep-not-started", cause = cause.to_string()))
        }
        RunError::TimedOut => Problem::new(Reason::SastTimeout, say!(locale, "semgrep-timeout")),
        RunError::TooMuchOutput(_) | RunError::Io(_) => {
            Problem::new(Reason::SastInvalidOutput, say!(locale, "semgrep-no-report", cause = error.to_string()))
        }
    })
}
