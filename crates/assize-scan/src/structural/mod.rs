//! Rules that match syntax trees: the built-in ones and a repository's own.

mod catalog;
mod language;
mod tree;
mod user;

use std::collections::HashSet;

use assize_core::{Finding, Locale, say};
use assize_syntax::is_test_path;
use ast_grep_language::SupportLang;
use memchr::memmem;

pub(crate) use catalog::CodeRule;
pub use catalog::{RuleDescription, code_rules};
pub use user::UserRules;

use crate::{Job, Target};
use catalog::ENTRIES;
use tree::Tree;

/// How far from an added line a trigger still calls for its rule: a match may span lines.
const NEAR_LINES: u32 = 40;

/// Why rules that a file called for were not run on all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    Overdue,
    TooLarge,
    TooCostly,
    Unparsed { line: u32 },
}

impl Gap {
    pub(crate) fn explain(self, locale: Locale) -> String {
        match self {
            Self::Overdue => say!(locale, "rules-overdue"),
            Self::TooLarge => say!(locale, "rules-too-large", limit = tree::MAX_BYTES >> 20),
            Self::TooCostly => say!(locale, "rules-too-costly"),
            Self::Unparsed { line } => say!(locale, "rules-unparsed", line = line.to_string()),
        }
    }
}

/// Adds the matches in `target` to `findings`; those found before a gap stay.
pub(crate) fn check(
    job: &Job<'_>,
    target: Target<'_>,
    user: &UserRules,
    findings: &mut Vec<Finding>,
) -> Result<(), Gap> {
    let Some(language) = language::of_path(target.path) else { return Ok(()) };
    let (built_in, mut sightings) = triggered(target, language);
    let own = user.for_file(target, language);
    if built_in.is_empty() && own.is_empty() {
        return Ok(());
    }
    sightings.extend(own.iter().filter_map(|rule| rule.trigger()).flat_map(|trigger| sight(target, trigger, 0)));
    let built_in: Vec<_> = built_in.into_iter().filter_map(|rule| Some((rule, rule.matcher(language)?))).collect();
    let matchers: Vec<_> =
        built_in.iter().map(|(_, matcher)| *matcher).chain(own.iter().map(|rule| rule.matcher())).collect();
    let tree = Tree::parse(job, target, language)?;
    let mut reported = HashSet::new();
    tree.search(job, &matchers, |index, found| {
        let lines = tree.lines(found.range());
        if reported.insert((index, lines.0)) {
            findings.extend(match built_in.get(index) {
                Some((rule, _)) => Some(rule.finding(target.path, lines, job.locale)),
                None => own.get(index - built_in.len()).map(|rule| rule.finding(target.path, lines, &found)),
            });
        }
    })?;
    for offset in sightings {
        let line = target.text.line_at(offset);
        if job.is_overdue() {
            return Err(Gap::Overdue);
        } else if target.adds_any(line, line) && tree.is_unparsed(offset) {
            return Err(Gap::Unparsed { line });
        }
    }
    Ok(())
}

/// The built-in rules that a file calls for, and the offsets of their triggers.
fn triggered(target: Target<'_>, language: SupportLang) -> (Vec<&'static CodeRule>, Vec<usize>) {
    let text = target.text.text();
    let is_test = is_test_path(target.path);
    let (mut rules, mut sightings) = (Vec::new(), Vec::new());
    for entry in ENTRIES {
        if !entry.languages.contains(&language)
            || (is_test && entry.silent_in_tests)
            || !(entry.requires.is_empty() || entry.requires.iter().any(|literal| text.contains(literal)))
        {
            continue;
        }
        let before = sightings.len();
        sightings.extend(entry.triggers.iter().flat_map(|trigger| sight(target, trigger, NEAR_LINES)));
        if sightings.len() > before {
            rules.push(CodeRule::named(entry.id));
        }
    }
    (rules, sightings)
}

/// The offsets at which `trigger` stands as a whole word, at most `near` lines from an added one.
fn sight<'a>(target: Target<'a>, trigger: &'a str, near: u32) -> impl Iterator<Item = usize> + 'a {
    let bytes = target.text.text().as_bytes();
    let is_word = |at: usize| bytes.get(at).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let splits_word = move |at: usize| at > 0 && is_word(at - 1) && is_word(at);
    memmem::find_iter(bytes, trigger).filter(move |at| {
        !splits_word(*at) && !splits_word(at + trigger.len()) && {
            let line = target.text.line_at(*at);
            target.adds_any(line.saturating_sub(near), line.saturating_add(near))
        }
    })
}
