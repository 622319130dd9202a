//! Builds the timeline of a conversation with a model: its rounds and tool calls, and how much of each limit it used.

use std::collections::{BTreeMap, HashMap};

use assize_core::audit::{Audit, BatchRecord, LimitsRecord};
use assize_core::usage::{CallRecord, CallStatus};
use assize_core::{Locale, say};
use serde_json::{Value, json};

use super::format::{format_number, on_one_line, percent};
use crate::render::wording;

/// A bar takes the warning colour once this much of its limit is used.
const NEAR_LIMIT_PERCENT: f64 = 80.0;

/// Returns one card for each conversation of a review. A review has a conversation for each batch and profile.
pub(super) fn batches(audit: &Audit) -> Vec<Value> {
    let mut calls_by_batch: HashMap<_, Vec<&CallRecord>> = HashMap::new();
    for call in &audit.deliberation.calls {
        calls_by_batch.entry((call.batch.as_deref(), call.profile.as_deref())).or_default().push(call);
    }
    let mut cards = Vec::new();
    for record in &audit.batches {
        let id = Some(record.id.as_str());
        // A call that names no profile is shown once, with the first conversation about its batch.
        let calls = calls_by_batch
            .remove(&(id, record.profile.as_deref()))
            .or_else(|| calls_by_batch.remove(&(id, None)))
            .unwrap_or_default();
        cards.push(batch(record, &calls, audit.deliberation.limits, audit.language));
    }
    cards
}

fn batch(record: &BatchRecord, calls: &[&CallRecord], limits: Option<LimitsRecord>, locale: Locale) -> Value {
    let was_answered = record.outcome == "answered";
    let outcome = if !was_answered {
        record.outcome.clone()
    } else if record.cached {
        say!(locale, "report-cached")
    } else {
        say!(locale, "report-answered")
    };
    let files: Vec<&str> = record.files.iter().map(String::as_str).collect();
    let budgets = match limits {
        Some(limits) => budget_bars(record, calls, limits, locale),
        None => Vec::new(),
    };
    json!({
        "title": say!(locale, "report-batch", id = record.id.as_str()),
        "profile": record.profile,
        "files": wording::list_paths(&files, locale),
        "tone": if was_answered { "good" } else { "doubt" },
        "outcome": outcome,
        "budgets": budgets,
        "rounds": rounds(calls.iter().copied(), record.rounds, was_answered, locale),
    })
}

/// Returns a bar for each of the four limits of a conversation.
fn budget_bars(record: &BatchRecord, calls: &[&CallRecord], limits: LimitsRecord, locale: Locale) -> Vec<Value> {
    let slowest_call_ms = calls.iter().map(|call| call.duration_ms).max().unwrap_or(0);
    let tool_timeout_ms = u64::from(limits.per_tool_timeout_seconds) * 1000;
    vec![
        budget_bar("report-rounds", record.rounds.into(), limits.max_rounds.into(), locale),
        budget_bar("report-tokens-spent", record.spent_tokens, limits.max_cost_tokens, locale),
        budget_bar("report-bytes-read", record.read_bytes, limits.max_read_bytes, locale),
        budget_bar("report-slowest-call", slowest_call_ms, tool_timeout_ms, locale),
    ]
}

fn budget_bar(label_key: &str, used: u64, limit: u64, locale: Locale) -> Value {
    let width = percent(used, limit);
    let tone = if used > limit {
        "bad"
    } else if width >= NEAR_LIMIT_PERCENT {
        "doubt"
    } else {
        "plain"
    };
    json!({
        "label": say!(locale, label_key),
        "used": format_number(used, locale),
        "limit": format_number(limit, locale),
        "width": width,
        "tone": tone,
    })
}

/// Returns the rounds of a conversation, each with its tool calls.
///
/// `was_answered` says whether the model gave a usable answer in `last_round`.
pub(super) fn rounds<'a>(
    calls: impl Iterator<Item = &'a CallRecord>,
    last_round: u32,
    was_answered: bool,
    locale: Locale,
) -> Vec<Value> {
    // Only the last two rounds can be without a tool call: the answer, and one attempt to repair that answer.
    let second_to_last = last_round.saturating_sub(1).max(1);
    let mut calls_by_round: BTreeMap<u32, Vec<Value>> =
        (second_to_last..=last_round).map(|number| (number, Vec::new())).collect();
    for call in calls {
        calls_by_round.entry(call.round).or_default().push(tool_call(call, locale));
    }

    let mut rounds = Vec::new();
    for (number, calls) in calls_by_round {
        let ending = if !calls.is_empty() {
            None
        } else if was_answered && number == last_round {
            Some(say!(locale, "report-answer"))
        } else {
            Some(say!(locale, "report-no-answer"))
        };
        rounds.push(json!({"number": number, "calls": calls, "ending": ending}));
    }
    rounds
}

fn tool_call(call: &CallRecord, locale: Locale) -> Value {
    let failure = match call.status {
        CallStatus::Executed => None,
        status => Some(say!(locale, &format!("report-call-{status}"))),
    };
    json!({
        "tool": on_one_line(&call.tool),
        "arguments": call.arguments,
        "result": call.result,
        "failure": failure,
        "time": format!("{} ms", format_number(call.duration_ms, locale)),
    })
}
