//! Matching the vendors' formats: a prefix, then runs of known characters.

use super::formats::FORMATS;
use super::{Secret, looks, run_end};
use crate::Severity;

/// A failed match that read this far is not tried again inside what it read, which keeps the scan linear.
const LONG_FAILURE: usize = 64;
const INDEXED_BYTES: usize = 3;
const BASE62: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// For each of a token's first bytes, one bit for each format that allows that byte there.
static CANDIDATES: [[u128; 256]; INDEXED_BYTES] = index_prefixes();

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Digit,
    Hex,
    Base32,
    Upper,
    Lower,
    Alnum,
    Word,
    Url,
    Dotted,
    Base64,
}

impl Class {
    pub(super) fn has(self, byte: u8) -> bool {
        match self {
            Self::Digit => byte.is_ascii_digit(),
            Self::Hex => byte.is_ascii_hexdigit(),
            Self::Base32 => matches!(byte, b'A'..=b'Z' | b'2'..=b'7'),
            Self::Upper => matches!(byte, b'A'..=b'Z' | b'0'..=b'9'),
            Self::Lower => matches!(byte, b'a'..=b'z' | b'0'..=b'9'),
            Self::Alnum => byte.is_ascii_alphanumeric(),
            Self::Word => byte.is_ascii_alphanumeric() || byte == b'_',
            Self::Url => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'),
            Self::Dotted => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.'),
            Self::Base64 => byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Digit => "digits",
            Self::Hex => "hex digits",
            Self::Base32 => "base32 characters",
            Self::Upper => "capitals or digits",
            Self::Lower => "small letters or digits",
            Self::Alnum => "letters or digits",
            Self::Word => "letters, digits or underscores",
            Self::Url => "base64url characters",
            Self::Dotted => "base64url characters or dots",
            Self::Base64 => "base64 characters",
        }
    }

    fn mixes_case(self) -> bool {
        matches!(self, Self::Alnum | Self::Word | Self::Url | Self::Dotted | Self::Base64)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Part {
    Text(&'static str),
    /// From the least to the most characters of a class.
    Run(Class, usize, usize),
}

pub(super) struct Format {
    pub id: &'static str,
    pub title: &'static str,
    pub severity: Severity,
    pub prefixes: &'static [&'static str],
    pub parts: &'static [Part],
    /// The last six characters are the CRC-32 of the rest of the body, in base 62.
    pub checksum: bool,
}

impl Format {
    pub(super) fn describe(&self) -> String {
        let parts = self.parts.iter().map(|part| match *part {
            Part::Text(text) => format!("\"{text}\""),
            Part::Run(class, least, most) if least == most => format!("{least} {}", class.name()),
            Part::Run(class, least, most) => format!("{least} to {most} {}", class.name()),
        });
        let checksum = if self.checksum { ", ending in a checksum" } else { "" };
        format!("{} and {}{checksum}", self.prefixes.join(" or "), parts.collect::<Vec<_>>().join(", then "))
    }

    /// The end of the body that starts at `at`, or how far the failed attempt read.
    fn body_end(&self, bytes: &[u8], mut at: usize) -> Result<usize, usize> {
        for part in self.parts {
            at = match *part {
                Part::Text(text) if bytes[at..].starts_with(text.as_bytes()) => at + text.len(),
                Part::Text(_) => return Err(at),
                Part::Run(class, least, most) => {
                    let end = run_end(bytes, at, |byte| class.has(byte));
                    if !(least..=most).contains(&(end - at)) {
                        return Err(end);
                    }
                    end
                }
            };
        }
        if bytes.get(at).is_some_and(u8::is_ascii_alphanumeric) { Err(at) } else { Ok(at) }
    }

    /// How grave a body of the right shape is, or nothing if a person typed it.
    fn judge(&self, body: &str) -> Option<Severity> {
        if self.checksum && has_checksum(body.as_bytes()) {
            return (!looks::is_documented(body) && !looks::is_patterned(body.as_bytes())).then_some(self.severity);
        }
        let is_mixed = matches!(self.parts.last(), Some(Part::Run(class, ..)) if class.mixes_case());
        if looks::is_placeholder(body) || (is_mixed && looks::percent_in_words(body.as_bytes()) >= 80) {
            return None;
        }
        Some(if self.checksum { Severity::Warning } else { self.severity })
    }
}

pub(super) fn find(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut retry_from = [0; FORMATS.len()];
    let mut taken = 0;
    for (start, first) in bytes.windows(INDEXED_BYTES).enumerate() {
        let mut candidates = CANDIDATES[0][usize::from(first[0])]
            & CANDIDATES[1][usize::from(first[1])]
            & CANDIDATES[2][usize::from(first[2])];
        if candidates == 0 || start < taken || !ends_at_boundary(&bytes[..start]) {
            continue;
        }
        while candidates != 0 && start >= taken {
            let index = candidates.trailing_zeros() as usize;
            candidates &= candidates - 1;
            let format = &FORMATS[index];
            let prefix = format.prefixes.iter().find(|prefix| bytes[start..].starts_with(prefix.as_bytes()));
            let Some(prefix) = prefix.filter(|_| start >= retry_from[index]) else { continue };
            let body = start + prefix.len();
            let matched = format.body_end(bytes, body);
            let (Ok(end) | Err(end)) = matched;
            if let Some(severity) = matched.ok().and_then(|end| format.judge(&text[body..end])) {
                found.push(Secret { rule: format.id, title: format.title, severity, range: start..end });
                taken = end;
            } else if end - body > LONG_FAILURE {
                retry_from[index] = end;
            }
        }
    }
    found
}

/// A token starts a word, or follows an escape such as `\n` or `%3D`.
fn ends_at_boundary(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

fn has_checksum(body: &[u8]) -> bool {
    let Some((payload, written)) = body.split_last_chunk::<6>() else { return false };
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
    let crc = !payload.iter().fold(u32::MAX, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    written.iter().rev().zip(0..).all(|(&digit, place)| digit == BASE62[(crc / 62_u32.pow(place) % 62) as usize])
}

const fn index_prefixes() -> [[u128; 256]; INDEXED_BYTES] {
    let mut table = [[0; 256]; INDEXED_BYTES];
    let mut format = 0;
    while format < FORMATS.len() {
        let mut slot = 0;
        while slot < FORMATS[format].prefixes.len() * INDEXED_BYTES {
            let prefix = FORMATS[format].prefixes[slot / INDEXED_BYTES].as_bytes();
            let place = slot % INDEXED_BYTES;
            // Past the end of a short prefix, any byte will do.
            let (mut byte, last) =
                if place < prefix.len() { (prefix[place] as usize, prefix[place] as usize) } else { (0, 255) };
            while byte <= last {
                table[place][byte] |= 1 << format;
                byte += 1;
            }
            slot += 1;
        }
        format += 1;
    }
    table
}
