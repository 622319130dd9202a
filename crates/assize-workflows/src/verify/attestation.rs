//! Checks that a signed attestation proves that a commit passed review.

use std::path::Path;
use std::sync::Arc;

use assize_config::{ConfigFile, Overrides, Policy};
use assize_core::text::clip;
use assize_core::{Locale, say, sha256_hex};
use assize_git::{Arrival, ChangeSpec, Landing, Repository};
use assize_host::{Host, Refusal, Silent};
use assize_review::{ChangeSource, Options, load_from};
use jiff::tz::TimeZone;

use super::consent::Consent;
use super::options::VerifyOptions;
use super::rerun::Rerun;
use super::result::Verification;
use crate::attestation::{Envelope, OpenError, PublicKey, Review};

/// Checks that the attestation at `path` is signed with `key`, that its review passed, and that `commit` makes the
/// change that was reviewed.
pub fn verify_attestation(
    host: &Host,
    path: &Path,
    key: &Path,
    commit: &str,
    options: &VerifyOptions,
) -> Result<Verification, Refusal> {
    let locale = assize_config::language(&host.dir);
    let key = PublicKey::read(&host.dir.join(key))?;
    let review = match Envelope::read(&host.dir.join(path))?.and_then(|envelope| envelope.open(&key)) {
        Ok(statement) => statement.predicate,
        Err(unopened) => {
            let mut result = Verification::new(locale, say!(locale, "attested-unread"));
            result.add_difference(match unopened {
                OpenError::Damaged(cause) => say!(locale, "attested-damaged", cause = clip(&cause, 200)),
                OpenError::NotSigned => say!(locale, "attested-unsigned"),
            });
            return Ok(result);
        }
    };
    let mut result = Verification::new(locale, describe(&review, locale));
    if review.exit_code != 0 {
        result.add_difference(say!(locale, "attested-stopped", code = review.exit_code));
    }
    check_repository_and_rules(host, &review, options, &mut result)?;
    let Some(reviewed) = review.fingerprint_of_change() else {
        result.add_difference(say!(locale, "attested-other-change", commit = commit));
        return Ok(result);
    };
    let mut repository = Repository::discover(&host.dir, host.deadline)?;
    match repository.landing(commit, &reviewed)? {
        Landing::Same { base, commit } => {
            let range = base.map_or(format!("{commit:.12}"), |base| format!("{base:.12}..{commit:.12}"));
            result.subject = say!(locale, "attested-landed", review = result.subject.as_str(), range = range);
            let Arrival { change, may_cancel_out } = repository.arrival(base, commit, &reviewed)?;
            if let Some([first, second]) = may_cancel_out.map(|ids| ids.map(|id| format!("{id:.12}"))) {
                result.add_difference(say!(locale, "attested-more-commits", first = first, second = second));
            }
            if !result.is_refuted() {
                scan_again(host, ChangeSource::new(Arc::new(repository), change), &review, options, &mut result)?;
            }
        }
        Landing::Unknown => result.add_difference(say!(
            locale,
            "attested-no-base",
            commit = commit,
            base = review.base.unwrap_or_default()
        )),
        Landing::Other => result.add_difference(say!(locale, "attested-other-change", commit = commit)),
    }
    Ok(result)
}

/// Scans the change as it landed, and what its commits hold that the review did not see.
///
/// The signature shows that the outside scanners ran, so they run again only if the review says that one did not finish.
fn scan_again(
    host: &Host,
    source: ChangeSource,
    review: &Review,
    options: &VerifyOptions,
    result: &mut Verification,
) -> Result<(), Refusal> {
    let host = Host {
        today: review.subject.time.map(|time| time.to_zoned(TimeZone::UTC).date()).or(host.today),
        repository: review.subject.repository.clone().or(host.repository.clone()),
        progress: Arc::new(Silent),
        ..host.clone()
    };
    let work_tree = source.repository.work_tree();
    let overrides = Overrides::read(&host, options.config.as_deref(), options.policy.as_deref(), work_tree)?;
    let loaded = load_from(source, &host, &Options::new(ChangeSpec::Auto), &overrides, None)?;

    let mut reruns = vec![Rerun::built_in(&loaded)];
    if review.reasons.iter().any(|reason| reason.is_of_a_scanner()) {
        // The operator named the file and the commit, and the name is signed.
        let consent = Consent { options, is_own_file: true, is_own_name: true, is_own_tree: true };
        let due = loaded.settings.due_scanners(review.model.is_some());
        for scanner in loaded.settings.setup.scanners.iter().filter(|scanner| due.contains(&scanner.name.as_str())) {
            reruns.push(Rerun::outside(scanner, &loaded, &consent)?);
        }
    }
    for mut rerun in reruns {
        rerun.findings.retain(|finding| !review.accepted.contains(&finding.fingerprint));
        if let Some(obstacle) = rerun.obstacle(&loaded) {
            result.add_doubt(obstacle);
        }
    }
    let lacks_policy = review.policy_sha256.is_some() && options.policy.is_none();
    let has_other_config = review.config_sha256 != loaded.settings.setup.loaded.record.sha256;
    if result.inconclusive && (lacks_policy || has_other_config) {
        result.add_doubt(say!(result.language, "attested-other-rules"));
    }
    Ok(())
}

/// Checks that the review was of this repository, under the expected policy and configuration.
///
/// A valid signature is not enough, because one key may sign for several repositories with different rules.
fn check_repository_and_rules(
    host: &Host,
    review: &Review,
    options: &VerifyOptions,
    result: &mut Verification,
) -> Result<(), Refusal> {
    let locale = result.language;
    if let Some((signed, here)) = review.subject.repository.as_deref().zip(host.repository_name())
        && signed.to_lowercase() != here.to_lowercase()
    {
        result.add_difference(say!(locale, "attested-elsewhere", signed = signed, here = here));
    }
    if let Some(folder) = &options.policy {
        let policy = Policy::file(&host.dir.join(folder))?;
        if review.policy_sha256 != Some(sha256_hex(policy.content)) {
            result.add_difference(say!(locale, "attested-other-policy"));
        }
    }
    if let Some(path) = &options.config {
        let config = ConfigFile::at(&host.dir, path)?;
        if review.config_sha256 != Some(sha256_hex(config.content)) {
            result.add_difference(say!(locale, "attested-other-config"));
        }
    }
    Ok(())
}

/// Says in one sentence what the attestation claims.
fn describe(review: &Review, locale: Locale) -> String {
    let repository = review.subject.repository.clone().unwrap_or_else(|| say!(locale, "attested-unnamed"));
    let checked_by = if review.scripted {
        say!(locale, "attested-scripted")
    } else {
        review.model.clone().unwrap_or_else(|| say!(locale, "attested-scanners"))
    };
    say!(locale, "attested", repository = repository, decision = review.decision.as_str(), checked = checked_by)
}
