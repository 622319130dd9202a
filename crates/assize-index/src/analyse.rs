//! Reads a file from disk, and turns it into chunks with term counts.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use assize_core::Redacted;
use assize_core::text::{Lines, decode};
use assize_secrets::Numbering;
use assize_syntax::{Definition, DefinitionKind, Outline, definitions, is_test_path, rough_definitions};
use sha2::{Digest, Sha256};

use crate::store::Chunk;
use crate::terms::{identifiers, terms_of};
use crate::vector::{self, Counts, Term};

/// Larger files are usually generated or data, and are not indexed.
pub const MAX_FILE_BYTES: u64 = 2 << 20;

/// A file's bytes and their hash.
pub(crate) struct Content {
    bytes: Vec<u8>,
    pub sha256: [u8; 32],
}

impl Content {
    pub fn read(location: &Path) -> io::Result<Self> {
        // Opening a named pipe would block forever.
        if !fs::metadata(location)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        File::open(location)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(Self { sha256: Sha256::digest(&bytes).into(), bytes })
    }

    /// Returns the file's lines with secrets hidden. A binary file has no lines.
    pub fn lines(&self, path: &str) -> Lines {
        let text = decode(&self.bytes);
        if text.contains('\0') {
            return Lines::default();
        }
        Lines::new(Redacted::file(path, &text, &Numbering::default()).into_string())
    }
}

/// Returns the chunks of a file, without embeddings.
pub(crate) fn chunks(path: &str, lines: &Lines, term_cache: &mut TermCache) -> Vec<Chunk<'static>> {
    // Tests get the cheaper parser, since they are often most of a project's text and are ranked last anyway.
    let find_definitions = if is_test_path(path) { rough_definitions } else { definitions };
    let outline = Outline { definitions: find_definitions(path, lines.text()), ..Outline::default() };
    let spans = crate::chunk::spans(lines, &outline);
    let in_tests = in_test_modules(&outline);
    // For each chunk, the indexes of the definitions whose name is in it.
    let mut defined: Vec<Vec<usize>> = vec![Vec::new(); spans.len()];
    for (index, definition) in outline.definitions.iter().enumerate() {
        if let Some(list) = defined.get_mut(spans.partition_point(|span| span.1 < definition.name_line)) {
            list.push(index);
        }
    }
    let mut chunks = Vec::with_capacity(spans.len());
    let mut terms = Vec::new();
    for (&(start_line, end_line), defined) in spans.iter().zip(defined) {
        terms.clear();
        for identifier in identifiers(lines.span(start_line, end_line)) {
            term_cache.each_term(identifier, |term| terms.push(term));
        }
        let mut counts = count_terms(&mut terms);
        for &index in &defined {
            let definition = &outline.definitions[index];
            count_name(&definition.name, prominence(definition, &outline), term_cache, &mut counts);
        }
        chunks.push(Chunk {
            start_line,
            end_line,
            length: terms.len() as u32,
            is_test: !defined.is_empty() && defined.iter().all(|&index| in_tests[index]),
            terms: vector::pack(&counts).into(),
            embedding: Cow::default(),
        });
    }
    chunks
}

/// Sorts the terms of a chunk's text, and counts each one.
fn count_terms(terms: &mut [Term]) -> BTreeMap<Term, Counts> {
    terms.sort_unstable();
    let count = |same: &[Term]| (same[0], Counts { in_text: same.len().try_into().unwrap_or(u8::MAX), in_names: 0 });
    terms.chunk_by(Term::eq).map(count).collect()
}

/// Adds a definition's name to `counts`, both as words and as an exact name.
fn count_name(name: &str, weight: u8, term_cache: &mut TermCache, counts: &mut BTreeMap<Term, Counts>) {
    for identifier in identifiers(name) {
        term_cache.each_term(identifier, |term| {
            let count = &mut counts.entry(term).or_default().in_names;
            *count = count.saturating_add(weight);
        });
        let exact = &mut counts.entry(vector::definition_term(identifier)).or_default().in_names;
        *exact = weight.max(*exact);
    }
}

/// The prominence of a top-level type or function.
pub(crate) const MAX_PROMINENCE: u8 = 4;

/// Returns how much a definition's name counts in a search. Nested definitions count less.
fn prominence(definition: &Definition, outline: &Outline) -> u8 {
    let parent = definition.parent.and_then(|parent| outline.definitions.get(parent));
    match (definition.kind, parent.map(|parent| parent.kind)) {
        (DefinitionKind::Impl | DefinitionKind::Module, _)
        | (_, Some(DefinitionKind::Function | DefinitionKind::Method)) => 1,
        (DefinitionKind::Method | DefinitionKind::Heading, _)
        | (_, Some(DefinitionKind::Type | DefinitionKind::Impl)) => 2,
        (DefinitionKind::Constant, _) => 3,
        _ => MAX_PROMINENCE,
    }
}

/// Returns, for each definition, whether it is a test module or is inside one.
fn in_test_modules(outline: &Outline) -> Vec<bool> {
    let mut is_inside: Vec<bool> = Vec::with_capacity(outline.definitions.len());
    for definition in &outline.definitions {
        let is_test_module =
            definition.kind == DefinitionKind::Module && matches!(definition.name.as_str(), "test" | "tests");
        is_inside.push(is_test_module || definition.parent.is_some_and(|parent| is_inside.get(parent) == Some(&true)));
    }
    is_inside
}

/// Caches the terms of each identifier, so that it is stemmed once for many files.
#[derive(Default)]
pub(crate) struct TermCache(foldhash::HashMap<Box<str>, Vec<Term>>);

impl TermCache {
    const MAX_IDENTIFIERS: usize = 50_000;

    fn each_term(&mut self, identifier: &str, mut each: impl FnMut(Term)) {
        if let Some(cached) = self.0.get(identifier) {
            for &term in cached {
                each(term);
            }
            return;
        }
        if self.0.len() == Self::MAX_IDENTIFIERS {
            self.0.clear();
        }
        let found = self.0.entry(identifier.into()).or_default();
        terms_of(identifier, |term| found.push(vector::term(term)));
        for &term in found.iter() {
            each(term);
        }
    }
}
