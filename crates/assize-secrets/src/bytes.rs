//! Helpers for moving through the bytes of a text.

use std::ops::Range;

/// Skips forward from `from` over the bytes that `accepts` allows, and returns the offset after the last of them.
pub(crate) fn run_end(bytes: &[u8], from: usize, accepts: impl Fn(u8) -> bool) -> usize {
    from + bytes.get(from..).map_or(0, |rest| rest.iter().take_while(|&&byte| accepts(byte)).count())
}

/// Skips backward from `to` over the bytes that `accepts` allows, and returns the offset of the first of them.
pub(crate) fn run_start(bytes: &[u8], to: usize, accepts: impl Fn(u8) -> bool) -> usize {
    to - bytes[..to].iter().rev().take_while(|&&byte| accepts(byte)).count()
}

pub(crate) fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub(crate) fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

pub(crate) fn skip_blanks(bytes: &[u8], from: usize) -> usize {
    run_end(bytes, from, is_blank)
}

/// Returns the offset of the first `\n` or `\r` at or after `from`, or else the end of the text.
pub(crate) fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |offset| from + offset)
}

/// Whether the rest of the line, starting at `from`, is blank.
pub(crate) fn is_line_end(bytes: &[u8], from: usize) -> bool {
    matches!(bytes.get(skip_blanks(bytes, from)), None | Some(b'\n' | b'\r'))
}

/// Returns up to `max_bytes` of the text that ends at `at`.
pub(crate) fn text_before(text: &str, at: usize, max_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(max_bytes))..at]
}

/// Returns `range` without its leading and trailing white space.
pub(crate) fn trimmed(bytes: &[u8], range: Range<usize>) -> Range<usize> {
    let start = range.end - bytes[range.clone()].trim_ascii_start().len();
    start..start + bytes[range].trim_ascii().len()
}
