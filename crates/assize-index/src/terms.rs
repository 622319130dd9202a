//! The words of code and prose, in the form in which they are compared.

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
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .flat_map(|run| {
            // Scripts written without spaces would otherwise give one term for a sentence.
            run.split(is_ideograph).chain(run.matches(is_ideograph))
        })
        .filter(|word| (1..=MAX_IDENTIFIER_BYTES).contains(&word.len()))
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
