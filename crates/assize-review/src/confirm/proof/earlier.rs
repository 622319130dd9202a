//! Runs the tests that proved findings in an earlier review. They, and no model, say whether those are fixed.

use assize_core::finding::{Judgement, Location, Status, Verification};
use assize_core::proof::Proof;
use assize_core::{Locale, Redacted, say};

use super::Prover;
use crate::memory::{Carryover, FollowedFinding};
use crate::reconcile::{GoneFinding, NeededCheck, Position, Reconciled, TrackedFinding};

pub(crate) fn rerun_earlier_tests(
    model: &mut Reconciled<'_>,
    prover: &Prover,
    carryover: &Carryover<'_>,
    locale: Locale,
) {
    for mut found in std::mem::take(&mut model.tracked) {
        match rerun(&mut found, prover, carryover, locale) {
            Some(fixed) => model.gone.push(fixed),
            None => model.tracked.push(found),
        }
    }
}

/// Runs the test of `found`, if it has one. Returns the finding if it is fixed, and otherwise enters the result in it.
fn rerun<'a>(
    found: &mut TrackedFinding<'a>,
    prover: &Prover,
    carryover: &Carryover<'_>,
    locale: Locale,
) -> Option<GoneFinding<'a>> {
    if found.finding.status != Status::Standing {
        return None;
    }
    let earlier = found.earlier?;
    let followed = carryover.followed(earlier)?;
    let proof = prover.rerun(&found.finding, earlier.proof.as_ref()?, carryover.has_new_base);
    if !proof.passes_now() && !proof.is_outdated() {
        // A reply still gets its answer, and what was only a warning has to be weighed again before it blocks.
        let is_settled = found.replies.is_empty() && earlier.has_stood;
        // The test says nothing of harm, so it has no bearing on whether a lowered finding is weighed again.
        if found.finding.lowered_from.is_none() || is_settled {
            found.needed_check = if is_settled { NeededCheck::None } else { NeededCheck::Full };
        }
        found.detail.proof = Some(proof);
        return None;
    }

    let fixed = |verification| Some(GoneFinding { earlier, is_newly_fixed: !earlier.is_fixed, verification });
    let is_vouched_for = carryover.is_trusted && !earlier.is_proof_unvouched;
    if proof.passes_now() && is_vouched_for && is_all_covered_by_test(found, followed, locale) {
        return fixed(Some(refutation_by(&proof, locale)));
    }
    // From here on, the finding is judged as one with no test.
    if followed.is_kept_for_test && found.position == Position::Edited {
        return fixed(None);
    }
    if proof.passes_now() || earlier.is_fixed {
        found.needed_check = NeededCheck::Full;
    }
    None
}

fn refutation_by(proof: &Proof, locale: Locale) -> Verification {
    let reason = Redacted::new(&say!(locale, "test-passes-now", path = proof.test.path.as_str()));
    Verification::new(Judgement::Refuted, reason)
}

/// A test shows one defect at one place. What else the finding says is for a verifier to judge.
fn is_all_covered_by_test(found: &TrackedFinding<'_>, followed: &FollowedFinding<'_>, locale: Locale) -> bool {
    if found.finding.message.contains(&say!(locale, "also-reported")) {
        return false;
    }
    if found.position != Position::Placed {
        return true;
    }
    let has_several_places = followed.earlier.places.len() > 1 || !found.detail.places.is_empty();
    // A report in the same words continues a finding, even if it is about a copy of the defect in other code.
    let place = Location::of(&found.finding);
    let is_at_own_place = followed.places.iter().chain(&followed.stand_ins).any(|own| own.overlaps(&place));
    !has_several_places && is_at_own_place && !followed.is_kept_for_test
}
