//! The words of a result, filled in and free of secrets.

use assize_core::Redacted;
use assize_core::text::{clip, one_line};

use crate::outside::{MAX_MESSAGE_BYTES, SECRET_CWES, without_literals};

/// Far past what is shown, so that redaction sees whole secrets.
const MAX_FILLED_BYTES: usize = 32 * MAX_MESSAGE_BYTES;
/// How a rule that names no CWE shows that it is about a secret.
const SECRET_WORDS: [&str; 6] = ["password", "secret", "credential", "api key", "hardcoded", "hard-coded"];

/// Puts `arguments` in the places `{0}`, `{1}` and so on. A doubled brace stands for one.
pub(super) fn fill(template: &str, arguments: &[String]) -> String {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some(at) = rest.find(['{', '}']).filter(|_| filled.len() < MAX_FILLED_BYTES) {
        let (brace, after) = (&rest[at..=at], &rest[at + 1..]);
        filled.push_str(&rest[..at]);
        let (digits, tail) = after.split_at(after.bytes().take_while(u8::is_ascii_digit).count());
        let argument = digits.parse().ok().and_then(|index: usize| arguments.get(index));
        let (text, next) = match (brace, argument, tail.strip_prefix('}')) {
            ("{", Some(argument), Some(next)) => (argument.as_str(), next),
            _ => (brace, after.strip_prefix(brace).unwrap_or(after)),
        };
        filled.push_str(text);
        rest = next;
    }
    filled + rest
}

/// `message` as it may be shown, for a result on `code`.
pub(super) fn guarded(message: &str, code: &str, cwes: &[u32]) -> String {
    let mut message = Redacted::new(message).into_string();
    let is_secret = cwes.iter().any(|cwe| SECRET_CWES.contains(cwe));
    if is_secret {
        message = without_quotation(&message);
    }
    let lowercase = message.to_lowercase();
    if is_secret || SECRET_WORDS.iter().any(|word| lowercase.contains(word)) {
        message = without_literals(&message, code);
    }
    clip(&one_line(&message), MAX_MESSAGE_BYTES).into_owned()
}

/// A quoted value may be short, hold quotes itself, or be spelled otherwise than in the code.
fn without_quotation(message: &str) -> String {
    const QUOTES: [char; 3] = ['\'', '"', '`'];
    let opens = |at: &usize| !message[..*at].ends_with(char::is_alphanumeric);
    match message.match_indices(QUOTES).map(|(at, _)| at).find(opens).zip(message.rfind(QUOTES)) {
        Some((open, close)) if open < close => format!("{}[REDACTED]{}", &message[..=open], &message[close..]),
        _ => message.to_owned(),
    }
}
