//! What the page of many records shows.

use std::collections::BTreeMap;

use assize_core::{Locale, say};
use serde_json::{Value, json};

use super::effort::grouped;
use super::{decisions, on_one_line};
use crate::overview::{Count, Occasion, Overview, Tally, UsageTotals};
use crate::render::words;

/// A line of a ranking. Its bars lie on top of each other, the longest first.
struct Row {
    label: String,
    figure: String,
    detail: String,
    bars: Vec<(&'static str, f64)>,
}

pub(super) fn page(overview: &Overview, locale: Locale) -> Value {
    let tally = overview.tally();
    let (reviews, caught) = (total(&tally.reviews), total(&tally.caught_by_repository));
    let headline = match reviews.all {
        0 => say!(locale, "overview-records", count = overview.count()),
        count => say!(
            locale,
            "overview-headline",
            count = count,
            all = grouped(count, locale),
            blocked = grouped(reviews.grave, locale)
        ),
    };
    let mut about = Vec::from_iter(decisions::period(&tally.days).map(|(from, to)| decisions::dates(from, to)));
    match tally.reviews.keys().flatten().collect::<Vec<_>>()[..] {
        [] => {}
        [only] => about.push(on_one_line(only)),
        ref several => about.push(say!(locale, "overview-repositories", count = several.len())),
    }
    let tiles = [
        ("overview-caught", grouped(caught.all, locale)),
        ("overview-fixed", grouped(tally.fixed.len() as u64, locale)),
        ("overview-waivers", grouped(tally.waivers.len() as u64, locale)),
        ("report-cost", cost(&tally.spent)),
    ];
    let fixed = tally.fixed.iter().map(|(occasion, rule, carried)| {
        let what = rule.iter().copied().chain([carried.file.as_str()]).collect::<Vec<_>>().join(" · ");
        json!({"what": on_one_line(&what), "text": carried.message, "occasion": when(occasion)})
    });
    let waivers = tally.waivers.iter().map(|(occasion, what, waiver)| {
        json!({"who": on_one_line(&waiver.by), "what": on_one_line(what), "text": waiver.because, "occasion": when(occasion)})
    });
    let is_whole = overview.unreadable.is_empty();
    json!({
        "tone": if is_whole { "plain" } else { "doubt" },
        "mark": if is_whole { "Σ" } else { "?" },
        "kind": say!(locale, "overview"),
        "headline": headline,
        "subject": about.join(" · "),
        "tiles": tiles.map(|(key, figure)| (say!(locale, key), figure)),
        "unchecked": (say!(locale, "overview-unreadable"), &overview.unreadable),
        "decisions": decisions::chart(&tally.days, locale),
        "caught": what_was_caught(&tally, locale),
        "fixed": fixed.collect::<Value>(),
        "waivers": waivers.collect::<Value>(),
        "causes": causes(&tally, locale),
        "cost": spending(&tally, locale),
        "endings": endings(&tally, locale),
        "notes": notes(overview, &tally, locale),
    })
}

fn what_was_caught(tally: &Tally<'_>, locale: Locale) -> Value {
    let by_rule = tally.caught_by_rule.iter().map(|(rule, count)| counted(rule, *count, "bad", locale));
    let by_repository = tally.reviews.iter().map(|(name, reviews)| {
        let caught = tally.caught_by_repository.get(name).copied().unwrap_or_default();
        let all = grouped(reviews.all, locale);
        let detail =
            say!(locale, "overview-headline", count = reviews.all, all = all, blocked = grouped(reviews.grave, locale));
        Row { detail, ..counted(&repository(*name, locale), caught, "bad", locale) }
    });
    json!({
        "legend": legend([("bad", "overview-grave"), ("quiet", "overview-lesser")], locale),
        "rankings": [ranking("overview-by-rule", by_rule, locale), ranking("overview-by-repository", by_repository, locale)],
    })
}

fn causes(tally: &Tally<'_>, locale: Locale) -> Value {
    let rows = tally.causes.iter().map(|(reason, count)| counted(reason.as_str(), *count, "doubt", locale));
    json!({
        "legend": legend([("doubt", "overview-stopped"), ("quiet", "overview-tolerated")], locale),
        "rankings": [ranking("overview-by-cause", rows, locale)],
    })
}

fn spending(tally: &Tally<'_>, locale: Locale) -> Value {
    let has_prices = tally.spent.cost_usd.is_some_and(|cost| cost > 0.0);
    let row = |label: &str, spent: &UsageTotals| Row {
        label: label.to_owned(),
        figure: cost(spent),
        detail: say!(locale, "overview-tokens", tokens = grouped(spent.tokens, locale)),
        bars: vec![("plain", if has_prices { spent.cost_usd.unwrap_or(0.0) } else { spent.tokens as f64 })],
    };
    let by_model = tally.spent_by_model.iter().map(|(model, spent)| row(model, spent));
    let by_repository = tally.spent_by_repository.iter().map(|(name, spent)| row(&repository(*name, locale), spent));
    json!({"rankings": [ranking("overview-by-model", by_model, locale), ranking("overview-by-repository", by_repository, locale)]})
}

fn endings(tally: &Tally<'_>, locale: Locale) -> Value {
    let of_kind = |kind: &'static str| {
        let endings = tally.endings.iter().filter(|((own, _), _)| *own == kind);
        ranking(
            kind,
            endings.map(|((_, name), all)| counted(name, Count { all: *all, grave: *all }, "plain", locale)),
            locale,
        )
    };
    json!({"rankings": (["report-council", "report-mission"].map(of_kind))})
}

fn notes(overview: &Overview, tally: &Tally<'_>, locale: Locale) -> Vec<String> {
    let undated: u64 = tally.days.get(&None).iter().flat_map(|counts| counts.values()).sum();
    let left_out: Vec<String> = overview.left_out.iter().map(|path| path.display().to_string()).collect();
    let left_out = words::name_some(&left_out.iter().map(String::as_str).collect::<Vec<_>>(), locale);
    let unpriced = tally.spent.unpriced;
    let notes = [
        (!tally.caught_by_rule.is_empty()).then(|| say!(locale, "overview-counting")),
        (unpriced > 0).then(|| say!(locale, "overview-unpriced", tokens = grouped(unpriced, locale))),
        (undated > 0).then(|| say!(locale, "overview-undated", count = undated)),
        (overview.copies > 0).then(|| say!(locale, "overview-copies", count = overview.copies)),
        (!left_out.is_empty()).then(|| say!(locale, "overview-left-out", paths = left_out)),
    ];
    notes.into_iter().flatten().collect()
}

fn ranking(heading: &str, rows: impl Iterator<Item = Row>, locale: Locale) -> Value {
    let length = |row: &Row| row.bars.first().map_or(0.0, |(_, length)| *length);
    let mut rows = Vec::from_iter(rows);
    rows.sort_by(|a, b| length(b).total_cmp(&length(a)));
    let longest = rows.first().map_or(0.0, length).max(f64::MIN_POSITIVE);
    let view = |Row { label, figure, detail, bars }| {
        let bars = bars.iter().map(|(tone, length)| json!([tone, (length / longest * 1000.0).round() / 10.0]));
        json!({"label": on_one_line(&label), "figure": figure, "detail": detail, "bars": bars.collect::<Value>()})
    };
    json!({"heading": say!(locale, heading), "rows": rows.into_iter().map(view).collect::<Value>()})
}

fn counted(label: &str, count: Count, tone: &'static str, locale: Locale) -> Row {
    let bars = vec![("quiet", count.all as f64), (tone, count.grave as f64)];
    Row { label: label.to_owned(), figure: grouped(count.all, locale), detail: String::new(), bars }
}

fn legend(keys: [(&str, &str); 2], locale: Locale) -> Value {
    keys.iter().map(|(tone, key)| json!({"tone": tone, "label": say!(locale, key)})).collect()
}

fn total<K>(counts: &BTreeMap<K, Count>) -> Count {
    Count { all: counts.values().map(|it| it.all).sum(), grave: counts.values().map(|it| it.grave).sum() }
}

fn cost(spent: &UsageTotals) -> String {
    let at_least = if spent.unpriced > 0 { "≥ " } else { "" };
    match spent.cost_usd {
        Some(cost) if cost < 1.0 => format!("{at_least}US${cost:.4}"),
        Some(cost) => format!("{at_least}US${cost:.2}"),
        None => "–".to_owned(),
    }
}

fn repository(name: Option<&str>, locale: Locale) -> String {
    name.map_or_else(|| say!(locale, "overview-unnamed"), str::to_owned)
}

fn when(Occasion { repository, pull_request, day }: &Occasion<'_>) -> String {
    let parts =
        [repository.map(on_one_line), pull_request.map(|number| format!("#{number}")), day.map(|day| day.to_string())];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
