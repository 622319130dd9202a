//! Telling a random value from one that a person typed.

use std::collections::BTreeSet;

use crate::named::templates::is_template;

const PLACEHOLDER_WORDS: [&str; 17] = [
    "example",
    "sample",
    "dummy",
    "placeholder",
    "redacted",
    "changeme",
    "change_me",
    "change-me",
    "replace",
    "insert",
    "your_",
    "your-",
    "xxxxx",
    "*****",
    "foobar",
    "deadbeef",
    "notreal",
];

/// Pieces of the values that vendors and standards print in their manuals.
const DOCUMENTED: [&str; 13] = [
    "16C7e42F292c6912",         // GitHub
    "4eC39HqLyjWDarjt",         // Stripe
    "BQokikJOvBiI2HlW",         // Stripe
    "eyJzdWIiOiIxMjM0NTY3ODkw", // jwt.io
    "eyJpc3MiOiJqb2UiLA0K",     // RFC 7519
    "Eby8vdM02xNOcqFl",         // Azure Storage emulator
    "C2y6yDjf5/R+ob0N",         // Cosmos DB emulator
    "AAHdqTcvCH1vGWJx",         // Telegram
    "DaGmWKa4JsXZ-HjG",         // Google Cloud
    "192b9bdd22ab9ed4",         // Flask
    "5f352379324c2246",         // Flask
    "QWxhZGRpbjpvcGVu",         // RFC 7617
    "2YotnFZFEjr1zCsi",         // RFC 6749
];

const STAND_INS: [&str; 9] = ["pass", "pwd", "secret", "token", "key", "test", "oauth", "admin", "postgres"];
const LONGEST_WORD: usize = 16;

/// Whether a value stands in for a credential: it says so, counts up, repeats itself, or comes from a manual.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    is_patterned(value.as_bytes()) || PLACEHOLDER_WORDS.iter().any(|word| lower.contains(word)) || is_documented(value)
}

/// Whether the password of a login only shows where one goes.
pub(crate) fn is_stand_in(password: &str) -> bool {
    let lower = password.to_ascii_lowercase();
    STAND_INS.iter().any(|word| lower.contains(word)) || is_placeholder(password) || is_template(password)
}

pub(crate) fn is_documented(value: &str) -> bool {
    DOCUMENTED.iter().any(|piece| value.contains(piece))
}

/// Few distinct characters, or a third of the value in runs such as `0000` and `abcd`.
pub(crate) fn is_patterned(value: &[u8]) -> bool {
    let distinct = value.iter().fold(0_u128, |seen, byte| seen | 1 << (byte & 127)).count_ones() as usize;
    let in_runs = |follows: fn(&u8, &u8) -> bool| -> usize {
        value.chunk_by(follows).map(<[u8]>::len).filter(|&length| length >= 5).sum()
    };
    distinct < (value.len() / 3).min(8)
        || (in_runs(|a, b| a == b) + in_runs(|a, b| a.wrapping_add(1) == *b)) * 3 > value.len()
}

/// Whether a value is little more than its pattern. `abcdef123456` is, and `Admin@123456` is not.
pub(crate) fn is_filler(value: &[u8]) -> bool {
    let runs = value.chunk_by(|a, b| a == b || a.wrapping_add(1) == *b);
    let outside_runs: BTreeSet<&u8> = runs.filter(|run| run.len() < 5).flatten().collect();
    is_patterned(value) && outside_runs.len() < 4
}

/// How many in a hundred of the letters and digits lie in pronounceable words, split as identifiers are.
pub(crate) fn percent_in_words(value: &[u8]) -> usize {
    let pieces = value.chunk_by(|a, b| {
        a.is_ascii_alphabetic() && b.is_ascii_alphabetic() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    });
    let in_words: usize = pieces.filter(|piece| is_word(piece)).map(<[u8]>::len).sum();
    in_words * 100 / value.iter().filter(|byte| byte.is_ascii_alphanumeric()).count().max(1)
}

fn is_word(letters: &[u8]) -> bool {
    let is_vowel = |letter: &u8| b"aeiouy".contains(&letter.to_ascii_lowercase());
    (3..=LONGEST_WORD).contains(&letters.len())
        && (letters[1..].iter().all(u8::is_ascii_lowercase) || letters.iter().all(u8::is_ascii_uppercase))
        && letters.iter().filter(|letter| is_vowel(letter)).count() * 6 >= letters.len()
        && letters.split(is_vowel).all(|consonants| consonants.len() <= 4)
}

/// Whether a value of no known format looks random.
pub(crate) fn is_random(value: &str) -> bool {
    let bytes = value.as_bytes();
    let kind = |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let kinds = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    kinds.iter().filter(|is_kind| bytes.iter().any(is_kind)).count() >= 2
        && bytes.chunk_by(|a, b| kind(a) == kind(b)).count() >= (bytes.len() / 5).max(6)
        && percent_in_words(bytes) < 55
        && !is_placeholder(value)
        && !is_template(value)
}

/// Hex digits or a UUID, with enough of them to be a key.
pub(crate) fn is_hex_key(value: &str) -> bool {
    const SHORTEST: usize = 16;
    let digits = value.strip_prefix("0x").unwrap_or(value);
    digits.len() >= SHORTEST && digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// Whether `text` could be an identifier that a person chose, such as `db.userId`, `X-Api-Key` or `b64`.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        && is_made_of_words(text)
}

/// Whether each run of letters and digits in `text` is a number or a few words. A random run has many more pieces.
pub(crate) fn is_made_of_words(text: &str) -> bool {
    let same_word = |a: &u8, b: &u8| {
        a.is_ascii_digit() == b.is_ascii_digit() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let mut runs = text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
    runs.all(|run| run.chunk_by(same_word).count() <= 2 + run.len() / 5)
}

/// Whether some run of letters and digits holds both, as `Summer2024` does, and `us-east-1` and `v2` do not.
pub(crate) fn mixes_letters_and_digits(text: &str) -> bool {
    const SHORTEST_RUN: usize = 6;
    text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric()).any(|run| {
        run.len() >= SHORTEST_RUN && run.iter().any(u8::is_ascii_digit) && run.iter().any(u8::is_ascii_alphabetic)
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
    let closes_in_order = text.bytes().all(|byte| match byte {
        b'(' | b'[' => {
            open.push(byte);
            true
        }
        b')' => open.pop() == Some(b'('),
        b']' => open.pop() == Some(b'['),
        _ => true,
    });
    closes_in_order && open.is_empty()
}
