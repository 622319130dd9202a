//! Builds the overview page of many records.

use std::collections::BTreeMap;

use assize_core::{Locale, say};
use serde_json::{Value, json};

use super::chart;
use super::format::{format_number, on_one_line};
use crate::overview::{Count, FixedFinding, ListedWaiver, Occurrence, OutcomeKind, Overview, Totals, UsageTotals};
use crate::render::wording;

/// One row of a ranking, which is a horizontal bar chart sorted by length.
struct RankingRow {
    label: String,
    figure: String,
    detail: String,
    /// The tone and the length of each bar. The bars are drawn on top of each other, so the longest comes first.
    bars: Vec<(&'static str, f64)>,
}

pub(super) fn page(overview: &Overview, locale: Locale) -> Value {
    let totals = overview.totals();
    let reviews = sum(&totals.reviews_by_repository);
    let headline = if reviews.all == 0 {
        say!(locale, "overview-records", count = overview.record_count())
    } else {
        review_counts(reviews, locale)
    };
    let tiles = [
        (say!(locale, "overview-caught"), format_number(sum(&totals.findings_by_repository).all, locale)),
        (say!(locale, "overview-fixed"), format_number(totals.fixed.len() as u64, locale)),
        (say!(locale, "overview-waivers"), format_number(totals.waivers.len() as u64, locale)),
        (say!(locale, "report-cost"), cost(&totals.usage)),
    ];
    let (tone, mark) = if overview.unreadable.is_empty() { ("plain", "Σ") } else { ("doubt", "?") };
    json!({
        "tone": tone,
        "mark": mark,
        "kind": say!(locale, "overview"),
        "headline": headline,
        "subject": subject(&totals, locale),
        "tiles": tiles,
        "unchecked": (say!(locale, "overview-unreadable"), &overview.unreadable),
        "decisions": chart::decisions_over_time(&totals.decisions_by_day, locale),
        "caught": findings_section(&totals, locale),
        "fixed": totals.fixed.iter().map(fixed_item).collect::<Value>(),
        "waivers": totals.waivers.iter().map(waiver_item).collect::<Value>(),
        "causes": inconclusive_section(&totals, locale),
        "cost": cost_section(&totals, locale),
        "endings": outcomes_section(&totals, locale),
        "notes": notes(overview, &totals, locale),
    })
}

/// Says how many reviews there were, and how many of them were blocked.
fn review_counts(reviews: Count, locale: Locale) -> String {
    let all = format_number(reviews.all, locale);
    let blocked = format_number(reviews.blocking, locale);
    say!(locale, "overview-headline", count = reviews.all, all = all, blocked = blocked)
}

/// Gives the period of the reviews, and the name of their repository or the number of repositories.
fn subject(totals: &Totals<'_>, locale: Locale) -> String {
    let mut parts = Vec::new();
    if let Some((from, to)) = chart::period(&totals.decisions_by_day) {
        parts.push(chart::date_range(from, to));
    }
    let repositories: Vec<_> = totals.reviews_by_repository.keys().flatten().collect();
    match repositories.as_slice() {
        [] => {}
        [only] => parts.push(on_one_line(only)),
        several => parts.push(say!(locale, "overview-repositories", count = several.len())),
    }
    parts.join(" · ")
}

fn fixed_item(FixedFinding { occurrence, rule, finding }: &FixedFinding<'_>) -> Value {
    let label = match rule {
        Some(rule) => format!("{rule} · {}", finding.file),
        None => finding.file.clone(),
    };
    json!({"what": on_one_line(&label), "text": finding.message, "occasion": where_and_when(occurrence)})
}

fn waiver_item(ListedWaiver { occurrence, label, waiver }: &ListedWaiver<'_>) -> Value {
    json!({
        "who": on_one_line(&waiver.by),
        "what": on_one_line(label),
        "text": waiver.because,
        "occasion": where_and_when(occurrence),
    })
}

/// Ranks rules and repositories by their number of findings.
fn findings_section(totals: &Totals<'_>, locale: Locale) -> Value {
    let by_rule = totals.findings_by_rule.iter().map(|(rule, count)| count_row(rule, *count, "bad", locale));
    let by_repository = totals.reviews_by_repository.iter().map(|(name, reviews)| {
        let findings = totals.findings_by_repository.get(name).copied().unwrap_or_default();
        let row = count_row(&repository_label(*name, locale), findings, "bad", locale);
        RankingRow { detail: review_counts(*reviews, locale), ..row }
    });
    json!({
        "legend": legend([("bad", "overview-grave"), ("quiet", "overview-lesser")], locale),
        "rankings": [
            ranking("overview-by-rule", by_rule, locale),
            ranking("overview-by-repository", by_repository, locale),
        ],
    })
}

/// Ranks the reasons why reviews were inconclusive.
fn inconclusive_section(totals: &Totals<'_>, locale: Locale) -> Value {
    let rows =
        totals.inconclusive_reasons.iter().map(|(reason, count)| count_row(reason.as_str(), *count, "doubt", locale));
    json!({
        "legend": legend([("doubt", "overview-stopped"), ("quiet", "overview-tolerated")], locale),
        "rankings": [ranking("overview-by-cause", rows, locale)],
    })
}

/// Ranks models and repositories by cost, or by tokens if no cost is known.
fn cost_section(totals: &Totals<'_>, locale: Locale) -> Value {
    let has_prices = totals.usage.cost_usd.is_some_and(|cost| cost > 0.0);
    let row = |label: &str, usage: &UsageTotals| RankingRow {
        label: label.to_owned(),
        figure: cost(usage),
        detail: say!(locale, "overview-tokens", tokens = format_number(usage.tokens, locale)),
        bars: vec![("plain", if has_prices { usage.cost_usd.unwrap_or(0.0) } else { usage.tokens as f64 })],
    };
    let by_model = totals.usage_by_model.iter().map(|(model, usage)| row(model, usage));
    let by_repository =
        totals.usage_by_repository.iter().map(|(name, usage)| row(&repository_label(*name, locale), usage));
    json!({
        "rankings": [
            ranking("overview-by-model", by_model, locale),
            ranking("overview-by-repository", by_repository, locale),
        ],
    })
}

/// Ranks the decisions of councils, and the outcomes of missions.
fn outcomes_section(totals: &Totals<'_>, locale: Locale) -> Value {
    let mut rankings = Vec::new();
    for (kind, heading_key) in [(OutcomeKind::Council, "report-council"), (OutcomeKind::Mission, "report-mission")] {
        let outcomes = totals.outcomes.iter().filter(|((outcome_kind, _), _)| *outcome_kind == kind);
        // Both parts of the count are equal, so that the whole bar has one colour.
        let rows = outcomes.map(|((_, name), &all)| count_row(name, Count { all, blocking: all }, "plain", locale));
        rankings.push(ranking(heading_key, rows, locale));
    }
    json!({"rankings": rankings})
}

/// Explains how findings are counted, and what the figures leave out.
fn notes(overview: &Overview, totals: &Totals<'_>, locale: Locale) -> Vec<String> {
    let mut notes = Vec::new();
    if !totals.findings_by_rule.is_empty() {
        notes.push(say!(locale, "overview-counting"));
    }
    if totals.usage.unpriced_tokens > 0 {
        notes.push(say!(locale, "overview-unpriced", tokens = format_number(totals.usage.unpriced_tokens, locale)));
    }
    let undated: u64 = totals.decisions_by_day.get(&None).map_or(0, |counts| counts.values().sum());
    if undated > 0 {
        notes.push(say!(locale, "overview-undated", count = undated));
    }
    if overview.copies > 0 {
        notes.push(say!(locale, "overview-copies", count = overview.copies));
    }
    if !overview.left_out.is_empty() {
        let paths: Vec<String> = overview.left_out.iter().map(|path| path.display().to_string()).collect();
        let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
        notes.push(say!(locale, "overview-left-out", paths = wording::list_paths(&paths, locale)));
    }
    notes
}

/// Sorts `rows` from longest to shortest, and scales their bars so that the longest is 100% wide.
fn ranking(heading_key: &str, rows: impl Iterator<Item = RankingRow>, locale: Locale) -> Value {
    let mut rows: Vec<RankingRow> = rows.collect();
    rows.sort_by(|a, b| b.length().total_cmp(&a.length()));
    // The lower bound avoids a division by zero.
    let longest = rows.first().map_or(0.0, RankingRow::length).max(f64::MIN_POSITIVE);
    let rows: Value = rows.iter().map(|row| row.scaled_to(longest)).collect();
    json!({"heading": say!(locale, heading_key), "rows": rows})
}

impl RankingRow {
    fn length(&self) -> f64 {
        self.bars.first().map_or(0.0, |(_, length)| *length)
    }

    fn scaled_to(&self, longest: f64) -> Value {
        let bars: Value =
            self.bars.iter().map(|(tone, length)| json!([tone, (length / longest * 1000.0).round() / 10.0])).collect();
        json!({"label": on_one_line(&self.label), "figure": self.figure, "detail": self.detail, "bars": bars})
    }
}

/// Returns a row with a grey bar for the whole count, and a bar in `tone` over it for the blocking part.
fn count_row(label: &str, count: Count, tone: &'static str, locale: Locale) -> RankingRow {
    RankingRow {
        label: label.to_owned(),
        figure: format_number(count.all, locale),
        detail: String::new(),
        bars: vec![("quiet", count.all as f64), (tone, count.blocking as f64)],
    }
}

/// Builds a legend from pairs of a tone and the key of its label.
fn legend(entries: [(&str, &str); 2], locale: Locale) -> Value {
    entries.iter().map(|(tone, label_key)| json!({"tone": tone, "label": say!(locale, label_key)})).collect()
}

fn sum<K>(counts: &BTreeMap<K, Count>) -> Count {
    Count {
        all: counts.values().map(|count| count.all).sum(),
        blocking: counts.values().map(|count| count.blocking).sum(),
    }
}

/// Formats a cost. It starts with `≥` if some tokens had no price.
fn cost(usage: &UsageTotals) -> String {
    let at_least = if usage.unpriced_tokens > 0 { "≥ " } else { "" };
    match usage.cost_usd {
        Some(cost) if cost < 1.0 => format!("{at_least}US${cost:.4}"),
        Some(cost) => format!("{at_least}US${cost:.2}"),
        None => "–".to_owned(),
    }
}

fn repository_label(name: Option<&str>, locale: Locale) -> String {
    name.map_or_else(|| say!(locale, "overview-unnamed"), str::to_owned)
}

/// Joins the parts of `occurrence` that are known, as in `acme/shop · #12 · 2026-03-02`.
fn where_and_when(occurrence: &Occurrence<'_>) -> String {
    let parts = [
        occurrence.repository.map(on_one_line),
        occurrence.pull_request.map(|number| format!("#{number}")),
        occurrence.day.map(|day| day.to_string()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
