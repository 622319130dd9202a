//! Searches the text inside base64, in the standard or the URL-safe alphabet, on one line or wrapped.

use std::ops::Range;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

use crate::Secret;
use crate::bytes::run_end;
use crate::matches::Match;

const DECODER: GeneralPurpose = GeneralPurpose::new(&STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
/// This many base64 characters are enough to tell text from binary data. No credential fits in fewer.
const PROBE_LEN: usize = 16;
/// No tool wraps base64 into shorter lines than this.
const MIN_WRAP_WIDTH: usize = 32;
/// The base64 characters that also separate words. An encoded value may start right after one, as in `key-…`.
const SEPARATORS: &[u8] = b"+/-_";

static IS_BASE64: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_');
        byte += 1;
    }
    table
};

/// Decodes each base64 value in `text` and runs `scan` on it. If `scan` finds anything, the whole value is the secret.
pub(crate) fn find(text: &str, scan: impl Fn(&str) -> Vec<Match>) -> Vec<Match> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(run) = next_run(bytes, from) {
        from = run.end;
        let Some(start) = start_of_text(bytes, run) else { continue };
        let lines = wrapped_lines(bytes, start);
        from = lines.last().map_or(from, |line| line.end);
        match scan_decoded(bytes, &lines, &scan) {
            Some(whole) => found.push(whole),
            // The lines may be a list of separate values.
            None if lines.len() > 1 => {
                found.extend(lines.chunks(1).filter_map(|line| scan_decoded(bytes, line, &scan)))
            }
            None => {}
        }
    }
    found
}

/// Decodes `lines` as one base64 value, and returns a match for all of them if `scan` finds anything inside.
fn scan_decoded(bytes: &[u8], lines: &[Range<usize>], scan: &impl Fn(&str) -> Vec<Match>) -> Option<Match> {
    let decoded = decode(lines.iter().flat_map(|line| &bytes[line.clone()]))?;
    let inner = scan(&decoded);
    if inner.is_empty() {
        return None;
    }
    let is_known = inner.iter().all(|inner| inner.is_known);
    let range = lines.first()?.start..lines.last()?.end;
    let report = inner.into_iter().filter_map(|inner| inner.report).min_by_key(Secret::precedence);
    Some(Match { hidden: lines.to_vec(), report: report.map(|secret| Secret { range, ..secret }), is_known })
}

/// Decodes `value`, if all of it is the base64 of printable ASCII.
pub(crate) fn decode_ascii(value: &str) -> Option<String> {
    decode(value.as_bytes()).filter(|text| text.trim_end().bytes().all(|byte| byte.is_ascii_graphic()))
}

/// Returns the lines of the base64 value that begins at `start`, including its padding.
pub(crate) fn wrapped_lines(bytes: &[u8], start: usize) -> Vec<Range<usize>> {
    let mut line = padded_run(bytes, start);
    let mut lines = vec![line.clone()];
    let mut letters = line.len();
    while line.len() >= MIN_WRAP_WIDTH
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

/// Returns the base64 that fills the next line, ignoring indentation, comment markers and string concatenation.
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

/// Whether `line` is a word such as `EOF` or `API_URL=`, and not the last line of the base64 before it.
fn is_code(line: &[u8], letters_before: usize) -> bool {
    /// Base64 of this length is unlikely to be all in one case.
    const MIN_SINGLE_CASE_LEN: usize = 9;
    let is_in_one_case = !line.iter().any(u8::is_ascii_lowercase) || !line.iter().any(u8::is_ascii_uppercase);
    let completes_last_group = (letters_before + line.len()).is_multiple_of(4);
    is_in_one_case && line.len() < MIN_WRAP_WIDTH && (!completes_last_group || line.len() >= MIN_SINGLE_CASE_LEN)
}

fn padded_run(bytes: &[u8], start: usize) -> Range<usize> {
    start..run_end(bytes, run_end(bytes, start, is_base64), |byte| byte == b'=')
}

/// Finds the next run of at least [`PROBE_LEN`] base64 characters. Checking each window from its end skips most bytes.
fn next_run(bytes: &[u8], mut from: usize) -> Option<Range<usize>> {
    let mut at = from + PROBE_LEN;
    while at <= bytes.len() {
        if at == from {
            return Some(from..run_end(bytes, from + PROBE_LEN, is_base64));
        }
        if is_base64(bytes[at - 1]) {
            at -= 1;
        } else {
            from = at;
            at += PROBE_LEN;
        }
    }
    None
}

/// Finds where encoded text starts in `run`: at its first byte, or after a prefix such as `key-` or a folder name.
fn start_of_text(bytes: &[u8], run: Range<usize>) -> Option<usize> {
    let mut starts =
        (run.start..=run.end - PROBE_LEN).filter(|&at| at == run.start || SEPARATORS.contains(&bytes[at - 1]));
    starts.find(|&at| bytes[at..].first_chunk().is_some_and(decodes_to_text))
}

/// Whether `letters` decode to UTF-8, or to the ASCII range of UTF-16.
fn decodes_to_text(letters: &[u8; PROBE_LEN]) -> bool {
    let mut decoded = [0; PROBE_LEN / 4 * 3];
    if DECODER.decode_slice(letters.map(to_standard_alphabet), &mut decoded).is_err() {
        return false;
    }
    let decoded = decoded.strip_prefix(b"\xff\xfe").unwrap_or(&decoded);
    decoded.iter().all(|&byte| byte >= b' ' || b"\0\t\n\r\x1b".contains(&byte))
        && decoded.iter().filter(|&&byte| byte == 0).count() * 2 <= decoded.len()
        // The probe may end in the middle of a character.
        && str::from_utf8(decoded).err().is_none_or(|error| error.error_len().is_none())
}

fn decode<'a>(letters: impl IntoIterator<Item = &'a u8>) -> Option<String> {
    let mut letters: Vec<u8> =
        letters.into_iter().copied().filter(|&byte| byte != b'=').map(to_standard_alphabet).collect();
    // A single leftover character has too few bits for a byte.
    if letters.len() % 4 == 1 {
        letters.pop();
    }
    Some(String::from_utf8_lossy(&DECODER.decode(letters).ok()?).into_owned())
}

fn to_standard_alphabet(letter: u8) -> u8 {
    match letter {
        b'-' => b'+',
        b'_' => b'/',
        _ => letter,
    }
}

fn is_base64(byte: u8) -> bool {
    IS_BASE64[usize::from(byte)]
}
