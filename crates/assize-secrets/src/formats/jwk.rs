//! Finds the private fields of a JSON Web Key (RFC 7518, section 6), in JSON, YAML or an object literal.

use std::ops::Range;

use memchr::{memchr, memchr2_iter, memmem, memrchr};

use super::token_format::Class;
use crate::bytes::{is_blank, is_quote, run_end, run_start};
use crate::matches::Match;
use crate::secret::JWK_ID;
use crate::{SecretRule, Severity, looks};

pub(crate) const RULE: SecretRule = SecretRule {
    id: JWK_ID,
    title: "Private JSON Web Key",
    severity: Severity::Error,
    shape: "an object that has kty, and d or k",
};

const KEY_FIELDS: [&str; 2] = ["d", "k"];
/// The private key can be computed from these fields.
const FACTOR_FIELDS: [&str; 5] = ["p", "q", "dp", "dq", "qi"];
/// How many bytes before and after `kty` are searched for the rest of its object. An RSA key of 8192 bits fits.
const MAX_DISTANCE: usize = 8 << 10;
const MIN_HIDDEN_LEN: usize = 8;
/// The length of 128 bits in base64.
const MIN_REPORTED_LEN: usize = 22;

pub(super) fn find(text: &str) -> Vec<Match> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut read_to = 0;
    for at in memmem::find_iter(bytes, "kty") {
        if at < read_to {
            continue;
        }
        let window = read_to.max(at.saturating_sub(MAX_DISTANCE))..bytes.len().min(at + MAX_DISTANCE);
        let start = window.start + memrchr(b'{', &bytes[window.start..at]).unwrap_or(0);
        read_to = memchr(b'}', &bytes[at..window.end]).map_or(window.end, |offset| at + offset);
        let operators = memchr2_iter(b':', b'=', &bytes[start..read_to]);
        found.extend(operators.filter_map(|offset| private_field(text, start + offset)));
    }
    found
}

/// Matches the field around the `:` or `=` at `operator`, if it is a private one.
fn private_field(text: &str, operator: usize) -> Option<Match> {
    let (field, value) = field_and_value(text.as_bytes(), operator)?;
    let field = &text[field];
    let is_key = KEY_FIELDS.contains(&field);
    let encoded = &text[value.clone()];
    let is_private = is_key || FACTOR_FIELDS.contains(&field);
    if !is_private || encoded.len() < MIN_HIDDEN_LEN || looks::is_name(encoded) {
        return None;
    }
    let is_real = is_key && encoded.len() >= MIN_REPORTED_LEN && looks::is_random(encoded);
    Some(Match::new(vec![value.clone()], is_real.then(|| RULE.at(value))))
}

fn field_and_value(bytes: &[u8], operator: usize) -> Option<(Range<usize>, Range<usize>)> {
    let is_padding = |byte| is_blank(byte) || is_quote(byte) || byte == b'\\';
    let field_end = run_start(bytes, operator, is_padding);
    let field = run_start(bytes, field_end, |byte| Class::Word.has(byte))..field_end;
    let start = run_end(bytes, operator + 1, |byte| is_padding(byte) || b">\r\n".contains(&byte));
    let value = start..run_end(bytes, start, |byte| Class::Url.has(byte) || b"+/".contains(&byte));
    (!field.is_empty() && !value.is_empty()).then_some((field, value))
}
