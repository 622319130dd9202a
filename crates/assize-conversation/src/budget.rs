//! What a model can take in, and what it has been paid.

use std::collections::{BTreeMap, BTreeSet};

use assize_config::Config;
use assize_core::audit::UsageRecord;
use assize_model::{Account, Ledger, Model, Usage};

/// The input that a model's window takes beside its answer, if the window is known.
pub fn window(model: &dyn Model) -> Option<u64> {
    model.context_tokens().map(|tokens| tokens - model.max_output_tokens().min(tokens / 4))
}

/// The most tokens in a first prompt to a model with this `window`.
pub fn prompt_budget(config: &Config, window: Option<u64>) -> u64 {
    config.review.max_prompt_tokens.get().min(window.unwrap_or(u64::MAX))
}

/// Where a ledger stood at some moment.
pub struct UsageMark<'l> {
    ledger: &'l Ledger,
    accounts: BTreeMap<String, Account>,
}

impl<'l> UsageMark<'l> {
    pub fn now(ledger: &'l Ledger) -> Self {
        Self { ledger, accounts: ledger.accounts() }
    }

    /// All that was used since, under the names of `models` and of the `fallbacks` that stood in for them.
    pub fn since(&self, models: &[&dyn Model], fallbacks: &[String]) -> UsageRecord {
        let names: BTreeSet<&str> = models.iter().map(|model| model.name()).collect();
        let total = self.record(&self.added());
        UsageRecord {
            model: model_names(names, fallbacks),
            scripted: models.iter().any(|model| model.is_scripted()),
            cost_usd: total.cost_usd.filter(|_| !models.is_empty()),
            ..total
        }
    }

    /// What each model has used since, if several were called.
    pub fn by_model(&self) -> Vec<UsageRecord> {
        let added = self.added();
        let share = |(model, account): &(String, Account)| UsageRecord {
            model: model.clone(),
            ..self.record(&[(model.clone(), *account)])
        };
        added.iter().filter(|_| added.len() > 1).map(share).collect()
    }

    fn added(&self) -> Vec<(String, Account)> {
        let added = |(model, now): (String, Account)| {
            let account = now.since(&self.accounts.get(&model).copied().unwrap_or_default());
            (account.calls > 0).then_some((model, account))
        };
        self.ledger.accounts().into_iter().filter_map(added).collect()
    }

    fn record(&self, accounts: &[(String, Account)]) -> UsageRecord {
        let mut usage = Usage::default();
        accounts.iter().for_each(|(_, account)| usage += account.usage);
        UsageRecord {
            calls: accounts.iter().map(|(_, account)| account.calls).sum(),
            input_tokens: usage.input_tokens,
            cached_tokens: usage.cached_tokens,
            output_tokens: usage.output_tokens,
            cost_usd: self.ledger.cost_of(accounts.iter().map(|(model, account)| (model, account))),
            ..UsageRecord::default()
        }
    }
}

/// A record's name for the models that were asked.
pub fn model_names<'n>(models: impl IntoIterator<Item = &'n str>, fallbacks: &'n [String]) -> String {
    let mut names = Vec::from_iter(models);
    for fallback in fallbacks {
        if !names.contains(&fallback.as_str()) {
            names.push(fallback);
        }
    }
    names.join(", ")
}
