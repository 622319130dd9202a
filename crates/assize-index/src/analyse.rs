//! From a file on disk to its chunks.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use assize_core::Redacted;
use assize_core::text::{Lines, decode};
use assize_secrets::Numbering;
use assize_syntax::{Definition, Kind, Outline, definitions, is_test_path, rough_definitions};
use sha2::{Digest, Sha256};

use crate::store::Chunk;
use crate::terms::{identifiers, terms_of};
use crate::vector::{self, Counts, Term};

/// Larger files are generated or data, and are not indexed.
pub const MAX_FILE_BYTES: u64 = 2 << 20;

/// A file's bytes and their hash.
pub(crate) struct Content {
    bytes: Vec<u8>,
    pub sha256: [u8; 32],
}

impl Content {
    pub fn read(location: &Path) -> io::Result<Self> {
        // Opening a pipe would wait for ever.
        if !fs::metadata(location)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        File::open(location)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(Self { sha256: Sha256::digest(&bytes).into(), bytes })
    }

    /// The redacted text; none for a binary file.
    pub fn lines(&self, path: &str) -> Lines {
        let text = decode(&self.bytes);
        if text.contains('\0') {
            return Lines::default();
        }
        Lines::new(Redacted::file(path, &text, &Numbering::default()).into_string())
    }
}

/// The chunks of a file, without embeddings.
pub(crate) fn chunks(path: &str, lines: &Lines, vocabulary: &mut Vocabulary) -> Vec<Chunk<'static>> {
    // Tests are often most of a project's text, and are ranked last anyway.
    let read = if is_test_path(path) { rough_definitions } else { definitions };
    let outline = Outline { definitions: read(path, lines.text()), ..Outline::default() };
    let spans = crate::chunk::spans(lines, &outline);
    let in_tests = in_test_modules(&outline);
    let mut defined: Vec<Vec<usize>> = vec![Vec::new(); spans.len()];
    for (index, definition) in outline.definitions.iter().enumerate() {
        if let Some(list) = defined.get_mut(spans.partition_point(|span| span.1 < definition.name_line)) {
            list.push(index);
        }
    }
    let mut terms = Vec::new();
    let chunk = |(&(start_line, end_line), defined): (&(u32, u32), Vec<usize>)| {
        terms.clear();
        for identifier in identifiers(lines.span(start_line, end_line)) {
            vocabulary.each_term(identifier, |term| terms.push(term));
        }
        terms.sort_unstable();
        let counted =
            |same: &[Term]| (same[0], Counts { in_text: same.len().try_into().unwrap_or(u8::MAX), in_names: 0 });
        let mut counts: BTreeMap<Term, Counts> = terms.chunk_by(Term::eq).map(counted).collect();
        let length = terms.len() as u32;
        for definition in defined.iter().map(|&index| &outline.definitions[index]) {
            let weight = prominence(definition, &outline);
            for identifier in identifiers(&definition.name) {
                vocabulary.each_term(identifier, |term| {
                    let count = &mut counts.entry(term).or_default().in_names;
                    *count = count.saturating_add(weight);
                });
                let exact = &mut counts.entry(vector::definition_term(identifier)).or_default().in_names;
                *exact = weight.max(*exact);
            }
        }
        let is_test = !defined.is_empty() && defined.iter().all(|&index| in_tests[index]);
        Chunk { start_line, end_line, length, is_test, terms: vector::pack(&counts).into(), embedding: Cow::default() }
    };
    spans.iter().zip(defined).map(chunk).collect()
}

/// The prominence of a type or function that no other one holds.
pub(crate) const MOST_PROMINENT: u8 = 4;

fn prominence(definition: &Definition, outline: &Outline) -> u8 {
    let parent = definition.parent.and_then(|parent| outline.definitions.get(parent));
    match (definition.kind, parent.map(|parent| parent.kind)) {
        (Kind::Impl | Kind::Module, _) | (_, Some(Kind::Function | Kind::Method)) => 1,
        (Kind::Method | Kind::Heading, _) | (_, Some(Kind::Type | Kind::Impl)) => 2,
        (Kind::Constant, _) => 3,
        _ => MOST_PROMINENT,
    }
}

fn in_test_modules(outline: &Outline) -> Vec<bool> {
    let mut inside: Vec<bool> = Vec::with_capacity(outline.definitions.len());
    for definition in &outline.definitions {
        let opens = definition.kind == Kind::Module && matches!(definition.name.as_str(), "test" | "tests");
        inside.push(opens || definition.parent.is_some_and(|parent| inside.get(parent) == Some(&true)));
    }
    inside
}

/// Stems an identifier once for many files.
#[derive(Default)]
pub(crate) struct Vocabulary(foldhash::HashMap<Box<str>, Vec<Term>>);

impl Vocabulary {
    const MAX_IDENTIFIERS: usize = 50_000;

    fn each_term(&mut self, identifier: &str, mut each: impl FnMut(Term)) {
        if let Some(known) = self.0.get(identifier) {
            return known.iter().copied().for_each(each);
        }
        if self.0.len() == Self::MAX_IDENTIFIERS {
            self.0.clear();
        }
        let found = self.0.entry(identifier.into()).or_default();
        terms_of(identifier, |term| found.push(vector::term(term)));
        found.iter().for_each(|term| each(*term));
    }
}
