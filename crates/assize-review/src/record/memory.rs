//! The part of the record that says what became of the earlier findings, and what the next review needs.

use std::collections::{BTreeMap, BTreeSet};

use assize_change::net::NetEdits;
use assize_change::redacted_path;
use assize_core::finding::Status;
use assize_core::memory::{Baseline, CarriedFinding, CarriedOutcome, Memory, RememberedFinding};
use assize_core::usage::UsageRecord;
use assize_core::{Origin, Reason};

use super::remembered;
use crate::ask::{Answers, Opinion};
use crate::decide::Decided;
use crate::load::{GateRules, LoadedChange};
use crate::memory::Carryover;
use crate::reconcile::{NeededCheck, Reconciled, TrackedFinding};
use crate::scan::ScanRun;

/// How many findings of scanners are remembered.
const MAX_SCANNED: usize = 1000;

/// The fields of the record that concern earlier and later reviews.
#[derive(Default)]
pub(super) struct Remembered {
    pub(super) carried: Vec<CarriedFinding>,
    pub(super) read_earlier: Vec<String>,
    /// By fingerprint, the ids of the replies that this review answers.
    pub(super) answered_replies: BTreeMap<String, Vec<String>>,
    pub(super) memory: Option<Memory>,
}

pub(super) struct MemoryWriter<'s, 'a> {
    pub(super) carryover: &'s Carryover<'a>,
    pub(super) change: &'s LoadedChange,
    pub(super) gate: &'s GateRules,
    pub(super) model: &'s Reconciled<'a>,
    pub(super) answers: &'s Answers<'a>,
    pub(super) decided: &'s Decided,
}

/// The scanners' findings, compared with the earlier review's.
struct ScannedFindings {
    /// What became of the earlier ones.
    carried: Vec<CarriedFinding>,
    to_remember: Vec<CarriedFinding>,
}

impl MemoryWriter<'_, '_> {
    /// `leaves_memory` is false for a first review that no model read: the next one could save no work by it.
    pub(super) fn write(&self, leaves_memory: bool, scans: &[&ScanRun], usage: &UsageRecord) -> Remembered {
        let scanned = self.scanned_findings();
        let mut carried = self.carried_model_findings();
        carried.extend(scanned.carried);

        let read_earlier = self.change.workspace.files_to_review().filter(|file| self.carryover.was_read(file.path()));
        let mut answered_replies = BTreeMap::new();
        for tracked in &self.model.tracked {
            let ids = tracked.answered_replies();
            if !ids.is_empty() {
                answered_replies.insert(tracked.finding.fingerprint.clone(), ids);
            }
        }
        Remembered {
            carried,
            read_earlier: read_earlier.map(|file| redacted_path(file.path())).collect(),
            answered_replies,
            memory: leaves_memory.then(|| self.memory(scans, scanned.to_remember, usage)),
        }
    }

    /// What became of the model's earlier findings.
    fn carried_model_findings(&self) -> Vec<CarriedFinding> {
        let mut carried = Vec::new();
        for TrackedFinding { finding, .. } in self.model.tracked.iter().filter(|tracked| tracked.earlier.is_some()) {
            let outcome =
                if finding.status == Status::Refuted { CarriedOutcome::Refuted } else { CarriedOutcome::Standing };
            carried
                .push(CarriedFinding { file: redacted_path(&finding.file), ..CarriedFinding::new(finding, outcome) });
        }
        for gone in self.model.gone.iter().filter(|gone| gone.is_newly_fixed) {
            let fixed = CarriedFinding::new(&gone.earlier.finding, CarriedOutcome::Fixed);
            carried.push(CarriedFinding { verification: gone.verification.clone(), ..fixed });
        }
        carried
    }

    fn scanned_findings(&self) -> ScannedFindings {
        let ruling = &self.decided.ruling;
        let is_conclusive = ruling.reasons.is_empty() && ruling.problems.is_empty();
        let found =
            ruling.findings.iter().filter(|finding| !finding.is_from_model() && finding.origin != Origin::Council);
        let now: Vec<CarriedFinding> =
            found.map(|finding| CarriedFinding::new(finding, CarriedOutcome::Standing)).collect();
        let then: Vec<&CarriedFinding> =
            self.carryover.memory.iter().flat_map(|memory| &memory.scanned).take(MAX_SCANNED).collect();

        let fingerprints_now: BTreeSet<&String> = now.iter().map(|found| &found.fingerprint).collect();
        let fingerprints_then: BTreeSet<&String> = then.iter().map(|earlier| &earlier.fingerprint).collect();
        let mut new: Vec<&CarriedFinding> =
            now.iter().filter(|found| !fingerprints_then.contains(&found.fingerprint)).collect();

        let mut carried = Vec::new();
        let mut to_remember = now.clone();
        for earlier in then {
            let with_outcome = |outcome| CarriedFinding { outcome, ..earlier.clone() };
            let says_the_same =
                |found: &&CarriedFinding| found.file == earlier.file && found.message == earlier.message;
            if fingerprints_now.contains(&earlier.fingerprint) {
                carried.push(with_outcome(CarriedOutcome::Standing));
            } else if let Some(index) = new.iter().position(says_the_same) {
                // An edit to its line gave the finding another fingerprint, and did not fix it.
                carried.push(new.remove(index).clone());
            } else if is_conclusive {
                carried.push(with_outcome(CarriedOutcome::Fixed));
            } else {
                // Its scanner may not have run, so a later review has to tell.
                to_remember.push(with_outcome(CarriedOutcome::Standing));
            }
        }
        to_remember.truncate(MAX_SCANNED);
        ScannedFindings { carried, to_remember }
    }

    fn memory(&self, scans: &[&ScanRun], scanned: Vec<CarriedFinding>, usage: &UsageRecord) -> Memory {
        let ruling = &self.decided.ruling;
        let findings = remembered::findings(self.model, self.answers, ruling, self.change, self.gate);
        let mut lost = self.model.still_lost(self.carryover, self.gate);
        if remembered::is_waived(Reason::MemoryLost, ruling) {
            lost.clear();
        }
        let mut spent = self.carryover.memory.map(|earlier| earlier.spent.clone()).unwrap_or_default();
        spent.add(usage);

        let mut memory = Memory {
            base: self.change.git.base.map(|id| id.to_string()),
            head: self.change.git.head.map(|id| id.to_string()),
            branch: self.change.branch.clone(),
            paths: self.paths(),
            scanners: scans.iter().map(|run| run.record.name.clone()).collect(),
            findings,
            scanned,
            baseline: None,
            waivers: self.gate.lasting_waivers.iter().filter(|waiver| waiver.is_of_a_finding()).cloned().collect(),
            spent,
            lost,
        };
        if self.carryover.memory.is_some() && !self.carryover.is_trusted {
            self.drop_what_may_be_forged(&mut memory);
        }
        memory.baseline = self.baseline(&memory.findings);
        memory
    }

    /// Each changed path, with its digest if the next review may skip the file while that stays the same.
    fn paths(&self) -> BTreeMap<String, Option<String>> {
        let mut read: BTreeSet<&String> = self.decided.coverage.read_by_model().collect();
        // Once the scanners no longer stop the change, the model has to decide on these.
        for batch in
            self.answers.batches.iter().filter(|batch| batch.opinion.as_ref().is_some_and(Opinion::is_undecided))
        {
            for path in &batch.record.files {
                read.remove(path);
            }
        }
        // A new objection without a place has the files read once more, so that the model may find its place.
        let has_unplaced_objection = self.model.tracked.iter().any(|TrackedFinding { finding, earlier, .. }| {
            finding.status == Status::Unverified && earlier.is_none() && self.gate.is_serious(finding)
        });
        let mut paths = BTreeMap::new();
        for file in self.change.workspace.files.iter() {
            let path = redacted_path(file.path());
            let may_be_skipped =
                read.contains(&path) && (self.carryover.was_read(file.path()) || !has_unplaced_objection);
            let digest = if may_be_skipped { self.carryover.digest(file.path()) } else { None };
            paths.insert(path, digest.map(str::to_owned));
        }
        paths
    }

    /// The next review will trust this memory, so it must not take over a refutation or a waiver from an untrusted one.
    fn drop_what_may_be_forged(&self, memory: &mut Memory) {
        for remembered in &mut memory.findings {
            if remembered.has_stood && remembered.refutation.is_some() {
                remembered.refutation = None;
                remembered.is_disputed = true;
            }
            // Without these hashes, a lowered finding is weighed again.
            if remembered.finding.lowered_from.is_some() {
                remembered.related_blocks = None;
            }
            remembered.is_proof_unvouched = remembered.proof.is_some();
            // A waived finding is kept, because it has to stand again if the waiver ends.
            remembered.is_unvouched = self.gate.is_overridden(&remembered.finding);
        }
        memory.retain_findings(|remembered| remembered.refutation.is_none());
    }

    /// The code that will not count as new in the next review. It is needed only while a finding could block.
    fn baseline(&self, findings: &[RememberedFinding]) -> Option<Baseline> {
        let awaits_verifier = |tracked: &TrackedFinding<'_>| {
            tracked.needed_check == NeededCheck::NewCodeOnly && remembered::awaits_verifier(tracked, self.gate)
        };
        // Code stays new until a verifier has seen it.
        if let Some(earlier) = self.carryover.memory
            && self.model.tracked.iter().any(awaits_verifier)
        {
            return earlier.baseline.clone();
        }
        if !findings.iter().any(|remembered| self.gate.is_serious(&remembered.finding)) {
            return None;
        }
        Some(NetEdits::of(&self.change.workspace).write())
    }
}
