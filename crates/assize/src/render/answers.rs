//! The answers to what people have replied under findings.

use assize_core::audit::Audit;
use assize_core::finding::{Judgement, Status};
use assize_core::markdown::{block, prose};
use assize_core::memory::Reply;
use assize_core::{Finding, say};
use assize_forge::Answer;

/// A reply that no verifier could examine this time gets none, and waits for the next review.
pub fn answers(audit: &Audit) -> Vec<Answer> {
    audit.findings.iter().filter_map(|finding| answer(audit, finding)).collect()
}

fn answer(audit: &Audit, finding: &Finding) -> Option<Answer> {
    let (locale, fingerprint) = (audit.language, &finding.fingerprint);
    let replies = audit.since.iter().flat_map(|since| &since.replies);
    let mut ids: Vec<String> = replies.filter(|reply| reply.fingerprint == *fingerprint).map(Reply::id).collect();
    if ids.is_empty() || !matches!(finding.status, Status::Standing | Status::Refuted) {
        return None;
    }
    let final_word = |key| Some(Answer::new(fingerprint, Vec::new(), say!(locale, key, id = fingerprint.as_str())));
    if !finding.is_from_model() {
        return final_word("answer-scanner");
    }
    let mut remembered = audit.memory.iter().flat_map(|memory| &memory.findings);
    let before = remembered.find(|kept| kept.finding.fingerprint == *fingerprint).map(|kept| &kept.heard);
    let now = audit.heard.get(fingerprint);
    ids.retain(|id| now.is_some_and(|now| now.contains(id)) || before.is_some_and(|before| before.contains(id)));
    if ids.is_empty() {
        let is_spent = finding.status == Status::Standing && before?.len() >= Reply::MAX_HEARD;
        return final_word("answer-enough").filter(|_| is_spent);
    }
    let second = finding.verification.as_ref().filter(|_| !audit.detail(finding).verifier_failed)?;
    let reason = prose(&second.reason);
    let text = match second.verdict {
        Judgement::Refuted => {
            format!("**{}** {reason}\n\n{}", say!(locale, "answer-withdrawn"), block("", &second.quote))
        }
        _ => format!("**{}** {reason}", say!(locale, "answer-stands")),
    };
    Some(Answer::new(fingerprint, ids, text))
}
