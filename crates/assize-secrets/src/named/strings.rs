//! Reads string literals without knowing the language.

use std::ops::Range;

use super::value::{Form, Value};
use crate::bytes::{is_quote, line_end, trimmed};

/// Only this much of a multi-line literal is searched for its closing quotes.
const MAX_BLOCK_LEN: usize = 8 << 10;

/// A quoted literal.
pub(super) struct Literal {
    /// The text between the quotes.
    pub content: Range<usize>,
    /// The offset after the closing quote.
    pub end: usize,
}

impl Literal {
    pub fn into_value(self, bytes: &[u8], form: Form) -> Value {
        let mut lines = Vec::new();
        let mut start = self.content.start;
        while start < self.content.end {
            let end = line_end(&bytes[..self.content.end], start);
            lines.push(trimmed(bytes, start..end));
            start = end + 1;
        }
        Value { lines, form }
    }
}

/// Reads the literal that starts at `at`, with any prefix such as `b`, `@` or `r#`. It must end within `bytes`.
pub(super) fn literal_at(bytes: &[u8], at: usize) -> Option<Literal> {
    let rest = bytes.get(at..)?;
    let prefix = rest.iter().take(3).take_while(|byte| b"bBrRuUfFLNE8@$#".contains(byte)).count();
    let open = at + prefix;
    match bytes[open..] {
        [b'\\', quote @ (b'"' | b'\''), ..] => literal_until(bytes, open + 2, &[b'\\', quote], false),
        [quote @ (b'"' | b'\''), second, third, ..] if second == quote && third == quote => {
            literal_until(bytes, open + 3, &[quote; 3], true)
        }
        [quote, ..] if is_quote(quote) => match closing_quote(bytes, open) {
            Some(close) => Some(Literal { content: open + 1..close, end: close + 1 }),
            // In a raw string, a backslash does not escape the quote.
            None => literal_until(bytes, open + 1, &[quote], false),
        },
        _ => None,
    }
}

fn literal_until(bytes: &[u8], start: usize, closer: &[u8], may_span_lines: bool) -> Option<Literal> {
    let window = &bytes[..bytes.len().min(start + MAX_BLOCK_LEN)];
    let end = start + memchr::memmem::find(&window[start..], closer)?;
    let is_one_line = line_end(&window[..end], start) == end;
    (may_span_lines || is_one_line).then_some(Literal { content: start..end, end: end + closer.len() })
}

/// Finds the quote on the same line that closes the quote at `open`.
fn closing_quote(bytes: &[u8], open: usize) -> Option<usize> {
    let quote = bytes[open];
    let mut at = open + 1;
    loop {
        match bytes[at..] {
            [] | [b'\n' | b'\r', ..] => return None,
            [b'\\', next, ..] if next != b'\n' && next != b'\r' => at += 2,
            // SQL and YAML write a quote twice to escape it.
            [b'\'', b'\'', ..] if quote == b'\'' && at > open + 1 => at += 2,
            [byte, ..] if byte == quote => return Some(at),
            _ => at += 1,
        }
    }
}

/// Finds the string that contains an offset.
/// Each line is read only once, so offsets must be queried in ascending order.
#[derive(Default)]
pub(crate) struct StringFinder {
    read_to: usize,
    /// The content of the last string that was read.
    last: Range<usize>,
}

impl StringFinder {
    /// Returns the content of the string that contains `at`, if the string opens and closes on that line.
    pub fn around(&mut self, bytes: &[u8], at: usize) -> Option<Range<usize>> {
        if self.read_to < at
            && let Some(line_break) = memchr::memrchr(b'\n', &bytes[self.read_to..at])
        {
            self.read_to += line_break + 1;
        }
        while self.read_to < at {
            let open = self.read_to;
            self.read_to += if bytes[open] == b'\\' { 2 } else { 1 };
            if opens_string(bytes, open)
                && let Some(close) = closing_quote(bytes, open)
            {
                self.last = open + 1..close;
                self.read_to = close + 1;
            }
        }
        self.last.contains(&at).then(|| self.last.clone())
    }

    /// Whether all of `range` is in one string, and outside any interpolation such as `"$(date)"` or `"{name}"`.
    pub fn is_literal_text(&mut self, bytes: &[u8], range: &Range<usize>) -> bool {
        const MAX_DISTANCE: usize = 256;
        let Some(string) = self.around(bytes, range.start) else { return false };
        let before = &bytes[string.start.max(range.start.saturating_sub(MAX_DISTANCE))..range.start];
        let is_quoted_again = before.last().copied().is_some_and(is_quote);
        let last_bracket = before.iter().rfind(|byte| b"(){}".contains(byte));
        range.end <= string.end && (is_quoted_again || !matches!(last_bracket, Some(b'(' | b'{')))
    }
}

/// Whether the byte at `at` opens a string. The apostrophes in `don't` and `&'static` do not.
fn opens_string(bytes: &[u8], at: usize) -> bool {
    match bytes[..=at] {
        [.., before, prefix, b'\''] if b"bfru".contains(&prefix) => !before.is_ascii_alphanumeric(),
        [.., before, b'\''] => !before.is_ascii_alphanumeric() && !b"&<".contains(&before),
        [.., last] => is_quote(last),
        [] => false,
    }
}
