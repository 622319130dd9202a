//! The private fields of a JSON Web Key (RFC 7518, section 6), in JSON, YAML or an object literal.

use std::ops::Range;

use memchr::{memchr, memchr2_iter, memmem, memrchr};

use super::tokens::Class;
use crate::bytes::{is_blank, is_quote, run_end, run_start};
use crate::search::Match;
use crate::{SecretRule, Severity, looks};

pub(crate) const RULE: SecretRule = SecretRule {
    id: "secret/private-jwk",
    title: "Private JSON Web Key",
    severity: Severity::Error,
    shape: "an object that has kty, and d or k",
};

const KEY_FIELDS: [&str; 2] = ["d", "k"];
/// The private key can be worked out from these.
const FACTOR_FIELDS: [&str; 5] = ["p", "q", "dp", "dq", "qi"];
/// How far from `kty` the rest of its object is read. An RSA key of 8192 bits fits.
const REACH: usize = 8 << 10;
const SHORTEST_HIDDEN: usize = 8;
/// The base64 of 128 bits.
const SHORTEST_REPORTED: usize = 22;

pub(super) fn find(text: &str) -> Vec<Match> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut read_to = 0;
    for at in memmem::find_iter(bytes, "kty") {
        if at < read_to {
            continue;
        }
        let near = read_to.max(at.saturating_sub(REACH))..bytes.len().min(at + REACH);
        let start = near.start + memrchr(b'{', &bytes[near.start..at]).unwrap_or(0);
        read_to = memchr(b'}', &bytes[at..near.end]).map_or(near.end, |offset| at + offset);
        let operators = memchr2_iter(b':', b'=', &bytes[start..read_to]);
        found.extend(operators.filter_map(|offset| private_field(text, start + offset)));
    }
    found
}

fn private_field(text: &str, operator: usize) -> Option<Match> {
    let (field, value) = field_and_value(text.as_bytes(), operator)?;
    let field = &text[field];
    let is_key = KEY_FIELDS.contains(&field);
    let encoded = &text[value.clone()];
    if !(is_key || FACTOR_FIELDS.contains(&field)) || encoded.len() < SHORTEST_HIDDEN || looks::is_name(encoded) {
        return None;
    }
    let is_real = is_key && encoded.len() >= SHORTEST_REPORTED && looks::is_random(encoded);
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
