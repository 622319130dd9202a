//! Checks the claims for which an audit is the only source, and lists those that cannot be checked.
//!
//! An edited record can still be consistent with itself. So if the repository alone would block a change, a claim that
//! only the record makes must not be enough to let the change pass.

use assize_change::{Treatment, redacted_path};
use assize_core::finding::Status;
use assize_core::{Finding, say};
use assize_host::Refusal;
use assize_review::Loaded;

use super::consent::Consent;
use super::options::VerifyOptions;
use super::reloaded::ReloadedReview;
use super::rerun::Rerun;
use super::result::{Verification, label};
use super::{config, proofs, rescan};

pub(super) fn check(
    review: &ReloadedReview<'_>,
    options: &VerifyOptions,
    result: &mut Verification,
) -> Result<(), Refusal> {
    let locale = result.language;
    if !config::matches_recorded_hash(review) {
        result.add_differing_field("config.sha256");
    }
    list_unrepeatable_parts(review, result);
    let is_config_confirmed = config::confirm(review, options, result)?;
    if !is_config_confirmed {
        result.unrepeated.push(say!(locale, "unrepeated-config"));
    }
    let consent = Consent {
        options,
        is_own_file: config::is_operators_file(review, options)?,
        is_own_name: !review.trusts_recorded_repository,
        is_own_tree: review.is_checked_out()?,
    };
    rescan::check(review, &consent, result)?;
    proofs::check(review, options, result);

    // The remaining checks matter only for a record that lets the change pass, and has held up so far.
    if review.audit.gate.exit_code != 0 || !result.differences.is_empty() {
        return Ok(());
    }
    if !is_config_confirmed && let Some(blocker) = blocker_under_base_config(review, &consent)? {
        result.add_doubt(say!(locale, "rests-on-config", what = blocker));
    }
    if review.trusts_recorded_repository {
        result.add_doubt(say!(locale, "rests-on-name"));
    }
    if review.is_gone
        && let Some(blocker) = blocker_without_patch(review)?
    {
        result.add_doubt(say!(locale, "rests-on-patch", what = blocker));
    }
    Ok(())
}

/// Tells the user which parts of the review have to be taken on trust.
fn list_unrepeatable_parts(review: &ReloadedReview<'_>, result: &mut Verification) {
    let audit = review.audit;
    let parts = [
        (review.recorded.model.is_some(), "unrepeated-model"),
        (audit.council.is_some(), "unrepeated-board"),
        (review.is_rebuilt, "unrepeated-work"),
        (audit.since.as_ref().is_some_and(|since| since.memory.is_some()), "unrepeated-earlier"),
        (!audit.gate.waivers.is_empty(), "unrepeated-waivers"),
        (review.trusts_recorded_repository, "unrepeated-repository"),
    ];
    for (is_present, message) in parts {
        if is_present {
            result.unrepeated.push(say!(result.language, message));
        }
    }
}

/// Names something that would stop the change if the base's configuration applied instead of the recorded one.
fn blocker_under_base_config(review: &ReloadedReview<'_>, consent: &Consent<'_>) -> Result<Option<String>, Refusal> {
    // If the base's configuration is invalid, it is no evidence against the record.
    let Some(loaded) = Refusal::unless_invalid(review.load_with_base_config())? else { return Ok(None) };
    let lacks_model = loaded.settings.config().review.require_model && review.recorded.model.is_none();
    if lacks_model && loaded.change.has_files_to_review() {
        return Ok(Some("review.require_model".to_owned()));
    }
    // The exceptions in `loaded` apply now, rather than those of the recorded configuration.
    if let Some(finding) = review.audit.findings.iter().find(|finding| loaded.gate.blocks(&without_exception(finding)))
    {
        return Ok(Some(label(finding)));
    }
    let reruns = rescan::due_scans(&loaded, review, consent)?;
    Ok(reruns.iter().find_map(|rerun| rerun.obstacle(&loaded)).or_else(|| unreadable_file(&loaded)))
}

/// Names something that would stop the change's commits, if the work that the record adds to them were not trusted.
fn blocker_without_patch(review: &ReloadedReview<'_>) -> Result<Option<String>, Refusal> {
    let git = &review.loaded.change.git;
    if git.base == git.head {
        return Ok(None);
    }
    let loaded = review.load_commits_only()?;
    Ok(Rerun::built_in(&loaded).obstacle(&loaded).or_else(|| unreadable_file(&loaded)))
}

fn unreadable_file(loaded: &Loaded) -> Option<String> {
    let files = &loaded.change.workspace.files;
    let unreadable = files.iter().find(|file| matches!(file.treatment, Treatment::Unreviewable(_)))?;
    Some(redacted_path(unreadable.path()))
}

fn without_exception(finding: &Finding) -> Finding {
    let mut finding = finding.clone();
    if finding.status == Status::Excepted {
        finding.status = Status::Standing;
    }
    finding
}
