//! Recognises words, identifiers and expressions that a person wrote.

const MAX_WORD_LEN: usize = 16;

/// Returns the percentage of the letters and digits that are part of pronounceable words. Splits `camelCase` too.
pub(crate) fn percent_in_words(value: &[u8]) -> usize {
    let pieces = value.chunk_by(|a, b| {
        a.is_ascii_alphabetic() && b.is_ascii_alphabetic() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    });
    let in_words: usize = pieces.filter(|piece| is_word(piece)).map(<[u8]>::len).sum();
    in_words * 100 / value.iter().filter(|byte| byte.is_ascii_alphanumeric()).count().max(1)
}

/// Whether `letters` is pronounceable: it has a word's length and case, enough vowels, and no long run of consonants.
fn is_word(letters: &[u8]) -> bool {
    let is_vowel = |letter: &u8| b"aeiouy".contains(&letter.to_ascii_lowercase());
    (3..=MAX_WORD_LEN).contains(&letters.len())
        && (letters[1..].iter().all(u8::is_ascii_lowercase) || letters.iter().all(u8::is_ascii_uppercase))
        && letters.iter().filter(|letter| is_vowel(letter)).count() * 6 >= letters.len()
        && letters.split(is_vowel).all(|consonants| consonants.len() <= 4)
}

/// Whether `text` could be an identifier that a person chose, such as `db.userId`, `X-Api-Key` or `b64`.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        && is_made_of_words(text)
}

/// Whether each run of letters and digits in `text` is a number or a few words. A random run splits into many more.
pub(crate) fn is_made_of_words(text: &str) -> bool {
    let same_word = |a: &u8, b: &u8| {
        a.is_ascii_digit() == b.is_ascii_digit() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let mut runs = text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
    runs.all(|run| run.chunk_by(same_word).count() <= 2 + run.len() / 5)
}

/// Whether a long run of letters and digits contains both. True for `Summer2024`, false for `us-east-1` and `v2`.
pub(crate) fn mixes_letters_and_digits(text: &str) -> bool {
    const MIN_RUN_LEN: usize = 6;
    text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).any(|run| {
        run.len() >= MIN_RUN_LEN && run.iter().any(u8::is_ascii_digit) && run.iter().any(u8::is_ascii_alphabetic)
    })
}

/// Whether `text` reads as an expression: names and small numbers, joined by dots, calls and subscripts.
pub(crate) fn is_expression(text: &str) -> bool {
    let in_expression = |byte: u8| byte.is_ascii_alphanumeric() || b"_.()[],:$&*?!<>-".contains(&byte);
    let start = text.trim_start_matches(['$', '&', '*', '!', ':', '(', '[', '@']);
    start.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && start.bytes().all(in_expression)
        && is_made_of_words(start)
}

/// Whether each round or square bracket that opens in `text` also closes there.
pub(crate) fn is_balanced(text: &str) -> bool {
    let mut open = Vec::new();
    for byte in text.bytes() {
        match byte {
            b'(' | b'[' => open.push(byte),
            b')' | b']' => {
                let opener = if byte == b')' { b'(' } else { b'[' };
                if open.pop() != Some(opener) {
                    return false;
                }
            }
            _ => {}
        }
    }
    open.is_empty()
}
