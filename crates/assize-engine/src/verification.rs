//! `assize verify`: is a saved record what it claims to be?

use std::path::Path;

use assize_core::{Locale, say};
use serde::Serialize;

use crate::{Host, Record, Refusal, pack, review};

/// What checking a record showed.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    pub language: Locale,
    /// What was checked, in a sentence.
    pub subject: String,
    /// Empty if the record holds.
    pub differences: Vec<String>,
}

/// Checks a saved record. No model is asked. `policy` is where an audit's central policy is now, if it has moved.
pub fn verify(host: &Host, path: &Path, policy: Option<&Path>) -> Result<Verification, Refusal> {
    let (record, mut json) = Record::open_with_json(&host.dir.join(path))?;
    let language = crate::config::language(&host.dir);
    let misstated =
        |fields: Vec<&str>| fields.into_iter().map(|field| say!(language, "misstated", field = field)).collect();
    let (subject, differences) = match record {
        Record::Pack(saved) => {
            let subject =
                say!(language, "verified-pack", id = saved.id.as_str(), count = saved.layers.l7.manifest.files.len());
            (subject, pack::verify(&saved, json["layers"].take(), &host.dir, language))
        }
        Record::Council(saved) => {
            (say!(language, "verified-council", decision = saved.decision.as_str()), misstated(saved.misstated()))
        }
        Record::Run(saved) => {
            (say!(language, "verified-run", outcome = saved.outcome.as_str()), misstated(saved.misstated()))
        }
        Record::Audit(saved) => {
            let subject = say!(
                language,
                "verified-audit",
                decision = saved.gate.decision.as_str(),
                config = saved.config.source.as_str()
            );
            (subject, review::replay(host, &saved, policy, language)?)
        }
    };
    Ok(Verification { language, subject, differences })
}
