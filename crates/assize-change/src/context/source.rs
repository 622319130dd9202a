//! One redacted file, parsed only when asked, and what its path says about it.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use assize_core::RedactedLines;
use assize_syntax::{Definition, Kind, Language, Outline, file_name, outline, uses};
use assize_system::parallel;

use super::imports::{self, Import, Imports};
use super::reading;

/// Less text than this is parsed sooner than a thread is started.
pub(super) const PARALLEL_BYTES: usize = 16 << 10;

/// Of a longer definition only the signature is shown.
const MAX_DEFINITION_LINES: u32 = 60;

/// A file of the reviewed tree.
pub(super) struct Source {
    pub path: String,
    pub lines: RedactedLines,
    outline: OnceLock<Outline>,
    imported: OnceLock<BTreeSet<String>>,
    bound: OnceLock<Imports>,
    /// Indexes into the outline's definitions.
    by_name: OnceLock<HashMap<String, Vec<usize>>>,
}

/// Lines that are worth showing if there is room.
pub(super) struct Excerpt {
    pub source: Arc<Source>,
    pub lines: RangeInclusive<u32>,
    pub why: String,
    /// What is shown instead if there is no room for it.
    pub lesser: Option<Box<Self>>,
}

impl Source {
    pub fn new(path: &str, lines: RedactedLines) -> Arc<Self> {
        let (outline, imported, bound, by_name) = Default::default();
        Arc::new(Self { path: path.to_owned(), lines, outline, imported, bound, by_name })
    }

    /// Parses several files side by side.
    pub fn parse_all(sources: &[&Self]) {
        if sources.len() > 1 && sources.iter().map(|source| source.lines.text().len()).sum::<usize>() > PARALLEL_BYTES {
            parallel::map(sources, parallel::cores(), |source| _ = source.outline());
        }
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| outline(&self.path, self.lines.text()))
    }

    /// Every word of the file's import statements.
    fn imported(&self) -> &BTreeSet<String> {
        self.imported.get_or_init(|| reading::imported_words(self.lines.text()))
    }

    pub fn imports(&self, word: &str) -> bool {
        self.imported().contains(word)
    }

    /// What an imported name stands for.
    pub fn import(&self, name: &str) -> Option<&Import> {
        self.bound.get_or_init(|| imports::read(&self.path, self.lines.text())).get(name)
    }

    /// The lines that have `name` as a word and are not comments.
    pub fn code_with(&self, name: &str) -> impl Iterator<Item = (u32, &str)> + use<'_> {
        uses(self.lines.text(), name).filter(|(_, line)| !reading::is_comment(line))
    }

    pub fn has_in_code(&self, name: &str) -> bool {
        self.code_with(name).next().is_some()
    }

    /// Every definition that has the name, of any kind.
    pub fn named(&self, name: &str) -> impl DoubleEndedIterator<Item = &Definition> + use<'_> {
        let definitions = &self.outline().definitions;
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
            for (index, found) in definitions.iter().enumerate() {
                by_name.entry(found.name.clone()).or_default().push(index);
            }
            by_name
        });
        by_name.get(name).into_iter().flatten().map(|index| &definitions[*index])
    }

    pub fn defining<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s Definition> {
        let is_code = |found: &&Definition| !matches!(found.kind, Kind::Heading | Kind::Impl | Kind::Module);
        self.named(name).filter(is_code)
    }

    pub fn parent(&self, definition: &Definition) -> Option<&Definition> {
        self.outline().definitions.get(definition.parent?)
    }

    /// The type that a method belongs to.
    pub fn owner<'s>(&'s self, definition: &'s Definition) -> Option<&'s str> {
        match self.parent(definition) {
            Some(parent) => matches!(parent.kind, Kind::Type | Kind::Impl).then_some(parent.name.as_str()),
            None => reading::receiver_type(&definition.signature),
        }
    }

    /// The innermost function or method that holds a line.
    pub fn function_at(&self, line: u32) -> Option<&Definition> {
        std::iter::successors(self.outline().enclosing(line), |found| self.parent(found))
            .find(|found| is_function(found))
    }

    pub fn excerpt(self: &Arc<Self>, lines: RangeInclusive<u32>, why: String) -> Excerpt {
        Excerpt { source: Arc::clone(self), lines, why, lesser: None }
    }

    /// A definition to its end, or else its signature. A body that is cut would hide the lines that decide.
    pub fn definition(self: &Arc<Self>, definition: &Definition) -> Excerpt {
        let Definition { name, name_line, end_line, .. } = definition;
        let signature =
            self.excerpt(signature_lines(definition), format!("signature of {name}, which ends at line {end_line}"));
        match end_line.saturating_sub(*name_line) < MAX_DEFINITION_LINES {
            true => self.excerpt(*name_line..=*end_line, format!("defines {name}")).or(signature),
            false => signature,
        }
    }
}

impl Excerpt {
    pub fn or(self, lesser: Self) -> Self {
        Self { lesser: Some(Box::new(lesser)), ..self }
    }
}

pub(super) fn is_function(definition: &Definition) -> bool {
    matches!(definition.kind, Kind::Function | Kind::Method)
}

/// The lines of a signature, or the first ones of a very long one.
pub(super) fn signature_lines(definition: &Definition) -> RangeInclusive<u32> {
    definition.name_line..=definition.signature_end_line.min(definition.name_line + 11)
}

pub(super) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// A file's name up to its first dot.
pub(super) fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

/// The name by which other files import this one.
pub(super) fn module(path: &str) -> &str {
    let stem = stem(path);
    let is_folder = matches!(stem, "mod" | "lib" | "index" | "__init__") || path.ends_with(".go");
    let named = if is_folder { folder(path).rsplit('/').find(|part| !matches!(*part, "" | "src")) } else { None };
    named.unwrap_or(stem)
}

/// The number of steps between the folders of two files.
pub(super) fn distance(one: &str, other: &str) -> usize {
    let parts = |path| folder(path).split('/').filter(|part| !part.is_empty());
    let shared = parts(one).zip(parts(other)).take_while(|(a, b)| a == b).count();
    parts(one).count() + parts(other).count() - 2 * shared
}

/// Whether code in `other` can call code in `path`.
pub(super) fn are_related(path: &str, other: &str) -> bool {
    let extension = |path| file_name(path).rsplit_once('.').map(|(_, extension)| extension);
    let Some(theirs) = extension(other) else { return false };
    extension(path) == Some(theirs)
        || Language::of_path(path)
            .is_some_and(|language| language.related_extensions().iter().any(|own| own.eq_ignore_ascii_case(theirs)))
}

/// Whether files in one folder see each other's names without an import.
pub(super) fn shares_folder_scope(path: &str) -> bool {
    use Language::*;
    !matches!(Language::of_path(path), Some(Rust | Python | JavaScript | TypeScript | Tsx))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_is_named_after_its_file_or_its_folder() {
        let paths = ["a/pay.py", "pay/__init__.py", "pay/src/lib.rs", "x/pay/card.go", "pay.d.ts", "pay/index.ts"];
        assert_eq!(paths.map(module), ["pay"; 6]);
    }

    #[test]
    fn distance_counts_folders() {
        assert_eq!([distance("a.py", "b.py"), distance("a/b/c.py", "a/d/e.py"), distance("a.py", "x/b.py")], [0, 2, 1]);
    }

    #[test]
    fn only_related_languages_call_each_other() {
        assert!(are_related("a.ts", "b.JSX") && are_related("a.swift", "b.swift"));
        assert!(!are_related("a.ts", "b.py") && !are_related("Makefile", "LICENSE"));
    }
}
