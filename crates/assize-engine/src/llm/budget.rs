//! What a model can take in, and what it has been paid.

use std::collections::BTreeSet;

use assize_core::audit::UsageRecord;
use assize_model::{Ledger, Model, Usage};

use crate::config::Config;

/// The input that a model's window takes beside its answer, if the window is known.
pub(crate) fn window(model: &dyn Model) -> Option<u64> {
    model.context_tokens().map(|tokens| tokens - model.max_output_tokens().min(tokens / 4))
}

/// The most tokens in a first prompt to a model with this `window`.
pub(crate) fn prompt_budget(config: &Config, window: Option<u64>) -> u64 {
    config.review.max_prompt_tokens.get().min(window.unwrap_or(u64::MAX))
}

/// Where a ledger stood at some moment.
pub(crate) struct UsageMark<'l> {
    ledger: &'l Ledger,
    usage: Usage,
    calls: u64,
}

impl<'l> UsageMark<'l> {
    pub(crate) fn now(ledger: &'l Ledger) -> Self {
        Self { ledger, usage: ledger.usage(), calls: ledger.calls() }
    }

    /// What `models` have used since.
    pub(crate) fn since(&self, models: &[&dyn Model]) -> UsageRecord {
        let now = self.ledger.usage();
        let used = Usage {
            input_tokens: now.input_tokens - self.usage.input_tokens,
            cached_tokens: now.cached_tokens - self.usage.cached_tokens,
            output_tokens: now.output_tokens - self.usage.output_tokens,
        };
        let names: BTreeSet<&str> = models.iter().map(|model| model.name()).collect();
        UsageRecord {
            model: Vec::from_iter(names).join(", "),
            scripted: models.iter().any(|model| model.is_scripted()),
            calls: self.ledger.calls() - self.calls,
            input_tokens: used.input_tokens,
            cached_tokens: used.cached_tokens,
            output_tokens: used.output_tokens,
            cost_usd: self.ledger.price(used).filter(|_| !models.is_empty()),
        }
    }
}
