//! Turns a query into weighted search words.

use crate::terms::{identifiers, parts, stem};
use crate::vector::{Term, definition_term, term};

const STOP_WORDS: &str = "a about after an and are as at be been before between by can do does during each for from has \
    have how i if in into is it its of on or that the their them then there these this those through to use used uses \
    using via was we what when where which while who why will with work works";

/// The weight of one part of an identifier, or of two words joined. A word as it was typed has a weight of 1.
const DERIVED_WEIGHT: f64 = 0.5;
/// The weight of a definition whose name is the whole query.
const LOOKUP_WEIGHT: f64 = 2.0;
/// The weight of a definition whose name is part of the query.
const MENTION_WEIGHT: f64 = 0.4;
/// The weight of a definition whose name is in the query, but may just be a capitalised word there.
const CAPITALISED_WEIGHT: f64 = 0.2;

/// One word to search for.
pub(crate) struct Word {
    pub stem: String,
    pub term: Term,
    pub weight: f64,
    /// Whether this word matches only a definition with exactly this name, and not any text.
    pub is_symbol: bool,
}

/// Returns the weighted words of a query, without duplicates.
pub(crate) fn words(query: &str) -> Vec<Word> {
    let all: Vec<&str> = identifiers(query).collect();
    let is_stop = |word: &str| STOP_WORDS.split(' ').any(|stop| stop.eq_ignore_ascii_case(word));
    let is_lookup = !query.trim().contains(char::is_whitespace);
    let keeps_all = is_lookup || all.iter().all(|word| is_stop(word));
    let mut words: Vec<Word> = Vec::new();
    let mut add = |stem: String, weight: f64, is_symbol: bool| {
        let term = if is_symbol { definition_term(&stem) } else { term(&stem) };
        match words.iter_mut().find(|word| word.term == term) {
            Some(word) => word.weight = word.weight.max(weight),
            None => words.push(Word { stem, term, weight, is_symbol }),
        }
    };
    for (at, &identifier) in all.iter().enumerate() {
        if !keeps_all && is_stop(identifier) {
            continue;
        }
        let parts = parts(identifier);
        let is_compound = parts.len() > 1;
        add(stem(&parts.concat()), 1.0, false);
        if is_compound {
            for part in &parts {
                add(stem(part), DERIVED_WEIGHT, false);
            }
        }
        // The query "error handler" should also find `errorHandler`.
        if let Some(next) = all.get(at + 1).filter(|next| !is_stop(next)) {
            add(stem(&format!("{identifier}{next}")), DERIVED_WEIGHT, false);
        }
        if is_lookup {
            add(identifier.into(), if at + 1 == all.len() { LOOKUP_WEIGHT } else { MENTION_WEIGHT }, true);
        } else if is_compound || identifier.starts_with(char::is_uppercase) {
            add(identifier.into(), if is_compound { MENTION_WEIGHT } else { CAPITALISED_WEIGHT }, true);
        }
    }
    words
}
