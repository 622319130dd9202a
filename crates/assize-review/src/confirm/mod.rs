//! Stage 6: gets second opinions. A verifier may clear a finding of the model, and a board may add one of its own.

mod board;
mod question;
mod refutation;
mod verifier;

use std::cmp::Reverse;

use assize_core::finding::{Judgement, Status};
use assize_core::usage::CallRecord;
use assize_system::parallel;
pub use board::board_outcome;
pub(crate) use board::{BoardResult, ask_board};
pub(crate) use verifier::Verifier;
pub use verifier::is_refuted_by;
use verifier::{Examination, uncertain};

use crate::ask::Answers;
use crate::load::GateRules;
use crate::memory::Carryover;
use crate::reconcile::{GoneFinding, NeededCheck, Position, Reconciled, TrackedFinding};

/// The model's findings after the verifier has seen them.
pub(crate) struct Confirmed<'a> {
    pub(crate) model: Reconciled<'a>,
    /// The verifier's tool calls.
    pub(crate) calls: Vec<CallRecord>,
}

/// Has `verifier` examine each finding that would block, that an edit may have fixed, or that someone has replied to.
pub(crate) fn confirm<'a>(
    mut model: Reconciled<'a>,
    verifier: Option<Verifier<'_>>,
    answers: &Answers<'_>,
    gate: &GateRules,
    carryover: &Carryover<'_>,
) -> Confirmed<'a> {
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
            apply(examination, found);
        }
    }
    close_fixed(&mut model);
    Confirmed { model, calls }
}

fn is_due(found: &TrackedFinding<'_>, gate: &GateRules) -> bool {
    if found.needed_check == NeededCheck::None {
        return false;
    }
    match found.position {
        Position::Placed => gate.blocks(&found.finding) || !found.replies.is_empty(),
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
fn apply(Examination { verification, has_answered, proof, .. }: Examination, found: &mut TrackedFinding<'_>) {
    found.detail.verifier_failed = verification.is_err();
    // A reply counts as answered even by an unusable answer. One that spoils every answer would be retried for ever.
    if verification.is_ok() || has_answered && !found.replies.is_empty() {
        found.needed_check = NeededCheck::None;
    }
    let verification = verification.unwrap_or_else(uncertain);
    if verification.verdict == Judgement::Refuted {
        found.finding.status = Status::Refuted;
        found.finding.note = Some(verification.reason.clone());
        found.proof = proof;
    }
    found.finding.verification = Some(verification);
}
