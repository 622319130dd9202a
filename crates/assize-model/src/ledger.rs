//! Records the tokens that a command's model calls use, and enforces `--max-cost`.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::prices::{PriceList, is_valid_amount};
use crate::{Call, Completion, Event, Model, ModelError, Reply, Request, SettingsError, Usage, lock};

/// Records every call that is made through it, from any thread.
/// [`Settings::ledger`](crate::Settings::ledger) creates one.
#[derive(Debug)]
pub struct Ledger {
    prices: PriceList,
    max_cost_usd: Option<f64>,
    state: Mutex<State>,
    /// Notified whenever a call ends and releases its reservation.
    released: Condvar,
}

/// The usage of one model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Account {
    /// The number of calls that were started, including failed ones. Retries do not count as separate calls.
    pub calls: u64,
    pub usage: Usage,
    /// The number of input tokens that were written to the provider's prompt cache.
    pub cache_write_tokens: u64,
}

#[derive(Debug, Default)]
struct State {
    /// The accounts by model name. They hold tokens instead of dollars, so that rounding errors do not accumulate.
    accounts: BTreeMap<String, Account>,
    /// The maximum cost of each call that is running.
    reserved_usd: Vec<f64>,
}

/// The money set aside for a running call. It is released on drop, so a panic in one thread does not block the others.
struct Reservation<'a> {
    ledger: &'a Ledger,
    usd: f64,
    /// The output limit that the amount covers.
    output_tokens: u64,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut state = lock(&self.ledger.state);
        if let Some(index) = state.reserved_usd.iter().position(|usd| *usd == self.usd) {
            state.reserved_usd.swap_remove(index);
        }
        self.ledger.released.notify_all();
    }
}

impl Account {
    /// Returns the usage that was added after the `earlier` snapshot of this account.
    #[must_use]
    pub fn since(&self, earlier: &Self) -> Self {
        let usage = Usage {
            input_tokens: self.usage.input_tokens.saturating_sub(earlier.usage.input_tokens),
            cached_tokens: self.usage.cached_tokens.saturating_sub(earlier.usage.cached_tokens),
            output_tokens: self.usage.output_tokens.saturating_sub(earlier.usage.output_tokens),
        };
        let cache_write_tokens = self.cache_write_tokens.saturating_sub(earlier.cache_write_tokens);
        Self { calls: self.calls.saturating_sub(earlier.calls), usage, cache_write_tokens }
    }

    fn record_usage(&mut self, completion: &Completion) {
        for reply in &completion.discarded {
            self.usage += reply.usage;
        }
        if let Ok(Reply { usage, .. }) | Err(ModelError::PromptTruncated { usage, .. }) = &completion.outcome {
            self.usage += *usage;
        }
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(completion.cache_write_tokens);
    }
}

impl Ledger {
    pub(crate) fn with_prices(prices: PriceList, max_cost_usd: Option<f64>) -> Result<Self, SettingsError> {
        if let Some(limit) = max_cost_usd {
            if !is_valid_amount(limit) {
                return Err(SettingsError(format!("--max-cost is {limit}; it must be an amount in USD, such as 0.50")));
            }
            if prices.default.is_none() {
                return Err(SettingsError(
                    "--max-cost needs the model's prices; set ASSIZE_PRICE_INPUT and ASSIZE_PRICE_OUTPUT \
                     to USD per million tokens"
                        .into(),
                ));
            }
        }
        Ok(Self { prices, max_cost_usd, state: Mutex::default(), released: Condvar::new() })
    }

    /// Reserves the maximum cost of the call, makes the call, and records what it used.
    pub fn call(&self, model: &dyn Model, request: Request<'_>, on_event: &dyn Fn(Event<'_>)) -> Completion {
        let reservation = match self.reserve(model, &request) {
            Ok(reservation) => reservation,
            Err(error) => return Completion::of(Err(error)),
        };
        let completion = model.call(Call { request, max_output_tokens: reservation.output_tokens, on_event });
        lock(&self.state).accounts.entry(model.name().to_owned()).or_default().record_usage(&completion);
        completion
    }

    /// Returns the account of each model that was called, by model name.
    pub fn accounts(&self) -> BTreeMap<String, Account> {
        lock(&self.state).accounts.clone()
    }

    /// Returns the total cost in USD of these models' accounts, or `None` if the prices are unknown.
    pub fn cost_of<'a>(&self, accounts: impl IntoIterator<Item = (&'a String, &'a Account)>) -> Option<f64> {
        self.prices.default?;
        let mut total_usd: f64 = 0.0;
        for (model, account) in accounts {
            let usd = self.prices.for_model(model)?.cost(account.usage, account.cache_write_tokens);
            total_usd = (total_usd + usd).min(f64::MAX);
        }
        Some(total_usd)
    }

    /// Returns what `usage` costs in USD on `model`, or `None` if the prices are unknown.
    pub fn price_for(&self, model: &str, usage: Usage) -> Option<f64> {
        Some(self.prices.for_model(model)?.cost(usage, 0))
    }

    /// Reserves the maximum cost of a call.
    /// Under a cost limit, this may lower the output limit, wait for other calls, or fail.
    fn reserve(&self, model: &dyn Model, request: &Request<'_>) -> Result<Reservation<'_>, ModelError> {
        let input_tokens = request.estimated_tokens();
        let max_cost = |output_tokens| {
            self.price_for(model.name(), Usage { input_tokens, cached_tokens: 0, output_tokens }).unwrap_or_default()
        };
        let mut output_tokens = model.max_output_tokens();
        let mut state = lock(&self.state);
        if let Some(limit_usd) = self.max_cost_usd {
            loop {
                let left_usd = (limit_usd - self.cost_of(&state.accounts).unwrap_or_default()).max(0.0);
                if max_cost(output_tokens) > left_usd {
                    output_tokens = model.min_output_tokens();
                }
                let needed_usd = max_cost(output_tokens);
                if needed_usd > left_usd {
                    return Err(ModelError::CostLimit { needed_usd, left_usd });
                }
                if needed_usd + state.reserved_usd.iter().sum::<f64>() <= left_usd {
                    break;
                }
                // A running call usually costs far less than it reserved, so waiting for it is likely to free enough.
                state = self.wait_for_release(state, request.deadline)?;
            }
        }
        let usd = max_cost(output_tokens);
        state.accounts.entry(model.name().to_owned()).or_default().calls += 1;
        state.reserved_usd.push(usd);
        Ok(Reservation { ledger: self, usd, output_tokens })
    }

    fn wait_for_release<'a>(
        &self,
        state: MutexGuard<'a, State>,
        deadline: Option<Instant>,
    ) -> Result<MutexGuard<'a, State>, ModelError> {
        let Some(deadline) = deadline else {
            return Ok(self.released.wait(state).unwrap_or_else(PoisonError::into_inner));
        };
        let time_left = deadline.checked_duration_since(Instant::now()).ok_or(ModelError::Deadline)?;
        let (state, _) = self.released.wait_timeout(state, time_left).unwrap_or_else(PoisonError::into_inner);
        Ok(state)
    }
}
