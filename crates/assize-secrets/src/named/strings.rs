//! Reading string literals without knowing the language.

use std::ops::Range;

use super::{Form, Value};
use crate::bytes::{is_quote, line_end, trimmed};

/// A literal of several lines is read this far.
const LONGEST_BLOCK: usize = 8 << 10;

/// A quoted literal.
pub(super) struct Literal {
    /// What is between the quotes.
    pub content: Range<usize>,
    /// Past the closing quote.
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

/// The literal that starts at `at`, with any prefix such as `b`, `@` or `r#`. It has to end within `bytes`.
pub(super) fn literal_at(bytes: &[u8], at: usize) -> Option<Literal> {
    let rest = bytes.get(at..)?;
    let prefix = rest.iter().take(3).take_while(|byte| b"bBrRuUfFLNE8@$#".contains(byte)).count();
    let open = at + prefix;
    match bytes[open..] {
        [b'\\', quote @ (b'"' | b'\''), ..] => until(bytes, open + 2, &[b'\\', quote], false),
        [quote @ (b'"' | b'\''), second, third, ..] if second == quote && third == quote => {
            until(bytes, open + 3, &[quote; 3], true)
        }
        [quote, ..] if is_quote(quote) => match closing_quote(bytes, open) {
            Some(close) => Some(Literal { content: open + 1..close, end: close + 1 }),
            // In a raw string, a backslash does not escape the quote.
            None => until(bytes, open + 1, &[quote], false),
        },
        _ => None,
    }
}

fn until(bytes: &[u8], start: usize, closer: &[u8], may_span_lines: bool) -> Option<Literal> {
    let near = &bytes[..bytes.len().min(start + LONGEST_BLOCK)];
    let end = start + memchr::memmem::find(&near[start..], closer)?;
    let is_one_line = line_end(&near[..end], start) == end;
    (may_span_lines || is_one_line).then_some(Literal { content: start..end, end: end + closer.len() })
}

/// The quote on the same line that closes the one at `open`.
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

/// Tells which string a place is in. It reads each line once, so places have to be asked for in order.
#[derive(Default)]
pub(crate) struct Strings {
    read_to: usize,
    /// The content of the last string that was read.
    last: Range<usize>,
}

impl Strings {
    /// The content of the string that holds `at`, if one opens and closes on that line.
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

    /// Whether all of `range` is in one string, and not in what may be code inside it, as in `"$(date)"` and `"{name}"`.
    pub fn holds_as_text(&mut self, bytes: &[u8], range: &Range<usize>) -> bool {
        const REACH: usize = 256;
        let Some(string) = self.around(bytes, range.start) else { return false };
        let before = &bytes[string.start.max(range.start.saturating_sub(REACH))..range.start];
        let is_quoted_again = before.last().copied().is_some_and(is_quote);
        let last_bracket = before.iter().rfind(|byte| b"(){}".contains(byte));
        range.end <= string.end && (is_quoted_again || !matches!(last_bracket, Some(b'(' | b'{')))
    }
}

/// An apostrophe in `don't`, and a lifetime as in `&'static`, open none.
fn opens_string(bytes: &[u8], at: usize) -> bool {
    match bytes[..=at] {
        [.., before, prefix, b'\''] if b"bfru".contains(&prefix) => !before.is_ascii_alphanumeric(),
        [.., before, b'\''] => !before.is_ascii_alphanumeric() && !b"&<".contains(&before),
        [.., last] => is_quote(last),
        [] => false,
    }
}
