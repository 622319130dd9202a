//! The scanners of one review. Each runs at most once, whoever asks.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use assize_change::{FileChange, Workspace, shown_path};
use assize_config::{BUILT_IN, OutsideScanner, Program, Setup};
use assize_core::audit::ScanRecord;
use assize_core::coverage::{Check, Skipped};
use assize_core::gate::{Outcome, would_block};
use assize_core::text::{clip, one_line, printable_line};
use assize_core::{Finding, Locale, Origin, Problem, Reason, say};
use assize_git::Change;
use assize_host::Host;
use assize_scan::{Job, OldVersion, RulePack, SarifProgram, Scan, Target};
use assize_system::{Scratch, parallel};

use super::{conceal, history, identity};

/// More findings than anyone reads, and few enough for the record to be opened again.
const MAX_FINDINGS: usize = 5000;

/// One scanner's run.
#[derive(Clone)]
pub struct ScanRun {
    pub outcome: Outcome,
    /// The paths that each of the built-in checks vouches for.
    pub(crate) own_checks: Vec<(Check, BTreeSet<String>)>,
    /// The paths that an outside scanner vouches for.
    pub checked: BTreeSet<String>,
    /// The rules that an outside scanner could not run.
    pub(crate) skipped_rules: BTreeSet<String>,
    pub record: ScanRecord,
}

pub struct Scans {
    host: Host,
    setup: Arc<Setup>,
    workspace: Workspace,
    /// None for files that are checked whole.
    change: Option<Change>,
    history: OnceLock<Outcome>,
    /// What the change does to the gate's own files. These are findings of the built-in scan.
    gate_findings: Vec<Finding>,
    built_in: OnceLock<ScanRun>,
    /// What the built-in scan has found while it is still running.
    built_in_so_far: Mutex<Vec<Finding>>,
    /// One for each of the set-up's scanners.
    outside: Vec<OnceLock<ScanRun>>,
    recorded: Option<RecordedScans>,
}

/// The scans of a record that is being repeated. It chooses its own configuration, so none of its commands may be run.
pub struct RecordedScans {
    pub scans: BTreeMap<String, Scan>,
    /// Whether only redacted text is left, in which the built-in scan would find less than it did.
    pub built_in_too: bool,
}

impl Scans {
    pub fn new(
        host: &Host,
        setup: &Arc<Setup>,
        workspace: &Workspace,
        change: Option<&Change>,
        gate_findings: Vec<Finding>,
        recorded: Option<RecordedScans>,
    ) -> Self {
        Self {
            host: host.clone(),
            setup: Arc::clone(setup),
            workspace: workspace.clone(),
            change: change.cloned(),
            history: OnceLock::new(),
            gate_findings,
            built_in: OnceLock::new(),
            built_in_so_far: Mutex::default(),
            outside: setup.scanners.iter().map(|_| OnceLock::new()).collect(),
            recorded,
        }
    }

    fn locale(&self) -> Locale {
        self.setup.config().review.language
    }

    /// The outside scanners that run before the model: the required ones, or all if no model can ask for the others.
    fn first(&self, optional_too: bool) -> impl Iterator<Item = (usize, &OutsideScanner)> {
        self.setup.scanners.iter().enumerate().filter(move |(_, scanner)| scanner.required || optional_too)
    }

    /// The names of the scanners that have to report.
    pub fn due(&self, optional_too: bool) -> Vec<&str> {
        [BUILT_IN].into_iter().chain(self.first(optional_too).map(|(_, scanner)| scanner.name.as_str())).collect()
    }

    /// Runs the built-in scan and the first outside ones side by side, and gives their findings.
    pub(crate) fn run_first(&self, optional_too: bool) -> Vec<&Finding> {
        self.host.progress.status(&say!(self.locale(), "scanning", names = self.due(optional_too).join(", ")));
        let due: Vec<Option<usize>> =
            [None].into_iter().chain(self.first(optional_too).map(|(index, _)| Some(index))).collect();
        let runs = parallel::map(&due, due.len(), |index| {
            index.map_or_else(|| self.run_built_in(), |index| self.run_outside(index, None))
        });
        runs.into_iter().flat_map(|run| run.outcome.findings()).collect()
    }

    /// The scans that have run.
    pub fn done(&self) -> impl Iterator<Item = &ScanRun> {
        [&self.built_in].into_iter().chain(&self.outside).filter_map(OnceLock::get)
    }

    /// The outcomes of the scans that have run, and what the built-in one has found if it is still running.
    pub(crate) fn outcomes_so_far(&self) -> Vec<Outcome> {
        let built_in = match self.built_in.get() {
            Some(run) => vec![run.outcome.clone()],
            None => {
                let findings = [self.built_in_so_far().clone(), self.gate_findings.clone()].concat();
                vec![self.finish(BUILT_IN, Outcome::Finished(findings)), self.history().clone()]
            }
        };
        let outside = self.outside.iter().filter_map(OnceLock::get).map(|run| run.outcome.clone());
        built_in.into_iter().chain(outside).collect()
    }

    fn built_in_so_far(&self) -> MutexGuard<'_, Vec<Finding>> {
        self.built_in_so_far.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Why the built-in scan did not finish, if it did not.
    pub(crate) fn built_in_failure(&self) -> Option<Reason> {
        Some(self.built_in.get()?.outcome.problem()?.reason)
    }

    /// What the built-in scan finds, whatever a record says.
    pub fn built_in_findings(&self) -> Vec<Finding> {
        match self.recorded_built_in() {
            Some(_) => self.scan_built_in().outcome.findings().to_vec(),
            None => self.run_built_in().outcome.findings().to_vec(),
        }
    }

    fn recorded_built_in(&self) -> Option<&Outcome> {
        Some(&self.recorded.as_ref().filter(|recorded| recorded.built_in_too)?.scans.get(BUILT_IN)?.outcome)
    }

    pub(crate) fn run_built_in(&self) -> &ScanRun {
        self.built_in.get_or_init(|| {
            let run = self.scan_built_in();
            let Some(outcome) = self.recorded_built_in().cloned() else { return run };
            ScanRun { record: record(BUILT_IN, Origin::Analysis, &outcome), outcome, ..run }
        })
    }

    fn scan_built_in(&self) -> ScanRun {
        let (started, locale) = (Instant::now(), self.locale());
        let files: Vec<_> = self.scanned_files().map(|file| (file, file.newly_run())).collect();
        let targets: Vec<Target<'_>> = files.iter().map(|(file, added)| target(file, added)).collect();
        let job = Job { targets: &targets, locale, deadline: self.host.deadline, environment: &[] };
        let on_findings = |findings: &[Finding]| self.built_in_so_far().extend_from_slice(findings);
        let mut scan = with_old_versions(self.scanned_files(), |old| {
            let old = self.change.is_some().then_some(old);
            assize_scan::builtin_scan(&job, &self.setup.rules, old, &on_findings)
        });

        let is_new_name =
            |file: &&FileChange| file.git.new.is_some() && (file.git.old.is_none() || file.git.renamed_from.is_some());
        let named =
            self.workspace.files.iter().filter(is_new_name).filter(|file| !self.workspace.is_ignored(file.path()));
        let in_names = named.flat_map(|file| assize_scan::secrets_in_name(file.path(), locale));
        scan.outcome.findings_mut().extend(in_names.chain(self.gate_findings.iter().cloned()));

        // A link's text is only a path.
        scan.rules.retain(|path| !self.workspace.find(path).is_some_and(FileChange::is_link));

        let mut outcome = self.finish(BUILT_IN, scan.outcome);
        outcome.findings_mut().extend_from_slice(self.history().findings());
        if let (Outcome::Finished(findings), Some(problem)) = (&mut outcome, self.history().problem()) {
            outcome = Outcome::Unfinished { problem: problem.clone(), findings: std::mem::take(findings) };
        }
        let record = timed(record(BUILT_IN, Origin::Analysis, &outcome), started);
        let own_checks = vec![(Check::Secrets, scan.secrets), (Check::Rules, scan.rules)];
        ScanRun { outcome, own_checks, checked: BTreeSet::new(), skipped_rules: BTreeSet::new(), record }
    }

    /// The part of the built-in scan that is about single commits.
    pub fn history(&self) -> &Outcome {
        let scan = |change| history::scan(&self.workspace, change, self.setup.config());
        self.history.get_or_init(|| self.change.as_ref().map_or(Outcome::Finished(Vec::new()), scan))
    }

    /// Runs the set-up's scanner number `index`, until `by` at the latest.
    pub fn run_outside(&self, index: usize, by: Option<Instant>) -> &ScanRun {
        self.outside[index].get_or_init(|| {
            let (scanner, started) = (&self.setup.scanners[index], Instant::now());
            let scan = match &self.recorded {
                None => self.scan(scanner, by),
                Some(recorded) => recorded.scans.get(&scanner.name).cloned().unwrap_or_else(|| {
                    let detail = say!(self.locale(), "scan-not-recorded", name = scanner.name.as_str());
                    Outcome::failed(Problem::new(Reason::InternalError, detail)).into()
                }),
            };
            let origin = if matches!(scanner.program, Program::Semgrep(_)) { Origin::Sast } else { Origin::Scanner };
            let wanted = self.scanned_files().filter(|file| file.git.new.is_some() && scanner.wants(file.path()));
            let excluded = wanted.filter_map(|file| {
                Some(Skipped::new(&shown_path(file.path()), &scanner.exclusion(file.path())?.reason))
            });
            let record = ScanRecord {
                excluded: excluded.collect(),
                ..timed(record(&scanner.name, origin, &scan.outcome), started)
            };
            let Scan { outcome, checked, skipped_rules, .. } = scan;
            ScanRun { outcome, own_checks: Vec::new(), checked, skipped_rules, record }
        })
    }

    /// Runs a recorded scanner again, if that is Semgrep with local rules, which runs no code and needs no network.
    pub fn repeat(&self, scanner: &OutsideScanner) -> Option<Vec<Finding>> {
        let is_local = |pack: &RulePack| matches!(pack, RulePack::File { .. });
        let is_harmless = matches!(scanner.program, Program::Semgrep(_)) && scanner.packs().iter().all(is_local);
        match is_harmless.then(|| self.scan(scanner, None).outcome)? {
            Outcome::Unfinished { findings, .. } if findings.is_empty() => None,
            Outcome::Finished(findings) | Outcome::Unfinished { findings, .. } => Some(findings),
        }
    }

    fn scanned_files(&self) -> impl Iterator<Item = &FileChange> {
        self.workspace.files.iter().filter(|file| file.treatment.is_scanned())
    }

    fn scan(&self, scanner: &OutsideScanner, by: Option<Instant>) -> Scan {
        let is_given = |file: &&FileChange| {
            file.git.new.is_some() && scanner.wants(file.path()) && scanner.exclusion(file.path()).is_none()
        };
        let files: Vec<&FileChange> = self.scanned_files().filter(is_given).collect();
        let targets: Vec<Target<'_>> = files.iter().map(|file| target(file, &file.added)).collect();
        let own = self.host.within(scanner.settings.timeout_seconds.get());
        let deadline = Some(by.map_or(own, |by| by.min(own)));
        let job = Job { targets: &targets, locale: self.locale(), deadline, environment: &self.host.environment };
        let mut scan = match &scanner.program {
            Program::Semgrep(semgrep) => with_old_versions(files.into_iter(), |old| semgrep.scan(&job, old)),
            Program::Sarif(program) => self.run_sarif(program, &job),
        };
        scan.outcome = self.finish(&scanner.name, scan.outcome);
        scan
    }

    /// Each program gets a copy of the tree of its own, because it may write there.
    fn run_sarif(&self, program: &SarifProgram, job: &Job<'_>) -> Scan {
        if job.targets.iter().all(|target| target.added.is_empty()) {
            return Outcome::Finished(Vec::new()).into();
        }
        let snapshot = &self.workspace.snapshot;
        let copied = Scratch::new().map_err(|error| error.to_string()).and_then(|copy| {
            snapshot.repository.export(snapshot.tree, None, copy.path()).map_err(|error| error.to_string())?;
            Ok(copy)
        });
        match copied {
            Ok(copy) => program.scan(job, copy.path()),
            Err(cause) => {
                let detail = say!(job.locale, "no-copy", name = program.name.as_str(), cause = cause);
                Outcome::failed(Problem::new(Reason::ScannerUnavailable, detail)).into()
            }
        }
    }

    /// Makes an outcome fit for a record: identified, of bounded size and free of secrets.
    fn finish(&self, name: &str, mut outcome: Outcome) -> Outcome {
        let mut problem = outcome.problem().cloned();
        if problem.is_some() && self.host.is_out_of_time() {
            problem = Some(Problem::new(Reason::Timeout, say!(self.locale(), "out-of-time")));
        }
        let mut findings = std::mem::take(outcome.findings_mut());
        self.setup.config().set_severities(&mut findings);
        identity::fingerprint(&mut findings, &self.workspace);
        problem = problem.or(self.keep_the_gravest(name, &mut findings));
        identity::add_excerpts(&mut findings, &self.workspace);
        conceal::in_messages(&mut findings, &self.workspace, self.locale());
        match problem {
            None => Outcome::Finished(findings),
            Some(problem) => Outcome::Unfinished { problem, findings },
        }
    }

    /// Cuts `findings` down to the limit. If one that would block has to go, waiving the rest must not make a pass.
    fn keep_the_gravest(&self, name: &str, findings: &mut Vec<Finding>) -> Option<Problem> {
        let count = findings.len();
        if count <= MAX_FINDINGS {
            return None;
        }
        let rules = self.setup.config().gate_rules(self.host.today);
        findings.sort_by_cached_key(|finding| std::cmp::Reverse((would_block(&rules, finding), finding.severity)));
        let loses_a_block = would_block(&rules, &findings[MAX_FINDINGS]);
        findings.truncate(MAX_FINDINGS);
        let detail = say!(self.locale(), "too-many-findings", name = name, count = count, most = MAX_FINDINGS);
        if !loses_a_block {
            self.host.progress.warn(&detail);
        }
        loses_a_block.then(|| Problem::new(Reason::ScannerInvalidOutput, detail))
    }
}

fn target<'f>(file: &'f FileChange, added: &'f [Range<u32>]) -> Target<'f> {
    Target { path: file.path(), text: &file.new.raw, added }
}

fn with_old_versions<'f, T>(
    files: impl Iterator<Item = &'f FileChange>,
    scan: impl FnOnce(&BTreeMap<&str, OldVersion<'_>>) -> T,
) -> T {
    let removed: Vec<_> = files.filter(|file| file.old.raw.count() > 0).map(|file| (file, file.removed())).collect();
    let old =
        removed.iter().map(|(file, removed)| (file.path(), OldVersion::new(file.old_path(), &file.old.raw, removed)));
    scan(&old.collect())
}

fn record(name: &str, origin: Origin, outcome: &Outcome) -> ScanRecord {
    ScanRecord {
        name: name.to_owned(),
        origin,
        reason: outcome.problem().map(|problem| problem.reason),
        findings: outcome.findings().len(),
        excluded: Vec::new(),
        duration_ms: 0,
    }
}

fn timed(record: ScanRecord, started: Instant) -> ScanRecord {
    ScanRecord { duration_ms: started.elapsed().as_millis() as u64, ..record }
}

/// A scanner's finding on one line, for the model.
pub fn describe(finding: &Finding) -> String {
    let Finding { file, line, severity, rule, message, .. } = finding;
    printable_line(&format!("{file}:{line} {severity} {rule}: {}", clip(&one_line(message), 200)))
}
