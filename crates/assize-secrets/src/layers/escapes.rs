//! Reading text as it would be without its backslash escapes, colour codes and NUL bytes.

use std::ops::Range;

use memchr::{memchr, memchr3_iter, memrchr};

use crate::Secret;
use crate::bytes::{run_end, run_start};
use crate::search::Match;

const ESCAPE: u8 = 0x1b;
/// A longer line is taken in parts, so that an escape in minified code does not have all of it read again.
const LONG_LINE: usize = 256;

/// What `scan` finds in the lines that have escapes, once those are undone.
pub(crate) fn find(text: &str, scan: impl Fn(&str) -> Vec<Match>) -> Vec<Match> {
    let mut found = Vec::new();
    for stretch in escaped_stretches(text.as_bytes()) {
        let plain = Unescaped::new(text, stretch);
        found.extend(scan(&plain.text).into_iter().map(|inner| Match {
            hidden: inner.hidden.into_iter().map(|span| plain.source_range(span)).collect(),
            report: inner.report.map(|secret| Secret { range: plain.source_range(secret.range), ..secret }),
            is_known: inner.is_known,
        }));
    }
    found
}

/// Whole lines, with one more on each side, since a name and its value may be a line apart.
fn escaped_stretches(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut stretches: Vec<Range<usize>> = Vec::new();
    let mut from = 0;
    while let Some((escape, _)) = next_escape(bytes, from) {
        let start = line_start(bytes, line_start(bytes, escape.start));
        from = line_end(bytes, escape.end);
        let end = line_end(bytes, from);
        match stretches.last_mut() {
            Some(last) if last.end >= start => last.end = end,
            _ => stretches.push(start..end),
        }
    }
    stretches
}

/// The line break before `to`, or where a long line can be parted.
fn line_start(bytes: &[u8], to: usize) -> usize {
    let near = to.saturating_sub(LONG_LINE);
    memrchr(b'\n', &bytes[near..to]).map_or_else(|| run_start(bytes, near, may_be_in_token), |at| near + at)
}

/// Past the line break after `from`, or where a long line can be parted.
fn line_end(bytes: &[u8], from: usize) -> usize {
    let near = bytes.len().min(from + LONG_LINE);
    memchr(b'\n', &bytes[from..near]).map_or_else(|| run_end(bytes, near, may_be_in_token), |at| from + at + 1)
}

fn may_be_in_token(byte: u8) -> bool {
    !matches!(byte, b'\n' | b' ' | b',' | b'{' | b'}')
}

struct Unescaped<'a> {
    source: &'a [u8],
    text: String,
    /// Where each piece starts in `text` and in `source`.
    pieces: Vec<(usize, usize)>,
}

impl<'a> Unescaped<'a> {
    fn new(source: &'a str, stretch: Range<usize>) -> Self {
        let mut plain = Self { source: &source.as_bytes()[..stretch.end], text: String::new(), pieces: Vec::new() };
        let mut copied = stretch.start;
        while let Some((escape, meaning)) = next_escape(plain.source, copied) {
            plain.push(&source[copied..escape.start], copied);
            if let Some(byte) = meaning {
                plain.push(char::from(byte).encode_utf8(&mut [0]), escape.start);
            }
            copied = escape.end;
        }
        plain.push(&source[copied..stretch.end], copied);
        plain
    }

    fn push(&mut self, piece: &str, source_start: usize) {
        if !piece.is_empty() {
            self.pieces.push((self.text.len(), source_start));
            self.text.push_str(piece);
        }
    }

    fn source_range(&self, range: Range<usize>) -> Range<usize> {
        let last = self.source_offset(range.end - 1);
        self.source_offset(range.start)..last + escape_of(&self.source[last..]).map_or(1, |(length, _)| length)
    }

    fn source_offset(&self, offset: usize) -> usize {
        let (start, source_start) = self.pieces[self.pieces.partition_point(|&(start, _)| start <= offset) - 1];
        source_start + offset - start
    }
}

/// The bytes of the next escape, and the ASCII character that it stands for, if any.
fn next_escape(bytes: &[u8], from: usize) -> Option<(Range<usize>, Option<u8>)> {
    let mut starts = memchr3_iter(b'\\', 0, ESCAPE, &bytes[from..]).map(|at| from + at);
    starts.find_map(|at| escape_of(&bytes[at..]).map(|(length, meaning)| (at..at + length, meaning)))
}

/// The length and the meaning of the escape that `bytes` starts with.
fn escape_of(bytes: &[u8]) -> Option<(usize, Option<u8>)> {
    match *bytes {
        [0, ..] => Some((run_end(bytes, 0, |byte| byte == 0), None)),
        [ESCAPE, b'(', b'B', ..] => Some((3, None)),
        [ESCAPE, b'[', ..] => {
            let command = run_end(bytes, 2, |byte| byte.is_ascii_digit() || b";:?".contains(&byte));
            bytes.get(command)?.is_ascii_alphabetic().then_some((command + 1, None))
        }
        [b'\\', same @ (b'/' | b'"' | b'\'' | b'\\'), ..] => Some((2, Some(same))),
        [b'\\', b'n', ..] => Some((2, Some(b'\n'))),
        [b'\\', b'r', ..] => Some((2, Some(b'\r'))),
        [b'\\', b't', ..] => Some((2, Some(b'\t'))),
        [b'\\', b'e', b'[', ..] => Some((2, Some(ESCAPE))),
        [b'\\', b'0', b'3', b'3', ..] => Some((4, Some(ESCAPE))),
        [b'\\', b'x', high, low, ..] => Some((4, Some(ascii([high, low])?))),
        [b'\\', b'u', b'0', b'0', high, low, ..] => Some((6, Some(ascii([high, low])?))),
        _ => None,
    }
}

fn ascii(digits: [u8; 2]) -> Option<u8> {
    let mut byte = [0];
    hex::decode_to_slice(digits, &mut byte).ok()?;
    Some(byte[0]).filter(u8::is_ascii)
}
