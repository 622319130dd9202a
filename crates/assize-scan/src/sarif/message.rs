//! Fills in the message of a SARIF result, and removes secrets from it.

use assize_core::Redacted;
use assize_core::text::{clip, one_line};

use crate::external::{MAX_MESSAGE_BYTES, SECRET_CWES, redact_literals};

/// Filling stops at this size. It is far more than is shown, so that the redactor sees whole secrets.
const MAX_FILLED_BYTES: usize = 32 * MAX_MESSAGE_BYTES;
/// A message with one of these words is about a secret, even if its rule names no CWE.
const SECRET_WORDS: [&str; 6] = ["password", "secret", "credential", "api key", "hardcoded", "hard-coded"];

/// Replaces `{0}`, `{1}` and so on with `arguments`. A doubled brace stands for a single one.
pub(super) fn fill_placeholders(template: &str, arguments: &[String]) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while filled.len() < MAX_FILLED_BYTES
        && let Some(at) = rest.find(['{', '}'])
    {
        filled.push_str(&rest[..at]);
        let (brace, after_brace) = rest[at..].split_at(1);
        if brace == "{"
            && let Some((argument, after_placeholder)) = placeholder_argument(after_brace, arguments)
        {
            filled.push_str(argument);
            rest = after_placeholder;
        } else {
            filled.push_str(brace);
            rest = after_brace.strip_prefix(brace).unwrap_or(after_brace);
        }
    }
    filled + rest
}

/// If `text` starts with the index of an argument and `}`, returns that argument and the rest of `text`.
fn placeholder_argument<'t>(text: &'t str, arguments: &'t [String]) -> Option<(&'t str, &'t str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let argument = arguments.get(digits.parse::<usize>().ok()?)?;
    Some((argument, rest.strip_prefix('}')?))
}

/// Redacts the message of a result about `code`, and clips it to one line.
pub(crate) fn safe_message(message: &str, code: &str, cwes: &[u32]) -> String {
    let mut message = Redacted::new(message).into_string();
    let has_secret_cwe = cwes.iter().any(|cwe| SECRET_CWES.contains(cwe));
    if has_secret_cwe {
        message = redact_quotation(&message);
    }
    let lowercase = message.to_lowercase();
    if has_secret_cwe || SECRET_WORDS.iter().any(|word| lowercase.contains(word)) {
        message = redact_literals(&message, code);
    }
    clip(&one_line(&message), MAX_MESSAGE_BYTES).into_owned()
}

/// Redacts everything between the first opening quote and the last quote.
///
/// Matching the code's literals is not enough: a secret may be short, contain quotes, or be escaped differently.
fn redact_quotation(message: &str) -> String {
    const QUOTES: [char; 3] = ['\'', '"', '`'];
    // A quote after a letter is an apostrophe.
    let is_opening = |at: &usize| !message[..*at].ends_with(char::is_alphanumeric);
    let open = message.match_indices(QUOTES).map(|(at, _)| at).find(is_opening);
    match open.zip(message.rfind(QUOTES)) {
        Some((open, close)) if open < close => format!("{}[REDACTED]{}", &message[..=open], &message[close..]),
        _ => message.to_owned(),
    }
}
