//! Semgrep, run on a private copy of the changed files.

#[cfg(test)]
mod fuzz;
mod gaps;
mod languages;
mod report;
mod stage;

use std::io::ErrorKind;
use std::process::Command;

use assize_core::gate::Outcome;
use assize_core::{Problem, Reason, say};
use assize_process::{Limits, Output, RunError, run};

use crate::Job;
use crate::outside::{MAX_OUTPUT_BYTES, brief, last_words};
use report::Report;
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

/// A set of Semgrep rules.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RulePack {
    /// A rule file: its path as configured, from the repository's root, and its trusted content.
    File { path: String, content: Vec<u8> },
    /// A name in Semgrep's registry, such as `p/python`.
    Registry(String),
}

/// The Semgrep scanner.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Semgrep {
    pub rule_packs: Vec<RulePack>,
}

impl Semgrep {
    /// Scans the targets that have added lines. Without any, Semgrep is not started.
    pub fn scan(&self, job: &Job<'_>) -> Outcome {
        self.try_scan(job).unwrap_or_else(Outcome::failed)
    }

    fn try_scan(&self, job: &Job<'_>) -> Result<Outcome, Problem> {
        let targets = job.targets_with_additions();
        if targets.is_empty() {
            return Ok(Outcome::Finished(Vec::new()));
        }
        let locale = job.locale;
        if self.rule_packs.is_empty() {
            return Err(Problem::new(Reason::SastUnavailable, say!(locale, "semgrep-no-rules")));
        }
        let stage = Stage::new(&self.rule_packs, &targets).map_err(|error| {
            Problem::new(Reason::SastUnavailable, say!(locale, "semgrep-not-staged", cause = error.to_string()))
        })?;
        let output = execute(&stage, job)?;
        let failure = |cause: &str| {
            let (status, cause) = (output.status.to_string(), brief(&stage.unstaged(cause)));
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

        let files = targets.iter().map(|target| (target.path, *target)).collect();
        let (findings, unplaced) = report.findings(&files);
        let gaps = || gaps::problem(&report, &files, &languages::Certain::of(&self.rule_packs), locale);
        let problem = if let Some(cause) = report.general_failure(&files) {
            Some(failure(&cause))
        } else if !(output.status.success() || output.status.code() == Some(1) && report.has_results()) {
            let blamed = report.blames_a_file().then(gaps).flatten();
            blamed.or_else(|| Some(failure(&last_words(&output).unwrap_or_else(|| say!(locale, "semgrep-silent")))))
        } else if let Some(rule) = unplaced {
            Some(Problem::new(Reason::SastInvalidOutput, say!(locale, "semgrep-unplaced", rule = brief(rule))))
        } else {
            gaps()
        };
        Ok(match problem {
            None => Outcome::Finished(findings),
            Some(problem) => Outcome::Unfinished { problem, findings },
        })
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
