//! The built-in scan: secrets, code rules, the change's commits, and what the change does to the gate's own files.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use assize_change::FileChange;
use assize_config::BUILT_IN;
use assize_core::coverage::Check;
use assize_core::gate::Outcome;
use assize_core::{Finding, Origin, Problem, Reason};
use assize_git::Change;
use assize_scan::{Job, Target};

use super::history;
use super::run::{ScanInput, ScanRun, target, with_old_versions};

pub(super) struct BuiltInScanner {
    /// False if files are checked whole. Rules about what a change removes do not apply then.
    compares_versions: bool,
    /// The secrets in the change's single commits.
    history: Outcome,
    /// What the change does to the configuration, the rules and the skills.
    gate_findings: Vec<Finding>,
    /// What a scan that is still running has found.
    found_so_far: Mutex<Vec<Finding>>,
}

impl BuiltInScanner {
    /// Reads the commits of `change` for secrets. `change` is None if files are checked whole.
    pub(super) fn prepare(input: &ScanInput, change: Option<&Change>, gate_findings: Vec<Finding>) -> Self {
        let history = match change {
            Some(change) => history::scan(&input.workspace, change, input.setup.config()),
            None => Outcome::Finished(Vec::new()),
        };
        Self { compares_versions: change.is_some(), history, gate_findings, found_so_far: Mutex::default() }
    }

    pub(super) fn run(&self, input: &ScanInput) -> ScanRun {
        let started = Instant::now();
        let files: Vec<_> = input.scanned_files().map(|file| (file, file.newly_run())).collect();
        // The search for importers is made only if a rule is about to excuse a file as a test.
        let imported_tests = OnceLock::new();
        let is_imported = |path: &str| {
            let imported = imported_tests.get_or_init(|| input.workspace.imported_tests());
            imported.as_ref().is_ok_and(|paths| paths.contains(path))
        };
        let targets: Vec<Target<'_>> =
            files.iter().map(|(file, added)| Target { is_imported: &is_imported, ..target(file, added) }).collect();
        let job = Job { targets: &targets, locale: input.locale(), deadline: input.host.deadline, environment: &[] };
        let on_findings = |findings: &[Finding]| self.found_so_far().extend_from_slice(findings);
        let mut scan = with_old_versions(input.scanned_files(), |old| {
            let old = if self.compares_versions { Some(old) } else { None };
            assize_scan::builtin_scan(&job, &input.setup.rules, old, &on_findings)
        });
        scan.outcome.findings_mut().extend(secrets_in_new_names(input));
        scan.outcome.findings_mut().extend(key_stores(input));
        if let Some(Err(error)) = imported_tests.get() {
            let problem = Problem::new(Reason::RepositoryFailure, error.to_string());
            scan.outcome = Outcome::new(std::mem::take(scan.outcome.findings_mut()), Some(problem));
        }
        scan.outcome.findings_mut().extend_from_slice(&self.gate_findings);
        // A symbolic link's text is only a path, so the code rules have not checked what it leads to.
        scan.rules.retain(|path| !input.workspace.find(path).is_some_and(FileChange::is_link));

        let of_files = input.finish(BUILT_IN, scan.outcome);
        let findings = [of_files.findings(), self.history.findings()].concat();
        let problem = of_files.problem().or(self.history.problem()).cloned();
        ScanRun {
            built_in_checks: vec![(Check::Secrets, scan.secrets), (Check::Rules, scan.rules)],
            ..ScanRun::new(BUILT_IN, Origin::Analysis, Outcome::new(findings, problem), started)
        }
    }

    /// What is known while the scan has not ended.
    pub(super) fn outcomes_so_far(&self, input: &ScanInput) -> Vec<Outcome> {
        let findings = [self.found_so_far().clone(), self.gate_findings.clone()].concat();
        vec![input.finish(BUILT_IN, Outcome::Finished(findings)), self.history.clone()]
    }

    fn found_so_far(&self) -> MutexGuard<'_, Vec<Finding>> {
        self.found_so_far.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The binary keys and key stores that the change adds or replaces.
fn key_stores(input: &ScanInput) -> impl Iterator<Item = Finding> {
    let files = input.workspace.files.iter();
    files.filter_map(|file| Some(assize_scan::key_store(file.path(), file.key_store_sha256.as_ref()?, input.locale())))
}

/// Credentials in the names of the files that the change adds or renames.
fn secrets_in_new_names(input: &ScanInput) -> Vec<Finding> {
    let mut findings = Vec::new();
    for file in input.workspace.files.iter() {
        let has_new_name = file.git.new.is_some() && (file.git.old.is_none() || file.git.renamed_from.is_some());
        if has_new_name && !input.workspace.is_ignored(file.path()) {
            findings.extend(assize_scan::secrets_in_name(file.path(), input.locale()));
        }
    }
    findings
}
