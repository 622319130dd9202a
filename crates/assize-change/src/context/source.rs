//! One redacted source file, which is parsed on first use, and excerpts from it.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use assize_core::RedactedLines;
use assize_syntax::{
    Definition, DefinitionKind, Import, Imports, Outline, imported_words, outline, read_imports, receiver_type, uses,
};
use assize_system::parallel;

use super::heuristics::{assigned_name, is_comment};

/// Parsing less text than this takes less time than starting a thread.
pub(super) const MIN_PARALLEL_BYTES: usize = 16 << 10;
/// Only the signature of a longer definition is shown.
const MAX_DEFINITION_LINES: u32 = 60;
/// A longer signature is truncated.
const MAX_SIGNATURE_LINES: u32 = 12;

/// A file of the reviewed tree.
pub(super) struct ParsedFile {
    pub path: String,
    pub lines: RedactedLines,
    outline: OnceLock<Outline>,
    imported_words: OnceLock<BTreeSet<String>>,
    imports: OnceLock<Imports>,
    /// The indexes of the outline's definitions, by name.
    definitions_by_name: OnceLock<HashMap<String, Vec<usize>>>,
    assignments: OnceLock<Vec<(u32, String)>>,
}

/// Lines that are worth showing if they fit.
pub(super) struct Excerpt {
    pub source: Arc<ParsedFile>,
    pub lines: RangeInclusive<u32>,
    /// The reason that the excerpt's heading gives, such as `calls charge`.
    pub why: String,
    /// A shorter excerpt to show if this one does not fit.
    pub fallback: Option<Box<Self>>,
}

impl ParsedFile {
    pub fn new(path: &str, lines: RedactedLines) -> Arc<Self> {
        Arc::new(Self {
            path: path.to_owned(),
            lines,
            outline: OnceLock::new(),
            imported_words: OnceLock::new(),
            imports: OnceLock::new(),
            definitions_by_name: OnceLock::new(),
            assignments: OnceLock::new(),
        })
    }

    /// Parses the files ahead of time on several threads, if they are large enough for that to be faster.
    pub fn parse_in_parallel(sources: &[&Self]) {
        let bytes: usize = sources.iter().map(|source| source.lines.text().len()).sum();
        if sources.len() > 1 && bytes > MIN_PARALLEL_BYTES {
            parallel::map(sources, parallel::cores(), |source| {
                source.outline();
            });
        }
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| outline(&self.path, self.lines.text()))
    }

    /// Whether any import statement of the file contains the word.
    pub fn imports_word(&self, word: &str) -> bool {
        self.imported_words.get_or_init(|| imported_words(self.lines.text())).contains(word)
    }

    /// Returns what an imported name refers to.
    pub fn import(&self, name: &str) -> Option<&Import> {
        self.imports.get_or_init(|| read_imports(&self.path, self.lines.text())).get(name)
    }

    /// Returns the numbered lines that contain `name` as a whole word and are not comments.
    pub fn code_lines_with(&self, name: &str) -> impl Iterator<Item = (u32, &str)> + use<'_> {
        uses(self.lines.text(), name).filter(|(_, line)| !is_comment(line))
    }

    /// Whether `name` appears as a whole word outside comment lines.
    pub fn mentions(&self, name: &str) -> bool {
        self.code_lines_with(name).next().is_some()
    }

    /// Returns the functions, types, constants and macros that have this name.
    pub fn definitions_of(&self, name: &str) -> impl Iterator<Item = &Definition> + use<'_> {
        let definitions = &self.outline().definitions;
        let by_name = self.definitions_by_name.get_or_init(|| {
            let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
            for (index, definition) in definitions.iter().enumerate().filter(|(_, found)| is_symbol(found)) {
                by_name.entry(definition.name.clone()).or_default().push(index);
            }
            by_name
        });
        by_name.get(name).into_iter().flatten().map(|index| &definitions[*index])
    }

    /// Returns the lines outside functions that set a name, each with that name.
    pub fn assignments(&self) -> &[(u32, String)] {
        self.assignments.get_or_init(|| {
            let outside = (1..=self.lines.count()).filter(|line| self.function_at(*line).is_none());
            outside.filter_map(|line| Some((line, assigned_name(self.lines.line(line))?.to_owned()))).collect()
        })
    }

    pub fn parent(&self, definition: &Definition) -> Option<&Definition> {
        self.outline().definitions.get(definition.parent?)
    }

    /// Returns the name of the type that a method belongs to.
    pub fn owner<'s>(&'s self, definition: &'s Definition) -> Option<&'s str> {
        match self.parent(definition) {
            Some(parent) => is_type(parent).then_some(parent.name.as_str()),
            None => receiver_type(&definition.signature),
        }
    }

    /// Returns the innermost function or method that contains a line.
    pub fn function_at(&self, line: u32) -> Option<&Definition> {
        self.definitions_at(line).find(|definition| is_function(definition))
    }

    /// Returns the innermost type or `impl` block that contains a line.
    pub fn type_at(&self, line: u32) -> Option<&Definition> {
        self.definitions_at(line).find(|definition| is_type(definition))
    }

    /// Returns the definitions that contain a line, innermost first.
    pub fn definitions_at(&self, line: u32) -> impl Iterator<Item = &Definition> {
        std::iter::successors(self.outline().enclosing(line), |definition| self.parent(definition))
    }

    /// Whether a definition is a function with no body.
    pub fn is_stub(&self, definition: &Definition) -> bool {
        definition.is_stub(self.lines.span(definition.start_line, definition.end_line))
    }

    pub fn excerpt(self: &Arc<Self>, lines: RangeInclusive<u32>, why: String) -> Excerpt {
        Excerpt { source: Arc::clone(self), lines, why, fallback: None }
    }

    /// Returns an excerpt of a whole definition, or else of only its signature. A body is never truncated, because the
    /// missing lines could be the ones that matter.
    pub fn definition_excerpt(self: &Arc<Self>, definition: &Definition) -> Excerpt {
        let Definition { name, name_line, end_line, .. } = definition;
        let signature =
            self.excerpt(signature_lines(definition), format!("signature of {name}, which ends at line {end_line}"));
        if end_line.saturating_sub(*name_line) < MAX_DEFINITION_LINES {
            self.excerpt(*name_line..=*end_line, format!("defines {name}")).with_fallback(signature)
        } else {
            signature
        }
    }
}

impl Excerpt {
    pub fn with_fallback(self, fallback: Self) -> Self {
        Self { fallback: Some(Box::new(fallback)), ..self }
    }
}

pub(super) fn is_function(definition: &Definition) -> bool {
    matches!(definition.kind, DefinitionKind::Function | DefinitionKind::Method)
}

fn is_type(definition: &Definition) -> bool {
    matches!(definition.kind, DefinitionKind::Type | DefinitionKind::Impl)
}

/// Whether a definition is something that code uses by name. Headings, `impl` blocks and modules only group things.
pub(super) fn is_symbol(definition: &Definition) -> bool {
    !matches!(definition.kind, DefinitionKind::Heading | DefinitionKind::Impl | DefinitionKind::Module)
}

/// Returns the lines of a definition's signature, up to [`MAX_SIGNATURE_LINES`].
pub(super) fn signature_lines(definition: &Definition) -> RangeInclusive<u32> {
    definition.name_line..=definition.signature_end_line.min(definition.name_line + MAX_SIGNATURE_LINES - 1)
}
