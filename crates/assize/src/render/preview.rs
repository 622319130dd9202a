//! A dry run for a terminal: the totals first, then each request word for word.

use anstyle::AnsiColor;
use assize_core::say;
use assize_core::text::printable;
use assize_review::Preview;

use super::terminal::{BOLD, headline, rows};
use super::words::{by_reason, name_some, without_clean_claim};

pub fn preview(preview: &Preview) -> String {
    let locale = preview.language;
    let cost = match preview.cost_usd.zip(preview.cost_with_answers_usd) {
        Some((input, most)) => say!(locale, "dry-cost", input = format!("{input:.4}"), most = format!("{most:.4}")),
        None => say!(locale, "cost-unknown"),
    };
    let mut facts = vec![
        (say!(locale, "row-model"), preview.model.clone().unwrap_or_else(|| say!(locale, "dry-no-model"))),
        (say!(locale, "row-tokens"), format!("{} · {cost}", preview.input_tokens)),
    ];
    facts.extend((!preview.tools.is_empty()).then(|| (say!(locale, "row-tools"), preview.tools.join(", "))));
    let unsent = by_reason(&preview.unsent)
        .into_iter()
        .map(|(reason, paths)| format!("{} ({reason})", name_some(&paths, locale)));
    facts.extend(unsent.map(|paths| (say!(locale, "row-unsent"), paths)));

    let mut text = rows(&facts);
    let mut shown_system = None;
    for request in &preview.requests {
        let (files, tokens) = (request.files.len(), request.input_tokens);
        let profile = printable(request.profile.as_deref().unwrap_or_default());
        if shown_system.replace(&request.system) != Some(&request.system) {
            text.push_str(&format!(
                "\n{BOLD}── {} {profile}{BOLD:#}\n{}",
                say!(locale, "dry-system"),
                printable(&request.system)
            ));
        }
        let heading = say!(locale, "dry-batch", batch = request.batch, files = files, tokens = tokens);
        text.push_str(&format!("\n{BOLD}── {heading} {profile}{BOLD:#}\n{}", printable(&request.prompt)));
    }
    headline('○', AnsiColor::Cyan, &say!(locale, "dry-run", count = preview.requests.len()))
        + &without_clean_claim(&text)
}
