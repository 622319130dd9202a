//! Renders a record, or an overview of many records, as one self-contained HTML page.
//!
//! The page has no script and makes no network request. Each submodule builds a JSON value, and the templates beside
//! this file lay it out. In those values, a `tone` is a CSS class that sets a colour (`good`, `doubt`, `bad`, `quiet` or
//! `plain`), and `tiles` are the key figures in the page's header.

mod board;
mod chart;
mod format;
mod mission;
mod overview;
mod review;
mod timeline;

use assize_core::audit::Audit;
use assize_core::council::Council;
use assize_core::mission::Run;
use assize_core::text::printable;
use assize_core::{Locale, say};
use base64::Engine;
use minijinja::{AutoEscape, Environment, Error, HtmlEscape, Output, State, UndefinedBehavior, context};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::wording::escape_pass_phrase;
use crate::overview::Overview;

const RECORD_TEMPLATE: &str = "record.html";
const OVERVIEW_TEMPLATE: &str = "overview.html";

pub fn audit(audit: &Audit) -> Result<String, Error> {
    render(RECORD_TEMPLATE, &review::page(audit), audit.language, &audit.version)
}

pub fn council(council: &Council) -> Result<String, Error> {
    render(RECORD_TEMPLATE, &board::page(council), council.language, &council.version)
}

pub fn mission(run: &Run) -> Result<String, Error> {
    render(RECORD_TEMPLATE, &mission::page(run), run.council.language, &run.council.version)
}

pub fn overview(overview: &Overview, locale: Locale) -> Result<String, Error> {
    render(OVERVIEW_TEMPLATE, &overview::page(overview, locale), locale, env!("CARGO_PKG_VERSION"))
}

/// Fills the template `body` with `page`, inside the frame that all pages share.
fn render(body: &str, page: &Value, locale: Locale, version: &str) -> Result<String, Error> {
    // The Content-Security-Policy allows the style sheet by its hash. A browser converts line endings to LF before it
    // computes that hash.
    let style = include_str!("page.css").replace('\r', "");
    let style_hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(&style));
    let footer_key = if body == RECORD_TEMPLATE { "report-footer" } else { "overview-footer" };
    let html = templates(locale)?.render_str(
        include_str!("page.html"),
        context! {
            body,
            page,
            language => locale.as_str(),
            footer => say!(locale, footer_key, version = version),
            style => minijinja::Value::from_safe_string(style),
            style_hash => minijinja::Value::from_safe_string(style_hash),
        },
    )?;
    let (through_headline, rest) = html.split_at(html.find("</h1>").unwrap_or(0));
    Ok(through_headline.to_owned() + &escape_pass_phrase(rest))
}

fn templates(locale: Locale) -> Result<Environment<'static>, Error> {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    templates.set_keep_trailing_newline(true);
    templates.set_undefined_behavior(UndefinedBehavior::Chainable);
    templates.set_auto_escape_callback(|_| AutoEscape::Html);
    templates.set_formatter(write_escaped);
    templates.add_function("say", move |key: &str| say!(locale, key));
    templates.add_template(RECORD_TEMPLATE, include_str!("record.html"))?;
    templates.add_template(OVERVIEW_TEMPLATE, include_str!("overview.html"))?;
    Ok(templates)
}

/// Writes one value into the page. Every value goes through this function, so no template can forget to escape one.
fn write_escaped(output: &mut Output, state: &State, value: &minijinja::Value) -> Result<(), Error> {
    match value.as_str() {
        Some(text) if !value.is_safe() => {
            // Slashes are left as they are. They are harmless, and people search saved pages for paths and rule ids.
            let escaped = HtmlEscape(&reveal_invisible(text)).to_string().replace("&#x2f;", "/");
            Ok(output.write_str(&escaped)?)
        }
        _ => minijinja::escape_formatter(output, state, value),
    }
}

/// Replaces control characters, zero-width characters and text-direction marks with visible escapes.
fn reveal_invisible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in printable(text).chars() {
        match character {
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}' => shown.extend(character.escape_unicode()),
            _ => shown.push(character),
        }
    }
    shown
}
