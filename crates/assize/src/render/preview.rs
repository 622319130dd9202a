//! Renders `assize review --dry-run` for a terminal: the totals first, then the exact text of each request.

use anstyle::AnsiColor;
use assize_core::say;
use assize_core::text::printable;
use assize_review::Preview;

use super::terminal_layout::{BOLD, headline, table};
use super::wording::{Row, escape_pass_phrase, group_by_reason, list_paths};

pub fn preview(preview: &Preview) -> String {
    let locale = preview.language;
    let mut text = table(&totals(preview));
    let mut previous_system_prompt = None;
    for request in &preview.requests {
        let profile = printable(request.profile.as_deref().unwrap_or_default());
        // Consecutive requests usually share a system prompt, which is then shown only once.
        if previous_system_prompt != Some(&request.system) {
            let heading = say!(locale, "dry-system");
            text.push_str(&format!("\n{BOLD}── {heading} {profile}{BOLD:#}\n{}", printable(&request.system)));
            previous_system_prompt = Some(&request.system);
        }
        let files = request.files.len();
        let heading = say!(locale, "dry-batch", batch = request.batch, files = files, tokens = request.input_tokens);
        text.push_str(&format!("\n{BOLD}── {heading} {profile}{BOLD:#}\n{}", printable(&request.prompt)));
    }
    let title = say!(locale, "dry-run", count = preview.requests.len());
    headline('○', AnsiColor::Cyan, &title) + &escape_pass_phrase(&text)
}

/// Returns rows for the model, the tokens and their cost, the tools, and the files that would not be sent.
fn totals(preview: &Preview) -> Vec<Row> {
    let locale = preview.language;
    let cost = match preview.cost_usd.zip(preview.cost_with_answers_usd) {
        Some((input, max)) => say!(locale, "dry-cost", input = format!("{input:.4}"), most = format!("{max:.4}")),
        None => say!(locale, "cost-unknown"),
    };
    let mut rows = vec![
        (say!(locale, "row-model"), preview.model.clone().unwrap_or_else(|| say!(locale, "dry-no-model"))),
        (say!(locale, "row-tokens"), format!("{} · {cost}", preview.input_tokens)),
    ];
    if !preview.tools.is_empty() {
        rows.push((say!(locale, "row-tools"), preview.tools.join(", ")));
    }
    for (reason, paths) in group_by_reason(&preview.unsent) {
        rows.push((say!(locale, "row-unsent"), format!("{} ({reason})", list_paths(&paths, locale))));
    }
    rows
}
