//! Builds the overview's stacked column chart of review decisions over time.

use std::collections::BTreeMap;

use assize_core::gate::Decision;
use assize_core::overrule::Date;
use assize_core::{Locale, say};
use jiff::ToSpan;
use serde_json::{Value, json};

use super::format::format_number;

/// Each day gets a column for up to two months. In a longer period, one column covers several days.
const MAX_COLUMNS: i64 = 62;
const MAX_COLUMN_WIDTH_PERCENT: f64 = 8.0;
/// Each decision and its tone, from the bottom of a column up. Blocked reviews are lowest, where they are easiest to
/// compare.
const STACK: [(Decision, &str); 4] = [
    (Decision::Blocked, "bad"),
    (Decision::Inconclusive, "doubt"),
    (Decision::Waived, "plain"),
    (Decision::Pass, "good"),
];

/// The number of reviews with each decision.
type Counts = BTreeMap<Decision, u64>;
/// The counts of each day. Reviews without a time are under `None`.
type CountsByDay = BTreeMap<Option<Date>, Counts>;

/// The reviews from `first_day` to `last_day`, inclusive.
struct Column {
    first_day: Date,
    last_day: Date,
    counts: Counts,
}

/// Returns the legend, and also the columns if any review has a time.
pub(super) fn decisions_over_time(days: &CountsByDay, locale: Locale) -> Value {
    let legend = legend(&sum(days.values()), locale);
    let Some((first_day, last_day)) = period(days) else { return json!({"legend": legend}) };

    let day_count = i64::from((last_day - first_day).get_days()) + 1;
    let days_per_column = (day_count + MAX_COLUMNS - 1) / MAX_COLUMNS;
    let nth_day = |offset: i64| first_day.saturating_add(offset.min(day_count - 1).days());
    let columns: Vec<Column> = (0..day_count)
        .step_by(days_per_column as usize)
        .map(|offset| Column::new(days, nth_day(offset), nth_day(offset + days_per_column - 1)))
        .collect();
    let tallest = columns.iter().map(|column| column.counts.values().sum()).max().unwrap_or(1);
    let axis = if first_day == last_day { vec![first_day] } else { vec![first_day, last_day] };
    json!({
        "legend": legend,
        "columns": lay_out(&columns, tallest, locale),
        "scale": say!(locale, "overview-scale", most = format_number(tallest, locale), days = days_per_column),
        "axis": axis,
    })
}

/// Returns the first and the last day on which there was a review.
pub(super) fn period(days: &CountsByDay) -> Option<(Date, Date)> {
    let first = days.keys().flatten().next()?;
    let last = days.keys().flatten().next_back()?;
    Some((*first, *last))
}

pub(super) fn date_range(from: Date, to: Date) -> String {
    if from == to { from.to_string() } else { format!("{from} – {to}") }
}

impl Column {
    fn new(days: &CountsByDay, first_day: Date, last_day: Date) -> Self {
        let counts = sum(days.range(Some(first_day)..=Some(last_day)).map(|(_, counts)| counts));
        Self { first_day, last_day, counts }
    }

    fn tooltip(&self, locale: Locale) -> String {
        let mut text = date_range(self.first_day, self.last_day);
        for (decision, count) in &self.counts {
            text.push_str(&format!("\n{}: {count}", label(*decision, locale)));
        }
        text
    }

    /// Returns a rectangle for each decision. `tallest` reviews fill the full height, and `y` counts from the top.
    fn rectangles(&self, tallest: u64) -> Vec<Value> {
        let mut rectangles = Vec::new();
        let mut top = 100.0;
        for (decision, tone) in STACK {
            let Some(&count) = self.counts.get(&decision) else { continue };
            let height = count as f64 / tallest as f64 * 100.0;
            top -= height;
            rectangles.push(json!({"tone": tone, "y": rounded(top), "height": rounded(height)}));
        }
        rectangles
    }
}

/// Gives each column an equal slot, and centres the column in its slot. All sizes are in percent.
fn lay_out(columns: &[Column], tallest: u64, locale: Locale) -> Vec<Value> {
    let slot_width = 100.0 / columns.len() as f64;
    let width = (slot_width * 0.8).min(MAX_COLUMN_WIDTH_PERCENT);
    let mut positioned = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let x = slot_width * index as f64 + (slot_width - width) / 2.0;
        positioned.push(json!({
            "x": rounded(x),
            "width": rounded(width),
            "title": column.tooltip(locale),
            "parts": column.rectangles(tallest),
        }));
    }
    positioned
}

/// Lists each decision that occurs, with its total, from the top of a column down.
fn legend(totals: &Counts, locale: Locale) -> Vec<Value> {
    let mut legend = Vec::new();
    for (decision, tone) in STACK.into_iter().rev() {
        if let Some(&total) = totals.get(&decision) {
            legend
                .push(json!({"tone": tone, "label": label(decision, locale), "figure": format_number(total, locale)}));
        }
    }
    legend
}

fn sum<'a>(all: impl Iterator<Item = &'a Counts>) -> Counts {
    let mut sum = Counts::new();
    for (decision, count) in all.flatten() {
        *sum.entry(*decision).or_default() += count;
    }
    sum
}

fn label(decision: Decision, locale: Locale) -> String {
    say!(locale, &format!("overview-decision-{decision}"))
}

/// Rounds to two decimals. The absolute value keeps a rounding error from being printed as `-0`.
fn rounded(percent: f64) -> f64 {
    (percent * 100.0).round().abs() / 100.0
}
