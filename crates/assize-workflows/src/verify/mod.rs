//! `assize verify`: is a saved record what it claims to be?

mod claims;
mod proof;
mod recount;
mod releases;
mod replay;
mod result;
mod subject;

use std::path::Path;

use assize_core::audit::Audit;
use assize_core::text::clip;
use assize_core::{Record, Redacted, say};
use assize_host::{Host, Refusal};
pub use proof::verify_attestation;
use releases::Release;
pub use result::Verification;
use subject::Subject;
pub use subject::VerifyOptions;

/// Checks a saved record. No model is asked.
pub fn verify(host: &Host, path: &Path, options: &VerifyOptions) -> Result<Verification, Refusal> {
    let (record, mut json) = assize_host::files::read_record_with_json(&host.dir.join(path))?;
    let locale = assize_config::language(&host.dir);
    let mut result = Verification::new(locale, subject(&record, locale));
    let mut versions = Vec::new();
    match &record {
        Record::Audit(audit) => versions.push(&audit.version),
        Record::Council(council) => versions.push(&council.version),
        Record::Run(run) => {
            versions.push(&run.council.version);
            versions.extend(run.review.iter().map(|review| &review.version));
        }
        Record::Pack(_) => {}
    }
    for version in versions {
        if Release::named(version).is_none() {
            result.doubt(say!(locale, "unknown-release", version = clip(version, 40), own = env!("CARGO_PKG_VERSION")));
            return Ok(result);
        }
    }

    match record {
        Record::Pack(saved) => assize_pack::verify(&saved, json["layers"].take(), &host.dir, locale)
            .into_iter()
            .for_each(|difference| result.differ(difference)),
        Record::Council(saved) => result.misstates(saved.misstated()),
        Record::Run(saved) => {
            result.unrepeated.extend(saved.review.is_none().then(|| say!(locale, "unrepeated-result")));
            result.misstates(saved.misstated());
            // The record lacks what was uncommitted before the mission, so its prompts cannot be made again.
            saved.review.iter().try_for_each(|review| audit(host, review, options, Depth::Recount, &mut result))?;
        }
        Record::Audit(saved) => {
            let depth = match Release::named(&saved.version) {
                Some(Release::This) => Depth::Repeat,
                _ => Depth::Recount,
            };
            audit(host, &saved, options, depth, &mut result)?;
        }
    }
    Ok(result)
}

/// How much of a review can be done again.
#[derive(Clone, Copy)]
enum Depth {
    /// All of it.
    Repeat,
    /// The scans and the decision, but not the prompts.
    Recount,
}

fn audit(
    host: &Host,
    saved: &Audit,
    options: &VerifyOptions,
    depth: Depth,
    result: &mut Verification,
) -> Result<(), Refusal> {
    let Some(recorded) = &saved.replay else {
        result.differ(say!(result.language, "replay-impossible"));
        return Ok(());
    };
    let mut subject = Subject::open(host, saved, recorded, options)?;
    // The record was read before the secrets of its change were known. Both sides of a comparison need the same hidden.
    let hidden_alike: Audit = Redacted::again(saved).map_err(|error| Refusal::Usage(error.to_string()))?;
    subject.saved = &hidden_alike;
    subject.recorded = hidden_alike.replay.as_ref().unwrap_or(recorded);
    let unchecked = result.clone();
    match depth {
        Depth::Repeat => {
            replay::check(&subject, result);
            if result.differences != unchecked.differences && subject.hinges_on_secrets() {
                *result = unchecked.clone();
                recount::check(&subject, result);
            }
        }
        Depth::Recount => recount::check(&subject, result),
    }
    // Which files needed no second reading, and which code was new, was told from that commit.
    if let Some(commit) = subject.missing_earlier_base().filter(|_| result.differences != unchecked.differences) {
        *result = unchecked.clone();
        result.doubt(say!(result.language, "verified-without-earlier-base", commit = clip(commit, 12)));
    }
    if subject.hides_paths_known_elsewhere() && result.differences != unchecked.differences {
        *result = unchecked.clone();
        result.doubt(say!(result.language, "verified-without-secrets"));
    }
    claims::check(&subject, options, result)
}

fn subject(record: &Record, locale: assize_core::Locale) -> String {
    match record {
        Record::Pack(pack) => {
            say!(locale, "verified-pack", id = pack.id.as_str(), count = pack.layers.l7.manifest.files.len())
        }
        Record::Council(council) => say!(locale, "verified-council", decision = council.decision.as_str()),
        Record::Run(run) => say!(locale, "verified-run", outcome = run.outcome.as_str()),
        Record::Audit(audit) => {
            let short = |id: &Option<String>| id.as_deref().map_or("-".to_owned(), |id| id.chars().take(12).collect());
            say!(
                locale,
                "verified-audit",
                kind = audit.change.kind.as_str(),
                base = short(&audit.change.base),
                head = short(&audit.change.head),
                decision = audit.gate.decision.as_str(),
                config = audit.config.source.as_str()
            )
        }
    }
}
