//! Matching the vendors' formats: a prefix, then runs of known characters.

use super::table::FORMATS;
use crate::bytes::{run_end, run_start};
use crate::{Secret, Severity, looks};

/// A failed match that read this far is not tried again inside what it read, which keeps the scan linear.
const LONG_FAILURE: usize = 64;
const INDEXED_BYTES: usize = 3;
const BASE62: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// Neighbours in the table share a bit of the index, so the table can have any length.
const FORMATS_PER_BIT: usize = FORMATS.len().div_ceil(u64::BITS as usize);

/// For each of a prefix's first bytes, the bits of the formats that allow that byte there.
static CANDIDATES: [[u64; 256]; INDEXED_BYTES] = index_prefixes();
/// The bits of the formats whose prefix stands inside a word.
const WITH_LEAD: u64 = index_leads();

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Digit,
    Hex,
    Base32,
    Upper,
    Lower,
    Alnum,
    Word,
    Url,
    Dotted,
    Unreserved,
    Path,
    Base64,
    Cookie,
}

impl Class {
    pub(crate) fn has(self, byte: u8) -> bool {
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
            Self::Unreserved => Self::Dotted.has(byte) || byte == b'~',
            Self::Path => Self::Url.has(byte) || byte == b'/',
            Self::Cookie => Self::Base64.has(byte) || matches!(byte, b'%' | b'_' | b'-'),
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
            Self::Unreserved => "base64url characters, dots or tildes",
            Self::Path => "base64url characters or slashes",
            Self::Base64 => "base64 characters",
            Self::Cookie => "base64 characters or percent signs",
        }
    }

    fn mixes_case(self) -> bool {
        !matches!(self, Self::Digit | Self::Hex | Self::Base32 | Self::Upper | Self::Lower)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Text(&'static str),
    /// From the least to the most characters of a class.
    Run(Class, usize, usize),
    /// So many characters of a class, even if more follow.
    First(Class, usize),
}

pub(crate) struct Format {
    pub id: &'static str,
    pub title: &'static str,
    pub severity: Severity,
    /// So many characters of a class come before the prefix, which is then a signature inside the token.
    pub lead: Option<(Class, usize)>,
    pub prefixes: &'static [&'static str],
    pub parts: &'static [Part],
    /// The last six characters are the CRC-32 of the rest of the body, in base 62.
    pub checksum: bool,
}

impl Format {
    pub(crate) fn describe(&self) -> String {
        let parts = self.parts.iter().map(|part| match *part {
            Part::Text(text) => format!("\"{text}\""),
            Part::First(class, count) => format!("{count} {}", class.name()),
            Part::Run(class, least, most) if least == most => format!("{least} {}", class.name()),
            Part::Run(class, least, most) => format!("{least} to {most} {}", class.name()),
        });
        let checksum = if self.checksum { ", ending in a checksum" } else { "" };
        let lead = self.lead.map(|(class, count)| format!("{count} {}, then ", class.name())).unwrap_or_default();
        format!("{lead}{} and {}{checksum}", self.prefixes.join(" or "), parts.collect::<Vec<_>>().join(", then "))
    }

    /// The token whose prefix is at `at`.
    fn find_at(&self, text: &str, at: usize, retry_from: &mut usize) -> Option<Secret> {
        let bytes = text.as_bytes();
        // The first byte spares most calls of a comparison.
        let is_here = |prefix: &[u8]| prefix[0] == bytes[at] && bytes[at..].starts_with(prefix);
        let prefix = self.prefixes.iter().find(|prefix| is_here(prefix.as_bytes()))?;
        let start = self.start(bytes, at).filter(|_| at >= *retry_from)?;
        let body = at + prefix.len();
        let matched = self.body_end(bytes, body);
        let (Ok(end) | Err(end)) = matched;
        let drawn_from = if self.lead.is_some() { start } else { body };
        let severity = matched.ok().and_then(|end| self.judge(&text[drawn_from..end]));
        if severity.is_none() && end - body > LONG_FAILURE {
            *retry_from = end;
        }
        Some(Secret { rule: self.id, title: self.title, severity: severity?, range: start..end })
    }

    /// Where a token starts whose prefix is at `prefix`.
    fn start(&self, bytes: &[u8], prefix: usize) -> Option<usize> {
        let start = match self.lead {
            Some((class, count)) => {
                prefix.checked_sub(count).filter(|&start| bytes[start..prefix].iter().all(|&byte| class.has(byte)))?
            }
            None => prefix,
        };
        ends_at_boundary(&bytes[..start]).then_some(start)
    }

    /// The end of the body that starts at `at`, or how far the failed attempt read.
    fn body_end(&self, bytes: &[u8], mut at: usize) -> Result<usize, usize> {
        for part in self.parts {
            at = match *part {
                Part::Text(text) if bytes[at..].starts_with(text.as_bytes()) => at + text.len(),
                Part::Text(_) => return Err(at),
                Part::First(class, count) => match bytes.get(at..at + count) {
                    Some(run) if run.iter().all(|&byte| class.has(byte)) => at + count,
                    _ => return Err(at),
                },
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

pub(crate) fn find(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut retry_from = [0; FORMATS.len()];
    let mut taken = 0;
    for (at, first) in bytes.windows(INDEXED_BYTES).enumerate() {
        let mut candidates = CANDIDATES[0][usize::from(first[0])]
            & CANDIDATES[1][usize::from(first[1])]
            & CANDIDATES[2][usize::from(first[2])];
        if candidates == 0 || at < taken {
            continue;
        }
        if !ends_at_boundary(&bytes[..at]) {
            candidates &= WITH_LEAD;
        }
        while candidates != 0 {
            let group = candidates.trailing_zeros() as usize * FORMATS_PER_BIT;
            candidates &= candidates - 1;
            for (format, retry_from) in FORMATS[group..].iter().zip(&mut retry_from[group..]).take(FORMATS_PER_BIT) {
                if let Some(secret) = format.find_at(text, at, retry_from).filter(|new| new.range.start >= taken) {
                    taken = secret.range.end;
                    found.push(secret);
                }
            }
        }
    }
    found
}

/// A token starts a word, or follows an escape such as `\n` or `%3D`, or a colour code such as `[1;32m`.
fn ends_at_boundary(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => true,
        [code @ .., b'm' | b'K'] => {
            code[..run_start(code, code.len(), |byte| byte.is_ascii_digit() || byte == b';')].ends_with(b"[")
        }
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

fn has_checksum(body: &[u8]) -> bool {
    let Some((payload, written)) = body.split_last_chunk::<6>() else { return false };
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
    let crc = !payload.iter().fold(u32::MAX, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    written.iter().rev().zip(0..).all(|(&digit, place)| digit == BASE62[(crc / 62_u32.pow(place) % 62) as usize])
}

const fn index_leads() -> u64 {
    let (mut bits, mut format) = (0, 0);
    while format < FORMATS.len() {
        bits |= (FORMATS[format].lead.is_some() as u64) << (format / FORMATS_PER_BIT);
        format += 1;
    }
    bits
}

const fn index_prefixes() -> [[u64; 256]; INDEXED_BYTES] {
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
                table[place][byte] |= 1 << (format / FORMATS_PER_BIT);
                byte += 1;
            }
            slot += 1;
        }
        format += 1;
    }
    table
}
