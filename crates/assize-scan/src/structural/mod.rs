//! Rules that match syntax trees: the built-in ones and a repository's own.

mod catalog;
mod language;
mod tree;
mod user;

use std::collections::HashSet;

use assize_core::{Finding, Locale, say};
use assize_syntax::{Language, is_test_path, scripts};
use ast_grep_language::SupportLang;
use memchr::memmem;

pub(crate) use catalog::CodeRule;
pub use catalog::{RuleDescription, code_rules};
pub use user::{RuleReach, UserRules};

use crate::unwrapped::Unwrapped;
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

/// Adds the matches in `file` to `findings`, and says whether any of its code has rules. Those found before a gap stay.
pub(crate) fn check(
    job: &Job<'_>,
    file: Target<'_>,
    user: &UserRules,
    findings: &mut Vec<Finding>,
) -> Result<bool, Gap> {
    let (mut has_rules, mut gap) = (false, None);
    for script in scripts(file.path, file.text.text()).map_err(|fault| Gap::Unparsed { line: fault.line })? {
        let Some(grammar) = script.file_type.grammar().filter(|_| !script.text.is_empty()) else { continue };
        let Some(language) = language::of(grammar) else { continue };
        has_rules |= user.cover(file.path, language) || ENTRIES.iter().any(|entry| entry.languages.contains(&language));
        let unwrapped = Unwrapped::new(file, script);
        let code = Code { target: unwrapped.target(), file_text: file.text.text(), grammar, language };
        let before = findings.len();
        match check_code(job, code, user, findings) {
            Ok(()) => {}
            Err(Gap::Unparsed { .. }) if unwrapped.script.is_doubtful => {}
            Err(Gap::Unparsed { line }) => gap = gap.or(Some(Gap::Unparsed { line: unwrapped.script.file_line(line) })),
            Err(other) => gap = Some(other),
        }
        findings[before..].iter_mut().for_each(|finding| unwrapped.place(finding));
    }
    gap.map_or(Ok(has_rules), Err)
}

/// One script of a file.
#[derive(Clone, Copy)]
struct Code<'a> {
    target: Target<'a>,
    /// All of the file, since one cell or tag may import what another uses.
    file_text: &'a str,
    grammar: Language,
    language: SupportLang,
}

fn check_code(job: &Job<'_>, code: Code<'_>, user: &UserRules, findings: &mut Vec<Finding>) -> Result<(), Gap> {
    let Code { target, grammar, language, .. } = code;
    if !target.adds_any(1, u32::MAX) {
        return Ok(());
    }
    let (built_in, mut sightings) = triggered(code);
    let own = user.for_file(target, language);
    if built_in.is_empty() && own.is_empty() {
        return Ok(());
    }
    sightings.extend(own.iter().filter_map(|rule| rule.trigger()).flat_map(|trigger| sight(target, trigger, 0)));
    let built_in: Vec<_> = built_in.into_iter().filter_map(|rule| Some((rule, rule.matcher(language)?))).collect();
    let matchers: Vec<_> =
        built_in.iter().map(|(_, matcher)| *matcher).chain(own.iter().map(|rule| rule.matcher())).collect();
    let tree = Tree::parse(job, target, grammar, language)?;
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
    let unparsed = if sightings.is_empty() { Vec::new() } else { tree.unparsed() };
    let is_unparsed = |offset: &usize| {
        unparsed.get(unparsed.partition_point(|range| range.end <= *offset)).is_some_and(|range| range.contains(offset))
    };
    let is_c = matches!(grammar, Language::C | Language::Cpp);
    let hidden = sightings.into_iter().filter(is_unparsed).filter(|offset| !(is_c && is_declared(target, *offset)));
    let first = hidden.map(|offset| target.text.line_at(offset)).filter(|line| target.adds_any(*line, *line)).min();
    first.map_or(Ok(()), |line| Err(Gap::Unparsed { line }))
}

/// Whether the name at `offset` of C code is in a directive or follows its type, so that it is no call.
///
/// Macros keep many sound headers from parsing, and these are the places where they name what a rule looks for.
fn is_declared(target: Target<'_>, offset: usize) -> bool {
    const LOOK_BACK_BYTES: usize = 200;
    let text = target.text.text();
    let before = &text[text.floor_char_boundary(offset.saturating_sub(LOOK_BACK_BYTES))..offset];
    let Some((_, before)) = before.rsplit_once('\n') else { return false };
    let first_word = before.split_whitespace().next().unwrap_or_default();
    let is_type = ["extern", "int", "char", "void", "static", "using"].contains(&first_word);
    first_word.starts_with('#') || is_type && !before.contains(['=', ';', '{'])
}

/// The built-in rules that some code calls for, and the offsets of their triggers.
fn triggered(Code { target, file_text, language, .. }: Code<'_>) -> (Vec<&'static CodeRule>, Vec<usize>) {
    let is_test = is_test_path(target.path);
    let (mut rules, mut sightings) = (Vec::new(), Vec::new());
    for entry in
        ENTRIES.iter().filter(|entry| entry.languages.contains(&language) && !(is_test && entry.silent_in_tests))
    {
        let own: Vec<usize> = entry.triggers.iter().flat_map(|trigger| sight(target, trigger, NEAR_LINES)).collect();
        let is_there = |literal: &&str| target.text.text().contains(literal) || file_text.contains(literal);
        if !own.is_empty() && (entry.requires.is_empty() || entry.requires.iter().any(is_there)) {
            sightings.extend(own);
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
