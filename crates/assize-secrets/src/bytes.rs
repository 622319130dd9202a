//! Small steps through the bytes of a text.

use std::ops::Range;

/// The end of the run of accepted bytes that starts at `from`.
pub(crate) fn run_end(bytes: &[u8], from: usize, accepts: impl Fn(u8) -> bool) -> usize {
    from + bytes.get(from..).map_or(0, |rest| rest.iter().take_while(|&&byte| accepts(byte)).count())
}

/// The start of the run of accepted bytes that ends at `to`.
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

/// Where the line that holds `from` ends, before its `\n` or `\r`.
pub(crate) fn line_end(bytes: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &bytes[from..]).map_or(bytes.len(), |offset| from + offset)
}

/// Whether only blanks stand between `from` and the end of its line.
pub(crate) fn is_line_end(bytes: &[u8], from: usize) -> bool {
    matches!(bytes.get(skip_blanks(bytes, from)), None | Some(b'\n' | b'\r'))
}

/// At most `most` bytes of the text before `at`.
pub(crate) fn text_before(text: &str, at: usize, most: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(most))..at]
}

/// `range` without the white space at its ends.
pub(crate) fn trimmed(bytes: &[u8], range: Range<usize>) -> Range<usize> {
    let start = range.end - bytes[range.clone()].trim_ascii_start().len();
    start..start + bytes[range].trim_ascii().len()
}
