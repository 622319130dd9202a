//! Checks an audit: reloads its change, replays or recounts the review, and then checks the remaining claims.

use assize_core::audit::Audit;
use assize_core::mission::Start;
use assize_core::text::clip;
use assize_core::{Redacted, say};
use assize_host::{Host, Refusal};

use super::options::VerifyOptions;
use super::reloaded::ReloadedReview;
use super::result::Verification;
use super::{claims, recount, replay};

/// How much of a review is done again.
#[derive(Clone, Copy)]
pub(super) enum Method {
    /// The whole review runs again, with the recorded answers in place of the model.
    Replay,
    /// The scans and the decision are checked, but not the prompts.
    Recount,
}

/// `start` is the state before the mission, if the review is a mission's.
pub(super) fn check(
    host: &Host,
    audit: &Audit,
    start: Option<&Start>,
    options: &VerifyOptions,
    method: Method,
    result: &mut Verification,
) -> Result<(), Refusal> {
    let locale = result.language;
    let Some(recorded) = &audit.replay else {
        result.add_difference(say!(locale, "replay-impossible"));
        return Ok(());
    };
    let mut review = ReloadedReview::load(host, audit, recorded, start, options)?;
    // The record was parsed before the secrets of its change were known. Redacting it again hides the same values on
    // both sides of each comparison.
    let redacted: Audit = Redacted::again(audit).map_err(|error| Refusal::Usage(error.to_string()))?;
    review.audit = &redacted;
    review.recorded = redacted.replay.as_ref().unwrap_or(recorded);

    let before = result.clone();
    let has_new_differences = |result: &Verification| result.differences != before.differences;
    match method {
        Method::Replay => {
            replay::check(&review, result);
            // Without the same secrets the prompts cannot be the same, so fall back to the check that needs none.
            if has_new_differences(result) && review.prompts_depend_on_secrets() {
                *result = before.clone();
                recount::check(&review, result);
            }
        }
        Method::Recount => recount::check(&review, result),
    }

    // In the next two cases this machine lacks something that the review had, so a difference proves nothing.
    // The earlier review's base determined which files were not read again, and which code counted as new.
    if let Some(commit) = review.missing_earlier_base()
        && has_new_differences(result)
    {
        *result = before.clone();
        result.add_doubt(say!(locale, "verified-without-earlier-base", commit = clip(commit, 12)));
    }
    if review.has_path_with_unknown_secret() && has_new_differences(result) {
        *result = before.clone();
        result.add_doubt(say!(locale, "verified-without-secrets"));
    }
    claims::check(&review, options, result)
}
