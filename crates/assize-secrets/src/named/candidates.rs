//! A fast first pass that finds the identifiers which could name a secret.

use std::ops::Range;

use super::names::is_one_of;
use crate::bytes::{run_end, run_start};

const MAX_NAME_LEN: usize = 128;

/// Finds the identifiers in `text` that could be a secret's name, or a field called `value` or `default`.
pub(super) fn in_text(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let hit = from + bytes[from..].windows(3).position(is_keyword_start)?;
            let start = run_start(bytes, hit, in_name);
            from = run_end(bytes, hit + 1, in_name);
            // In `${PASSWORD-default}` and `token--`, the dash is not part of the name.
            let is_expansion = bytes[..start].ends_with(b"${");
            let end = match bytes[start..from].iter().position(|byte| *byte == b'-') {
                Some(dash) if is_expansion && start + dash > hit && bytes[start].is_ascii_uppercase() => start + dash,
                _ => run_start(bytes, from, |byte| byte == b'-'),
            };
            if start < end && end - start <= MAX_NAME_LEN {
                return Some(with_qualifier(bytes, start..end));
            }
        }
    })
}

/// Whether three bytes match one of [`KEYWORD_TRIGRAMS`], ignoring case. This rules out nearly all identifiers.
fn is_keyword_start(letters: &[u8]) -> bool {
    TRIGRAM_INDEX[0][usize::from(letters[0])]
        & TRIGRAM_INDEX[1][usize::from(letters[1])]
        & TRIGRAM_INDEX[2][usize::from(letters[2])]
        != 0
}

/// Three letters of each word that names a secret or a value's field. A dot matches any byte.
#[rustfmt::skip]
const KEYWORD_TRIGRAMS: [&[u8; 3]; 16] = [
    b"pas", b"pw.", b"sec", b"key", b"tok", b"aut", b"cre", b"pat", b"sal", b"psk", b"pep", b"mne", b"nha", b"bea",
    b"val", b"def",
];

/// `TRIGRAM_INDEX[position][byte]` has the bits of the [`KEYWORD_TRIGRAMS`] that allow `byte` at `position`.
static TRIGRAM_INDEX: [[u16; 256]; 3] = {
    let mut table = [[0; 256]; 3];
    let mut slot = 0;
    while slot < KEYWORD_TRIGRAMS.len() * 3 * 256 {
        let entry = slot / (3 * 256);
        let position = slot / 256 % 3;
        let byte = slot % 256;
        let letter = KEYWORD_TRIGRAMS[entry][position];
        if letter == b'.' || letter == (byte as u8).to_ascii_lowercase() {
            table[position][byte] |= 1 << entry;
        }
        slot += 1;
    }
    table
};

/// Extends `key` or `pass` to include the word before its dot, as in `stripe.key`. Alone, these words say little.
fn with_qualifier(bytes: &[u8], name: Range<usize>) -> Range<usize> {
    if !is_one_of(&bytes[name.clone()], &["key", "pass"]) || !bytes[..name.start].ends_with(b".") {
        return name;
    }
    run_start(bytes, name.start - 1, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))..name.end
}
