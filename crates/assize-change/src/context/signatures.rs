//! The definitions whose signature a change alters, renames or removes.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use assize_git::Edit;
use assize_syntax::{Definition, Kind, is_test_path};

use super::changed::Changed;
use super::reading;
use super::source::{self, Source, is_function};

const MAX_SYMBOLS: usize = 48;
pub(super) const CONSTRUCTORS: [&str; 5] = ["__init__", "__new__", "constructor", "initialize", "__construct"];

/// Where a name can be used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Scope {
    Anywhere,
    Folder,
    File,
}

/// How surely the change breaks a caller.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(super) enum Harm {
    /// Types, names or modifiers differ.
    Possible,
    /// Some calls that had the right number of arguments no longer do.
    Arity,
    Gone,
}

/// A definition as its callers knew it.
#[derive(Clone)]
pub(super) struct Symbol {
    /// The name that callers write, which for a constructor is its class's.
    pub name: String,
    /// The type of a method that is not a constructor.
    pub owner: Option<String>,
    pub kind: Kind,
    pub path: String,
    pub harm: Harm,
    pub old_arity: Option<RangeInclusive<usize>>,
    /// One for each definition that has the name now.
    pub new_arities: Vec<RangeInclusive<usize>>,
    scope: Scope,
    /// Where its name was, counted from 0.
    old_line: u32,
}

impl Symbol {
    /// Its name, and the words that tell its users from those of a namesake.
    pub fn needles(&self) -> impl Iterator<Item = &str> {
        let words = [self.name.as_str(), self.holder()];
        words.into_iter().filter(|word| self.scope != Scope::File && !word.is_empty())
    }

    /// The type or else the module that holds it.
    pub fn holder(&self) -> &str {
        self.owner.as_deref().unwrap_or_else(|| source::module(&self.path))
    }

    /// Whether another file could use it.
    pub fn reaches(&self, path: &str) -> bool {
        let in_scope = match self.scope {
            Scope::Anywhere => true,
            Scope::Folder => source::folder(path) == source::folder(&self.path),
            Scope::File => false,
        };
        in_scope && source::are_related(&self.path, path)
    }
}

/// All such definitions of one file, in the order of their old lines.
pub(super) fn of_file(changed: &Changed<'_>) -> Vec<Symbol> {
    let file = changed.file;
    if file.git.old.is_none() || file.edits.iter().all(|edit| is_in_a_body(changed, edit)) {
        return Vec::new();
    }
    let mut symbols = compare(&Source::new(file.path(), file.old.shown().clone()), &changed.new);
    symbols.sort_by_key(|symbol| symbol.old_line);
    symbols
}

/// Those of a file's `symbols` that a batch shows the change of.
pub(super) fn in_batch<'s>(changed: &Changed<'_>, symbols: &'s [Symbol]) -> &'s [Symbol] {
    /// A name may stand this far above the parameter that changed.
    const SIGNATURE_LINES: u32 = 40;
    let Some((first, last)) = changed.edits.first().zip(changed.edits.last()) else { return &[] };
    let is_whole = changed.edits.len() == changed.file.edits.len() && changed.file.edits.last() == Some(last);
    let start = symbols.partition_point(|symbol| symbol.old_line + SIGNATURE_LINES < first.old.start);
    let end = symbols.partition_point(|symbol| symbol.old_line <= last.old.end);
    if is_whole && changed.file.edits.first() == Some(first) { symbols } else { &symbols[start..end.max(start)] }
}

/// The most harmful first.
pub(super) fn ranked(mut symbols: Vec<Symbol>) -> Vec<Symbol> {
    symbols.sort_by_cached_key(|symbol| {
        (is_test_path(&symbol.path), symbol.scope == Scope::File, std::cmp::Reverse(symbol.harm))
    });
    symbols.truncate(MAX_SYMBOLS);
    symbols
}

/// Most edits are, and then the old version need not be parsed.
fn is_in_a_body(changed: &Changed<'_>, edit: &Edit) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    changed.new.function_at(edit.new.start + 1).is_some_and(|function| {
        let outer = indent(changed.new.lines.line(function.name_line));
        let mut removed = edit.old.clone().map(|index| changed.file.old.shown().line(index + 1));
        function.signature_end_line <= edit.new.start
            && edit.new.end <= function.end_line
            && removed.all(|line| line.trim().is_empty() || indent(line) > outer)
    })
}

fn compare(old: &Source, new: &Source) -> Vec<Symbol> {
    let now = by_name(new);
    let mut symbols = Vec::new();
    for ((owner, name), before) in by_name(old) {
        let after = now.get(&(owner, name)).map_or(&[][..], Vec::as_slice);
        let kept: BTreeSet<String> = after.iter().map(|found| shape(new, found)).collect();
        let is_lost = |found: &&Definition| {
            // A constant's signature holds its value, which callers do not depend on.
            after.is_empty() || found.kind != Kind::Constant && !kept.contains(&shape(old, found))
        };
        for lost in before.into_iter().filter(is_lost).take(3) {
            let is_constructor = owner.is_some_and(|owner| owner == name || CONSTRUCTORS.contains(&name));
            let old_arity = reading::arity(&lost.signature, name).filter(|_| is_function(lost));
            let new_arities: Vec<_> = after.iter().filter_map(|found| reading::arity(&found.signature, name)).collect();
            let takes = |count| new_arities.iter().any(|arity| arity.contains(count));
            let harm = match &old_arity {
                _ if after.is_empty() => Harm::Gone,
                Some(arity) if !takes(arity.start()) || !takes(arity.end()) => Harm::Arity,
                _ => Harm::Possible,
            };
            symbols.push(Symbol {
                name: owner.filter(|_| is_constructor).unwrap_or(name).to_owned(),
                owner: owner.filter(|_| !is_constructor).map(str::to_owned),
                kind: if is_constructor { Kind::Function } else { lost.kind },
                path: old.path.clone(),
                scope: scope(old, lost),
                old_line: lost.name_line - 1,
                harm,
                old_arity,
                new_arities,
            });
        }
    }
    symbols
}

fn by_name(source: &Source) -> BTreeMap<(Option<&str>, &str), Vec<&Definition>> {
    let mut grouped: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for found in &source.outline().definitions {
        if !matches!(found.kind, Kind::Heading | Kind::Impl | Kind::Module) {
            grouped.entry((source.owner(found), found.name.as_str())).or_default().push(found);
        }
    }
    grouped
}

/// A signature without what a formatter may change.
fn shape(source: &Source, definition: &Definition) -> String {
    let whole = if definition.signature.ends_with('…') {
        source.lines.span(definition.name_line, definition.signature_end_line.min(definition.name_line + 100))
    } else {
        &definition.signature
    };
    let letters = whole.chars().take(4000).filter(|letter| !letter.is_whitespace() && !matches!(letter, ',' | ';'));
    letters.map(|letter| if letter == '\'' { '"' } else { letter }).collect()
}

fn scope(source: &Source, definition: &Definition) -> Scope {
    let Definition { name, signature, kind, .. } = definition;
    let modifiers = reading::around(signature, name).next().map_or("", |(before, _)| before);
    let has = |modifier| reading::words(modifiers).any(|word| word == modifier);
    let parent = source.parent(definition);
    let is_test = parent.is_some_and(|parent| parent.name == "tests")
        || is_test_path(&source.path) && name.to_ascii_lowercase().starts_with("test");
    let is_local = *kind == Kind::Function && parent.is_some_and(is_function);
    if is_test || is_local || has("private") || has("static") && source.path.ends_with(".c") {
        Scope::File
    } else if source.path.ends_with(".go") && !name.starts_with(char::is_uppercase) {
        Scope::Folder
    } else {
        Scope::Anywhere
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Version;

    fn differences(path: &str, old: &str, new: &str) -> Vec<(String, Harm, Scope)> {
        let [old, new] = [old, new].map(|text| Source::new(path, Version::new(path, text.to_owned()).shown().clone()));
        compare(&old, &new).into_iter().map(|symbol| (symbol.name, symbol.harm, symbol.scope)).collect()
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
            [("Cart".into(), Harm::Arity, Scope::Anywhere)]
        );
    }

    #[test]
    fn a_renamed_private_function_is_gone_from_its_package() {
        let found = differences("a.go", "package a\nfunc pay() {}\n", "package a\nfunc settle() {}\n");
        assert_eq!(found, [("pay".into(), Harm::Gone, Scope::Folder)]);
    }

    #[test]
    fn a_new_overload_breaks_nothing() {
        assert_eq!(differences("A.java", "class A { void f() {} }", "class A { void f(int a) {} void f() {} }"), []);
    }
}
