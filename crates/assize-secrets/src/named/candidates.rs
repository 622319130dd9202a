//! Finding, in one quick pass, the identifiers that are worth a closer look.

use std::ops::Range;

use super::names::is_among;
use crate::bytes::{run_end, run_start};

const LONGEST_NAME: usize = 128;

/// The identifiers in `text` that could be a secret's name or a field called `value` or `default`.
pub(super) fn in_text(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let hit = from + bytes[from..].windows(3).position(starts_telling_word)?;
            let start = run_start(bytes, hit, in_name);
            from = run_end(bytes, hit + 1, in_name);
            // In `${PASSWORD-default}` and `token--`, the dash is not part of the name.
            let is_expansion = bytes[..start].ends_with(b"${");
            let end = match bytes[start..from].iter().position(|byte| *byte == b'-') {
                Some(dash) if is_expansion && start + dash > hit && bytes[start].is_ascii_uppercase() => start + dash,
                _ => run_start(bytes, from, |byte| byte == b'-'),
            };
            if start < end && end - start <= LONGEST_NAME {
                return Some(with_owner(bytes, start..end));
            }
        }
    })
}

/// A quick test of three letters in any case, which spares nearly all identifiers a closer look.
fn starts_telling_word(letters: &[u8]) -> bool {
    TELLING[0][usize::from(letters[0])] & TELLING[1][usize::from(letters[1])] & TELLING[2][usize::from(letters[2])] != 0
}

/// Three letters of each word that names a secret or a value's field. A dot stands for any byte.
#[rustfmt::skip]
const TELLING_LETTERS: [&[u8; 3]; 16] = [
    b"pas", b"pw.", b"sec", b"key", b"tok", b"aut", b"cre", b"pat", b"sal", b"psk", b"pep", b"mne", b"nha", b"bea",
    b"val", b"def",
];

/// For each of the three places, the bits of the entries of [`TELLING_LETTERS`] that allow a byte there.
static TELLING: [[u16; 256]; 3] = {
    let mut table = [[0; 256]; 3];
    let mut slot = 0;
    while slot < TELLING_LETTERS.len() * 3 * 256 {
        let (entry, place, byte) = (slot / (3 * 256), slot / 256 % 3, slot % 256);
        let letter = TELLING_LETTERS[entry][place];
        if letter == b'.' || letter == (byte as u8).to_ascii_lowercase() {
            table[place][byte] |= 1 << entry;
        }
        slot += 1;
    }
    table
};

/// In `stripe.key` and `mail.pass`, the last word alone says little.
fn with_owner(bytes: &[u8], name: Range<usize>) -> Range<usize> {
    if !is_among(&bytes[name.clone()], &["key", "pass"]) || !bytes[..name.start].ends_with(b".") {
        return name;
    }
    run_start(bytes, name.start - 1, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))..name.end
}
