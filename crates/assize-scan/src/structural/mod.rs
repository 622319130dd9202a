//! Runs the rules that match syntax trees: the built-in ones and the repository's own.

mod tree;
mod user;
mod user_file;

use std::collections::HashSet;

use assize_core::{Finding, Severity};
use ast_grep_language::SupportLang;

pub use user::{RuleScope, UserRules};

use crate::Target;
use crate::catalog::{CodeRule, RULE_ENTRIES};
use crate::code::{Code, is_minified, whole_words};
use crate::gap::Gap;
use tree::SyntaxTree;

/// A trigger up to this many lines from an added line makes its rule run, because a match may span lines.
const MAX_TRIGGER_DISTANCE: u32 = 40;

/// Whether any structural rule applies to the script's language and path.
pub(crate) fn has_rules(code: &Code<'_>, user: &UserRules) -> bool {
    user.any_applies(code.target().path, code.language)
        || RULE_ENTRIES.iter().any(|entry| entry.languages.contains(&code.language))
}

/// Adds the matches in one script of a file to `findings`. If the search fails, the matches found until then are kept.
///
/// `file_text` is the whole file, because one notebook cell or `<script>` tag may import what another uses.
pub(crate) fn check(
    code: &Code<'_>,
    file_text: &str,
    user: &UserRules,
    findings: &mut Vec<Finding>,
) -> Result<(), Gap> {
    let target = code.target();
    if !target.has_added_lines() {
        return Ok(());
    }
    let (built_in, mut triggers) = triggered_rules(code, file_text);
    let user_rules = user.candidates(target, code.language);
    if built_in.is_empty() && user_rules.is_empty() {
        return Ok(());
    }
    for trigger in user_rules.iter().filter_map(|rule| rule.trigger.as_deref()) {
        triggers.extend(trigger_offsets(target, trigger, 0));
    }
    // The matchers of the built-in rules come first, so a matcher's index tells which rule it belongs to.
    let (built_in, mut matchers): (Vec<_>, Vec<_>) =
        built_in.into_iter().filter_map(|rule| Some((rule, rule.matcher(code.language)?))).unzip();
    matchers.extend(user_rules.iter().map(|rule| rule.matcher()));

    let tree = SyntaxTree::of(code)?;
    let mut reported = HashSet::new();
    tree.search(code.job, &matchers, |index, found| {
        let lines = tree.lines(found.range());
        if !reported.insert((index, lines.0)) {
            return;
        }
        if let Some(rule) = built_in.get(index) {
            let finding = rule.finding(target.path, lines, code.job.locale);
            if finding.severity == Severity::Error || !is_minified(target, lines.0) {
                findings.push(finding);
            }
        } else {
            findings.push(user_rules[index - built_in.len()].finding(target.path, lines, &found));
        }
    })?;

    if matches!(code.language, SupportLang::C | SupportLang::Cpp) {
        triggers.retain(|offset| !is_c_declaration(target, *offset));
    }
    code.ensure_parsed(triggers.into_iter())
}

/// Whether the name at `offset` in C code is in a preprocessor directive or follows its type, and so is not a call.
///
/// Macros keep many valid headers from parsing. These are the places where such headers name what a rule looks for.
fn is_c_declaration(target: Target<'_>, offset: usize) -> bool {
    const LOOK_BACK_BYTES: usize = 200;
    let text = target.text.text();
    let before = &text[text.floor_char_boundary(offset.saturating_sub(LOOK_BACK_BYTES))..offset];
    let Some((_, line_start)) = before.rsplit_once('\n') else { return false };
    let first_word = line_start.split_whitespace().next().unwrap_or_default();
    if first_word.starts_with('#') {
        return true;
    }
    let starts_declaration = ["extern", "int", "char", "void", "static", "using"].contains(&first_word);
    starts_declaration && !line_start.contains(['=', ';', '{'])
}

/// Returns the built-in rules that have a trigger near an added line, and the offsets of those triggers.
fn triggered_rules(code: &Code<'_>, file_text: &str) -> (Vec<&'static CodeRule>, Vec<usize>) {
    let target = code.target();
    let mut rules = Vec::new();
    let mut all_offsets = Vec::new();
    for entry in RULE_ENTRIES.iter().filter(|entry| entry.languages.contains(&code.language)) {
        if entry.built_into.is_some() {
            continue;
        }
        let offsets: Vec<usize> =
            entry.triggers.iter().flat_map(|trigger| trigger_offsets(target, trigger, MAX_TRIGGER_DISTANCE)).collect();
        if offsets.is_empty() {
            continue;
        }
        let has_literal = entry.has_required_literal(code.text()) || entry.has_required_literal(file_text);
        if has_literal && !(entry.silent_in_tests && target.is_test()) {
            all_offsets.extend(offsets);
            rules.push(CodeRule::named(entry.id));
        }
    }
    (rules, all_offsets)
}

/// Returns the offsets at which `trigger` occurs as a whole word, at most `distance` lines from an added line.
fn trigger_offsets<'a>(target: Target<'a>, trigger: &'a str, distance: u32) -> impl Iterator<Item = usize> + 'a {
    whole_words(target.text.text(), trigger).filter(move |at| {
        let line = target.text.line_at(*at);
        target.adds_any(line.saturating_sub(distance), line.saturating_add(distance))
    })
}
