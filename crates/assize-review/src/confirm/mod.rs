//! Stage 6: gets second opinions. A verifier may clear, prove or weigh a finding of the model, and a board may add one of its own.

mod board;
mod harm;
mod proof;
mod question;
mod refutation;
mod verifier;

use std::cmp::Reverse;

use assize_core::finding::{Detail, Judgement, Status};
use assize_core::memory::RememberedFinding;
use assize_core::proof::Proof;
use assize_core::usage::CallRecord;
use assize_core::{Finding, Redacted, say};
use assize_system::parallel;
pub use board::board_outcome;
pub(crate) use board::{BoardResult, ask_board};
pub(crate) use proof::{Prover, TriedTests};
pub use proof::{Repetition, repeat_tests};
pub(crate) use verifier::Verifier;
use verifier::{Examination, uncertain};

use crate::ask::Answers;
use crate::load::{GateRules, Loaded, Settings};
use crate::memory::Carryover;
use crate::reconcile::{GoneFinding, NeededCheck, Position, Reconciled, TrackedFinding};
use crate::reviewers::Reviewers;

/// The model's findings after the verifier has seen them.
pub(crate) struct Confirmed<'a> {
    pub(crate) model: Reconciled<'a>,
    /// The verifier's tool calls.
    pub(crate) calls: Vec<CallRecord>,
    pub(crate) tests: TriedTests,
}

/// Has `verifier` examine each finding that would block, that an edit may have fixed, or that someone has replied to.
pub(crate) fn confirm<'a>(
    mut model: Reconciled<'a>,
    verifier: Option<Verifier<'_>>,
    prover: Option<&Prover>,
    answers: &Answers<'_>,
    gate: &GateRules,
    carryover: &Carryover<'_>,
) -> Confirmed<'a> {
    if let Some(prover) = prover {
        proof::rerun_earlier_tests(&mut model, prover, carryover, gate.locale());
    }
    let mut calls = Vec::new();
    // After a breach no model's words may be shown, so none is asked.
    if let Some(verifier) = verifier
        && answers.breach().is_none()
    {
        let review = &verifier.settings.config().review;
        let due = model.tracked.iter_mut().filter(|found| is_due(found, gate));
        // Only a verifier can close a finding that has no unchanged code, so the settings do not hold those back.
        let (mut due, unsettled): (Vec<_>, Vec<_>) = due.partition(|found| found.position == Position::Placed);
        due.sort_by_key(|found| (found.needed_check != NeededCheck::Full, Reverse(found.finding.severity)));
        due.truncate(if review.verification.enabled { review.verification.max_calls as usize } else { 0 });
        due.extend(unsettled);

        let examinations = parallel::map(&due, review.concurrency.get() as usize, |found| {
            let only_new_since = if found.needed_check == NeededCheck::NewCodeOnly { Some(carryover) } else { None };
            verifier.examine(found, only_new_since)
        });
        for (found, mut examination) in due.into_iter().zip(examinations) {
            calls.append(&mut examination.calls);
            apply(examination, found, prover, verifier.settings);
        }
    }
    close_fixed(&mut model);
    Confirmed { model, calls, tests: prover.map(Prover::tried).unwrap_or_default() }
}

fn is_due(found: &TrackedFinding<'_>, gate: &GateRules) -> bool {
    if found.needed_check == NeededCheck::None {
        return false;
    }
    match found.position {
        Position::Placed => {
            let is_lowered = found.finding.lowered_from.is_some() && !gate.is_overridden(&found.finding);
            gate.blocks(&found.finding) || is_lowered || !found.replies.is_empty()
        }
        Position::Edited => true,
        Position::Unplaced => !gate.is_overridden(&found.finding),
    }
}

/// A finding that is refuted after its code was edited is fixed.
fn close_fixed(model: &mut Reconciled<'_>) {
    let is_fixed =
        |found: &mut TrackedFinding<'_>| found.position == Position::Edited && found.finding.status == Status::Refuted;
    for fixed in model.tracked.extract_if(.., is_fixed) {
        if let Some(earlier) = fixed.earlier {
            model.gone.push(GoneFinding { earlier, is_newly_fixed: true, verification: fixed.finding.verification });
        }
    }
}

/// Enters the verifier's result in the finding. Only a refutation clears it: doubt and failure leave it standing.
///
/// So does a test that proves it, whatever the verifier says.
fn apply(
    Examination { verification, has_answered, refutation, .. }: Examination,
    found: &mut TrackedFinding<'_>,
    prover: Option<&Prover>,
    settings: &Settings,
) {
    if found.detail.proof.is_none() {
        found.detail.proof = prover.and_then(|prover| prover.best_attempt(&found.finding));
    }
    found.detail.verifier_failed = verification.is_err();
    // A reply counts as answered even by an unusable answer. One that spoils every answer would be retried for ever.
    if verification.is_ok() || has_answered && !found.replies.is_empty() {
        found.needed_check = NeededCheck::None;
    }
    let mut verification = verification.unwrap_or_else(uncertain);
    if verification.verdict == Judgement::Refuted && found.detail.proof.as_ref().is_some_and(Proof::is_proved) {
        // Whoever weighs a waiver needs the reason.
        let reason = say!(settings.locale(), "verifier-against-test", reason = verification.reason.as_str());
        verification = uncertain(Redacted::new(&reason));
    }
    // A lowered finding has been weighed. Doubt about a reply, or about a fix, is no new weighing.
    if verification.verdict == Judgement::Uncertain && found.finding.lowered_from.is_some() {
        found.detail.verifier_failed = false;
        return;
    }
    harm::restore(&mut found.finding);
    if verification.verdict == Judgement::Refuted {
        found.finding.status = Status::Refuted;
        found.finding.note = Some(verification.reason.clone());
        found.refutation = refutation;
    }
    found.finding.verification = Some(verification);
    harm::lower_if_minor(found, &settings.setup);
}

/// For `assize verify`: what the `recorded` verifier's conversation makes of `finding`, as the reviewer reported it.
pub fn confirm_again(
    recorded: &Reviewers<'_>,
    finding: &Finding,
    detail: &Detail,
    earlier: Option<&RememberedFinding>,
    loaded: &Loaded,
) -> Finding {
    let Loaded { change, settings, scanners, .. } = loaded;
    let mut reported = finding.undecided();
    harm::restore(&mut reported);
    let mut found = TrackedFinding { earlier, ..TrackedFinding::new(reported, detail.clone()) };
    let prover = Prover::new(recorded, change, settings);
    if let Some(verifier) = Verifier::new(recorded, change, settings, scanners, prover.as_ref()) {
        apply(verifier.examine(&found, None), &mut found, prover.as_deref(), settings);
    }
    found.finding
}
