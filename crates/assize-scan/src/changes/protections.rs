//! Collects, for each unit of a script, the calls and filters that protect it, and what else is needed to compare it.

use std::collections::{HashMap, HashSet};

use assize_syntax::Content;

use super::guards::is_hook;
use super::unit_pairs::unit_key;
use super::units::{Token, Unit, UnitKind};
use super::{owner_filters, protective_calls};
use crate::code::{Code, words};

/// A larger file, or one with a longer line, is generated.
const MAX_BYTES: usize = 1 << 20;
const MAX_LINE_BYTES: usize = 2000;
/// How many tokens before and after a name count as near it.
const NEAR_BEFORE: usize = 4;
const NEAR_AFTER: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Sanitiser,
    Verification,
    OwnerFilter,
}

/// A word whose staying shows that the protected code stays, such as the sanitised variable or the queried table.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Subject {
    pub word: String,
    /// How many of its uses go with the protection, as the two in `name = escape(name)` do.
    pub own_uses: usize,
}

/// A protection among a unit's tokens.
pub(super) struct Found {
    pub kind: Kind,
    pub name: String,
    pub index: usize,
    pub offset: usize,
    pub subject: Option<Subject>,
}

pub(super) struct Protection {
    pub kind: Kind,
    pub name: String,
    pub line: u32,
    pub is_on_changed_line: bool,
    pub subject: Option<Subject>,
    /// The names around it.
    pub nearby: HashSet<String>,
}

/// A function, a class, a route or the top level of a file, with its protections, if it has any.
pub(super) struct ProtectedUnit {
    /// Identifies the unit in both versions of the file.
    pub key: String,
    pub name: String,
    /// Whether a protection here may cover other units, as in a class or in middleware.
    pub is_shared: bool,
    pub protections: Vec<Protection>,
    /// How often each word occurs, in code or in strings.
    pub word_counts: HashMap<String, usize>,
    /// The names in the code. One that is called has the names around its calls.
    pub names: HashMap<String, HashSet<String>>,
    /// The number of marks in its strings that may stand for a bound parameter.
    pub placeholders: usize,
}

/// The tokens of one unit, in order.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'t> {
    pub all: &'t [&'t Token<'t>],
    pub source: &'t str,
}

impl<'t> Tokens<'t> {
    /// Returns the code at a distance from `index`. It is empty inside a string and past either end.
    pub fn text(&self, index: usize, distance: isize) -> &'t str {
        let token = index.checked_add_signed(distance).and_then(|at| self.all.get(at));
        token.filter(|token| !token.is_in_string).map_or("", |token| token.text)
    }

    pub fn is_member(&self, index: usize) -> bool {
        [".", "->", "::", "?.", "&."].contains(&self.text(index, -1))
    }

    pub fn starts_line(&self, index: usize) -> bool {
        let before = self.source[..self.all[index].offset].trim_end_matches([' ', '\t', '$']);
        before.is_empty() || before.ends_with('\n')
    }

    /// Returns the variable that is assigned the expression which starts at `index`.
    pub fn assigned_variable(&self, index: usize) -> Option<&'t str> {
        // PHP's `$` is a token of its own.
        let equals = if self.text(index, -1) == "$" { -2 } else { -1 };
        (self.text(index, equals) == "=").then(|| self.text(index, equals - 1))
    }

    /// Returns the index at which a chain such as `a.b(c).d` starts, given that of its last name.
    pub fn chain_start(&self, mut index: usize) -> usize {
        const MAX_TOKENS: usize = 200;
        let limit = index.saturating_sub(MAX_TOKENS);
        while index >= limit + 2 && self.is_member(index) {
            index -= 2;
            let mut depth = 0;
            while index > limit && (depth > 0 || self.text(index, 0) == ")") {
                match self.text(index, 0) {
                    ")" => depth += 1,
                    "(" => depth -= 1,
                    _ => {}
                }
                index -= 1;
            }
        }
        index
    }

    fn names_near(&self, index: usize) -> impl Iterator<Item = String> {
        let near = &self.all[index.saturating_sub(NEAR_BEFORE)..self.all.len().min(index + NEAR_AFTER)];
        near.iter().filter(|token| token.is_name()).map(|token| token.text.to_owned())
    }
}

/// A quick test on the changed lines, so that most files need not be parsed.
pub(super) fn may_change_protections(code: &Code<'_>) -> bool {
    let target = code.target();
    let is_program = code.unwrapped.script.file_type.content() == Content::Code;
    if !is_program || code.text().len() > MAX_BYTES {
        return false;
    }
    let changed_words: HashSet<&str> = target.added_lines().flat_map(|(_, line)| words(line)).collect();
    changed_words.into_iter().any(|word| protective_calls::is_hint(word) || owner_filters::is_hint(word))
        && code.text().lines().all(|line| line.len() <= MAX_LINE_BYTES)
        && !target.is_test_or_example()
}

pub(super) fn find(code: &Code<'_>, units: &[Unit<'_>]) -> Vec<ProtectedUnit> {
    // A call with a callback, such as `db.query("…", done)`, is part of the code around it unless it is a route.
    let mut owners: Vec<usize> = Vec::new();
    let mut tokens_by_owner: Vec<Vec<&Token<'_>>> = vec![Vec::new(); units.len()];
    for (index, unit) in units.iter().enumerate() {
        let owner = match unit.parent {
            Some(parent) if unit.kind == UnitKind::TitledCall && !unit.name.starts_with('/') => owners[parent],
            _ => index,
        };
        owners.push(owner);
        tokens_by_owner[owner].extend(unit.head.iter().chain(&unit.body));
    }
    let mut protected_units = Vec::new();
    for (index, mut all) in tokens_by_owner.into_iter().enumerate().filter(|(index, _)| owners[*index] == *index) {
        all.sort_by_key(|token| token.offset);
        protected_units.push(describe(code, &units[index], units, Tokens { all: &all, source: code.text() }));
    }
    protected_units
}

fn describe(code: &Code<'_>, unit: &Unit<'_>, units: &[Unit<'_>], tokens: Tokens<'_>) -> ProtectedUnit {
    let mut found = protective_calls::find(tokens);
    found.extend(owner_filters::find(tokens));
    // The unit's own name defines a protection, and does not use one.
    found.retain(|found| found.offset != unit.offset);

    let mut described = ProtectedUnit {
        key: unit_key(unit, units),
        name: unit.name.to_owned(),
        is_shared: matches!(unit.kind, UnitKind::File | UnitKind::Class) || is_hook(unit, units),
        protections: found.into_iter().map(|found| protection(code, tokens, found)).collect(),
        word_counts: HashMap::new(),
        names: HashMap::new(),
        placeholders: 0,
    };
    for (index, token) in tokens.all.iter().enumerate() {
        for word in words(token.text) {
            *described.word_counts.entry(word.to_owned()).or_default() += 1;
        }
        if token.is_in_string {
            described.placeholders += count_placeholders(token.text);
        } else if token.is_name() {
            let nearby = described.names.entry(token.text.to_owned()).or_default();
            if tokens.text(index, 1) == "(" {
                nearby.extend(tokens.names_near(index));
            }
        }
    }
    described
}

fn protection(code: &Code<'_>, tokens: Tokens<'_>, found: Found) -> Protection {
    let script_line = code.target().text.line_at(found.offset);
    Protection {
        kind: found.kind,
        name: found.name,
        line: code.file_line(found.offset),
        is_on_changed_line: code.target().adds_any(script_line, script_line),
        subject: found.subject,
        nearby: tokens.names_near(found.index).collect(),
    }
}

/// Counts `?`, `$1`, `%s`, `:name` and `@name`.
fn count_placeholders(text: &str) -> usize {
    let pieces = text.split([' ', '=', '(', ')', ',', '\n']);
    pieces
        .filter(|piece| ["?", "%s"].contains(piece) || (piece.len() > 1 && piece.starts_with(['$', ':', '@'])))
        .count()
}
