//! Finds private keys: a header, then lines of base64 with short gaps between them.
//!
//! The gaps (quotes, `\n`, comment markers, line numbers, `Proc-Type` headers) are skipped and never hidden.

use std::ops::Range;

use memchr::memmem;

use crate::bytes::{run_end, run_start};
use crate::matches::Match;
use crate::secret::PRIVATE_KEY_ID;
use crate::{SecretRule, Severity, looks};

pub(crate) const RULE: SecretRule = SecretRule {
    id: PRIVATE_KEY_ID,
    title: "Private key",
    severity: Severity::Error,
    shape: "a PEM, OpenSSH, PGP or PuTTY header and the key's base64",
};

const LABEL: &str = "PRIVATE KEY";
const PUTTY_START: &str = "Private-Lines:";
const PUTTY_END: &str = "Private-MAC:";
/// This is a little less than the base64 of the smallest key, which has 32 bytes.
const MIN_KEY_LEN: usize = 40;
/// Without a footer, less base64 than this may be an excerpt or unrelated data.
const MIN_LEN_WITHOUT_FOOTER: usize = 192;
const MIN_LINE_LEN: usize = 20;
const MAX_GAP_BYTES: usize = 1024;
const MAX_GAP_LINES: usize = 7;

pub(crate) fn find(text: &str) -> Vec<Match> {
    let bytes = text.as_bytes();
    let armoured = memmem::find_iter(bytes, LABEL).filter_map(|at| header_around(bytes, at));
    let putty = memmem::find_iter(bytes, PUTTY_START).map(|at| at..at + PUTTY_START.len());
    armoured.chain(putty).filter_map(|header| key_after(text, header)).collect()
}

/// Returns the `-----BEGIN … PRIVATE KEY-----` header that contains the label at `label`, if there is one.
fn header_around(bytes: &[u8], label: usize) -> Option<Range<usize>> {
    const MAX_DISTANCE: usize = 40;
    let in_label = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b' ';
    let from = label.saturating_sub(MAX_DISTANCE);
    let window = &bytes[from..bytes.len().min(label + MAX_DISTANCE)];
    let words = run_start(window, label - from, in_label);
    let end = run_end(window, label - from, in_label);
    let is_header = window[..words].ends_with(b"----")
        && window[words..].trim_ascii_start().starts_with(b"BEGIN ")
        && window[end..].starts_with(b"----");
    let is_dash = |byte| byte == b'-';
    is_header.then(|| from + run_start(window, words, is_dash)..from + run_end(window, end, is_dash))
}

/// Matches the base64 lines that follow `header`.
fn key_after(text: &str, header: Range<usize>) -> Option<Match> {
    let bytes = text.as_bytes();
    let mut key_lines: Vec<Range<usize>> = Vec::new();
    // A short line counts only once a full line or the footer follows it.
    let mut short_lines = Vec::new();
    let mut at = header.end;
    let mut last_line_end = header.end;
    let mut gap_lines = 0;
    let mut has_footer = false;
    while at < bytes.len() && at - last_line_end <= MAX_GAP_BYTES && gap_lines <= MAX_GAP_LINES {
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
        // A leading plus may be the marker of an added line in a diff.
        let run = at + usize::from(rest[0] == b'+')..end;
        if is_full_line(&bytes[run.clone()]) {
            key_lines.append(&mut short_lines);
            key_lines.push(run);
            last_line_end = end;
            gap_lines = 0;
        } else if !key_lines.is_empty() && is_short_line(bytes, at..end) {
            short_lines.push(run);
        }
        at = end;
    }
    let length: usize = key_lines.iter().map(Range::len).sum();
    let is_excerpt = length < MIN_LEN_WITHOUT_FOOTER && is_followed_by_ellipsis(bytes, last_line_end);
    if length < MIN_KEY_LEN || is_excerpt || key_lines.iter().all(|run| looks::is_placeholder(&text[run.clone()])) {
        return None;
    }
    if has_footer {
        key_lines.append(&mut short_lines);
    }
    let mut secret = RULE.at(header.start..key_lines.last()?.end);
    if !has_footer && length < MIN_LEN_WITHOUT_FOOTER {
        secret.severity = Severity::Warning;
    }
    Some(Match::new(key_lines, Some(secret)))
}

/// Returns the end of the base64 at `at`. JSON may write a slash as `\/`.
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
    run.len() >= MIN_LINE_LEN
        && run.iter().any(u8::is_ascii_uppercase)
        && !run.iter().all(u8::is_ascii_hexdigit)
        && looks::percent_in_words(run) < 75
}

/// Whether `run` could be the last line of a key, and not a line number, part of a path or a function call.
fn is_short_line(bytes: &[u8], run: Range<usize>) -> bool {
    let line = &bytes[run.clone()];
    let is_code = bytes.get(run.end).is_some_and(|next| b":(._".contains(next)) || bytes[run.start - 1] == b'.';
    line.len() >= 4 && !is_code && !line.iter().all(u8::is_ascii_digit)
}

/// Whether an ellipsis follows, on this line or the next.
fn is_followed_by_ellipsis(bytes: &[u8], at: usize) -> bool {
    let rest = bytes[at..].strip_prefix(b"\\n").unwrap_or(&bytes[at..]).trim_ascii_start();
    rest.starts_with(b"...") || rest.starts_with("…".as_bytes())
}
