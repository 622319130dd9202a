//! Small pieces of translated plain text that many formats share.

use std::collections::BTreeMap;

use assize_core::coverage::Skipped;
use assize_core::usage::UsageRecord;
use assize_core::{Locale, Severity, say};

const MAX_LISTED_PATHS: usize = 8;

/// A heading and its items. A section without items is not shown.
pub type Section = (String, Vec<String>);

/// A label and its value: one row of a table with two columns.
pub type Row = (String, String);

/// Replaces the spaces in "No issues found", in every language, with no-break spaces.
///
/// Scripts search the output for that phrase to detect a clean pass. They must not find it in a model's text or in
/// quoted code, so everything below the headline goes through this function.
pub fn escape_pass_phrase(text: &str) -> String {
    let mut text = text.to_owned();
    for locale in Locale::ALL.iter() {
        let sentence = say!(*locale, "no-issues");
        let phrase = sentence.trim_end_matches('.');
        text = text.replace(phrase, &phrase.replace(' ', "\u{a0}"));
    }
    text
}

pub fn severity_name(severity: Severity, locale: Locale) -> String {
    say!(locale, &format!("severity-{severity}"))
}

/// Describes the input, cached and output tokens, and their cost.
pub fn usage(usage: &UsageRecord, locale: Locale) -> String {
    let tokens =
        say!(locale, "tokens", input = usage.input_tokens, cached = usage.cached_tokens, output = usage.output_tokens);
    format!("{tokens} · {}", cost(usage.cost_usd, locale))
}

/// Formats a cost, as in `US$0.0123`, or says that it is unknown.
pub fn cost(usd: Option<f64>, locale: Locale) -> String {
    match usd {
        Some(usd) => format!("US${usd:.4}"),
        None => say!(locale, "cost-unknown"),
    }
}

/// Groups the paths of skipped files by the reason why they were skipped.
pub fn group_by_reason(skipped: &[Skipped]) -> BTreeMap<&str, Vec<&str>> {
    let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for file in skipped {
        groups.entry(&file.reason).or_default().push(&file.path);
    }
    groups
}

/// Lists the first [`MAX_LISTED_PATHS`] paths on one line, and says how many more there are.
pub fn list_paths(paths: &[&str], locale: Locale) -> String {
    let (listed, others) = paths.split_at(paths.len().min(MAX_LISTED_PATHS));
    let listed = listed.join(", ").replace('\n', "\\n");
    if others.is_empty() { listed } else { say!(locale, "and-more", paths = listed, count = others.len()) }
}
