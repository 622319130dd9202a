//! The scanners of one review, and the result of each that has run.
//!
//! Only a method named `run_…` or `rerun_…` scans the changed files. The model may ask for an optional scanner from
//! several conversations at once, so a `run_…` method runs each scanner once and returns that result ever after.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use assize_change::Workspace;
use assize_config::{BUILT_IN, OutsideScanner, Setup};
use assize_core::gate::Outcome;
use assize_core::{Finding, Origin, Problem, Reason, say};
use assize_git::Change;
use assize_host::Host;
use assize_scan::Scan;
use assize_system::parallel;

use super::built_in::BuiltInScanner;
use super::outside;
use super::run::{ScanInput, ScanRun};

pub struct Scanners {
    input: ScanInput,
    built_in: BuiltInScanner,
    built_in_run: OnceLock<ScanRun>,
    /// One for each outside scanner, in the configuration's order.
    outside_runs: Vec<OnceLock<ScanRun>>,
    recorded: Option<RecordedScans>,
}

/// The scans of a record that is being replayed. A record brings its own configuration, so its commands must not run.
pub struct RecordedScans {
    /// By the scanner's name.
    pub scans: BTreeMap<String, Scan>,
    /// Whether the built-in scan is taken from the record too. It would find less in work that is rebuilt from
    /// redacted text.
    pub built_in_too: bool,
}

impl Scanners {
    /// Reads the commits of `change` for secrets, and runs nothing else. `change` is None if files are checked whole.
    pub(crate) fn prepare(
        host: &Host,
        setup: &Arc<Setup>,
        workspace: &Workspace,
        change: Option<&Change>,
        gate_findings: Vec<Finding>,
        recorded: Option<RecordedScans>,
    ) -> Self {
        let input = ScanInput { host: host.clone(), setup: Arc::clone(setup), workspace: workspace.clone() };
        Self {
            built_in: BuiltInScanner::prepare(&input, change, gate_findings),
            built_in_run: OnceLock::new(),
            outside_runs: setup.scanners.iter().map(|_| OnceLock::new()).collect(),
            input,
            recorded,
        }
    }

    /// Runs the built-in scan and the `chosen` outside scanners side by side.
    pub(crate) fn run_where(&self, chosen: impl Fn(&OutsideScanner) -> bool) -> Vec<&ScanRun> {
        let mut names = vec![BUILT_IN];
        // None stands for the built-in scan.
        let mut jobs = vec![None];
        for (index, scanner) in self.input.setup.scanners.iter().enumerate() {
            if chosen(scanner) {
                names.push(&scanner.name);
                jobs.push(Some(index));
            }
        }
        self.input.host.progress.status(&say!(self.input.locale(), "scanning", names = names.join(", ")));
        parallel::map(&jobs, jobs.len(), |job| match job {
            None => self.run_built_in(),
            Some(index) => self.run_outside(*index, None),
        })
    }

    pub(crate) fn run_built_in(&self) -> &ScanRun {
        self.built_in_run.get_or_init(|| {
            let run = self.built_in.run(&self.input);
            let Some(recorded) = self.recorded_built_in() else { return run };
            // The findings are the record's. Which paths can be read is still worked out here.
            let recorded = ScanRun::new(BUILT_IN, Origin::Analysis, recorded.clone(), Instant::now());
            ScanRun { built_in_checks: run.built_in_checks, ..recorded }
        })
    }

    /// Runs the outside scanner at `index` in the configuration, until `deadline` at the latest.
    pub(crate) fn run_outside(&self, index: usize, deadline: Option<Instant>) -> &ScanRun {
        self.outside_runs[index].get_or_init(|| {
            let started = Instant::now();
            let scanner = &self.input.setup.scanners[index];
            let scan = match &self.recorded {
                None => outside::scan(scanner, &self.input, deadline),
                Some(recorded) => recorded.scans.get(&scanner.name).cloned().unwrap_or_else(|| {
                    let detail = say!(self.input.locale(), "scan-not-recorded", name = scanner.name.as_str());
                    Outcome::failed(Problem::new(Reason::InternalError, detail)).into()
                }),
            };
            outside::into_run(scan, scanner, &self.input, started)
        })
    }

    /// The scans that have ended, with the built-in one first.
    pub(crate) fn finished(&self) -> Vec<&ScanRun> {
        [&self.built_in_run].into_iter().chain(&self.outside_runs).filter_map(OnceLock::get).collect()
    }

    /// The outcomes of the scans that have ended, and what the built-in scan has found if it has not.
    pub(crate) fn outcomes_so_far(&self) -> Vec<Outcome> {
        let mut outcomes = match self.built_in_run.get() {
            Some(run) => vec![run.outcome.clone()],
            None => self.built_in.outcomes_so_far(&self.input),
        };
        outcomes.extend(self.outside_runs.iter().filter_map(OnceLock::get).map(|run| run.outcome.clone()));
        outcomes
    }

    /// Why the built-in scan did not finish. None if it did, or if it has not run.
    pub fn built_in_failure(&self) -> Option<Reason> {
        ScanRun::built_in_failure(&self.finished())
    }

    pub(super) fn is_recorded(&self, name: &str) -> bool {
        self.recorded.as_ref().is_some_and(|recorded| recorded.scans.contains_key(name))
    }

    fn recorded_built_in(&self) -> Option<&Outcome> {
        let recorded = self.recorded.as_ref().filter(|recorded| recorded.built_in_too)?;
        Some(&recorded.scans.get(BUILT_IN)?.outcome)
    }

    /// For `assize verify`: what the built-in scan finds, whatever the record says.
    pub fn rerun_built_in(&self) -> Outcome {
        match self.recorded_built_in() {
            Some(_) => self.built_in.run(&self.input).outcome,
            None => self.run_built_in().outcome.clone(),
        }
    }

    /// For `assize verify`: what an outside scanner finds, whatever the record says.
    ///
    /// This starts the scanner's command. The caller has to know that the record did not choose it.
    pub fn rerun_outside(&self, scanner: &OutsideScanner) -> Outcome {
        outside::scan(scanner, &self.input, None).outcome
    }
}
