//! Finds the definitions whose signature a change alters, renames or removes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use assize_git::Edit;
use assize_syntax::{
    Conventions, Definition, DefinitionKind, Visibility, folder, identifiers, is_constructor_name, is_test_path,
    occurrences,
};

use super::arity::arity;
use super::changed::ChangedPart;
use super::paths::{are_related_languages, module_name};
use super::source::{ParsedFile, is_function, is_symbol};

const MAX_SYMBOLS: usize = 48;
const MAX_OVERLOADS: usize = 3;
/// A definition's name may be this many lines above the parameter that changed.
const MAX_LINES_ABOVE_EDIT: u32 = 40;
/// How much of a very long signature is compared.
const MAX_COMPARED_LINES: u32 = 100;
const MAX_COMPARED_CHARS: usize = 4000;

/// How certainly a change breaks callers, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Breakage {
    /// The types, parameter names or modifiers differ.
    Possible,
    /// Some calls that had a valid number of arguments no longer do.
    Arity,
    /// The name no longer exists.
    Removed,
}

/// A definition whose signature changed, described as its existing callers know it.
#[derive(Clone)]
pub(super) struct Symbol {
    /// The name that callers write. For a constructor, this is the name of the class.
    pub name: String,
    /// The type that the symbol is a method of. It is `None` for a constructor.
    pub owner: Option<String>,
    pub kind: DefinitionKind,
    pub path: String,
    pub breakage: Breakage,
    pub old_arity: Option<RangeInclusive<usize>>,
    /// The arity of each overload in the new version.
    pub new_arities: Vec<RangeInclusive<usize>>,
    visibility: Visibility,
    /// The zero-based line of the name in the old version.
    old_line: u32,
}

impl Symbol {
    /// Returns the words to search the repository for. The container's name helps to tell the symbol's callers from the
    /// callers of something else with the same name.
    pub fn search_terms(&self) -> Vec<&str> {
        if self.visibility == Visibility::File {
            return Vec::new();
        }
        [self.name.as_str(), self.container()].into_iter().filter(|word| !word.is_empty()).collect()
    }

    /// Returns the name of the symbol's type, or else of its module.
    pub fn container(&self) -> &str {
        self.owner.as_deref().unwrap_or_else(|| module_name(&self.path))
    }

    /// Whether another file, at `path`, could use the symbol.
    pub fn is_visible_from(&self, path: &str) -> bool {
        let is_in_scope = match self.visibility {
            Visibility::Anywhere => true,
            Visibility::Folder => folder(path) == folder(&self.path),
            Visibility::File => false,
        };
        is_in_scope && are_related_languages(&self.path, path)
    }
}

/// Returns the changed symbols of a whole file, in the order of the old version.
pub(super) fn changed_symbols(part: &ChangedPart<'_>) -> Vec<Symbol> {
    let file = part.file;
    // Most edits are inside function bodies, and then the old version does not need to be parsed.
    if file.git.old.is_none() || file.edits.iter().all(|edit| is_inside_function_body(part, edit)) {
        return Vec::new();
    }
    let mut symbols = compare(&ParsedFile::new(file.path(), file.old.shown().clone()), &part.source);
    symbols.sort_by_key(|symbol| symbol.old_line);
    symbols
}

/// Narrows the changed symbols of a file to those whose change this batch shows.
pub(super) fn in_batch<'s>(part: &ChangedPart<'_>, symbols: &'s [Symbol]) -> &'s [Symbol] {
    let (Some(first), Some(last)) = (part.edits.first(), part.edits.last()) else { return &[] };
    let all_edits = &part.file.edits;
    let shows_whole_file =
        part.edits.len() == all_edits.len() && all_edits.first() == Some(first) && all_edits.last() == Some(last);
    if shows_whole_file {
        return symbols;
    }
    let start = symbols.partition_point(|symbol| symbol.old_line + MAX_LINES_ABOVE_EDIT < first.old.start);
    let end = symbols.partition_point(|symbol| symbol.old_line <= last.old.end);
    &symbols[start..end.max(start)]
}

/// Keeps the symbols that are most likely to break a caller, in that order. Private symbols and tests rank last.
pub(super) fn most_important(mut symbols: Vec<Symbol>) -> Vec<Symbol> {
    symbols.sort_by_cached_key(|symbol| {
        (is_test_path(&symbol.path), symbol.visibility == Visibility::File, Reverse(symbol.breakage))
    });
    symbols.truncate(MAX_SYMBOLS);
    symbols
}

fn is_inside_function_body(part: &ChangedPart<'_>, edit: &Edit) -> bool {
    let Some(function) = part.source.function_at(edit.new.start + 1) else { return false };
    if edit.new.start < function.signature_end_line || edit.new.end > function.end_line {
        return false;
    }
    // A removed line that is not indented more than the function may have been the signature of another function.
    let function_indent = indent(part.source.lines.line(function.name_line));
    let mut removed_lines = edit.old.clone().map(|index| part.file.old.shown().line(index + 1));
    removed_lines.all(|line| line.trim().is_empty() || indent(line) > function_indent)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Returns a symbol for each definition of `old` whose signature is not in `new`.
fn compare(old: &ParsedFile, new: &ParsedFile) -> Vec<Symbol> {
    let new_groups = group_overloads(new);
    let mut symbols = Vec::new();
    for (key, old_overloads) in group_overloads(old) {
        let new_overloads = new_groups.get(&key).map_or(&[][..], Vec::as_slice);
        let new_signatures: BTreeSet<String> =
            new_overloads.iter().map(|definition| normalised_signature(new, definition)).collect();
        let has_changed = |definition: &&Definition| {
            if new_overloads.is_empty() {
                return true;
            }
            // A constant's signature includes its value, and a new value does not break callers.
            definition.kind != DefinitionKind::Constant
                && !new_signatures.contains(&normalised_signature(old, definition))
        };
        for definition in old_overloads.into_iter().filter(has_changed).take(MAX_OVERLOADS) {
            symbols.push(symbol(old, definition, new_overloads));
        }
    }
    symbols
}

/// Describes a definition whose signature is as it was, so that its callers can be found.
pub(super) fn unchanged_symbol(source: &ParsedFile, definition: &Definition) -> Symbol {
    symbol(source, definition, &[definition])
}

/// Describes a changed definition of the old version, given the definitions that have its name now.
fn symbol(old: &ParsedFile, definition: &Definition, new_overloads: &[&Definition]) -> Symbol {
    let name = definition.name.as_str();
    let old_arity = if is_function(definition) { arity(&definition.signature, name) } else { None };
    let new_arities: Vec<_> = new_overloads.iter().filter_map(|overload| arity(&overload.signature, name)).collect();
    let is_accepted = |count| new_arities.iter().any(|arity| arity.contains(count));
    let breakage = if new_overloads.is_empty() {
        Breakage::Removed
    } else if old_arity.as_ref().is_some_and(|old| !is_accepted(old.start()) || !is_accepted(old.end())) {
        Breakage::Arity
    } else {
        Breakage::Possible
    };
    let (name, owner, kind) = match old.owner(definition) {
        // Callers call a constructor like a function that has the name of the class.
        Some(class) if class == name || is_constructor_name(name) => (class, None, DefinitionKind::Function),
        owner => (name, owner, definition.kind),
    };
    Symbol {
        name: name.to_owned(),
        owner: owner.map(str::to_owned),
        kind,
        path: old.path.clone(),
        breakage,
        old_arity,
        new_arities,
        visibility: visibility(old, definition),
        old_line: definition.name_line - 1,
    }
}

/// Groups the definitions of a file by their owner and name.
fn group_overloads(source: &ParsedFile) -> BTreeMap<(Option<&str>, &str), Vec<&Definition>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for definition in source.outline().definitions.iter().filter(|definition| is_symbol(definition)) {
        groups.entry((source.owner(definition), definition.name.as_str())).or_default().push(definition);
    }
    groups
}

/// Returns a signature without what a formatter may change: white space, commas, semicolons and the style of quotes.
fn normalised_signature(source: &ParsedFile, definition: &Definition) -> String {
    let is_truncated = definition.signature.ends_with('…');
    let signature = if is_truncated {
        let last_line = definition.signature_end_line.min(definition.name_line + MAX_COMPARED_LINES);
        source.lines.span(definition.name_line, last_line)
    } else {
        &definition.signature
    };
    signature
        .chars()
        .take(MAX_COMPARED_CHARS)
        .filter(|c| !c.is_whitespace() && !matches!(c, ',' | ';'))
        .map(|c| if c == '\'' { '"' } else { c })
        .collect()
}

fn visibility(source: &ParsedFile, definition: &Definition) -> Visibility {
    let Definition { name, signature, kind, .. } = definition;
    let modifiers = occurrences(signature, name).next().map_or("", |(before, _)| before);
    let parent = source.parent(definition);

    let is_in_test_module = parent.is_some_and(|parent| parent.name == "tests");
    let is_test_function = is_test_path(&source.path) && name.to_ascii_lowercase().starts_with("test");
    let is_nested_function = *kind == DefinitionKind::Function && parent.is_some_and(is_function);
    let is_private = identifiers(modifiers).any(|word| word == "private");
    if is_in_test_module || is_test_function || is_nested_function || is_private {
        return Visibility::File;
    }
    (Conventions::of_exact_extension(&source.path).visibility)(&source.path, name, modifiers)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Version;

    fn differences(path: &str, old: &str, new: &str) -> Vec<(String, Breakage, Visibility)> {
        let [old, new] =
            [old, new].map(|text| ParsedFile::new(path, Version::new(path, text.to_owned()).shown().clone()));
        compare(&old, &new).into_iter().map(|symbol| (symbol.name, symbol.breakage, symbol.visibility)).collect()
    }

    #[test]
    fn formatting_and_values_are_not_signatures() {
        assert_eq!(
            differences("a.py", "N = 1\ndef f(a, b='x'): pass\n", "N = 2\ndef f(\n  a,\n  b=\"x\",\n): pass\n"),
            []
        );
    }

    #[test]
    fn a_constructor_goes_by_its_class() {
        let class = |parameters| format!("class Cart:\n  def __init__({parameters}): pass\n");
        assert_eq!(
            differences("a.py", &class("self"), &class("self, a")),
            [("Cart".into(), Breakage::Arity, Visibility::Anywhere)]
        );
    }

    #[test]
    fn a_renamed_private_function_is_gone_from_its_package() {
        let found = differences("a.go", "package a\nfunc pay() {}\n", "package a\nfunc settle() {}\n");
        assert_eq!(found, [("pay".into(), Breakage::Removed, Visibility::Folder)]);
    }

    #[test]
    fn a_new_overload_breaks_nothing() {
        assert_eq!(differences("A.java", "class A { void f() {} }", "class A { void f(int a) {} void f() {} }"), []);
    }
}
