//! Runs the tests that proved findings in an earlier review. They, and no model, say whether those are fixed.

use assize_core::finding::{Judgement, Status, Verification};
use assize_core::memory::RememberedFinding;
use assize_core::{Locale, Redacted, say};

use super::Prover;
use crate::memory::Carryover;
use crate::reconcile::{GoneFinding, NeededCheck, Position, Reconciled, TrackedFinding};

pub(crate) fn rerun_earlier_tests(
    model: &mut Reconciled<'_>,
    prover: &Prover,
    carryover: &Carryover<'_>,
    locale: Locale,
) {
    for mut found in std::mem::take(&mut model.tracked) {
        let with_proof = found.earlier.and_then(|earlier| Some((earlier, earlier.proof.as_ref()?)));
        if let Some((earlier, proof)) = with_proof
            && found.finding.status == Status::Standing
        {
            let proof = prover.rerun(&found.finding, proof);
            let is_vouched_for = carryover.is_trusted && !earlier.is_proof_unvouched;
            if !proof.passes_now() {
                // A reply still gets its answer.
                found.needed_check = if found.replies.is_empty() { NeededCheck::None } else { NeededCheck::Full };
                found.detail.proof = Some(proof);
            } else if is_vouched_for && is_all_covered_by_test(&found, earlier, locale) {
                let reason = Redacted::new(&say!(locale, "test-passes-now", path = proof.test.path.as_str()));
                let verification = Verification { verdict: Judgement::Refuted, reason, quote: Redacted::default() };
                model.gone.push(GoneFinding {
                    earlier,
                    is_newly_fixed: !earlier.is_fixed,
                    verification: Some(verification),
                });
                continue;
            } else {
                found.needed_check = NeededCheck::Full;
            }
        }
        model.tracked.push(found);
    }
}

/// A test shows one defect at one place. What else the finding says is for a verifier to judge.
fn is_all_covered_by_test(found: &TrackedFinding<'_>, earlier: &RememberedFinding, locale: Locale) -> bool {
    let has_other_reports = found.finding.message.contains(&say!(locale, "also-reported"));
    let has_several_places = earlier.places.len() > 1 || !found.detail.places.is_empty();
    let may_have_unfixed_place = has_several_places && found.position == Position::Placed;
    !has_other_reports && !may_have_unfixed_place
}
