//! Tests cost accounting and the cost limit.

use assize_model::{Ledger, Model, ModelError, Reply, Settings, SettingsError};
use serde_json::json;

use crate::support::{Mock, answer, completion, model_at, request, settings, user};

/// Charges one dollar for each thousand output tokens, so a call reserves $25, or $8.192 where that does not fit.
fn capped_ledger(max_cost_usd: f64) -> Result<Ledger, SettingsError> {
    settings(&[("ASSIZE_PRICE_INPUT", "0"), ("ASSIZE_PRICE_OUTPUT", "1000")])?.ledger(Some(max_cost_usd))
}

fn say_hi(ledger: &Ledger, model: &dyn Model) -> Result<Reply, ModelError> {
    ledger.call(model, request(&[user("Hi")]), &|_| {}).outcome
}

fn cost_usd(ledger: &Ledger) -> Option<f64> {
    ledger.cost_of(&ledger.accounts())
}

fn calls(ledger: &Ledger) -> u64 {
    ledger.accounts().values().map(|account| account.calls).sum()
}

fn spending(output_tokens: u64) -> Mock {
    let mut body = completion("ok");
    body["usage"] = json!({"completion_tokens": output_tokens});
    Mock::new(&[answer(200, body)])
}

/// Starts eight calls at once, and returns how many succeed.
fn race(ledger: &Ledger, mock: &Mock) -> usize {
    let model = mock.model("openai");
    std::thread::scope(|scope| {
        let threads = [(); 8].map(|()| scope.spawn(|| say_hi(ledger, &*model).is_ok()));
        threads.into_iter().map(|thread| usize::from(thread.join().unwrap())).sum()
    })
}

#[test]
fn a_cap_needs_prices_and_an_amount() {
    assert!(Settings::default().ledger(Some(1.0)).is_err());
    assert!([f64::NAN, f64::INFINITY, -1.0].into_iter().all(|cap| capped_ledger(cap).is_err()));
    assert_eq!(cost_usd(&Settings::default().ledger(None).unwrap()), None);
}

#[test]
fn a_call_that_cannot_be_paid_for_is_not_made() {
    let ledger = capped_ledger(8.0).unwrap();
    let mock = spending(1);
    let error = say_hi(&ledger, &*mock.model("openai")).unwrap_err();
    assert_eq!(error, ModelError::CostLimit { needed_usd: 8.192, left_usd: 8.0 });
    assert!(mock.seen().is_empty() && calls(&ledger) == 0);
}

#[test]
fn threads_wait_for_each_other_and_never_overspend() {
    let ledger = capped_ledger(10.0).unwrap();
    assert_eq!((race(&ledger, &spending(125)), cost_usd(&ledger)), (8, Some(1.0)));
    let ledger = capped_ledger(20.0).unwrap();
    assert_eq!((race(&ledger, &spending(8000)), cost_usd(&ledger)), (2, Some(16.0)));
}

#[test]
fn a_failed_call_frees_its_reservation() {
    let ledger = capped_ledger(10.0).unwrap();
    assert_eq!((race(&ledger, &Mock::new(&[answer(401, "")])), calls(&ledger), cost_usd(&ledger)), (0, 8, Some(0.0)));
}

#[test]
fn a_cap_lowers_the_output_limit_of_a_call_that_would_not_fit() {
    let mock = spending(1);
    let model = mock.model("openai");
    for cap in [10.0, 30.0] {
        say_hi(&capped_ledger(cap).unwrap(), &*model).unwrap();
    }
    let limits: Vec<_> = mock.seen().iter().map(|seen| seen.body["max_completion_tokens"].clone()).collect();
    assert_eq!(limits, [8192, 25_000]);
}

#[test]
fn the_cache_and_each_model_are_charged_at_their_own_prices() {
    let million = 1_000_000;
    let usage = json!({"input_tokens": million, "cache_read_input_tokens": million,
        "cache_creation_input_tokens": million, "output_tokens": million});
    let mock = Mock::new(&[answer(200, json!({"content": [], "stop_reason": "end_turn", "usage": usage}))]);
    let prices = [("ASSIZE_MODEL", "m"), ("ASSIZE_PRICES", "m=10/50, own=1/2/0.5/4")];
    let ledger = settings(&prices).unwrap().ledger(None).unwrap();
    let mut total = 0.0;
    for (name, cost) in [("m", 10.0 + 1.0 + 12.5 + 50.0), ("own", 1.0 + 0.5 + 4.0 + 2.0), ("unlisted", 73.5)] {
        let model = model_at(&mock.url, &[("ASSIZE_PROVIDER", "anthropic"), ("ASSIZE_MODEL", name)]);
        say_hi(&ledger, &*model).unwrap();
        total += cost;
        assert_eq!(cost_usd(&ledger), Some(total), "{name}");
    }
}
