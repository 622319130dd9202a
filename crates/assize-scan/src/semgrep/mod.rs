//! Runs Semgrep on a private copy of the changed files, and keeps the results that the change causes.

mod baseline;
#[cfg(test)]
mod fuzz;
mod gaps;
mod nosemgrep;
mod packs;
mod prepared;
mod process;
mod report;
mod workspace;

use std::collections::{BTreeMap, BTreeSet};

use assize_core::gate::Outcome;
use assize_core::{Finding, Problem};

pub use packs::RulePack;

use crate::external::sort_and_dedup;
use crate::{Job, OldVersion, Scan, Target};
use baseline::Versions;
use prepared::PreparedFiles;
use process::RunResults;
use report::LocatedResult;

/// The Semgrep scanner.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Semgrep {
    pub rule_packs: Vec<RulePack>,
}

impl Semgrep {
    /// Scans the targets that changed. If there are none, Semgrep is not started.
    ///
    /// A result on unchanged lines counts too, if the file's `old` version does not have it.
    pub fn scan(&self, job: &Job<'_>, old: &BTreeMap<&str, OldVersion<'_>>) -> Scan {
        let has_changed = |target: &&Target<'_>| target.has_added_lines() || old.contains_key(target.path);
        let targets: Vec<Target<'_>> = job.targets.iter().filter(has_changed).copied().collect();
        let RunResults { located, checked, skipped_rules, mut problem } = match self.run(job, &targets) {
            Ok(results) => results,
            Err(problem) => return Outcome::failed(problem).into(),
        };
        let (on_added_lines, on_unchanged_lines): (Vec<_>, Vec<_>) =
            located.into_iter().partition(|result| result.touches_added);
        let mut findings: Vec<Finding> = on_added_lines.into_iter().map(|result| result.finding).collect();
        match self.compare_with_old_versions(job, &targets, old, on_unchanged_lines) {
            Ok(introduced) => findings.extend(introduced),
            Err(failure) => problem = problem.or(Some(failure)),
        }
        nosemgrep::drop_suppressed(&mut findings, &targets, old);
        let outcome = Outcome::new(sort_and_dedup(findings), problem);
        Scan { outcome, checked, skipped_rules }
    }

    /// Returns the `results` that the old versions do not have. Semgrep runs again, but only on files that have
    /// results.
    fn compare_with_old_versions(
        &self,
        job: &Job<'_>,
        targets: &[Target<'_>],
        old: &BTreeMap<&str, OldVersion<'_>>,
        mut results: Vec<LocatedResult>,
    ) -> Result<Vec<Finding>, Problem> {
        results.retain(|result| old.contains_key(result.finding.file.as_str()));
        let paths: BTreeSet<&str> = results.iter().map(|result| result.finding.file.as_str()).collect();
        let with_results = targets.iter().filter(|target| paths.contains(target.path));
        let files: Vec<_> =
            with_results.map(|target| Versions { old: old[target.path].target, new: *target }).collect();
        let old_targets: Vec<_> = files.iter().map(|file| file.old).collect();
        let before = self.run(job, &old_targets)?;
        // Old code that cannot be parsed only makes more results count as new. A run that checked nothing has failed.
        let checked_nothing = before.checked.is_empty() && before.located.is_empty();
        if checked_nothing && let Some(problem) = before.problem {
            return Err(problem);
        }
        Ok(baseline::introduced(&files, &before.located, &results))
    }

    fn run(&self, job: &Job<'_>, targets: &[Target<'_>]) -> Result<RunResults, Problem> {
        let prepared = PreparedFiles::of(targets);
        let results = process::run_on(&self.rule_packs, &prepared.files(), job)?;
        Ok(prepared.map_to_repository(results))
    }
}
