//! Checks the claims for which an audit is the only source, and lists those that cannot be checked.
//!
//! An edited record can still be consistent with itself. So if the repository alone would block a change, a claim that
//! only the record makes must not be enough to let the change pass.

use std::collections::BTreeSet;

use assize_change::{Treatment, redacted_path};
use assize_core::finding::Status;
use assize_core::{Finding, say};
use assize_host::Refusal;
use assize_review::Loaded;
use assize_secrets::{MARK, has_mark};
use assize_syntax::is_test_path;

use super::options::VerifyOptions;
use super::reloaded::ReloadedReview;
use super::result::{Verification, label};
use super::{config, rescan};

/// Limits the work on a record that states a huge range of lines for a finding.
const MAX_LINES_OF_A_SECRET: usize = 1000;

pub(super) fn check(
    review: &ReloadedReview<'_>,
    options: &VerifyOptions,
    result: &mut Verification,
) -> Result<(), Refusal> {
    let locale = result.language;
    rescan::check(review, result);
    if !config::matches_recorded_hash(review) {
        result.add_differing_field("config.sha256");
    }
    list_unrepeatable_parts(review, result);
    let is_config_confirmed = config::confirm(review, options, result)?;
    if !is_config_confirmed {
        result.unrepeated.push(say!(locale, "unrepeated-config"));
    }

    // The remaining checks matter only for a record that lets the change pass, and has held up so far.
    if review.audit.gate.exit_code != 0 || !result.differences.is_empty() {
        return Ok(());
    }
    if !is_config_confirmed && let Some(blocker) = blocker_under_base_config(review)? {
        result.add_doubt(say!(locale, "rests-on-config", what = blocker));
    }
    if review.is_rebuilt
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
fn blocker_under_base_config(review: &ReloadedReview<'_>) -> Result<Option<String>, Refusal> {
    // If the base's configuration is invalid, it is no evidence against the record.
    let Some(loaded) = Refusal::unless_invalid(review.load_with_base_config())? else { return Ok(None) };
    Ok(first_blocker(&loaded, &review.audit.findings).or_else(|| missing_check(&loaded, review)))
}

/// Names something that would stop the change if the recorded patch were not trusted.
fn blocker_without_patch(review: &ReloadedReview<'_>) -> Result<Option<String>, Refusal> {
    let git = &review.loaded.change.git;
    if git.base != git.head
        && let Some(blocker) = first_blocker(&review.load_commits_only()?, &[])
    {
        return Ok(Some(blocker));
    }
    Ok(unreported_secret(review))
}

/// Names the first thing that stops `loaded` from passing: a built-in finding, a recorded finding, or an
/// unreadable file.
fn first_blocker(loaded: &Loaded, recorded_findings: &[Finding]) -> Option<String> {
    let mut findings = loaded.scanners.rerun_built_in();
    // The exceptions in `loaded` apply now, rather than those of the recorded configuration.
    findings.extend(recorded_findings.iter().map(without_exception));
    if let Some(finding) = findings.iter().find(|finding| loaded.gate.blocks(finding)) {
        return Some(label(finding));
    }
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

/// Names a check that `loaded` requires and the record lacks.
///
/// A required scanner that can run here is run instead, and counts only if it has a blocking finding.
fn missing_check(loaded: &Loaded, review: &ReloadedReview<'_>) -> Option<String> {
    let has_model = review.recorded.model.is_some();
    if loaded.settings.config().review.require_model && !has_model && loaded.change.has_files_to_review() {
        return Some("review.require_model".to_owned());
    }
    let required = loaded.settings.due_scanners(has_model);
    for scanner in &loaded.settings.setup.scanners {
        let name = scanner.name.as_str();
        if !required.contains(&name) {
            continue;
        }
        if let Some(findings) = loaded.scanners.rerun_outside(scanner) {
            if let Some(finding) = findings.iter().find(|finding| loaded.gate.blocks(finding)) {
                return Some(label(finding));
            }
        } else if !review.recorded.scans.contains_key(name) {
            return Some(say!(loaded.settings.locale(), "unrepeated-scanner", name = name));
        }
    }
    None
}

/// Names an added line from which a secret was redacted, although the record has no finding for it.
///
/// Test files are skipped, because a made-up secret in a test gets no finding.
fn unreported_secret(review: &ReloadedReview<'_>) -> Option<String> {
    let mut reported: BTreeSet<(&str, u32)> = BTreeSet::new();
    for finding in review.audit.findings.iter().filter(|finding| finding.rule.starts_with("secret/")) {
        for line in (finding.line..=finding.end_line).take(MAX_LINES_OF_A_SECRET) {
            reported.insert((&finding.file, line));
        }
    }
    for file in review.loaded.change.workspace.files_to_review().filter(|file| !is_test_path(file.path())) {
        for line in file.added.iter().cloned().flatten() {
            if has_mark(file.new.raw.line(line)) && !reported.contains(&(file.path(), line)) {
                return Some(format!("{}:{line} {MARK}", file.path()));
            }
        }
    }
    None
}
