//! Runs the Semgrep process once, and decides from its report and exit status whether the run can be trusted.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::process::Command;

use assize_core::{Locale, Problem, Reason, say};
use assize_system::{Limits, Output, RunError, run};

use super::gaps;
use super::packs::{CoveredExtensions, RulePack};
use super::report::{LocatedResult, Report};
use super::workspace::Workspace;
use crate::Job;
use crate::external::{MAX_OUTPUT_BYTES, TargetsByPath, last_stderr_line, safe_summary};

const OPTIONS: [&str; 9] = [
    "scan",
    "--json",
    // Without this, the report does not list the files that were skipped.
    "--verbose",
    "--metrics=off",
    "--disable-version-check",
    "--disable-nosem",
    "--no-git-ignore",
    "--max-target-bytes=0",
    // The limit is in seconds, for each rule and file. The default of 5 would let a busy machine decide the verdict.
    "--timeout=30",
];

/// Many CI jobs set these variables. They are removed, because they would hide findings or add other rules.
const OVERRIDING_VARIABLES: [&str; 3] = ["SEMGREP_BASELINE_COMMIT", "SEMGREP_BASELINE_REF", "SEMGREP_RULES"];

/// The outcome of one run of Semgrep.
#[derive(Default)]
pub(super) struct RunResults {
    pub located: Vec<LocatedResult>,
    pub checked: BTreeSet<String>,
    pub skipped_rules: BTreeSet<String>,
    /// Why the results may be incomplete.
    pub problem: Option<Problem>,
}

/// Runs Semgrep on `files`. Fails if there is no report at all.
pub(super) fn run_on(packs: &[RulePack], files: &TargetsByPath<'_>, job: &Job<'_>) -> Result<RunResults, Problem> {
    if files.is_empty() {
        return Ok(RunResults::default());
    }
    let locale = job.locale;
    if packs.is_empty() {
        return Err(Problem::new(Reason::SastUnavailable, say!(locale, "semgrep-no-rules")));
    }
    let workspace = Workspace::new(packs, files).map_err(|error| {
        Problem::new(Reason::SastUnavailable, say!(locale, "semgrep-not-staged", cause = error.to_string()))
    })?;
    let output = execute(&workspace, job)?;
    let failure = |cause: &str| {
        let status = output.status.to_string();
        let cause = safe_summary(&workspace.strip_folders(cause));
        Problem::new(Reason::SastInvalidOutput, say!(locale, "semgrep-failed", status = status, cause = cause))
    };
    let report = match Report::parse(&output.stdout) {
        Ok(report) => report,
        Err(error) if output.status.success() => return Err(no_report(safe_summary(&error.to_string()), locale)),
        Err(error) => return Err(failure(&last_stderr_line(&output).unwrap_or_else(|| error.to_string()))),
    };

    let (located, rule_without_location) = report.locate_results(files);
    let skipped_rules = report.skipped_rules().map(safe_summary).collect();
    if let Some(cause) = report.general_failure(files) {
        return Ok(RunResults { located, checked: BTreeSet::new(), skipped_rules, problem: Some(failure(&cause)) });
    }
    let gaps = gaps::find(&report, files, &CoveredExtensions::of(packs));
    let is_checked = |path: &&str| files.contains_key(path) && !gaps.contains_key(path);
    let checked = report.scanned().filter(is_checked).map(str::to_owned).collect();
    let problem = if !exited_normally(&output, &report) {
        if report.blames_a_file() && !gaps.is_empty() {
            gaps::problem(&gaps, locale)
        } else {
            Some(failure(&last_stderr_line(&output).unwrap_or_else(|| say!(locale, "semgrep-silent"))))
        }
    } else if let Some(rule) = rule_without_location {
        Some(Problem::new(Reason::SastInvalidOutput, say!(locale, "semgrep-unplaced", rule = safe_summary(rule))))
    } else {
        gaps::problem(&gaps, locale)
    };
    Ok(RunResults { located, checked, skipped_rules, problem })
}

/// Exit code 1 is normal if there are results.
fn exited_normally(output: &Output, report: &Report) -> bool {
    if output.status.code() == Some(1) { report.has_results() } else { output.status.success() }
}

fn no_report(cause: String, locale: Locale) -> Problem {
    Problem::new(Reason::SastInvalidOutput, say!(locale, "semgrep-no-report", cause = cause))
}

fn execute(workspace: &Workspace, job: &Job<'_>) -> Result<Output, Problem> {
    let locale = job.locale;
    let kept = job.environment.iter().filter(|(name, _)| !OVERRIDING_VARIABLES.iter().any(|variable| name == variable));
    let mut command = Command::new("semgrep");
    command.env_clear().envs(kept.map(|(name, value)| (name, value))).args(OPTIONS);
    workspace.configure(&mut command);
    run(command, &[], Limits { deadline: job.deadline, max_output: MAX_OUTPUT_BYTES }).map_err(|error| match error {
        RunError::Spawn(cause) if cause.kind() == ErrorKind::NotFound => {
            Problem::new(Reason::SastUnavailable, say!(locale, "semgrep-missing"))
        }
        RunError::Spawn(cause) => {
            Problem::new(Reason::SastUnavailable, say!(locale, "semgrep-not-started", cause = cause.to_string()))
        }
        RunError::TimedOut => Problem::new(Reason::SastTimeout, say!(locale, "semgrep-timeout")),
        RunError::TooMuchOutput(_) | RunError::Io(_) => no_report(error.to_string(), locale),
    })
}
