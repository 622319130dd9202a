//! Writing down what became of the earlier findings, and what the next review needs.

use std::collections::BTreeSet;

use assize_change::net::NetEdits;
use assize_change::shown_path;
use assize_core::audit::Audit;
use assize_core::coverage::Skip;
use assize_core::finding::{Excerpt, Location, Status};
use assize_core::memory::{CarriedFinding, CarriedOutcome, Memory, RememberedFinding};
use assize_core::{Finding, Origin, Reason};

use super::join::{Case, Hearing, Joined, undecided};
use super::recall::Recall;

/// Of the findings that have ended, only the latest are kept.
const MAX_ENDED: usize = 100;
const MAX_SCANNED: usize = 1000;

impl Recall<'_> {
    /// Adds all that concerns memory to `audit`.
    pub fn write(&self, joined: &Joined<'_>, audit: &mut Audit) {
        let carried = |Case { finding, .. }: &Case<'_>| {
            let fate =
                if finding.status == Status::Refuted { CarriedOutcome::Refuted } else { CarriedOutcome::Standing };
            CarriedFinding::new(&Finding { file: shown_path(&finding.file), ..finding.clone() }, fate)
        };
        let fixed = joined.ended.iter().filter(|(_, is_fixed_now)| *is_fixed_now);
        let fixed = fixed.map(|(earlier, _)| CarriedFinding::new(&earlier.finding, CarriedOutcome::Fixed));
        audit.carried = joined.cases.iter().filter(|case| case.earlier.is_some()).map(carried).chain(fixed).collect();
        let (of_scanners, scanned) = self.scanned(audit);
        audit.carried.extend(of_scanners);

        let files = self.input.workspace.files_to_review();
        audit.read_earlier =
            files.filter(|file| self.was_read(file.path())).map(|file| shown_path(file.path())).collect();
        let heard = joined.cases.iter().map(|case| (case.finding.fingerprint.clone(), case.heard()));
        audit.heard = heard.filter(|(_, ids)| !ids.is_empty()).collect();
        audit.since.clone_from(&self.input.since);
        let has_model = !self.dependences().is_empty();
        audit.memory = (has_model || self.input.since.is_some()).then(|| self.memory(joined, audit));
        if let Some(memory) = &mut audit.memory {
            memory.scanned = scanned;
        }
    }

    /// What became of the scanners' earlier findings, and those to remember.
    fn scanned(&self, audit: &Audit) -> (Vec<CarriedFinding>, Vec<CarriedFinding>) {
        let found =
            audit.findings.iter().filter(|finding| !finding.is_from_model() && finding.origin != Origin::Council);
        let mut kept: Vec<CarriedFinding> =
            found.map(|finding| CarriedFinding::new(finding, CarriedOutcome::Standing)).collect();
        let now: BTreeSet<String> = kept.iter().map(|finding| finding.fingerprint.clone()).collect();
        let is_conclusive = audit.gate.reasons.is_empty() && audit.problems.is_empty();
        let then = || self.memory.iter().flat_map(|memory| &memory.scanned).take(MAX_SCANNED);
        let known: BTreeSet<&String> = then().map(|earlier| &earlier.fingerprint).collect();
        let mut fresh: Vec<CarriedFinding> =
            kept.iter().filter(|found| !known.contains(&found.fingerprint)).cloned().collect();
        let mut carried = Vec::new();
        for mut earlier in then().cloned() {
            let is_there = now.contains(&earlier.fingerprint);
            // An edit to its line gives a finding another fingerprint, and does not fix it.
            let is_heir =
                |found: &CarriedFinding| !is_there && found.file == earlier.file && found.message == earlier.message;
            if let Some(heir) = fresh.iter().position(is_heir) {
                carried.push(fresh.remove(heir));
                continue;
            }
            earlier.outcome = if is_there || !is_conclusive { CarriedOutcome::Standing } else { CarriedOutcome::Fixed };
            if is_there || is_conclusive { carried.push(earlier) } else { kept.push(earlier) }
        }
        kept.truncate(MAX_SCANNED);
        (carried, kept)
    }

    fn memory(&self, Joined { cases, ended }: &Joined<'_>, audit: &Audit) -> Memory {
        let (input, coverage) = (self.input, &audit.coverage);
        let sampled = coverage.ignored.iter().filter(|skipped| skipped.reason == Skip::Sampled.as_str());
        let read: BTreeSet<&String> = coverage.reviewed.iter().chain(sampled.map(|skipped| &skipped.path)).collect();
        // Nobody knows which file an objection without a place is about, so every reading of this review is in doubt.
        let is_in_doubt =
            cases.iter().any(|case| case.finding.status == Status::Unverified && self.is_serious(&case.finding));
        let path = |path: &str| {
            let holds = read.contains(&shown_path(path)) && (self.was_read(path) || !is_in_doubt);
            (shown_path(path), self.dependences().get(path).filter(|_| holds).map(|reading| reading.digest.clone()))
        };

        let mut memory = Memory::default();
        memory.base.clone_from(&audit.change.base);
        memory.head.clone_from(&audit.change.head);
        memory.branch.clone_from(&input.branch);
        memory.paths = input.workspace.files.iter().map(|file| path(file.path())).collect();
        memory.scanners = audit.scans.iter().map(|scan| scan.name.clone()).collect();
        memory.findings = cases.iter().filter_map(|case| self.remembered(case)).collect();
        memory.findings.extend(ended.iter().take(MAX_ENDED).map(|(earlier, _)| {
            let mut ended = (*earlier).clone();
            ended.is_fixed = true;
            ended
        }));
        // The next review trusts this memory, so it must not take over a refutation or a waiver that may be forged.
        if self.memory.is_some() && !self.is_trusted {
            for kept in memory.findings.iter_mut().filter(|kept| kept.has_stood) {
                kept.is_disputed |= kept.proof.take().is_some();
            }
            memory.keep_findings(|kept| kept.proof.is_none() && !self.is_overruled(&kept.finding));
        }
        // Code stays new until a verifier has seen it.
        let is_unheard = |case: &Case<'_>| case.hearing == Hearing::OnNewCode && input.blocks(&case.finding);
        memory.baseline = match self.memory.filter(|_| cases.iter().any(is_unheard)) {
            Some(earlier) => earlier.baseline.clone(),
            None => memory
                .findings
                .iter()
                .any(|kept| self.is_serious(&kept.finding))
                .then(|| NetEdits::of(&input.workspace).write()),
        };
        memory.waivers =
            input.lasting_waivers.iter().filter(|waiver| waiver.target.parse::<Reason>().is_err()).cloned().collect();
        memory.spent = self.memory.map(|earlier| earlier.spent.clone()).unwrap_or_default();
        memory
    }

    fn remembered(&self, case: &Case<'_>) -> Option<RememberedFinding> {
        let Case { finding, detail, earlier, .. } = case;
        if case.is_unsettled || finding.status == Status::Unverified {
            return earlier.cloned();
        }
        let workspace = &self.input.workspace;
        let anchors = |places: &[Location]| places.iter().filter_map(|place| workspace.anchor(place)).collect();
        let excerpt = finding.excerpt.clone().map(|excerpt| Excerpt { diff: Vec::new(), ..excerpt });
        let kept = Finding { file: shown_path(&finding.file), excerpt, ..undecided(finding) };
        let mut remembered =
            RememberedFinding::new(kept, anchors(&[&[Location::of(finding)], &detail.places[..]].concat()));
        if earlier.is_some_and(|earlier| earlier.places.iter().any(|anchor| !anchor.is_in_changed_file)) {
            remembered.places.iter_mut().for_each(|anchor| anchor.is_in_changed_file = false);
        }
        remembered.evidence = anchors(&detail.evidence);
        remembered.proof = case.proof.as_ref().and_then(|proof| workspace.anchor(proof));
        let stands = finding.status == Status::Standing && self.is_serious(finding);
        remembered.has_stood = stands || earlier.is_some_and(|earlier| earlier.has_stood);
        remembered.verifier_failed = detail.verifier_failed;
        remembered.heard = earlier.iter().flat_map(|earlier| earlier.heard.clone()).chain(case.heard()).collect();
        Some(remembered)
    }
}

impl Case<'_> {
    /// The ids of the replies that a verifier has answered in this review.
    fn heard(&self) -> Vec<String> {
        self.replies.iter().filter(|_| self.hearing == Hearing::Over).map(|reply| reply.id()).collect()
    }
}
