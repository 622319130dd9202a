//! What the calls of one command used, and the cap on their cost.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::settings::is_amount;
use crate::{Model, ModelError, Reply, Request, SettingsError, Usage};

/// US dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
}

/// Counts every call made through it, from any thread.
#[derive(Debug)]
pub struct Ledger {
    prices: Option<Prices>,
    max_cost_usd: Option<f64>,
    books: Mutex<Books>,
    settled: Condvar,
}

#[derive(Debug, Default)]
struct Books {
    used: Usage,
    calls: u64,
    /// The reservations of the calls in flight, in tokens, so that no rounding error builds up.
    reserved: Vec<Usage>,
}

/// Settles when dropped, so that a panic in one thread does not leave the others waiting.
struct Reservation<'a> {
    ledger: &'a Ledger,
    reserved: Usage,
    used: Usage,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut books = self.ledger.books();
        books.used += self.used;
        if let Some(index) = books.reserved.iter().position(|reserved| *reserved == self.reserved) {
            books.reserved.swap_remove(index);
        }
        self.ledger.settled.notify_all();
    }
}

impl Ledger {
    /// A cap needs prices.
    pub fn new(prices: Option<Prices>, max_cost_usd: Option<f64>) -> Result<Self, SettingsError> {
        let problem = match (prices, max_cost_usd) {
            (_, Some(cap)) if !is_amount(cap) => {
                format!("--max-cost is {cap}; it must be an amount in USD, such as 0.50")
            }
            (Some(prices), _) if !is_amount(prices.input) || !is_amount(prices.output) => {
                "a price must be USD per million tokens, 0 or more".into()
            }
            (None, Some(_)) => "--max-cost needs the model's prices; set ASSIZE_PRICE_INPUT and ASSIZE_PRICE_OUTPUT \
                                to USD per million tokens"
                .into(),
            _ => return Ok(Self { prices, max_cost_usd, books: Mutex::default(), settled: Condvar::new() }),
        };
        Err(SettingsError(problem))
    }

    /// Reserves the most that the call may cost, makes it, and books what it used.
    pub fn complete(&self, model: &dyn Model, request: Request<'_>) -> Result<Reply, ModelError> {
        let input_tokens = request.estimated_tokens();
        let most = Usage { input_tokens, cached_tokens: 0, output_tokens: model.max_output_tokens() };
        let mut reservation = self.reserve(most, request.deadline)?;
        let outcome = model.complete(request);
        if let Ok(Reply { usage, .. }) | Err(ModelError::PromptTruncated { usage, .. }) = &outcome {
            reservation.used = *usage;
        }
        outcome
    }

    /// The sum over all settled calls.
    pub fn usage(&self) -> Usage {
        self.books().used
    }

    /// The calls begun, failed ones included. Retries are part of their call.
    pub fn calls(&self) -> u64 {
        self.books().calls
    }

    /// The cost so far, if prices are known.
    pub fn cost_usd(&self) -> Option<f64> {
        self.price(self.usage())
    }

    /// What `usage` costs, if prices are known. Cached tokens count at the input price.
    pub fn price(&self, usage: Usage) -> Option<f64> {
        let Prices { input, output } = self.prices?;
        Some(((usage.input_tokens as f64 * input + usage.output_tokens as f64 * output) / 1e6).min(f64::MAX))
    }

    fn reserve(&self, most: Usage, deadline: Option<Instant>) -> Result<Reservation<'_>, ModelError> {
        let price = |usage| self.price(usage).unwrap_or_default();
        let mut books = self.books();
        while let Some(cap) = self.max_cost_usd {
            let needed_usd = price(most);
            let left_usd = (cap - price(books.used)).max(0.0);
            if needed_usd > left_usd {
                return Err(ModelError::CostLimit { needed_usd, left_usd });
            }
            if needed_usd + books.reserved.iter().copied().map(price).sum::<f64>() <= left_usd {
                break;
            }
            // A call in flight usually costs far less than it reserved.
            books = match deadline {
                None => self.settled.wait(books).unwrap_or_else(PoisonError::into_inner),
                Some(deadline) => {
                    let left = deadline.checked_duration_since(Instant::now()).ok_or(ModelError::Deadline)?;
                    self.settled.wait_timeout(books, left).unwrap_or_else(PoisonError::into_inner).0
                }
            };
        }
        books.calls += 1;
        books.reserved.push(most);
        Ok(Reservation { ledger: self, reserved: most, used: Usage::default() })
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
