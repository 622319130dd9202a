//! Turns the model's findings into the form in which the next review gets them.

use assize_change::redacted_path;
use assize_core::finding::{Excerpt, Location, Status};
use assize_core::gate::Ruling;
use assize_core::memory::{Anchor, RememberedFinding};
use assize_core::proof::Proof;
use assize_core::{Finding, Origin, Reason, Severity};

use crate::ask::Answers;
use crate::findings::{are_alike, fingerprint};
use crate::load::{GateRules, LoadedChange};
use crate::reconcile::{NeededCheck, Position, Reconciled, TrackedFinding};

/// How many findings that are no longer reported are remembered.
const MAX_GONE: usize = 100;

/// The findings to remember, the open ones first.
pub(super) fn findings(
    model: &Reconciled<'_>,
    answers: &Answers<'_>,
    ruling: &Ruling,
    change: &LoadedChange,
    gate: &GateRules,
) -> Vec<RememberedFinding> {
    let mut findings = Vec::new();
    for tracked in model.tracked.iter().filter(|tracked| is_worth_remembering(tracked, ruling, gate)) {
        findings.push(remember(tracked, change, gate));
    }
    if !is_waived(Reason::ModelParseFailure, ruling) && !ruling.tolerated.contains(&Reason::ModelParseFailure) {
        for objection in dropped_objections(answers, change) {
            let is_known = |known: &RememberedFinding| {
                known.unplaced_in == objection.unplaced_in
                    && are_alike(&known.finding.message, &objection.finding.message)
            };
            if !findings.iter().any(is_known) {
                findings.push(objection);
            }
        }
    }

    let mut gone: Vec<RememberedFinding> = Vec::new();
    for finding in &model.gone {
        let is_fixed = finding.earlier.is_fixed || finding.is_newly_fixed;
        // A fixed finding is kept only so that its code is known if it comes back.
        if !is_fixed || !finding.earlier.places.is_empty() {
            gone.push(RememberedFinding { is_fixed, ..finding.earlier.clone() });
        }
    }
    gone.sort_by_key(|finding| finding.is_fixed);
    findings.extend(gone.into_iter().take(MAX_GONE));
    findings
}

pub(super) fn is_waived(reason: Reason, ruling: &Ruling) -> bool {
    ruling.waivers.iter().any(|waiver| waiver.target == reason.as_str())
}

/// Whether an earlier finding was due to be checked against new code, and no verifier gave a verdict.
pub(super) fn awaits_verifier(tracked: &TrackedFinding<'_>, gate: &GateRules) -> bool {
    tracked.earlier.is_some() && tracked.needed_check != NeededCheck::None && !gate.is_overridden(&tracked.finding)
}

/// A finding with no place is remembered only while it stands in the way.
fn is_worth_remembering(tracked: &TrackedFinding<'_>, ruling: &Ruling, gate: &GateRules) -> bool {
    let finding = &tracked.finding;
    match finding.status {
        Status::Unverified => gate.is_serious(finding) && !is_waived(finding.reason_if_unverified(), ruling),
        Status::Refuted => tracked.position != Position::Unplaced,
        _ => true,
    }
}

fn remember(tracked: &TrackedFinding<'_>, change: &LoadedChange, gate: &GateRules) -> RememberedFinding {
    let TrackedFinding { finding, detail, earlier, .. } = tracked;
    let is_pending = awaits_verifier(tracked, gate);
    let proof = detail.proof.as_ref().filter(|proof| proof.is_proved());
    let is_proof_unvouched =
        proof.is_some_and(Proof::is_rerun) && earlier.is_some_and(|earlier| earlier.is_proof_unvouched);
    let proof = proof.map(Proof::for_memory);
    // Until a verifier has compared the edited code with the old, what was known of the old stays as it is.
    if let Some(earlier) = earlier
        && is_pending
        && tracked.position != Position::Placed
    {
        let mut kept = RememberedFinding { proof, is_proof_unvouched, ..(*earlier).clone() };
        // An edit to waived lines changes the fingerprint, and its thread has the new one.
        kept.finding.fingerprint.clone_from(&finding.fingerprint);
        return kept;
    }

    let is_unplaced = finding.status == Status::Unverified;
    let is_serious = gate.is_serious(finding);
    let stands = is_serious && (finding.status == Status::Standing || is_unplaced && earlier.is_some());
    let unplaced_in = match earlier {
        Some(earlier) if is_unplaced => earlier.unplaced_in.clone(),
        None if is_unplaced => vec![redacted_path(&finding.file)],
        _ => Vec::new(),
    };
    let mut related_blocks = earlier.and_then(|earlier| earlier.related_blocks.clone());
    // The hashes are of the code as it was when the finding last stood. So taking a guard out again is no news.
    let is_weighed = finding.lowered_from.is_some() && !is_pending;
    if is_weighed || is_serious && (related_blocks.is_none() || stands && !is_pending) {
        related_blocks = Some(tracked.related_blocks(&change.context));
    }
    let excerpt = finding.excerpt.clone().map(|excerpt| Excerpt { diff: Vec::new(), ..excerpt });
    let answered_earlier = earlier.iter().flat_map(|earlier| earlier.heard.clone());
    RememberedFinding {
        finding: Finding { file: redacted_path(&finding.file), excerpt, ..finding.undecided() },
        places: if is_unplaced { Vec::new() } else { places(tracked, change) },
        unplaced_in,
        related_blocks,
        evidence: anchors(&detail.evidence, change),
        refutation: tracked.refutation.as_ref().and_then(|refutation| change.workspace.anchor(refutation)),
        proof,
        is_proof_unvouched,
        has_stood: stands || earlier.is_some_and(|earlier| earlier.has_stood),
        is_disputed: false,
        is_unvouched: earlier
            .is_some_and(|earlier| earlier.is_unvouched && earlier.finding.fingerprint == finding.fingerprint),
        is_fixed: false,
        verifier_failed: detail.verifier_failed,
        heard: answered_earlier.chain(tracked.answered_replies()).collect(),
    }
}

fn places(tracked: &TrackedFinding<'_>, change: &LoadedChange) -> Vec<Anchor> {
    let mut places = match tracked.position {
        Position::Placed => anchors(&tracked.places(), change),
        Position::Edited => anchors(&tracked.stand_ins, change),
        Position::Unplaced => Vec::new(),
    };
    if tracked.earlier.is_some_and(|earlier| earlier.places.iter().any(|anchor| !anchor.is_in_changed_file)) {
        for anchor in &mut places {
            anchor.is_in_changed_file = false;
        }
    }
    // Nobody has said yet whether these edits fixed anything.
    if tracked.position == Position::Placed {
        places.extend(tracked.edited.iter().map(|anchor| (*anchor).clone()));
    }
    places
}

fn anchors(places: &[Location], change: &LoadedChange) -> Vec<Anchor> {
    places.iter().filter_map(|place| change.workspace.anchor(place)).collect()
}

/// What the model said against each batch, and left out of its answer.
fn dropped_objections(answers: &Answers<'_>, change: &LoadedChange) -> Vec<RememberedFinding> {
    let mut objections = Vec::new();
    // After a breach nothing that the model wrote may be kept.
    if answers.breach().is_some() {
        return objections;
    }
    for batch in &answers.batches {
        let (Some(words), Some(file)) = (&batch.dropped_words, batch.record.files.first()) else { continue };
        let finding = Finding::new(Origin::Model, Finding::DROPPED_OBJECTION, Severity::Error, file, (1, 1), words);
        let mut finding = Finding { status: Status::Unverified, ..finding };
        fingerprint(std::slice::from_mut(&mut finding), &change.workspace);
        let unplaced_in = batch.record.files.clone();
        objections.push(RememberedFinding { unplaced_in, ..RememberedFinding::new(finding.undecided(), Vec::new()) });
    }
    objections
}
