//! Reads the models' prices from the operator's variables, and computes the cost of token usage.

use std::collections::BTreeMap;

use crate::variable::{Lookup, Variable};
use crate::{SettingsError, Usage};

/// What most providers charge for reading from their prompt cache, as a multiple of the input price.
const CACHE_READ_FACTOR: f64 = 0.1;
/// What most providers charge for writing to their prompt cache, as a multiple of the input price.
const CACHE_WRITE_FACTOR: f64 = 1.25;

/// One model's prices, in US dollars per million tokens.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prices {
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
}

impl Prices {
    fn new(input: f64, output: f64, cache_read: Option<f64>, cache_write: Option<f64>) -> Self {
        Self {
            input,
            output,
            cache_read: cache_read.unwrap_or(input * CACHE_READ_FACTOR),
            cache_write: cache_write.unwrap_or(input * CACHE_WRITE_FACTOR),
        }
    }

    /// Returns the cost in USD. `cache_write_tokens` are part of the input tokens in `usage`.
    pub fn cost(&self, usage: Usage, cache_write_tokens: u64) -> f64 {
        let read = usage.cached_tokens.min(usage.input_tokens);
        let written = cache_write_tokens.min(usage.input_tokens - read);
        let charges = [
            (usage.input_tokens - read - written, self.input),
            (read, self.cache_read),
            (written, self.cache_write),
            (usage.output_tokens, self.output),
        ];
        (charges.iter().map(|(tokens, usd)| *tokens as f64 * usd).sum::<f64>() / 1e6).min(f64::MAX)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct PriceList {
    /// The prices of a model that `ASSIZE_PRICES` does not list.
    pub default: Option<Prices>,
    by_model: BTreeMap<String, Prices>,
}

impl PriceList {
    pub fn from_variables(lookup: Lookup<'_>) -> Result<Self, SettingsError> {
        let default = read_default_prices(lookup)?;
        let mut by_model = BTreeMap::new();
        for entry in Variable::read(lookup, &["ASSIZE_PRICES"]).items() {
            let Some((model, prices)) = parse_entry(entry) else {
                return Err(SettingsError(format!(
                    "ASSIZE_PRICES holds {entry:?}; write MODEL=INPUT/OUTPUT or MODEL=INPUT/OUTPUT/CACHE_READ/CACHE_WRITE, \
                     in USD per million tokens"
                )));
            };
            by_model.insert(model, prices);
        }
        Ok(Self { default, by_model })
    }

    pub fn for_model(&self, model: &str) -> Option<Prices> {
        self.by_model.get(model).copied().or(self.default)
    }
}

/// Reads the four `ASSIZE_PRICE_*` variables.
fn read_default_prices(lookup: Lookup<'_>) -> Result<Option<Prices>, SettingsError> {
    let price = |name| {
        Variable::read(lookup, &[name]).parse("USD per million tokens, such as 2.5", |usd: &f64| is_valid_amount(*usd))
    };
    let cache_read = price("ASSIZE_PRICE_CACHE_READ")?;
    let cache_write = price("ASSIZE_PRICE_CACHE_WRITE")?;
    match (price("ASSIZE_PRICE_INPUT")?, price("ASSIZE_PRICE_OUTPUT")?) {
        (Some(input), Some(output)) => Ok(Some(Prices::new(input, output, cache_read, cache_write))),
        (None, None) if cache_read.is_none() && cache_write.is_none() => Ok(None),
        (None, None) => Err(SettingsError("a cache price needs ASSIZE_PRICE_INPUT and ASSIZE_PRICE_OUTPUT".into())),
        _ => Err(SettingsError(
            "only one of ASSIZE_PRICE_INPUT and ASSIZE_PRICE_OUTPUT is set; set both or neither".into(),
        )),
    }
}

/// Parses an entry of `ASSIZE_PRICES`, such as `small=1/2` or `large=3/15/0.3/3.75`.
fn parse_entry(entry: &str) -> Option<(String, Prices)> {
    let (model, amounts) = entry.rsplit_once('=')?;
    let parse_amount = |text: &str| text.trim().parse().ok().filter(|usd| is_valid_amount(*usd));
    let amounts: Vec<f64> = amounts.split('/').map(parse_amount).collect::<Option<_>>()?;
    let prices = match amounts[..] {
        [input, output] => Prices::new(input, output, None, None),
        [input, output, cache_read] => Prices::new(input, output, Some(cache_read), None),
        [input, output, cache_read, cache_write] => Prices::new(input, output, Some(cache_read), Some(cache_write)),
        _ => return None,
    };
    Some((model.trim().to_owned(), prices))
}

pub(crate) fn is_valid_amount(usd: f64) -> bool {
    usd.is_finite() && usd >= 0.0
}
