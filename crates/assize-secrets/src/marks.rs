//! The mark that replaces a secret: `[REDACTED]`, or `[REDACTED-2]` where a reader needs to see which values are equal.

use std::borrow::Cow;

pub const MARK: &str = "[REDACTED]";
pub(crate) const MARK_START: &str = "[REDACTED";

/// Whether `text` contains a mark, which means that something was hidden.
pub fn has_mark(text: &str) -> bool {
    text.match_indices(MARK_START).any(|(at, _)| mark_length(&text[at..]).is_some())
}

/// Removes the numbers from the marks in `text`.
/// They differ between runs, so text that is compared later must omit them.
pub fn without_numbers(text: &str) -> Cow<'_, str> {
    if !text.contains(MARK_START) {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    let mut copied = 0;
    for (at, _) in text.match_indices(MARK_START) {
        if let Some(length) = mark_length(&text[at..]) {
            plain.push_str(&text[copied..at]);
            plain.push_str(MARK);
            copied = at + length;
        }
    }
    plain.push_str(&text[copied..]);
    plain.into()
}

/// Returns the length of the mark at the start of `text`, if there is one.
pub(crate) fn mark_length(text: &str) -> Option<usize> {
    const MAX_DIGITS: usize = 9;
    let mut rest = text.strip_prefix(MARK_START)?;
    if let Some(number) = rest.strip_prefix('-') {
        rest = &number[number.bytes().take(MAX_DIGITS).take_while(u8::is_ascii_digit).count()..];
    }
    Some(text.len() - rest.strip_prefix(']')?.len())
}
