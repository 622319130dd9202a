//! Runs the scanners again, whatever a record says, and tells what keeps the change from passing today.

use assize_config::{BUILT_IN, OutsideScanner};
use assize_core::gate::Outcome;
use assize_core::{Finding, Locale, say};
use assize_host::Refusal;
use assize_review::Loaded;

use super::options::VerifyOptions;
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

/// The layers of the configuration that something other than a record vouches for. Only these may start a program
/// or fetch rules, because a record could name any file, folder or commit as its configuration.
#[derive(Clone, Copy)]
pub(super) struct Confirmed {
    pub(super) policy: bool,
    pub(super) own: bool,
}

impl Confirmed {
    /// `is_operators_file` says whether the configuration in `loaded` is the file that `assize verify` was given.
    pub(super) fn of(loaded: &Loaded, options: &VerifyOptions, is_operators_file: bool) -> Result<Self, Refusal> {
        let repository = loaded.change.repository();
        let own = match (loaded.change.git.trusted, &options.base) {
            _ if loaded.settings.setup.loaded.operators_text.is_some() => is_operators_file,
            (Some(commit), Some(base)) => repository.is_in_history(commit, base)?,
            (Some(commit), None) => repository.is_on_default_branch(commit)?,
            (None, _) => false,
        };
        Ok(Self { policy: options.policy.is_some(), own })
    }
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

    pub(super) fn outside(scanner: &OutsideScanner, loaded: &Loaded, confirmed: Confirmed) -> Self {
        let locale = loaded.settings.locale();
        if !scanner.is_self_contained() {
            if scanner.is_of_policy && !confirmed.policy {
                return Self::not_run(&scanner.name, "unconfirmed-policy", locale);
            }
            if !scanner.is_of_policy && !confirmed.own {
                let is_a_file = loaded.settings.setup.loaded.operators_text.is_some();
                let key = if is_a_file { "unconfirmed-file" } else { "unconfirmed-base" };
                return Self::not_run(&scanner.name, key, locale);
            }
        }
        Self::new(&scanner.name, &loaded.scanners.rerun_outside(scanner), scanner.is_self_contained(), locale)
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
