//! Runs the scanners again, whatever a record says, and tells what keeps the change from passing today.

use assize_config::{BUILT_IN, OutsideScanner};
use assize_core::gate::Outcome;
use assize_core::{Finding, Locale, say};
use assize_host::Refusal;
use assize_review::Loaded;

use super::consent::Consent;
use super::result::label;

/// One scanner's second run.
pub(super) struct Rerun {
    pub(super) name: String,
    pub(super) findings: Vec<Finding>,
    /// Why it did not run to its end, as a message.
    pub(super) failure: Option<String>,
    /// Whether it has to find the same as before. A program or a registry's rules may have changed since.
    pub(super) is_repeatable: bool,
}

impl Rerun {
    pub(super) fn built_in(loaded: &Loaded) -> Self {
        Self::new(BUILT_IN, &loaded.scanners.rerun_built_in(), true, loaded.settings.locale())
    }

    /// A scanner that could not be started, for the reason in the message `key`.
    pub(super) fn not_run(name: &str, key: &str, locale: Locale) -> Self {
        let failure = say!(locale, "not-run-again", name = name, cause = say!(locale, key));
        Self { name: name.to_owned(), findings: Vec::new(), failure: Some(failure), is_repeatable: false }
    }

    pub(super) fn outside(scanner: &OutsideScanner, loaded: &Loaded, consent: &Consent<'_>) -> Result<Self, Refusal> {
        let locale = loaded.settings.locale();
        if let Some(key) = consent.objection(scanner, loaded)? {
            return Ok(Self::not_run(&scanner.name, key, locale));
        }
        Ok(Self::new(&scanner.name, &loaded.scanners.rerun_outside(scanner), scanner.is_self_contained(), locale))
    }

    fn new(name: &str, outcome: &Outcome, is_repeatable: bool, locale: Locale) -> Self {
        let failure = |cause: &str| say!(locale, "not-run-again", name = name, cause = cause);
        Self {
            name: name.to_owned(),
            findings: outcome.findings().to_vec(),
            failure: outcome.problem().map(|problem| failure(&problem.detail)),
            is_repeatable,
        }
    }

    /// Says why this scan does not let the change pass: a finding blocks, or the scan did not finish.
    pub(super) fn obstacle(&self, loaded: &Loaded) -> Option<String> {
        match self.findings.iter().find(|finding| loaded.gate.blocks(finding)) {
            Some(finding) => Some(say!(loaded.settings.locale(), "blocks-today", finding = label(finding))),
            None => self.failure.clone(),
        }
    }
}
