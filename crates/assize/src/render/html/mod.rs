//! A record, or an overview of many, as one self-contained page: no script, and no request to anywhere.

mod board;
mod decisions;
mod effort;
mod overview;
mod review;

use assize_core::audit::Audit;
use assize_core::council::Council;
use assize_core::mission::Run;
use assize_core::text::printable;
use assize_core::{Locale, say};
use base64::Engine;
use minijinja::{AutoEscape, Environment, Error, HtmlEscape, UndefinedBehavior, context};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::words;
use crate::overview::Overview;

const RECORD: &str = "record.html";
const OVERVIEW: &str = "overview.html";

pub fn audit(audit: &Audit) -> Result<String, Error> {
    page(RECORD, &review::page(audit), audit.language, &audit.version)
}

pub fn council(council: &Council) -> Result<String, Error> {
    page(RECORD, &board::page(council), council.language, &council.version)
}

pub fn mission(run: &Run) -> Result<String, Error> {
    let mut view = board::mission_page(run, &run.trace);
    if let Some(mut review) = run.review.as_ref().map(review::page) {
        for part in ["unchecked", "findings"] {
            view[part] = review[part].take();
        }
    }
    page(RECORD, &view, run.council.language, &run.council.version)
}

pub fn overview(overview: &Overview, locale: Locale) -> Result<String, Error> {
    page(OVERVIEW, &overview::page(overview, locale), locale, env!("CARGO_PKG_VERSION"))
}

fn page(body: &str, view: &Value, locale: Locale, version: &str) -> Result<String, Error> {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    templates.set_keep_trailing_newline(true);
    templates.set_undefined_behavior(UndefinedBehavior::Chainable);
    templates.set_auto_escape_callback(|_| AutoEscape::Html);
    // Every value passes through here, so the template cannot forget one.
    templates.set_formatter(|out, state, value| match value.as_str().filter(|_| !value.is_safe()) {
        // A slash is harmless, and people search saved pages for paths and rules.
        Some(text) => Ok(out.write_str(&HtmlEscape(&visible(text)).to_string().replace("&#x2f;", "/"))?),
        None => minijinja::escape_formatter(out, state, value),
    });
    templates.add_function("say", move |key: &str| say!(locale, key));
    templates.add_template(RECORD, include_str!("record.html"))?;
    templates.add_template(OVERVIEW, include_str!("overview.html"))?;

    // A browser hashes the style after making its line endings LF.
    let style = include_str!("page.css").replace('\r', "");
    let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(&style));
    let page = templates.render_str(
        include_str!("page.html"),
        context! {
            body,
            page => view,
            language => locale.as_str(),
            footer => say!(locale, if body == RECORD { "report-footer" } else { "overview-footer" }, version = version),
            style => minijinja::Value::from_safe_string(style),
            style_hash => minijinja::Value::from_safe_string(hash),
        },
    )?;
    let (verdict, rest) = page.split_at(page.find("</h1>").unwrap_or(0));
    Ok(verdict.to_owned() + &words::without_clean_claim(rest))
}

/// `text` with controls spelled out, and with them the unseen marks that a browser obeys.
fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in printable(text).chars() {
        match character {
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}' => shown.extend(character.escape_unicode()),
            _ => shown.push(character),
        }
    }
    shown
}

/// A path or a name, which must not pose as two.
fn on_one_line(text: &str) -> String {
    text.replace('\n', "\\n").replace('\t', "\\t")
}
