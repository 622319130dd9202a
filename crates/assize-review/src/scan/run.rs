//! What every scanner is given, and the form in which its result is kept.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use assize_change::{FileChange, Workspace};
use assize_config::Setup;
use assize_core::audit::ScanRecord;
use assize_core::coverage::Check;
use assize_core::gate::{Outcome, would_block};
use assize_core::{Finding, Locale, Origin, Problem, Reason, say};
use assize_host::Host;
use assize_scan::{OldVersion, Target};

use super::conceal;
use crate::findings;

/// More findings than anyone reads, and few enough for the record to be opened again.
const MAX_FINDINGS: usize = 5000;

/// One scanner's run.
#[derive(Clone)]
pub(crate) struct ScanRun {
    pub(crate) outcome: Outcome,
    /// Of the built-in scan: the paths that each of its checks has read. Empty for an outside scanner.
    pub(crate) built_in_checks: Vec<(Check, BTreeSet<String>)>,
    /// Of an outside scanner: the paths that it has read.
    pub(crate) checked: BTreeSet<String>,
    /// Of an outside scanner: the rules that it could not run.
    pub(crate) skipped_rules: BTreeSet<String>,
    /// Whether the configuration leaves it to the model to ask for this scanner.
    pub(crate) is_optional: bool,
    pub(crate) record: ScanRecord,
}

impl ScanRun {
    /// The run of a scanner that was `started` at that moment and has just ended. It names no path as read yet.
    pub(crate) fn new(name: &str, origin: Origin, outcome: Outcome, started: Instant) -> Self {
        let record = ScanRecord {
            name: name.to_owned(),
            origin,
            reason: outcome.problem().map(|problem| problem.reason),
            findings: outcome.findings().len(),
            excluded: Vec::new(),
            duration_ms: started.elapsed().as_millis() as u64,
        };
        Self {
            outcome,
            built_in_checks: Vec::new(),
            checked: BTreeSet::new(),
            skipped_rules: BTreeSet::new(),
            is_optional: false,
            record,
        }
    }

    /// Why the built-in scan among `runs` did not finish, if it did not.
    pub(crate) fn built_in_failure(runs: &[&Self]) -> Option<Reason> {
        runs.iter().find(|run| run.record.origin == Origin::Analysis)?.record.reason
    }
}

/// What is scanned, and under which settings.
pub(super) struct ScanInput {
    pub(super) host: Host,
    pub(super) setup: Arc<Setup>,
    pub(super) workspace: Workspace,
}

impl ScanInput {
    pub(super) fn locale(&self) -> Locale {
        self.setup.config().review.language
    }

    pub(super) fn scanned_files(&self) -> impl Iterator<Item = &FileChange> {
        self.workspace.files.iter().filter(|file| file.treatment.is_scanned())
    }

    /// Gives the findings of the scanner `name` their severities, fingerprints and excerpts, and hides secrets in them.
    pub(super) fn finish(&self, name: &str, mut outcome: Outcome) -> Outcome {
        let mut problem = outcome.problem().cloned();
        if problem.is_some() && self.host.is_out_of_time() {
            problem = Some(Problem::new(Reason::Timeout, say!(self.locale(), "out-of-time")));
        }
        let mut found = std::mem::take(outcome.findings_mut());
        self.setup.config().set_severities(&mut found);
        findings::fingerprint(&mut found, &self.workspace);
        let overflow = self.keep_the_most_severe(name, &mut found);
        findings::add_excerpts(&mut found, &self.workspace);
        conceal::in_messages(&mut found, &self.workspace, self.locale());
        Outcome::new(found, problem.or(overflow))
    }

    /// Cuts `findings` down to the limit.
    ///
    /// Returns a problem if a blocking finding had to go. Otherwise waiving those that are left would make a pass.
    fn keep_the_most_severe(&self, name: &str, findings: &mut Vec<Finding>) -> Option<Problem> {
        let count = findings.len();
        if count <= MAX_FINDINGS {
            return None;
        }
        let rules = self.setup.config().gate_rules(self.host.today);
        findings.sort_by_cached_key(|finding| Reverse((would_block(&rules, finding), finding.severity)));
        let drops_a_blocking_one = would_block(&rules, &findings[MAX_FINDINGS]);
        findings.truncate(MAX_FINDINGS);
        let detail = say!(self.locale(), "too-many-findings", name = name, count = count, most = MAX_FINDINGS);
        if drops_a_blocking_one {
            return Some(Problem::new(Reason::ScannerInvalidOutput, detail));
        }
        self.host.progress.warn(&detail);
        None
    }
}

/// The new version of `file` for a scanner, which reports on the `added` lines.
pub(super) fn target<'f>(file: &'f FileChange, added: &'f [Range<u32>]) -> Target<'f> {
    Target { is_deleted: file.is_deleted(), ..Target::new(file.path(), &file.new.raw, added) }
}

/// Calls `scan` with the old version of each of `files` that has one, by its new path.
pub(super) fn with_old_versions<'f, T>(
    files: impl Iterator<Item = &'f FileChange>,
    scan: impl FnOnce(&BTreeMap<&str, OldVersion<'_>>) -> T,
) -> T {
    let removed: Vec<_> = files.filter(|file| file.old.raw.count() > 0).map(|file| (file, file.removed())).collect();
    let old =
        removed.iter().map(|(file, removed)| (file.path(), OldVersion::new(file.old_path(), &file.old.raw, removed)));
    scan(&old.collect())
}
