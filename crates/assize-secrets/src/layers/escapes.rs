//! Searches text with its backslash escapes decoded, and its colour codes and NUL bytes removed.

use std::ops::Range;

use memchr::{memchr, memchr3_iter, memrchr};

use crate::Secret;
use crate::bytes::{run_end, run_start};
use crate::matches::Match;

const ESCAPE: u8 = 0x1b;
/// A longer line is split into parts, so that one escape in minified code does not cause a rescan of the whole line.
const LONG_LINE_BYTES: usize = 256;

/// Unescapes the lines that contain escapes, runs `scan` on them, and maps the matches back to `text`.
pub(crate) fn find(text: &str, scan: impl Fn(&str) -> Vec<Match>) -> Vec<Match> {
    let mut found = Vec::new();
    for region in escaped_regions(text.as_bytes()) {
        let plain = Unescaped::new(text, region);
        found.extend(scan(&plain.text).into_iter().map(|inner| Match {
            hidden: inner.hidden.into_iter().map(|span| plain.source_range(span)).collect(),
            report: inner.report.map(|secret| Secret { range: plain.source_range(secret.range), ..secret }),
            is_known: inner.is_known,
        }));
    }
    found
}

/// Returns the lines that contain escapes, plus one line on each side, since a name and its value may be a line apart.
fn escaped_regions(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut regions: Vec<Range<usize>> = Vec::new();
    let mut from = 0;
    while let Some((escape, _)) = next_escape(bytes, from) {
        let start = line_start(bytes, line_start(bytes, escape.start));
        from = line_end(bytes, escape.end);
        let end = line_end(bytes, from);
        match regions.last_mut() {
            Some(last) if last.end >= start => last.end = end,
            _ => regions.push(start..end),
        }
    }
    regions
}

/// Returns the offset of the line break before `to`. In a long line, returns a nearby offset between two tokens.
fn line_start(bytes: &[u8], to: usize) -> usize {
    let limit = to.saturating_sub(LONG_LINE_BYTES);
    memrchr(b'\n', &bytes[limit..to]).map_or_else(|| run_start(bytes, limit, may_be_in_token), |at| limit + at)
}

/// Returns the offset past the line break after `from`. In a long line, returns a nearby offset between two tokens.
fn line_end(bytes: &[u8], from: usize) -> usize {
    let limit = bytes.len().min(from + LONG_LINE_BYTES);
    memchr(b'\n', &bytes[from..limit]).map_or_else(|| run_end(bytes, limit, may_be_in_token), |at| from + at + 1)
}

fn may_be_in_token(byte: u8) -> bool {
    !matches!(byte, b'\n' | b' ' | b',' | b'{' | b'}')
}

/// An unescaped copy of a region, which can map its offsets back to the source.
struct Unescaped<'a> {
    source: &'a [u8],
    text: String,
    /// Where each piece starts in `text` and in `source`.
    pieces: Vec<(usize, usize)>,
}

impl<'a> Unescaped<'a> {
    fn new(source: &'a str, region: Range<usize>) -> Self {
        let mut plain = Self { source: &source.as_bytes()[..region.end], text: String::new(), pieces: Vec::new() };
        let mut copied = region.start;
        while let Some((escape, meaning)) = next_escape(plain.source, copied) {
            plain.push(&source[copied..escape.start], copied);
            if let Some(byte) = meaning {
                plain.push(char::from(byte).encode_utf8(&mut [0]), escape.start);
            }
            copied = escape.end;
        }
        plain.push(&source[copied..region.end], copied);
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
        self.source_offset(range.start)..last + parse_escape(&self.source[last..]).map_or(1, |(length, _)| length)
    }

    fn source_offset(&self, offset: usize) -> usize {
        let (start, source_start) = self.pieces[self.pieces.partition_point(|&(start, _)| start <= offset) - 1];
        source_start + offset - start
    }
}

/// Finds the next escape. Returns its range, and the ASCII character that it encodes, if any.
fn next_escape(bytes: &[u8], from: usize) -> Option<(Range<usize>, Option<u8>)> {
    let mut starts = memchr3_iter(b'\\', 0, ESCAPE, &bytes[from..]).map(|at| from + at);
    starts.find_map(|at| parse_escape(&bytes[at..]).map(|(length, meaning)| (at..at + length, meaning)))
}

/// Parses the escape at the start of `bytes`. Returns its length, and the ASCII character that it encodes, if any.
fn parse_escape(bytes: &[u8]) -> Option<(usize, Option<u8>)> {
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
        [b'\\', b'x', high, low, ..] => Some((4, Some(ascii_from_hex([high, low])?))),
        [b'\\', b'u', b'0', b'0', high, low, ..] => Some((6, Some(ascii_from_hex([high, low])?))),
        _ => None,
    }
}

fn ascii_from_hex(digits: [u8; 2]) -> Option<u8> {
    let mut byte = [0];
    hex::decode_to_slice(digits, &mut byte).ok()?;
    Some(byte[0]).filter(u8::is_ascii)
}
