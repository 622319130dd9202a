//! Formats names and numbers for the HTML pages.

use assize_core::usage::UsageRecord;
use assize_core::{Locale, say};

use crate::render::wording::Row;

/// Escapes newlines and tabs, so that one path or name cannot look like two.
pub(super) fn on_one_line(text: &str) -> String {
    text.replace('\n', "\\n").replace('\t', "\\t")
}

/// Returns `part` as a percentage of `whole`, rounded to one decimal and capped at 100.
pub(super) fn percent(part: u64, whole: u64) -> f64 {
    (part.min(whole) as f64 / whole.max(1) as f64 * 1000.0).round() / 10.0
}

/// Formats a number with thousands separators: `1,234` in English and `1.234` in Portuguese.
pub(super) fn format_number(number: u64, locale: Locale) -> String {
    if number < 1000 {
        return number.to_string();
    }
    let separator = match locale {
        Locale::English => ',',
        Locale::Portuguese => '.',
    };
    format!("{}{separator}{:03}", format_number(number / 1000, locale), number % 1000)
}

/// Returns the header tiles for tokens and cost, or none if no model was called.
pub(super) fn usage_tiles(usage: &UsageRecord, locale: Locale) -> Vec<Row> {
    if usage.calls == 0 {
        return Vec::new();
    }
    let total_tokens = usage.input_tokens.saturating_add(usage.output_tokens);
    let tokens = (say!(locale, "row-tokens"), format_number(total_tokens, locale));
    let cost = match usage.cost_usd {
        Some(cost) => (say!(locale, "report-cost"), format!("US${cost:.4}")),
        None => (format!("{}: {}", say!(locale, "report-cost"), say!(locale, "cost-unknown")), "–".to_owned()),
    };
    vec![tokens, cost]
}
