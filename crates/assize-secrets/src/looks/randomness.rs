//! Tells a random value from a placeholder or an example.

use std::collections::BTreeSet;

use super::templates::is_template;
use super::words::percent_in_words;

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

/// Fragments of the example values that vendors and standards print in their manuals.
const DOCUMENTED_EXAMPLES: [&str; 13] = [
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

const PLACEHOLDER_PASSWORD_WORDS: [&str; 9] =
    ["pass", "pwd", "secret", "token", "key", "test", "oauth", "admin", "postgres"];

/// Whether a value is a placeholder: it has a word such as `example`, follows a pattern, or comes from a manual.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    is_patterned(value.as_bytes()) || PLACEHOLDER_WORDS.iter().any(|word| lower.contains(word)) || is_documented(value)
}

/// Whether the password in a login is a placeholder, as in `user:password`.
pub(crate) fn is_placeholder_password(password: &str) -> bool {
    let lower = password.to_ascii_lowercase();
    PLACEHOLDER_PASSWORD_WORDS.iter().any(|word| lower.contains(word))
        || is_placeholder(password)
        || is_template(password)
}

pub(crate) fn is_documented(value: &str) -> bool {
    DOCUMENTED_EXAMPLES.iter().any(|piece| value.contains(piece))
}

/// Whether a value has few distinct characters, or more than a third of it is in runs such as `00000` and `abcde`.
pub(crate) fn is_patterned(value: &[u8]) -> bool {
    let distinct = value.iter().fold(0_u128, |seen, byte| seen | 1 << (byte & 127)).count_ones() as usize;
    let in_runs = |follows: fn(&u8, &u8) -> bool| -> usize {
        value.chunk_by(follows).map(<[u8]>::len).filter(|&length| length >= 5).sum()
    };
    if distinct < (value.len() / 3).min(8) {
        return true;
    }
    let repeated = in_runs(|a, b| a == b);
    let ascending = in_runs(|a, b| a.wrapping_add(1) == *b);
    (repeated + ascending) * 3 > value.len()
}

/// Whether a value is little more than a pattern. True for `abcdef123456`, false for `Admin@123456`.
pub(crate) fn is_only_a_pattern(value: &[u8]) -> bool {
    let runs = value.chunk_by(|a, b| a == b || a.wrapping_add(1) == *b);
    let outside_runs: BTreeSet<&u8> = runs.filter(|run| run.len() < 5).flatten().collect();
    is_patterned(value) && outside_runs.len() < 4
}

/// Whether a value of no known format looks random.
pub(crate) fn is_random(value: &str) -> bool {
    let bytes = value.as_bytes();
    let class_of = |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), byte.is_ascii_digit());
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    let class_count = classes.iter().filter(|is_in_class| bytes.iter().any(is_in_class)).count();
    if class_count < 2 {
        return false;
    }
    // Random text switches often between small letters, capitals and digits.
    let run_count = bytes.chunk_by(|a, b| class_of(a) == class_of(b)).count();
    if run_count < (bytes.len() / 5).max(6) {
        return false;
    }
    percent_in_words(bytes) < 55 && !is_placeholder(value) && !is_template(value)
}

/// Whether a value is so long and so random that nobody could find it from its hash.
pub fn cannot_be_guessed(value: &str) -> bool {
    const MIN_LEN: usize = 16;
    value.len() >= MIN_LEN && is_random(value)
}

/// Whether a value is a hex string or a UUID that is long enough to be a key.
pub(crate) fn is_hex_key(value: &str) -> bool {
    const MIN_LEN: usize = 16;
    let digits = value.strip_prefix("0x").unwrap_or(value);
    digits.len() >= MIN_LEN && digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}
