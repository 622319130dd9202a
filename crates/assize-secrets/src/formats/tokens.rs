//! Finds the tokens whose formats are listed in [`FORMATS`].

use super::table::FORMATS;
use super::token_format::{Format, Part};
use crate::bytes::{run_end, run_start};
use crate::{Secret, Severity, looks};

/// After a failed match that read more than this, the format is not retried within those bytes.
/// This keeps the scan linear.
const LONG_FAILURE_BYTES: usize = 64;
/// How many leading bytes of each prefix are in [`PREFIX_INDEX`].
const INDEXED_BYTES: usize = 3;
const BASE62: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// The index has 64 bits. Neighbouring formats share a bit, so that the table can have any length.
const FORMATS_PER_BIT: usize = FORMATS.len().div_ceil(u64::BITS as usize);

/// `PREFIX_INDEX[position][byte]` has the bits of the formats whose prefix can have `byte` at `position`.
static PREFIX_INDEX: [[u64; 256]; INDEXED_BYTES] = index_prefixes();
/// The bits of the formats whose prefix is in the middle of the token. See [`Format::lead`].
const FORMATS_WITH_LEAD: u64 = index_leads();

impl Format {
    /// Matches a token of this format whose prefix is at `at`.
    ///
    /// Offsets before `retry_from` are skipped, and a long failed match moves `retry_from` forward.
    fn find_at(&self, text: &str, at: usize, retry_from: &mut usize) -> Option<Secret> {
        let bytes = text.as_bytes();
        // Checking the first byte avoids most of the slice comparisons.
        let is_here = |prefix: &[u8]| prefix[0] == bytes[at] && bytes[at..].starts_with(prefix);
        let prefix = self.prefixes.iter().find(|prefix| is_here(prefix.as_bytes()))?;
        let start = self.token_start(bytes, at)?;
        if at < *retry_from {
            return None;
        }
        let body = at + prefix.len();
        let matched = self.body_end(bytes, body);
        let (Ok(end) | Err(end)) = matched;
        let random_start = if self.lead.is_some() { start } else { body };
        let severity = matched.ok().and_then(|end| self.severity_of(&text[random_start..end]));
        if severity.is_none() && end - body > LONG_FAILURE_BYTES {
            *retry_from = end;
        }
        Some(Secret { rule: self.id, title: self.title, severity: severity?, range: start..end })
    }

    /// Returns the start of the token whose prefix is at `prefix`, or `None` if no token can start there.
    fn token_start(&self, bytes: &[u8], prefix: usize) -> Option<usize> {
        let start = match self.lead {
            Some((class, count)) => {
                prefix.checked_sub(count).filter(|&start| bytes[start..prefix].iter().all(|&byte| class.has(byte)))?
            }
            None => prefix,
        };
        is_token_boundary(&bytes[..start]).then_some(start)
    }

    /// Matches the parts after the prefix. Returns `Ok` with the token's end, or `Err` with how far the attempt read.
    fn body_end(&self, bytes: &[u8], mut at: usize) -> Result<usize, usize> {
        for part in self.parts {
            at = match *part {
                Part::Text(text) if bytes[at..].starts_with(text.as_bytes()) => at + text.len(),
                Part::Text(_) => return Err(at),
                Part::First(class, count) => match bytes.get(at..at + count) {
                    Some(run) if run.iter().all(|&byte| class.has(byte)) => at + count,
                    _ => return Err(at),
                },
                Part::Run(class, min, max) => {
                    let end = run_end(bytes, at, |byte| class.has(byte));
                    if !(min..=max).contains(&(end - at)) {
                        return Err(end);
                    }
                    end
                }
            };
        }
        if bytes.get(at).is_some_and(u8::is_ascii_alphanumeric) { Err(at) } else { Ok(at) }
    }

    /// Returns the severity of a token whose body has the right shape, or `None` if it is a placeholder or an example.
    fn severity_of(&self, body: &str) -> Option<Severity> {
        if self.checksum && has_checksum(body.as_bytes()) {
            let is_example = looks::is_documented(body) || looks::is_patterned(body.as_bytes());
            return if is_example { None } else { Some(self.severity) };
        }
        let is_mixed = matches!(self.parts.last(), Some(Part::Run(class, ..)) if class.mixes_case());
        if looks::is_placeholder(body) || (is_mixed && looks::percent_in_words(body.as_bytes()) >= 80) {
            return None;
        }
        // A wrong checksum makes the token doubtful.
        Some(if self.checksum { Severity::Warning } else { self.severity })
    }
}

/// Finds the tokens in `text`. The prefix index rules out nearly every offset, so few formats are ever tried.
pub(crate) fn find(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut retry_from = [0; FORMATS.len()];
    let mut last_token_end = 0;
    for (at, first) in bytes.windows(INDEXED_BYTES).enumerate() {
        let mut candidates = PREFIX_INDEX[0][usize::from(first[0])]
            & PREFIX_INDEX[1][usize::from(first[1])]
            & PREFIX_INDEX[2][usize::from(first[2])];
        if candidates == 0 || at < last_token_end {
            continue;
        }
        if !is_token_boundary(&bytes[..at]) {
            candidates &= FORMATS_WITH_LEAD;
        }
        while candidates != 0 {
            let group = candidates.trailing_zeros() as usize * FORMATS_PER_BIT;
            // Clear the lowest set bit.
            candidates &= candidates - 1;
            for (format, retry_from) in FORMATS[group..].iter().zip(&mut retry_from[group..]).take(FORMATS_PER_BIT) {
                if let Some(secret) = format.find_at(text, at, retry_from)
                    && secret.range.start >= last_token_end
                {
                    last_token_end = secret.range.end;
                    found.push(secret);
                }
            }
        }
    }
    found
}

/// Whether a token can start after `before`: at the start of a word, after an escape such as `\n` or `%3D`, or after a
/// colour code such as `[1;32m`.
fn is_token_boundary(before: &[u8]) -> bool {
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
    let crc = crc32(payload);
    written.iter().rev().zip(0..).all(|(&digit, position)| digit == BASE62[(crc / 62_u32.pow(position) % 62) as usize])
}

fn crc32(bytes: &[u8]) -> u32 {
    let mut crc = u32::MAX;
    for &byte in bytes {
        crc ^= u32::from(byte);
        for _ in 0..8 {
            crc = (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
        }
    }
    !crc
}

const fn index_leads() -> u64 {
    let mut bits = 0;
    let mut format = 0;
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
            let position = slot % INDEXED_BYTES;
            // Past the end of a short prefix, every byte matches.
            let (mut byte, last) =
                if position < prefix.len() { (prefix[position] as usize, prefix[position] as usize) } else { (0, 255) };
            while byte <= last {
                table[position][byte] |= 1 << (format / FORMATS_PER_BIT);
                byte += 1;
            }
            slot += 1;
        }
        format += 1;
    }
    table
}
