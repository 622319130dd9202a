//! Packs term vectors and embeddings into bytes that a search can use directly from the index file.

use std::collections::BTreeMap;

/// A hashed term.
pub(crate) type Term = u32;

/// A packed entry has the four bytes of a [`Term`], and the two of its [`Counts`].
const ENTRY_BYTES: usize = 6;

pub(crate) fn term(text: &str) -> Term {
    crc32fast::hash(text.as_bytes())
}

/// Returns the term for a definition with exactly this name. The `=` keeps it apart from the term of any word.
pub(crate) fn definition_term(name: &str) -> Term {
    term(&format!("={name}"))
}

/// How often a term occurs in a chunk.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub in_text: u8,
    /// The count in the names that the chunk defines. Top-level definitions count more than nested ones.
    pub in_names: u8,
}

pub(crate) fn pack(counts: &BTreeMap<Term, Counts>) -> Vec<u8> {
    let entry = |(term, counts): (&Term, &Counts)| {
        let [a, b, c, d] = term.to_le_bytes();
        [a, b, c, d, counts.in_text, counts.in_names]
    };
    counts.iter().flat_map(entry).collect()
}

fn unpack(&[a, b, c, d, in_text, in_names]: &[u8; ENTRY_BYTES]) -> (Term, Counts) {
    (Term::from_le_bytes([a, b, c, d]), Counts { in_text, in_names })
}

pub(crate) fn find(packed: &[u8], term: Term) -> Option<Counts> {
    let entries = packed.as_chunks().0;
    let at = entries.binary_search_by_key(&term, |entry| unpack(entry).0).ok()?;
    Some(unpack(&entries[at]).1)
}

/// Returns the weight of a count in a cosine. Unlike a logarithm, a square root is the same on every machine.
pub(crate) fn damped(count: u8) -> f64 {
    f64::from(count).sqrt()
}

/// Returns the cosine similarity of two packed term vectors.
pub(crate) fn term_cosine(a: &[u8], b: &[u8]) -> f64 {
    let entries = |packed| <[u8]>::as_chunks(packed).0.iter().map(unpack);
    let length = |packed| entries(packed).map(|(_, counts)| f64::from(counts.in_text)).sum::<f64>();
    let dot: f64 =
        entries(a).filter_map(|(term, counts)| Some(damped(counts.in_text) * damped(find(b, term)?.in_text))).sum();
    dot / (length(a) * length(b)).sqrt().max(1.0)
}

pub(crate) fn pack_embedding(embedding: &[f32]) -> Vec<u8> {
    embedding.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// Returns the cosine similarity of two packed embeddings, which must have unit length.
pub(crate) fn embedding_cosine(a: &[u8], b: &[u8]) -> f64 {
    let values = |packed| <[u8]>::as_chunks(packed).0.iter().map(|bytes| f64::from(f32::from_le_bytes(*bytes)));
    values(a).zip(values(b)).map(|(a, b)| a * b).sum()
}
