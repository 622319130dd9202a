//! Whether an attestation proves that a commit passed.

use std::path::Path;

use assize_config::{ConfigFile, Policy};
use assize_core::text::clip;
use assize_core::{Locale, say, sha256_hex};
use assize_git::{Landing, Repository};
use assize_host::{Host, Refusal};

use super::result::Verification;
use super::subject::VerifyOptions;
use crate::attestation::{Envelope, PublicKey, Review, Unopened};

/// Checks that the attestation at `path` is signed with `key`, let its change through, and that `commit` makes that change.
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
            result.differ(match unopened {
                Unopened::Damaged(cause) => say!(locale, "attested-damaged", cause = clip(&cause, 200)),
                Unopened::NotSigned => say!(locale, "attested-unsigned"),
            });
            return Ok(result);
        }
    };
    let mut result = Verification::new(locale, described(&review, locale));
    if review.exit_code != 0 {
        result.differ(say!(locale, "attested-stopped", code = review.exit_code));
    }
    check_setting(host, &review, options, &mut result)?;
    let landing =
        review.imprint().map(|change| Repository::discover(&host.dir, host.deadline)?.landing(commit, &change));
    match landing.transpose()? {
        Some(Landing::Same { base, commit }) => {
            let range = base.map_or(format!("{commit:.12}"), |base| format!("{base:.12}..{commit:.12}"));
            result.subject = say!(locale, "attested-landed", review = result.subject.as_str(), range = range);
        }
        Some(Landing::Unknown) => {
            result.differ(say!(locale, "attested-no-base", commit = commit, base = review.base.unwrap_or_default()))
        }
        _ => result.differ(say!(locale, "attested-other-change", commit = commit)),
    }
    Ok(result)
}

/// One key may sign for repositories under different rules.
fn check_setting(
    host: &Host,
    review: &Review,
    given: &VerifyOptions,
    result: &mut Verification,
) -> Result<(), Refusal> {
    let locale = result.language;
    if let Some((signed, here)) = review.subject.repository.as_deref().zip(host.repository_name())
        && signed.to_lowercase() != here.to_lowercase()
    {
        result.differ(say!(locale, "attested-elsewhere", signed = signed, here = here));
    }
    let policy = given.policy.as_ref().map(|folder| Policy::file(&host.dir.join(folder))).transpose()?;
    let config = given.config.as_ref().map(|path| ConfigFile::at(&host.dir, path)).transpose()?;
    for (file, signed, key) in [
        (policy, &review.policy_sha256, "attested-other-policy"),
        (config, &review.config_sha256, "attested-other-config"),
    ] {
        if file.is_some_and(|file| Some(sha256_hex(file.content)) != *signed) {
            result.differ(say!(locale, key));
        }
    }
    Ok(())
}

fn described(review: &Review, locale: Locale) -> String {
    let repository = review.subject.repository.clone().unwrap_or_else(|| say!(locale, "attested-unnamed"));
    let checked = match &review.model {
        _ if review.scripted => say!(locale, "attested-scripted"),
        Some(model) => model.clone(),
        None => say!(locale, "attested-scanners"),
    };
    say!(locale, "attested", repository = repository, decision = review.decision.as_str(), checked = checked)
}
