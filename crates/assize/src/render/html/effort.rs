//! Rounds, tool calls and tokens, beside what was allowed.

use std::collections::{BTreeMap, HashMap};

use assize_core::audit::{Audit, BatchRecord, CallRecord, CallStatus, LimitsRecord, UsageRecord};
use assize_core::{Locale, say};
use serde_json::{Value, json};

use super::on_one_line;
use crate::render::words;

/// From this share of a limit on, its bar is a warning.
const NEARLY_SPENT_PERCENT: f64 = 80.0;

/// `part` of `all` to a tenth of a percent, and at most 100.
pub(super) fn percent(part: u64, all: u64) -> f64 {
    (part.min(all) as f64 / all.max(1) as f64 * 1000.0).round() / 10.0
}

/// A number with its thousands set apart.
pub(super) fn grouped(number: u64, locale: Locale) -> String {
    let separator = match locale {
        Locale::English => ',',
        Locale::Portuguese => '.',
    };
    match number {
        ..1000 => number.to_string(),
        _ => format!("{}{separator}{:03}", grouped(number / 1000, locale), number % 1000),
    }
}

/// Tokens and cost, if a model was asked.
pub(super) fn tiles(usage: &UsageRecord, locale: Locale) -> Vec<(String, String)> {
    if usage.calls == 0 {
        return Vec::new();
    }
    let tokens = (say!(locale, "row-tokens"), grouped(usage.input_tokens.saturating_add(usage.output_tokens), locale));
    let cost = match usage.cost_usd {
        Some(cost) => (say!(locale, "report-cost"), format!("US${cost:.4}")),
        None => (format!("{}: {}", say!(locale, "report-cost"), say!(locale, "cost-unknown")), "–".to_owned()),
    };
    vec![tokens, cost]
}

pub(super) fn batches(audit: &Audit) -> Vec<Value> {
    let mut calls: HashMap<_, Vec<&CallRecord>> = HashMap::new();
    for call in &audit.deliberation.calls {
        calls.entry((call.batch.as_deref(), call.profile.as_deref())).or_default().push(call);
    }
    let views = audit.batches.iter().map(|record| {
        let own = calls.remove(&(Some(record.id.as_str()), record.profile.as_deref()));
        // A call that names no profile is shown once, with the first conversation about its batch.
        let own = own.or_else(|| calls.remove(&(Some(record.id.as_str()), None))).unwrap_or_default();
        batch(record, &own, audit.deliberation.limits, audit.language)
    });
    views.collect()
}

fn batch(record: &BatchRecord, calls: &[&CallRecord], limits: Option<LimitsRecord>, locale: Locale) -> Value {
    let slowest = calls.iter().map(|call| call.duration_ms).max().unwrap_or(0);
    let budgets = limits.into_iter().flat_map(|limits| {
        [
            ("report-rounds", record.rounds.into(), limits.max_rounds.into()),
            ("report-tokens-spent", record.spent_tokens, limits.max_cost_tokens),
            ("report-bytes-read", record.read_bytes, limits.max_read_bytes),
            ("report-slowest-call", slowest, u64::from(limits.per_tool_timeout_seconds) * 1000),
        ]
    });
    let budget = |(key, spent, most): (&str, u64, u64)| {
        let width = percent(spent, most);
        let tone = match spent > most {
            true => "bad",
            false if width >= NEARLY_SPENT_PERCENT => "doubt",
            false => "plain",
        };
        let (spent, most) = (grouped(spent, locale), grouped(most, locale));
        json!({"label": say!(locale, key), "spent": spent, "most": most, "width": width, "tone": tone})
    };
    let answered = record.outcome == "answered";
    let files: Vec<&str> = record.files.iter().map(String::as_str).collect();
    let outcome = match (answered, record.cached) {
        (true, true) => say!(locale, "report-cached"),
        (true, false) => say!(locale, "report-answered"),
        (false, _) => record.outcome.clone(),
    };
    json!({
        "title": say!(locale, "report-batch", id = record.id.as_str()),
        "profile": record.profile,
        "files": words::name_some(&files, locale),
        "tone": if answered { "good" } else { "doubt" },
        "outcome": outcome,
        "budgets": budgets.map(budget).collect::<Value>(),
        "rounds": rounds(calls.iter().copied(), record.rounds, answered, locale),
    })
}

/// The rounds in which tools were called, and the `last`, which `answered` or did not.
pub(super) fn rounds<'c>(
    calls: impl Iterator<Item = &'c CallRecord>,
    last: u32,
    answered: bool,
    locale: Locale,
) -> Value {
    // Only an answer and its one repair are rounds without a call.
    let mut rounds: BTreeMap<u32, Vec<Value>> =
        (last.saturating_sub(1).max(1)..=last).map(|number| (number, Vec::new())).collect();
    for call in calls {
        rounds.entry(call.round).or_default().push(json!({
            "tool": on_one_line(&call.tool),
            "arguments": call.arguments,
            "result": call.result,
            "mishap": (call.status != CallStatus::Executed).then(|| say!(locale, &format!("report-call-{}", call.status))),
            "time": format!("{} ms", grouped(call.duration_ms, locale)),
        }));
    }
    let round = |(number, calls): (u32, Vec<Value>)| {
        let ending = calls
            .is_empty()
            .then(|| say!(locale, if answered && number == last { "report-answer" } else { "report-no-answer" }));
        json!({"number": number, "calls": calls, "ending": ending})
    };
    rounds.into_iter().map(round).collect()
}
