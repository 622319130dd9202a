//! `assize verify`: checks that a saved record is what it claims to be.
//!
//! A pack is compared with the files on disk. The votes of a council or a mission are counted again. An audit takes
//! the most work: start reading at `audit.rs`.

mod answers;
mod attestation;
mod audit;
mod change;
mod claims;
mod config;
mod consent;
mod coverage;
mod options;
mod proofs;
mod recount;
mod release;
mod reloaded;
mod replay;
mod rerun;
mod rescan;
mod result;

use std::path::Path;

use assize_core::text::clip;
use assize_core::{Locale, Record, say};
use assize_host::{Host, Refusal};
pub use attestation::verify_attestation;
use audit::Method;
pub use options::VerifyOptions;
use release::Release;
pub use result::Verification;

/// Checks the record at `path`. No model is called.
pub fn verify(host: &Host, path: &Path, options: &VerifyOptions) -> Result<Verification, Refusal> {
    let (record, mut json) = assize_host::files::read_record_with_json(&host.dir.join(path))?;
    let locale = assize_config::language(&host.dir);
    let mut result = Verification::new(locale, describe(&record, locale));
    if let Some(version) = versions(&record).into_iter().find(|version| Release::named(version) == Release::Unknown) {
        result.add_doubt(say!(locale, "unknown-release", version = clip(version, 40), own = env!("CARGO_PKG_VERSION")));
        return Ok(result);
    }

    match record {
        Record::Pack(pack) => {
            for difference in assize_pack::verify(&pack, json["layers"].take(), &host.dir, locale) {
                result.add_difference(difference);
            }
        }
        Record::Council(council) => result.add_misstated_fields(council.misstated()),
        Record::Run(run) => {
            result.add_misstated_fields(run.misstated());
            match &run.review {
                // The record lacks the work that was uncommitted before the mission, so the prompts cannot be rebuilt.
                Some(review) => audit::check(host, review, run.start.as_ref(), options, Method::Recount, &mut result)?,
                None if run.exit_code() == 0 && (run.validate || run.validation.is_some()) => {
                    result.add_doubt(say!(locale, "review-not-recorded"));
                }
                None => result.unrepeated.push(say!(locale, "unrepeated-result")),
            }
        }
        Record::Audit(saved) => {
            // Another release may have written different prompts.
            let method = match Release::named(&saved.version) {
                Release::This => Method::Replay,
                _ => Method::Recount,
            };
            audit::check(host, &saved, None, options, method, &mut result)?;
        }
    }
    Ok(result)
}

/// Lists the releases of Assize that wrote the parts of `record`.
fn versions(record: &Record) -> Vec<&str> {
    match record {
        Record::Audit(audit) => vec![&audit.version],
        Record::Council(council) => vec![&council.version],
        Record::Run(run) => match &run.review {
            Some(review) => vec![&run.council.version, &review.version],
            None => vec![&run.council.version],
        },
        Record::Pack(_) => Vec::new(),
    }
}

/// Says in one sentence what `record` claims.
fn describe(record: &Record, locale: Locale) -> String {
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
