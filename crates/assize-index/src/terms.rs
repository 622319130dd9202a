//! Splits code and prose into terms: the lower-case, stemmed words that a search compares.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

/// A longer run of characters is data, such as a hash, and not a name.
const MAX_IDENTIFIER_BYTES: usize = 80;

static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));

/// Calls `each` with every term of `text`. The terms of an identifier are its stemmed, lower-case parts and, if it has
/// several, the parts joined. `retryRequests` and `retry_requests` give the same three terms.
pub fn terms(text: &str, mut each: impl FnMut(&str)) {
    for identifier in identifiers(text) {
        terms_of(identifier, &mut each);
    }
}

pub(crate) fn terms_of(identifier: &str, mut each: impl FnMut(&str)) {
    let parts = parts(identifier);
    for part in &parts {
        each(&stem(part));
    }
    if parts.len() > 1 {
        each(&stem(&parts.concat()));
    }
}

pub(crate) fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut rest = text;
    let next = move || {
        rest = rest.trim_start_matches(|character| !is_word(character));
        let first = rest.chars().next()?;
        // Each ideograph starts a new word. Otherwise a script without spaces would give one term for a sentence.
        let end = rest.find(|character| !is_word(character) || is_ideograph(character)).unwrap_or(rest.len());
        let (word, after) = rest.split_at(end.max(first.len_utf8()));
        rest = after;
        Some(word)
    };
    std::iter::from_fn(next).filter(|word| word.len() <= MAX_IDENTIFIER_BYTES)
}

fn is_ideograph(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Splits an identifier into its parts. `parseHTTP_body` gives `parse`, `HTTP` and `body`.
pub(crate) fn parts(identifier: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for word in identifier.split('_').filter(|word| !word.is_empty()) {
        let mut start = 0;
        let mut previous = '_';
        for (at, character) in word.char_indices() {
            let rest = &word[at + character.len_utf8()..];
            // The `s` of `URLs` is a plural, not the start of a word.
            let ends_acronym = previous.is_uppercase() && rest.starts_with(char::is_lowercase) && rest != "s";
            if character.is_uppercase() && (previous.is_lowercase() || previous.is_numeric() || ends_acronym) {
                parts.push(&word[start..at]);
                start = at;
            }
            previous = character;
        }
        parts.push(&word[start..]);
    }
    parts
}

pub(crate) fn stem(word: &str) -> String {
    let word = word.to_lowercase();
    if word.len() <= 3 { word } else { STEMMER.stem(&word).into_owned() }
}

/// The distinct terms of a short text, to be counted in long texts.
pub struct Vocabulary(Vec<String>);

/// Counts the terms of a [`Vocabulary`]. It caches each identifier, since splitting and stemming are most of the work.
pub struct Counter<'v, 't> {
    terms: &'v [String],
    positions_by_identifier: HashMap<&'t str, Vec<usize>>,
}

impl Vocabulary {
    pub fn of(text: &str) -> Self {
        let mut found = BTreeSet::new();
        terms(text, |term| {
            found.insert(term.to_owned());
        });
        Self(found.into_iter().collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn counter<'t>(&self) -> Counter<'_, 't> {
        Counter { terms: &self.0, positions_by_identifier: HashMap::new() }
    }
}

impl<'t> Counter<'_, 't> {
    /// Counts how often each term of the vocabulary occurs in `text`.
    pub fn count(&mut self, text: &'t str) -> Vec<u32> {
        let mut counts = vec![0; self.terms.len()];
        for identifier in identifiers(text) {
            let positions = self.positions_by_identifier.entry(identifier).or_insert_with(|| {
                let mut positions = Vec::new();
                terms_of(identifier, |term| {
                    if let Ok(position) = self.terms.binary_search_by(|other| other.as_str().cmp(term)) {
                        positions.push(position);
                    }
                });
                positions
            });
            for &position in positions.iter() {
                counts[position] += 1;
            }
        }
        counts
    }
}
