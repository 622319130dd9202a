//! Private keys: a header, then lines of base64 with anything short between them.
//!
//! What lies between (quotes, `\n`, comment marks, line numbers, `Proc-Type` headers) is skipped and never redacted.

use std::ops::Range;

use memchr::memmem;

use crate::bytes::{run_end, run_start};
use crate::search::Match;
use crate::{SecretRule, Severity, looks};

pub(crate) const RULE: SecretRule = SecretRule {
    id: "secret/private-key",
    title: "Private key",
    severity: Severity::Error,
    shape: "a PEM, OpenSSH, PGP or PuTTY header and the key's base64",
};

const LABEL: &str = "PRIVATE KEY";
const PUTTY_START: &str = "Private-Lines:";
const PUTTY_END: &str = "Private-MAC:";
/// Shorter than the base64 of the smallest key, 32 bytes.
const SMALLEST_KEY: usize = 40;
/// Without its footer, less than this may be an excerpt or unrelated data.
const CERTAIN_WITHOUT_FOOTER: usize = 192;
const SHORTEST_LINE: usize = 20;
const MAX_GAP_BYTES: usize = 1024;
const MAX_GAP_LINES: usize = 7;

pub(crate) fn find(text: &str) -> Vec<Match> {
    let bytes = text.as_bytes();
    let armoured = memmem::find_iter(bytes, LABEL).filter_map(|at| header_around(bytes, at));
    let putty = memmem::find_iter(bytes, PUTTY_START).map(|at| at..at + PUTTY_START.len());
    armoured.chain(putty).filter_map(|header| key_after(text, header)).collect()
}

fn header_around(bytes: &[u8], label: usize) -> Option<Range<usize>> {
    const LONGEST_HALF: usize = 40;
    let in_label = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ';
    let from = label.saturating_sub(LONGEST_HALF);
    let near = &bytes[from..bytes.len().min(label + LONGEST_HALF)];
    let words = run_start(near, label - from, in_label);
    let end = run_end(near, label - from, in_label);
    let is_header = near[..words].ends_with(b"----")
        && near[words..].trim_ascii_start().starts_with(b"BEGIN ")
        && near[end..].starts_with(b"----");
    let is_dash = |byte| byte == b'-';
    is_header.then(|| from + run_start(near, words, is_dash)..from + run_end(near, end, is_dash))
}

fn key_after(text: &str, header: Range<usize>) -> Option<Match> {
    let bytes = text.as_bytes();
    let mut material: Vec<Range<usize>> = Vec::new();
    let mut short_lines = Vec::new();
    let (mut at, mut last, mut gap_lines) = (header.end, header.end, 0);
    let mut has_footer = false;
    while at < bytes.len() && at - last <= MAX_GAP_BYTES && gap_lines <= MAX_GAP_LINES {
        let rest = &bytes[at..];
        if rest.starts_with(b"----") || rest.starts_with(b"Private-") {
            let words = &bytes[run_end(bytes, at, |byte| byte == b'-')..];
            has_footer = words.trim_ascii_start().starts_with(b"END ") || rest.starts_with(PUTTY_END.as_bytes());
            break;
        }
        let end = base64_end(bytes, at);
        if end == at {
            gap_lines += usize::from(rest[0] == b'\n');
            at += if matches!(rest, [b'\\', b'n' | b'r' | b't', ..]) { 2 } else { 1 };
            continue;
        }
        // A leading plus may be a diff's.
        let run = at + usize::from(rest[0] == b'+')..end;
        if is_full_line(&bytes[run.clone()]) {
            material.append(&mut short_lines);
            material.push(run);
            last = end;
            gap_lines = 0;
        } else if !material.is_empty() && is_short_line(bytes, at..end) {
            short_lines.push(run);
        }
        at = end;
    }
    let length: usize = material.iter().map(Range::len).sum();
    let is_excerpt = length < CERTAIN_WITHOUT_FOOTER && is_cut(bytes, last);
    if length < SMALLEST_KEY || is_excerpt || material.iter().all(|run| looks::is_placeholder(&text[run.clone()])) {
        return None;
    }
    if has_footer {
        material.append(&mut short_lines);
    }
    let mut secret = RULE.at(header.start..material.last()?.end);
    if !has_footer && length < CERTAIN_WITHOUT_FOOTER {
        secret.severity = Severity::Warning;
    }
    Some(Match::new(material, Some(secret)))
}

/// JSON may write a slash as `\/`.
fn base64_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at = run_end(bytes, at, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='));
        if !bytes[at..].starts_with(b"\\/") {
            return at;
        }
        at += 2;
    }
}

fn is_full_line(run: &[u8]) -> bool {
    run.len() >= SHORTEST_LINE
        && run.iter().any(u8::is_ascii_uppercase)
        && !run.iter().all(u8::is_ascii_hexdigit)
        && looks::percent_in_words(run) < 75
}

/// The last line of a key, as opposed to a line number, a piece of a path or a call that builds the string.
fn is_short_line(bytes: &[u8], run: Range<usize>) -> bool {
    let line = &bytes[run.clone()];
    let is_code = bytes.get(run.end).is_some_and(|next| b":(._".contains(next)) || bytes[run.start - 1] == b'.';
    line.len() >= 4 && !is_code && !line.iter().all(u8::is_ascii_digit)
}

/// Whether an ellipsis follows, on this line or the next.
fn is_cut(bytes: &[u8], at: usize) -> bool {
    let rest = bytes[at..].strip_prefix(b"\\n").unwrap_or(&bytes[at..]).trim_ascii_start();
    rest.starts_with(b"...") || rest.starts_with("…".as_bytes())
}
