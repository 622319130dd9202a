//! Writes Assize's answers to the replies that people leave under findings on a pull request.

use assize_core::audit::Audit;
use assize_core::finding::{Judgement, Status};
use assize_core::markdown::{block, prose};
use assize_core::memory::Reply;
use assize_core::{Finding, say};
use assize_forge::Answer;

/// Returns at most one answer for each finding that has replies.
///
/// A reply that the verifier could not examine in this review gets no answer, and waits for the next review.
pub fn answers(audit: &Audit) -> Vec<Answer> {
    audit.findings.iter().filter_map(|finding| answer(audit, finding)).collect()
}

fn answer(audit: &Audit, finding: &Finding) -> Option<Answer> {
    let fingerprint = &finding.fingerprint;
    let replies = audit.since.iter().flat_map(|since| &since.replies);
    let mut reply_ids: Vec<String> = replies.filter(|reply| reply.fingerprint == *fingerprint).map(Reply::id).collect();
    if reply_ids.is_empty() || !matches!(finding.status, Status::Standing | Status::Refuted) {
        return None;
    }
    if !finding.is_from_model() {
        return Some(standard_answer(audit, finding, "answer-scanner"));
    }

    // Only the replies that the verifier has examined, in this review or an earlier one, are answered.
    let mut remembered = audit.memory.iter().flat_map(|memory| &memory.findings);
    let examined_before = remembered.find(|kept| kept.finding.fingerprint == *fingerprint).map(|kept| &kept.heard);
    let examined_now = audit.heard.get(fingerprint);
    reply_ids.retain(|id| {
        examined_now.is_some_and(|ids| ids.contains(id)) || examined_before.is_some_and(|ids| ids.contains(id))
    });
    if !reply_ids.is_empty() {
        return Some(Answer::new(fingerprint, reply_ids, verifier_answer(audit, finding)?));
    }

    let is_at_reply_limit = examined_before.is_some_and(|ids| ids.len() >= Reply::MAX_ANSWERED);
    if finding.status == Status::Standing && is_at_reply_limit {
        return Some(standard_answer(audit, finding, "answer-enough"));
    }
    None
}

/// Returns the message `key`, which says that replies cannot clear this finding and how to waive it instead.
fn standard_answer(audit: &Audit, finding: &Finding, key: &str) -> Answer {
    let text = say!(audit.language, key, id = finding.fingerprint.as_str());
    Answer::new(&finding.fingerprint, Vec::new(), text)
}

/// Says whether the verifier withdrew or upheld the finding, and why. Returns `None` if the verifier gave no verdict.
fn verifier_answer(audit: &Audit, finding: &Finding) -> Option<String> {
    let verification = finding.verification.as_ref()?;
    if audit.detail(finding).verifier_failed {
        return None;
    }
    let locale = audit.language;
    let reason = prose(&verification.reason);
    Some(if verification.verdict == Judgement::Refuted {
        format!("**{}** {reason}\n\n{}", say!(locale, "answer-withdrawn"), block("", &verification.quote))
    } else {
        format!("**{}** {reason}", say!(locale, "answer-stands"))
    })
}
