//! Finds the lines of one file that use a changed symbol, and scores how surely each line refers to that symbol.

use std::collections::BTreeMap;
use std::sync::Arc;

use assize_syntax::{Conventions, Definition, DefinitionKind, identifiers, is_test_path};

use super::arity::{argument_count, arity};
use super::heuristics::{is_common, qualifier, text_before_use};
use super::paths::module_name;
use super::receivers::Holders;
use super::selection::{MAX_LINE_BYTES, Selection};
use super::signatures::{Breakage, Symbol};
use super::source::{Excerpt, ParsedFile, is_function, signature_lines};

/// A usage with a lower score is not shown.
pub(super) const PLAUSIBLE_SCORE: i32 = 3;
/// From this score on, there is little doubt that a usage refers to the symbol.
pub(super) const CONVINCING_SCORE: i32 = 6;

/// How many lines of one file are examined, and how many usages are collected, for each symbol.
const MAX_EXAMINED_LINES: usize = 400;
const MAX_USAGES: usize = 40;
/// A longer call is truncated.
const MAX_CALL_LINES: u32 = 6;

/// A call, another mention or an override of a symbol.
pub(super) struct Usage {
    pub score: i32,
    pub excerpt: Excerpt,
    /// What a method is called on, if nothing but the method's name links the call to the symbol.
    pub unknown_receiver: Option<String>,
}

/// Returns the usages of `symbol` in `source` that the selection does not show yet, in source order.
pub(super) fn find(symbol: &Symbol, source: &Arc<ParsedFile>, file_score: i32, selection: &Selection) -> Vec<Usage> {
    let scorer = Scorer::new(symbol, source, file_score);
    source
        .code_lines_with(&symbol.name)
        .filter(|(number, _)| !selection.shows(&source.path, *number))
        .take(MAX_EXAMINED_LINES)
        .filter_map(|(number, line)| scorer.usage_on_line(number, line))
        .take(MAX_USAGES)
        .collect()
}

/// Scores the usages of one symbol in one file.
struct Scorer<'a> {
    symbol: &'a Symbol,
    source: &'a Arc<ParsedFile>,
    file_score: i32,
    /// The score that each usage starts from.
    base_score: i32,
    is_own_file: bool,
    /// Whether the file names the symbol's type or imports its module.
    knows_container: bool,
    holders: Holders<'a>,
    /// The last line of each call of the name, keyed by the line of the name.
    call_end_lines: BTreeMap<u32, u32>,
    /// The file's own definitions with the symbol's name, keyed by the line of the name.
    definitions: BTreeMap<u32, &'a Definition>,
}

impl<'a> Scorer<'a> {
    fn new(symbol: &'a Symbol, source: &'a Arc<ParsedFile>, file_score: i32) -> Self {
        let calls = source.outline().calls.iter().filter(|call| call.name == symbol.name);
        // A test ranks just below other code, but only if it has a point to spare.
        let is_demoted_test = is_test_path(&source.path) && file_score > CONVINCING_SCORE;
        Self {
            symbol,
            source,
            file_score,
            base_score: if is_demoted_test { file_score - 1 } else { file_score },
            is_own_file: source.path == symbol.path,
            knows_container: source.mentions(symbol.container()) || source.imports_word(module_name(&symbol.path)),
            holders: Holders::new(source, symbol.container()),
            call_end_lines: calls.map(|call| (call.line, call.end_line)).collect(),
            definitions: source.definitions_of(&symbol.name).map(|found| (found.name_line, found)).collect(),
        }
    }

    fn usage_on_line(&self, number: u32, line: &str) -> Option<Usage> {
        let name = self.symbol.name.as_str();
        // A usage in the clipped part of a long line would not be visible.
        let before = text_before_use(line, name).filter(|before| before.len() < MAX_LINE_BYTES)?;
        if let Some(definition) = self.definitions.get(&number) {
            return self.implementation(definition);
        }
        let call_end_line = self.call_end_lines.get(&number).copied();
        let end_line = call_end_line.unwrap_or(number);
        let after = self.source.lines.span(number, end_line).get(before.len() + name.len()..)?;
        // A file that could not be parsed has no list of calls, so a parenthesis has to do.
        let is_call = call_end_line.is_some() || (!self.source.outline().parsed && after.starts_with('('));
        let (verb, points) = if is_call {
            ("calls", self.argument_points(after))
        } else if self.is_dangling_mention(before) {
            ("uses", -2)
        } else {
            return None;
        };
        let lines = number..=end_line.min(number + MAX_CALL_LINES - 1);
        Some(Usage {
            score: self.base_score + points + self.qualifier_points(before),
            excerpt: self.source.excerpt(lines, format!("{verb} {name}")),
            unknown_receiver: self.unknown_receiver(before).map(str::to_owned),
        })
    }

    fn unknown_receiver<'t>(&self, before: &'t str) -> Option<&'t str> {
        let is_linked = self.is_own_file || self.knows_container || self.holders.include_receiver(before);
        if self.symbol.kind != DefinitionKind::Method || is_linked { None } else { qualifier(before) }
    }

    /// A mention that is not a call only breaks if the symbol is removed. It must be outside a string, and in a file
    /// that very probably means the symbol.
    fn is_dangling_mention(&self, before: &str) -> bool {
        let is_in_string = before.matches('"').count() % 2 == 1 || before.ends_with(['\'', '`']);
        let is_likely_file = self.is_own_file || self.file_score >= CONVINCING_SCORE - 1;
        self.symbol.breakage == Breakage::Removed && !is_in_string && is_likely_file
    }

    /// Returns a usage if another definition with the same name overrides or implements the symbol.
    fn implementation(&self, definition: &Definition) -> Option<Usage> {
        let owner = self.symbol.owner.as_deref()?;
        let parent = self.source.parent(definition);
        let is_in_subtype = parent
            .is_some_and(|parent| parent.name != owner && identifiers(&parent.signature).any(|word| word == owner));
        let points = if is_in_subtype {
            4
        } else if parent.is_none_or(is_function) && self.may_implement_implicitly(definition, owner) {
            0
        } else {
            return None;
        };
        let why = format!("implements {owner}.{}", self.symbol.name);
        let excerpt = self.source.excerpt(signature_lines(definition), why);
        Some(Usage { score: self.base_score + points, excerpt, unknown_receiver: None })
    }

    /// A Go method, or a method of an anonymous class, implements an interface without a type that names the interface.
    fn may_implement_implicitly(&self, definition: &Definition, owner: &str) -> bool {
        let name = &self.symbol.name;
        !self.is_own_file
            && self.source.mentions(owner)
            && !is_common(name)
            && arity(&definition.signature, name) == self.symbol.old_arity
    }

    /// A call that fits the old signature probably calls the symbol. It matters most if it fits no new signature.
    fn argument_points(&self, after_name: &str) -> i32 {
        let (Some(count), Some(old_arity)) = (argument_count(after_name), &self.symbol.old_arity) else { return 0 };
        if old_arity.contains(&count) {
            let still_fits = self.symbol.new_arities.iter().any(|arity| arity.contains(&count));
            return if still_fits { 1 } else { 3 };
        }
        let omits_arguments = count < *old_arity.start();
        if omits_arguments && Conventions::of_path(&self.symbol.path).has_optional_arguments { 1 } else { -3 }
    }

    /// Scores whether the name is accessed in the way that the symbol would be, given the text before the name.
    fn qualifier_points(&self, before: &str) -> i32 {
        let symbol = self.symbol;
        let is_method = symbol.kind == DefinitionKind::Method;
        match qualifier(before) {
            Some(word) if word.eq_ignore_ascii_case(symbol.container()) => 4,
            None | Some("self" | "Self" | "this") if self.is_shadowed() => -9,
            None if is_method && symbol.owner.is_some() && !self.has_implicit_this() => -9,
            None => 0,
            Some("self" | "Self" | "this" | "cls" | "super" | "crate") => i32::from(self.is_own_file),
            // The name is a member of another type.
            Some(word) if word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase) => -6,
            Some(_) if is_method && is_common(&symbol.name) => -4,
            Some(_) if is_method => 0,
            // A package may re-export what one of its modules defines.
            Some(word) if symbol.path.split('/').any(|part| part == word) => 2,
            Some(word) if self.source.imports_word(word) => -2,
            Some(_) => -5,
        }
    }

    /// Whether the file has its own definition of the name, and does not import the symbol.
    fn is_shadowed(&self) -> bool {
        !self.is_own_file && !self.definitions.is_empty() && !self.source.imports_word(&self.symbol.name)
    }

    fn has_implicit_this(&self) -> bool {
        let path = &self.source.path;
        Conventions::of_path(path).shares_names_in_folder() && Conventions::of_exact_extension(path).has_implicit_this
    }
}
