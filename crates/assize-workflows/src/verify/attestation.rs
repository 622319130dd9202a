//! Checks that a signed attestation proves that a commit passed review.

use std::path::Path;

use assize_config::{ConfigFile, Policy};
use assize_core::text::clip;
use assize_core::{Locale, say, sha256_hex};
use assize_git::{Landing, Repository};
use assize_host::{Host, Refusal};

use super::options::VerifyOptions;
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
    let landing = match review.fingerprint_of_change() {
        Some(change) => Some(Repository::discover(&host.dir, host.deadline)?.landing(commit, &change)?),
        None => None,
    };
    match landing {
        Some(Landing::Same { base, commit }) => {
            let range = base.map_or(format!("{commit:.12}"), |base| format!("{base:.12}..{commit:.12}"));
            result.subject = say!(locale, "attested-landed", review = result.subject.as_str(), range = range);
        }
        Some(Landing::Unknown) => result.add_difference(say!(
            locale,
            "attested-no-base",
            commit = commit,
            base = review.base.unwrap_or_default()
        )),
        _ => result.add_difference(say!(locale, "attested-other-change", commit = commit)),
    }
    Ok(result)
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
