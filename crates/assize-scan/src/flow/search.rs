//! Decides from the words in a script what to search it for. Most scripts need no analysis, and are never parsed for it.

use assize_syntax::extension;

use super::languages::SpecFile;
use super::splices::has_statement;
use super::vulnerability::Vulnerability;
use crate::catalog::{CodeRule, RULE_ENTRIES};
use crate::code::{Code, is_minified, whole_words};

/// What the analysis of one script reports.
pub(super) struct Search<'a> {
    /// The flows of a request's data.
    pub requests: bool,
    /// The flows of a browser's URL.
    pub urls: bool,
    /// The rules about strings that are built from variables.
    pub built_rules: Vec<&'static CodeRule>,
    /// The offsets of the words that triggered `built_rules`.
    pub built_triggers: Vec<usize>,
    /// The variables and members that the markup around the script shows as raw HTML.
    pub shown_as_html: Vec<&'a str>,
}

impl<'a> Search<'a> {
    /// Returns `None` if there is nothing to search for.
    pub fn of(code: &'a Code<'_>, language: &'static SpecFile) -> Option<Self> {
        let target = code.target();
        let file_text = code.unwrapped.file_text();
        // URLs and built strings only warn, and a bundler's output gets no warnings.
        let offsets_of = |words: &[&str]| -> Vec<usize> {
            let offsets = words.iter().flat_map(|word| whole_words(code.text(), word));
            offsets.filter(|offset| !is_minified(target, target.text.line_at(*offset))).collect()
        };

        let mut built_rules = Vec::new();
        let mut built_triggers = Vec::new();
        for entry in RULE_ENTRIES.iter().filter(|entry| entry.languages.contains(&code.language)) {
            let Some(vulnerability) = entry.built_into else { continue };
            let offsets = offsets_of(entry.triggers);
            if offsets.is_empty() || !entry.has_required_literal(file_text) {
                continue;
            }
            if vulnerability != Vulnerability::Sql || has_statement(code.text()) {
                built_rules.push(CodeRule::named(entry.id));
                built_triggers.extend(offsets);
            }
        }

        let requests = language.trigger_offsets(code.text()).next().is_some();
        let shown_as_html = shown_as_html(target.path, file_text);
        let urls = !offsets_of(language.url_triggers).is_empty()
            && (!shown_as_html.is_empty() || !offsets_of(language.html_triggers).is_empty());
        let search = Self { requests, urls, built_rules, built_triggers, shown_as_html };
        (requests || urls || !search.built_rules.is_empty()).then_some(search)
    }
}

/// Returns the dotted names in Vue's `v-html="a.b"` or in Svelte's `{@html a.b}`. Other expressions are left out.
fn shown_as_html<'t>(path: &str, file_text: &'t str) -> Vec<&'t str> {
    let opener = match &*extension(path).to_ascii_lowercase() {
        "vue" => "v-html=",
        "svelte" => "{@html",
        _ => return Vec::new(),
    };
    let name_at_start = |rest: &'t str| {
        let expression = rest.trim_start_matches(['"', '\'']).split(['"', '\'', '}']).next()?.trim();
        let is_name = expression.chars().all(|c| c.is_alphanumeric() || "_$.".contains(c));
        is_name.then_some(expression)
    };
    file_text.split(opener).skip(1).filter_map(name_at_start).collect()
}
