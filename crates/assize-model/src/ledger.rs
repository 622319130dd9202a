//! What the calls of one command used, and the cap on their cost.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Instant;

use crate::prices::{PriceList, is_amount};
use crate::{Call, Completion, Event, Model, ModelError, Prices, Reply, Request, SettingsError, Usage, lock};

/// Counts every call made through it, from any thread.
#[derive(Debug)]
pub struct Ledger {
    prices: PriceList,
    max_cost_usd: Option<f64>,
    books: Mutex<Books>,
    settled: Condvar,
}

/// What one model has used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Account {
    /// The calls begun, failed ones included. Retries are part of their call.
    pub calls: u64,
    pub usage: Usage,
    /// The input tokens that went into the provider's cache.
    pub cache_write_tokens: u64,
}

#[derive(Debug, Default)]
struct Books {
    /// By the model's name. They hold tokens, so that no rounding error builds up.
    accounts: BTreeMap<String, Account>,
    /// The most that each call in flight may cost.
    reserved_usd: Vec<f64>,
}

/// Is given back when dropped, so that a panic in one thread does not leave the others waiting.
struct Reservation<'a> {
    ledger: &'a Ledger,
    usd: f64,
    output_tokens: u64,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut books = lock(&self.ledger.books);
        if let Some(index) = books.reserved_usd.iter().position(|usd| *usd == self.usd) {
            books.reserved_usd.swap_remove(index);
        }
        self.ledger.settled.notify_all();
    }
}

impl Account {
    /// What was added after `earlier`.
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

    fn book(&mut self, completion: &Completion) {
        completion.discarded.iter().for_each(|reply| self.usage += reply.usage);
        if let Ok(Reply { usage, .. }) | Err(ModelError::PromptTruncated { usage, .. }) = &completion.outcome {
            self.usage += *usage;
        }
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(completion.cache_write_tokens);
    }
}

impl Ledger {
    /// A ledger in which all models cost the same. A cap needs prices.
    pub fn new(prices: Option<Prices>, max_cost_usd: Option<f64>) -> Result<Self, SettingsError> {
        if prices.is_some_and(|prices| !is_amount(prices.input) || !is_amount(prices.output)) {
            return Err(SettingsError("a price must be USD per million tokens, 0 or more".into()));
        }
        Self::with_list(PriceList::flat(prices), max_cost_usd)
    }

    pub(crate) fn with_list(prices: PriceList, max_cost_usd: Option<f64>) -> Result<Self, SettingsError> {
        let problem = match max_cost_usd {
            Some(cap) if !is_amount(cap) => format!("--max-cost is {cap}; it must be an amount in USD, such as 0.50"),
            Some(_) if prices.usual.is_none() => {
                "--max-cost needs the model's prices; set ASSIZE_PRICE_INPUT and ASSIZE_PRICE_OUTPUT \
                 to USD per million tokens"
                    .into()
            }
            _ => return Ok(Self { prices, max_cost_usd, books: Mutex::default(), settled: Condvar::new() }),
        };
        Err(SettingsError(problem))
    }

    /// As [`Ledger::call`], with no progress and only the outcome.
    pub fn complete(&self, model: &dyn Model, request: Request<'_>) -> Result<Reply, ModelError> {
        self.call(model, request, &|_| {}).outcome
    }

    /// Reserves the most that the call may cost, makes it, and books what it used.
    pub fn call(&self, model: &dyn Model, request: Request<'_>, on_event: &dyn Fn(Event<'_>)) -> Completion {
        let reservation = match self.reserve(model, &request) {
            Ok(reservation) => reservation,
            Err(error) => return Completion::of(Err(error)),
        };
        let completion = model.call(Call { request, max_output_tokens: reservation.output_tokens, on_event });
        lock(&self.books).accounts.entry(model.name().to_owned()).or_default().book(&completion);
        completion
    }

    /// What each model that was called has used, by its name.
    pub fn accounts(&self) -> BTreeMap<String, Account> {
        lock(&self.books).accounts.clone()
    }

    /// The sum over all settled calls.
    pub fn usage(&self) -> Usage {
        let mut total = Usage::default();
        self.accounts().values().for_each(|account| total += account.usage);
        total
    }

    /// The calls begun, failed ones included. Retries are part of their call.
    pub fn calls(&self) -> u64 {
        self.accounts().values().map(|account| account.calls).sum()
    }

    /// The cost so far, if prices are known.
    pub fn cost_usd(&self) -> Option<f64> {
        self.cost_of(&self.accounts())
    }

    /// What these models' accounts cost, if prices are known.
    pub fn cost_of<'a>(&self, accounts: impl IntoIterator<Item = (&'a String, &'a Account)>) -> Option<f64> {
        self.prices.usual?;
        let cost = |(model, account): (&String, &Account)| {
            self.prices.of(model).map_or(0.0, |tariff| tariff.cost(account.usage, account.cache_write_tokens))
        };
        Some(accounts.into_iter().map(cost).fold(0.0, |sum, usd| (sum + usd).min(f64::MAX)))
    }

    /// What `usage` costs on a model that has no prices of its own, if prices are known.
    pub fn price(&self, usage: Usage) -> Option<f64> {
        Some(self.prices.usual?.cost(usage, 0))
    }

    /// What `usage` costs on `model`, if prices are known.
    pub fn price_for(&self, model: &str, usage: Usage) -> Option<f64> {
        Some(self.prices.of(model)?.cost(usage, 0))
    }

    fn reserve(&self, model: &dyn Model, request: &Request<'_>) -> Result<Reservation<'_>, ModelError> {
        let input_tokens = request.estimated_tokens();
        let price = |output_tokens| {
            self.price_for(model.name(), Usage { input_tokens, cached_tokens: 0, output_tokens }).unwrap_or_default()
        };
        let mut output_tokens = model.max_output_tokens();
        let mut books = lock(&self.books);
        while let Some(cap) = self.max_cost_usd {
            let left_usd = (cap - self.cost_of(&books.accounts).unwrap_or_default()).max(0.0);
            if price(output_tokens) > left_usd {
                output_tokens = model.least_output_tokens();
            }
            let needed_usd = price(output_tokens);
            if needed_usd > left_usd {
                return Err(ModelError::CostLimit { needed_usd, left_usd });
            }
            if needed_usd + books.reserved_usd.iter().sum::<f64>() <= left_usd {
                break;
            }
            // A call in flight usually costs far less than it reserved.
            books = match request.deadline {
                None => self.settled.wait(books).unwrap_or_else(PoisonError::into_inner),
                Some(deadline) => {
                    let left = deadline.checked_duration_since(Instant::now()).ok_or(ModelError::Deadline)?;
                    self.settled.wait_timeout(books, left).unwrap_or_else(PoisonError::into_inner).0
                }
            };
        }
        let usd = price(output_tokens);
        books.accounts.entry(model.name().to_owned()).or_default().calls += 1;
        books.reserved_usd.push(usd);
        Ok(Reservation { ledger: self, usd, output_tokens })
    }
}
