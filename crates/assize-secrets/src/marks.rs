//! What stands in the place of a secret: `[REDACTED]`, or `[REDACTED-2]` where equal values have to be told apart.

use std::borrow::Cow;
use std::collections::HashMap;

pub const MARK: &str = "[REDACTED]";
const MARK_START: &str = "[REDACTED";

/// A number for each hidden value, in the order in which they were added. Unlike a hash, it tells nothing of the value.
#[derive(Clone, Debug, Default)]
pub struct Numbering(HashMap<String, usize>);

impl Numbering {
    pub fn add(&mut self, value: &str) {
        if !self.0.contains_key(value) {
            self.0.insert(value.to_owned(), self.0.len() + 1);
        }
    }

    /// Adds the known values that stand in `text`.
    pub fn add_known_in(&mut self, text: &str) {
        for found in crate::known::read().find(text) {
            self.add(&text[found]);
        }
    }

    pub(crate) fn mark(&self, value: &str) -> Cow<'static, str> {
        match self.0.get(value) {
            Some(number) => format!("{MARK_START}-{number}]").into(),
            None => MARK.into(),
        }
    }
}

/// Whether anything was hidden in `text`.
pub fn has_mark(text: &str) -> bool {
    text.match_indices(MARK_START).any(|(at, _)| mark_length(&text[at..]).is_some())
}

/// `text` with plain marks. Numbers differ from run to run, so they must be part of nothing that is compared later.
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

/// The length of the mark that `text` starts with.
pub(crate) fn mark_length(text: &str) -> Option<usize> {
    const MOST_DIGITS: usize = 9;
    let mut rest = text.strip_prefix(MARK_START)?;
    if let Some(number) = rest.strip_prefix('-') {
        rest = &number[number.bytes().take(MOST_DIGITS).take_while(u8::is_ascii_digit).count()..];
    }
    Some(text.len() - rest.strip_prefix(']')?.len())
}
