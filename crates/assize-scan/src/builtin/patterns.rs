//! Runs the rules that match text with a regular expression.
//!
//! They are for files that have no grammar, and for files that are often templates, such as Helm charts.

use std::sync::LazyLock;

use assize_core::{Finding, Locale};
use assize_syntax::is_test_path;

use crate::Target;
use crate::catalog::{CodeRule, RULE_ENTRIES, RuleEntry};
use crate::names::Names;
use crate::yaml::before_comment;

/// Each text rule, with the patterns of the paths that it applies to.
static RULES: LazyLock<Vec<(Names, &RuleEntry)>> = LazyLock::new(|| {
    RULE_ENTRIES.iter().filter(|entry| !entry.paths.is_empty()).map(|entry| (Names::new(entry.paths), entry)).collect()
});

fn rules_for(path: &str) -> impl Iterator<Item = &'static RuleEntry> {
    let rooted = format!("/{}", path.to_ascii_lowercase());
    let matching = RULES.iter().filter(move |(paths, _)| paths.has(&rooted)).map(|(_, entry)| *entry);
    matching.filter(move |entry| !(entry.silent_in_tests && is_test_path(path)))
}

pub(super) fn has_rules(path: &str) -> bool {
    rules_for(path).next().is_some()
}

/// Whether the same text rules apply to both paths.
pub(super) fn treats_alike(from: &str, to: &str) -> bool {
    rules_for(from).map(|entry| entry.id).eq(rules_for(to).map(|entry| entry.id))
}

pub(super) fn check(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    let text = target.text.text();
    let mut findings = Vec::new();
    let mut without_comments = None;
    for entry in rules_for(target.path) {
        if !entry.has_required_literal(text) || !entry.triggers.iter().any(|trigger| text.contains(trigger)) {
            continue;
        }
        let rule = CodeRule::named(entry.id);
        let Some(patterns) = rule.text_patterns() else { continue };
        let code: &String = without_comments.get_or_insert_with(|| blank_out_comments(text));
        let last_anchor = patterns.last_of.as_ref().and_then(|last_of| last_of.find_iter(code).last());
        let start = last_anchor.map_or(0, |anchor| anchor.start());
        for found in patterns.text.find_iter(code).filter(|found| found.start() >= start) {
            let first = target.text.line_at(found.start());
            let last = target.text.line_at(found.end() - 1);
            if target.adds_any(first, last) {
                findings.push(rule.finding(target.path, (first, last), locale));
            }
        }
    }
    findings
}

/// Replaces comments and carriage returns with spaces, so that byte offsets stay the same.
fn blank_out_comments(text: &str) -> String {
    let blank_out = |line: &str| {
        let code = before_comment(line).trim_end_matches('\r');
        [code, &" ".repeat(line.len() - code.len())].concat()
    };
    text.split('\n').map(blank_out).collect::<Vec<_>>().join("\n")
}
