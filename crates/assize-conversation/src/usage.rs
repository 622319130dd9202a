//! Totals the tokens and the money that one piece of work spent on models.

use std::collections::{BTreeMap, BTreeSet};

use assize_core::usage::UsageRecord;
use assize_model::{Account, Ledger, Model, Usage};

/// A snapshot of a ledger, from which later usage is measured.
pub struct UsageMark<'l> {
    ledger: &'l Ledger,
    accounts: BTreeMap<String, Account>,
}

impl<'l> UsageMark<'l> {
    pub fn now(ledger: &'l Ledger) -> Self {
        Self { ledger, accounts: ledger.accounts() }
    }

    /// Returns the total usage since the mark, labelled with the names of `models` and of the `fallbacks` used.
    pub fn since(&self, models: &[&dyn Model], fallbacks: &[String]) -> UsageRecord {
        let names: BTreeSet<&str> = models.iter().map(|model| model.name()).collect();
        let total = self.total(&self.accounts_since());
        UsageRecord {
            model: model_names(names, fallbacks),
            scripted: models.iter().any(|model| model.is_scripted()),
            cost_usd: if models.is_empty() { None } else { total.cost_usd },
            ..total
        }
    }

    /// Returns each model's usage since the mark. The list is empty unless several models were called.
    pub fn by_model(&self) -> Vec<UsageRecord> {
        let accounts = self.accounts_since();
        if accounts.len() <= 1 {
            return Vec::new();
        }
        let usage_of = |(model, account): (String, Account)| UsageRecord {
            model: model.clone(),
            ..self.total(&[(model, account)])
        };
        accounts.into_iter().map(usage_of).collect()
    }

    /// Returns what was added to the account of each model that has been called since the mark.
    fn accounts_since(&self) -> Vec<(String, Account)> {
        let mut accounts = Vec::new();
        for (model, current) in self.ledger.accounts() {
            let at_mark = self.accounts.get(&model).copied().unwrap_or_default();
            let added = current.since(&at_mark);
            if added.calls > 0 {
                accounts.push((model, added));
            }
        }
        accounts
    }

    fn total(&self, accounts: &[(String, Account)]) -> UsageRecord {
        let mut usage = Usage::default();
        for (_, account) in accounts {
            usage += account.usage;
        }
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

/// Joins the names of the models, and of the fallbacks that are not among them, for a record's `model` field.
pub fn model_names<'n>(models: impl IntoIterator<Item = &'n str>, fallbacks: &'n [String]) -> String {
    let mut names = Vec::from_iter(models);
    for fallback in fallbacks {
        if !names.contains(&fallback.as_str()) {
            names.push(fallback);
        }
    }
    names.join(", ")
}
