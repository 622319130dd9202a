//! What a query asks for.

use crate::terms::{identifiers, parts, stem};
use crate::vector::{Term, definition_term, term};

const STOP_WORDS: &str = "a about after an and are as at be been before between by can do does during each for from has \
    have how i if in into is it its of on or that the their them then there these this those through to use used uses \
    using via was we what when where which while who why will with work works";

/// The weight of a part of a name, or of two words joined, where a word as it was typed has 1.
const INDIRECT: f64 = 0.5;
/// The weights of defining a name that is the whole query, that is in it, and that may only be a capitalised word.
const LOOKED_UP: f64 = 2.0;
const MENTIONED: f64 = 0.4;
const CAPITALISED: f64 = 0.2;

pub(crate) struct Word {
    pub stem: String,
    pub term: Term,
    pub weight: f64,
    /// Whether this is the exact name of a definition rather than a word of any text.
    pub is_symbol: bool,
}

/// The weighted words of a query, each once.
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
    for (at, &identifier) in all.iter().enumerate().filter(|(_, word)| keeps_all || !is_stop(word)) {
        let parts = parts(identifier);
        let is_compound = parts.len() > 1;
        add(stem(&parts.concat()), 1.0, false);
        if is_compound {
            parts.iter().for_each(|part| add(stem(part), INDIRECT, false));
        }
        // "error handler" also asks for `errorHandler`.
        if let Some(next) = all.get(at + 1).filter(|next| !is_stop(next)) {
            add(stem(&format!("{identifier}{next}")), INDIRECT, false);
        }
        if is_lookup {
            add(identifier.into(), if at + 1 == all.len() { LOOKED_UP } else { MENTIONED }, true);
        } else if is_compound || identifier.starts_with(char::is_uppercase) {
            add(identifier.into(), if is_compound { MENTIONED } else { CAPITALISED }, true);
        }
    }
    words
}
