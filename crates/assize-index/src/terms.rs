//! The words of code and prose, in the form in which they are compared.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

/// Longer runs are data, such as hashes, and not names.
const MAX_IDENTIFIER_BYTES: usize = 80;

static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));

/// Calls `each` with every term of `text`: the stemmed lower-case parts of each identifier and, where it has several,
/// the parts joined. `retryRequests` and `retry_requests` give the same three terms.
pub fn terms(text: &str, mut each: impl FnMut(&str)) {
    identifiers(text).for_each(|identifier| terms_of(identifier, &mut each));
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
        // Scripts written without spaces would otherwise give one term for a sentence.
        let end = rest.find(|character| !is_word(character) || is_ideograph(character)).unwrap_or(rest.len());
        let word;
        (word, rest) = rest.split_at(end.max(first.len_utf8()));
        Some(word)
    };
    std::iter::from_fn(next).filter(|word| word.len() <= MAX_IDENTIFIER_BYTES)
}

fn is_ideograph(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// The pieces of an identifier: `parseHTTP_body` has `parse`, `HTTP` and `body`.
pub(crate) fn parts(identifier: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for word in identifier.split('_').filter(|word| !word.is_empty()) {
        let (mut start, mut previous) = (0, '_');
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

/// The terms of a short text, to be counted in long ones.
pub struct Vocabulary(Vec<String>);

/// Remembers the identifiers that it has met: splitting and stemming them is most of the work.
pub struct Counter<'v, 't> {
    terms: &'v [String],
    known: HashMap<&'t str, Vec<usize>>,
}

impl Vocabulary {
    pub fn of(text: &str) -> Self {
        let mut found = BTreeSet::new();
        terms(text, |term| _ = found.insert(term.to_owned()));
        Self(found.into_iter().collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn counter<'t>(&self) -> Counter<'_, 't> {
        Counter { terms: &self.0, known: HashMap::new() }
    }
}

impl<'t> Counter<'_, 't> {
    /// How often each term of the vocabulary is in `text`.
    pub fn count(&mut self, text: &'t str) -> Vec<u32> {
        let mut counts = vec![0; self.terms.len()];
        for identifier in identifiers(text) {
            let positions = self.known.entry(identifier).or_insert_with(|| {
                let mut positions = Vec::new();
                terms_of(identifier, |term| {
                    positions.extend(self.terms.binary_search_by(|known| known.as_str().cmp(term)))
                });
                positions
            });
            positions.iter().for_each(|position| counts[*position] += 1);
        }
        counts
    }
}
