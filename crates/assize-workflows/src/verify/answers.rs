//! Checks that what an audit says about the model's review agrees with the model's recorded answers.

use std::collections::BTreeSet;

use assize_conversation::recorded_replies;
use assize_core::finding::Status;
use assize_core::memory::RememberedFinding;
use assize_core::replay::{Replay, Transcript};
use assize_core::{Finding, Reason};
use assize_review::Reviewers;

use super::reloaded::ReloadedReview;

/// Whether the audit has the blocking issues of the recorded answers, and an answer for each path that it
/// calls reviewed.
pub(super) fn agree_with_audit(review: &ReloadedReview<'_>) -> bool {
    if review.recorded.model.is_none() {
        return is_consistent_without_model(review);
    }
    keeps_blocking_issues(review) && has_answer_for_every_path(review)
}

fn is_consistent_without_model(review: &ReloadedReview<'_>) -> bool {
    let ReloadedReview { audit, recorded, .. } = review;
    let shows_model_use = !recorded.transcripts.is_empty() || !audit.usage.model.is_empty();
    if shows_model_use {
        return false;
    }
    let needed_model = review.loaded.settings.config().review.require_model || recorded.model_missing.is_some();
    !needed_model || audit.coverage.reviewed.is_empty()
}

/// Whether the audit has a finding for each issue of blocking severity in the answers.
fn keeps_blocking_issues(review: &ReloadedReview<'_>) -> bool {
    let audit = review.audit;
    let fail_on = audit.gate.fail_on;
    // A finding that is reported again keeps its original message, so it cannot be matched with the new answer.
    if audit.findings.iter().any(|finding| remembered(review, finding).is_some() && finding.severity >= fail_on) {
        return true;
    }
    answered_batches(review.recorded)
        .all(|transcript| assize_review::keeps_blocking_issues(&recorded_replies(transcript), &audit.findings, fail_on))
}

/// Whether each path that the coverage says a model read was answered for, here or in a trusted earlier review.
fn has_answer_for_every_path(review: &ReloadedReview<'_>) -> bool {
    let audit = review.audit;
    // A transcript's id looks like `batch 3 (tools)`.
    let answered_ids: BTreeSet<&str> =
        answered_batches(review.recorded).filter_map(|transcript| transcript.id.split(' ').nth(1)).collect();
    let mut answered_paths = BTreeSet::new();
    let mut failed_paths = BTreeSet::new();
    for batch in &audit.batches {
        if batch.outcome == "answered" && answered_ids.contains(batch.id.as_str()) {
            answered_paths.extend(&batch.files);
        } else {
            failed_paths.extend(&batch.files);
        }
    }
    let trusted_memory = audit.since.as_ref().filter(|since| since.is_trusted).and_then(|since| since.memory.as_ref());
    let was_read_earlier =
        |path: &String| trusted_memory.is_some_and(|memory| matches!(memory.paths.get(path), Some(Some(_))));
    audit
        .coverage
        .read_by_model()
        .all(|path| (answered_paths.contains(path) || was_read_earlier(path)) && !failed_paths.contains(path))
}

/// Whether a model's objection was set aside in a way that this release does not accept, though an earlier
/// one may have.
pub(super) fn has_dropped_objection(review: &ReloadedReview<'_>) -> bool {
    has_unfounded_leniency(review) || has_withdrawn_objection(review)
}

/// Whether a finding counts as refuted or was lowered to a warning, although no verifier's answer supports that.
fn has_unfounded_leniency(review: &ReloadedReview<'_>) -> bool {
    let ReloadedReview { audit, recorded, loaded, .. } = review;
    let reviewers = Reviewers::recorded(audit, recorded, &loaded.settings);
    audit.findings.iter().any(|finding| {
        let earlier = remembered(review, finding);
        let again = || assize_review::confirm_again(&reviewers, finding, audit.detail(finding), earlier, loaded);
        if finding.status == Status::Refuted {
            let was_refuted = earlier.is_some_and(|earlier| earlier.refutation.is_some());
            return !was_refuted && again().status != Status::Refuted;
        }
        let was_lowered = earlier.is_some_and(|earlier| earlier.finding.lowered_from.is_some());
        finding.lowered_from.is_some() && !was_lowered && again().severity > finding.severity
    })
}

/// Whether the model objected in a conversation, left that out of its answer, and nobody waived the failure.
fn has_withdrawn_objection(review: &ReloadedReview<'_>) -> bool {
    let ReloadedReview { audit, recorded, loaded, .. } = review;
    if audit.gate.waivers.iter().any(|waiver| waiver.target == Reason::ModelParseFailure.as_str()) {
        return false;
    }
    batches(recorded).any(|transcript| {
        assize_review::drops_an_objection(
            &recorded_replies(transcript),
            &audit.deliberation.offered,
            &loaded.change.workspace,
            &loaded.settings.setup,
        )
    })
}

/// Iterates over the reviewer's conversations, leaving out the verifier's.
fn batches(recorded: &Replay) -> impl Iterator<Item = &Transcript> {
    recorded.transcripts.iter().filter(|transcript| transcript.id.starts_with("batch "))
}

/// Iterates over the reviewer's conversations that ended with an answer.
fn answered_batches(recorded: &Replay) -> impl Iterator<Item = &Transcript> {
    batches(recorded).filter(|transcript| {
        transcript.problem.is_none() && transcript.turns.last().is_some_and(|turn| turn.get("Ok").is_some())
    })
}

/// Looks up `finding` in the memory of the earlier review.
fn remembered<'r>(review: &'r ReloadedReview<'_>, finding: &Finding) -> Option<&'r RememberedFinding> {
    let memory = review.audit.since.as_ref()?.memory.as_ref()?;
    memory.findings.iter().find(|earlier| earlier.finding.fingerprint == finding.fingerprint)
}
