//! The chart of decisions over time.

use std::collections::BTreeMap;

use assize_core::gate::Decision;
use assize_core::overrule::Date;
use assize_core::{Locale, say};
use jiff::ToSpan;
use serde_json::{Value, json};

use super::effort::grouped;

/// Two months of days. Beyond that, a column stands for several.
const MAX_COLUMNS: i64 = 62;
const MAX_WIDTH_PERCENT: f64 = 8.0;
/// From the bottom up, so that those that need attention share a baseline.
const STACK: [(Decision, &str); 4] = [
    (Decision::Blocked, "bad"),
    (Decision::Inconclusive, "doubt"),
    (Decision::Waived, "plain"),
    (Decision::Pass, "good"),
];

type Counts = BTreeMap<Decision, u64>;

pub(super) fn chart(days: &BTreeMap<Option<Date>, Counts>, locale: Locale) -> Value {
    let all = sum(days.values());
    let key = |(decision, tone): &(Decision, &str)| {
        Some(json!({"tone": tone, "label": label(*decision, locale), "figure": grouped(*all.get(decision)?, locale)}))
    };
    let mut chart = json!({"legend": STACK.iter().rev().filter_map(key).collect::<Value>()});
    let Some((first, last)) = period(days) else { return chart };

    let span = i64::from((last - first).get_days()) + 1;
    let step = (span + MAX_COLUMNS - 1) / MAX_COLUMNS;
    let day = |offset: i64| first.saturating_add(offset.min(span - 1).days());
    let columns: Vec<(Date, Date, Counts)> = (0..span)
        .step_by(step as usize)
        .map(|offset| (day(offset), day(offset + step - 1)))
        .map(|(from, to)| (from, to, sum(days.range(Some(from)..=Some(to)).map(|(_, counts)| counts))))
        .collect();
    let most = columns.iter().map(|(.., counts)| counts.values().sum()).max().unwrap_or(1);
    let slot = 100.0 / columns.len() as f64;
    let width = (slot * 0.8).min(MAX_WIDTH_PERCENT);
    let column = |(index, (from, to, counts)): (usize, &(Date, Date, Counts))| {
        let said = counts.iter().map(|(decision, count)| format!("\n{}: {count}", label(*decision, locale)));
        let x = slot * index as f64 + (slot - width) / 2.0;
        let title = dates(*from, *to) + &said.collect::<String>();
        json!({"x": rounded(x), "width": rounded(width), "title": title, "parts": parts(counts, most)})
    };
    chart["columns"] = columns.iter().enumerate().map(column).collect();
    chart["scale"] = say!(locale, "overview-scale", most = grouped(most, locale), days = step).into();
    let mut axis = vec![first, last];
    axis.dedup();
    chart["axis"] = json!(axis);
    chart
}

/// The first and the last day that are known.
pub(super) fn period(days: &BTreeMap<Option<Date>, Counts>) -> Option<(Date, Date)> {
    days.keys().flatten().next().copied().zip(days.keys().flatten().next_back().copied())
}

pub(super) fn dates(from: Date, to: Date) -> String {
    if from == to { from.to_string() } else { format!("{from} – {to}") }
}

fn parts(counts: &Counts, most: u64) -> Value {
    let mut top = 100.0;
    let part = |(decision, tone): &(Decision, &str)| {
        let height = *counts.get(decision)? as f64 / most as f64 * 100.0;
        top -= height;
        Some(json!({"tone": tone, "y": rounded(top), "height": rounded(height)}))
    };
    STACK.iter().filter_map(part).collect()
}

fn sum<'c>(all: impl Iterator<Item = &'c Counts>) -> Counts {
    let mut sum = Counts::new();
    all.flatten().for_each(|(decision, count)| *sum.entry(*decision).or_default() += count);
    sum
}

fn label(decision: Decision, locale: Locale) -> String {
    say!(locale, &format!("overview-decision-{decision}"))
}

fn rounded(percent: f64) -> f64 {
    (percent * 100.0).round().abs() / 100.0
}
