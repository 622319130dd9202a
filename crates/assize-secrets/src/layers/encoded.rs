//! Reading the text inside base64, in either alphabet, on one line or wrapped.

use std::ops::Range;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use crate::Secret;
use crate::bytes::run_end;
use crate::search::Match;

const DECODER: GeneralPurpose = GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
/// So many letters tell text from other data. No credential fits in fewer.
const PROBE: usize = 16;
/// No tool wraps at fewer letters.
const NARROWEST_WRAP: usize = 32;
/// The letters that also part words, so that base64 may start after one.
const SIGNS: &[u8] = b"+/-_";

static IS_LETTER: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_');
        byte += 1;
    }
    table
};

/// What `scan` finds in decoded base64. The whole of that base64 is then the secret.
pub(crate) fn find(text: &str, scan: impl Fn(&str) -> Vec<Match>) -> Vec<Match> {
    let bytes = text.as_bytes();
    let match_in = |lines: &[Range<usize>]| {
        let inner = scan(&decode(lines.iter().flat_map(|line| &bytes[line.clone()]))?);
        if inner.is_empty() {
            return None;
        }
        let is_known = inner.iter().all(|inner| inner.is_known);
        let range = lines.first()?.start..lines.last()?.end;
        let report = inner.into_iter().filter_map(|inner| inner.report).min_by_key(Secret::precedence);
        Some(Match { hidden: lines.to_vec(), report: report.map(|secret| Secret { range, ..secret }), is_known })
    };
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(run) = next_run(bytes, from) {
        from = run.end;
        let Some(start) = start_of_text(bytes, run) else { continue };
        let lines = wrapped_lines(bytes, start);
        from = lines.last().map_or(from, |line| line.end);
        match match_in(&lines) {
            Some(whole) => found.push(whole),
            // The lines may be a list of separate values.
            None if lines.len() > 1 => found.extend(lines.chunks(1).filter_map(match_in)),
            None => {}
        }
    }
    found
}

/// The text that `value` encodes, if all of it is the base64 of printable ASCII.
pub(crate) fn ascii_in(value: &str) -> Option<String> {
    decode(value.as_bytes()).filter(|text| text.trim_end().bytes().all(|byte| byte.is_ascii_graphic()))
}

/// The base64 that begins at `start`, line by line, with its padding.
pub(crate) fn wrapped_lines(bytes: &[u8], start: usize) -> Vec<Range<usize>> {
    let mut line = padded_run(bytes, start);
    let mut lines = vec![line.clone()];
    let mut letters = line.len();
    while line.len() >= NARROWEST_WRAP
        && bytes[line.end - 1] != b'='
        && let Some(next) = line_after(bytes, line.end)
        && !is_code(&bytes[next.clone()], letters)
    {
        letters += next.len();
        line = next;
        lines.push(line.clone());
    }
    lines
}

/// The base64 that fills the next line, apart from indentation, comment marks and what joins string literals.
fn line_after(bytes: &[u8], end: usize) -> Option<Range<usize>> {
    let line_end = run_end(bytes, end, |byte| b" \t\r\"'+,.\\".contains(&byte));
    if bytes.get(line_end) != Some(&b'\n') {
        return None;
    }
    let line = padded_run(bytes, run_end(bytes, line_end + 1, |byte| b" \t\"'+-/#".contains(&byte)));
    let after = run_end(bytes, line.end, |byte| byte == b' ');
    let fills_line = bytes.get(after).is_none_or(|byte| b"\r\n\"'`\\<".contains(byte));
    let is_field = matches!(bytes[line.end..], [b'"' | b'\'', b':', ..]);
    (!line.is_empty() && fills_line && !is_field).then_some(line)
}

/// Whether a line is a word such as `EOF` or `API_URL=`, and not the end of base64 that has so many letters before it.
fn is_code(line: &[u8], letters_before: usize) -> bool {
    const UNLIKELY_IN_ONE_CASE: usize = 9;
    let is_in_one_case = !line.iter().any(u8::is_ascii_lowercase) || !line.iter().any(u8::is_ascii_uppercase);
    let is_whole = (letters_before + line.len()).is_multiple_of(4);
    is_in_one_case && line.len() < NARROWEST_WRAP && (!is_whole || line.len() >= UNLIKELY_IN_ONE_CASE)
}

fn padded_run(bytes: &[u8], start: usize) -> Range<usize> {
    start..run_end(bytes, run_end(bytes, start, is_letter), |byte| byte == b'=')
}

/// The next run of at least [`PROBE`] letters. Looking backwards from where one would end skips most bytes.
fn next_run(bytes: &[u8], mut from: usize) -> Option<Range<usize>> {
    let mut at = from + PROBE;
    while at <= bytes.len() {
        if at == from {
            return Some(from..run_end(bytes, from + PROBE, is_letter));
        }
        if is_letter(bytes[at - 1]) {
            at -= 1;
        } else {
            (from, at) = (at, at + PROBE);
        }
    }
    None
}

/// Where in `run` the base64 of a text starts: at once, or after a prefix such as `key-` or a folder.
fn start_of_text(bytes: &[u8], run: Range<usize>) -> Option<usize> {
    let mut starts = (run.start..=run.end - PROBE).filter(|&at| at == run.start || SIGNS.contains(&bytes[at - 1]));
    starts.find(|&at| bytes[at..].first_chunk().is_some_and(opens_text))
}

/// Whether the letters encode UTF-8 or the ASCII range of UTF-16.
fn opens_text(letters: &[u8; PROBE]) -> bool {
    let mut decoded = [0; PROBE / 4 * 3];
    if DECODER.decode_slice(letters.map(standard_letter), &mut decoded).is_err() {
        return false;
    }
    let decoded = decoded.strip_prefix(b"\xff\xfe").unwrap_or(&decoded);
    decoded.iter().all(|&byte| byte >= b' ' || b"\0\t\n\r\x1b".contains(&byte))
        && decoded.iter().filter(|&&byte| byte == 0).count() * 2 <= decoded.len()
        // The last character may be cut.
        && str::from_utf8(decoded).err().is_none_or(|error| error.error_len().is_none())
}

fn decode<'a>(letters: impl IntoIterator<Item = &'a u8>) -> Option<String> {
    let mut letters: Vec<u8> = letters.into_iter().copied().filter(|&byte| byte != b'=').map(standard_letter).collect();
    // One letter alone is no byte.
    if letters.len() % 4 == 1 {
        letters.pop();
    }
    Some(String::from_utf8_lossy(&DECODER.decode(letters).ok()?).into_owned())
}

fn standard_letter(letter: u8) -> u8 {
    match letter {
        b'-' => b'+',
        b'_' => b'/',
        _ => letter,
    }
}

fn is_letter(byte: u8) -> bool {
    IS_LETTER[usize::from(byte)]
}
