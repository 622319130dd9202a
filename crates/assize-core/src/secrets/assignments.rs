//! Random-looking values given to names that say they are secret.

use std::ops::Range;

use super::{Secret, SecretRule, looks, run_end, run_start};
use crate::Severity;

pub(super) const RULE: SecretRule = SecretRule {
    id: "secret/generic",
    title: "Random value under a secret's name",
    severity: Severity::Warning,
    shape: "a name such as password, token or api_key, then = or :, then a random-looking literal",
};

/// How a secret's name ends, without case or separators.
#[rustfmt::skip]
const NAMES: [(&str, Kind); 27] = [
    ("password", Kind::Password), ("passwd", Kind::Password), ("passphrase", Kind::Password), ("pwd", Kind::Password),
    ("dbpass", Kind::Password), ("smtppass", Kind::Password), ("secret", Kind::Key), ("apikey", Kind::Key),
    ("secretkey", Kind::Key), ("accesskey", Kind::Key), ("privatekey", Kind::Key), ("authkey", Kind::Key),
    ("signingkey", Kind::Key), ("encryptionkey", Kind::Key), ("masterkey", Kind::Key), ("appkey", Kind::Key),
    ("licensekey", Kind::Key), ("keybase", Kind::Key), ("authtoken", Kind::Key), ("apitoken", Kind::Key),
    ("accesstoken", Kind::Key), ("refreshtoken", Kind::Key), ("authorization", Kind::Key), ("token", Kind::Token),
    ("credential", Kind::Token), ("credentials", Kind::Token), ("auth", Kind::Token),
];
#[rustfmt::skip]
const HARMLESS_NAMES: [&str; 12] = [
    "public", "page", "next", "continuation", "csrf", "xsrf", "hash", "encrypted", "example", "fake", "dummy", "mock",
];
#[rustfmt::skip]
const HARMLESS_STARTS: [&str; 14] = [
    "sha1", "sha256", "sha384", "sha512", "md5", "pbkdf2", "$2", "$argon", "$5$", "$6$", "pk_", "arn:", "./", "ENC(",
];
const STRING_TYPES: [&str; 4] = ["str", "string", "String", "bytes"];
const SCHEMES: [&str; 4] = ["Bearer ", "Basic ", "Token ", "token "];
const LONGEST_VALUE: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Password,
    Key,
    Token,
}

pub(super) fn find(text: &str) -> Vec<Secret> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut taken = 0;
    for at in memchr::memchr2_iter(b'=', b':', bytes) {
        if at >= taken
            && let Some(kind) = kind_before(text, at)
            && let Some(value) = value_after(bytes, at)
            && is_secret(&text[value.clone()], kind)
        {
            taken = value.end;
            found.push(RULE.at(value));
        }
    }
    found
}

fn kind_before(text: &str, operator: usize) -> Option<Kind> {
    let bytes = text.as_bytes();
    let word_before = |to, skipped: &[u8]| {
        let end = run_start(bytes, to, |byte| skipped.contains(&byte));
        run_start(bytes, end, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))..end
    };
    let mut name = word_before(operator, b" \t\"'\\[]");
    if bytes[operator] == b'=' && STRING_TYPES.contains(&text.get(name.clone())?) {
        name = word_before(name.start, b" :&");
        if text.get(name.clone())? == "static" {
            name = word_before(name.start, b" :&'");
        }
    }
    let name = text.get(name).filter(|name| name.len() >= 3)?;
    let backwards = || name.bytes().rev().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    let last = backwards().next()?;
    let (_, kind) = NAMES.iter().find(|(ending, _)| {
        ending.as_bytes().last() == Some(&last) && backwards().take(ending.len()).eq(ending.bytes().rev())
    })?;
    let lower = name.to_ascii_lowercase().replace("nextauth", "");
    (!HARMLESS_NAMES.iter().any(|word| lower.contains(word))).then_some(*kind)
}

fn value_after(bytes: &[u8], operator: usize) -> Option<Range<usize>> {
    let after = operator + if matches!(bytes[operator..], [b':', b'=', ..] | [b'=', b'>', ..]) { 2 } else { 1 };
    let first = run_end(bytes, after, |byte| byte == b' ' || byte == b'\t');
    let (quote, start) = match bytes[first..] {
        [quote @ (b'"' | b'\'' | b'`'), ..] => (Some(quote), first + 1),
        [b'\\' | b'b' | b'r' | b'u' | b'@', quote @ (b'"' | b'\''), ..] => (Some(quote), first + 2),
        _ => (None, first),
    };
    let scheme = SCHEMES.iter().find(|scheme| bytes[start..].starts_with(scheme.as_bytes()));
    let start = start + scheme.map_or(0, |scheme| scheme.len());
    if let Some(quote) = quote {
        let end = run_end(bytes, start, |byte| byte.is_ascii_graphic() && byte != quote && byte != b'\\');
        let rest = &bytes[end..];
        return (rest.strip_prefix(b"\\").unwrap_or(rest).first() == Some(&quote)).then_some(start..end);
    }
    // Unquoted, it could be an expression: it must hold a digit, and end as a setting's value does.
    let body = run_end(bytes, start, |byte| byte.is_ascii_alphanumeric() || b"_-+/.~!@#$%^*".contains(&byte));
    let end = run_end(bytes, body, |byte| byte == b'=');
    let is_tight = first == after && bytes[operator] == b'=';
    let ends_well = match bytes.get(end) {
        None | Some(b'\n' | b'\r' | b' ' | b'\t' | b'"' | b'\'' | b'`' | b'\\') => true,
        Some(b';' | b'&') => is_tight,
        Some(_) => false,
    };
    let value = &bytes[start..end];
    (ends_well && value.iter().any(u8::is_ascii_digit) && !is_expression(value)).then_some(start..end)
}

/// Another secret's name, as in `pkcs1.RSAPrivateKey`, or short pieces in one case, as in `ctx.v2.tok_b64`.
fn is_expression(value: &[u8]) -> bool {
    let is_plain = |piece: &[u8]| piece.iter().skip(1).filter(|byte| byte.is_ascii_uppercase()).count() <= 1;
    let pieces = || value.split(|byte| b"._-+*/".contains(byte));
    let ends_in = |name: &str| {
        value.len() > name.len() && value[value.len() - name.len()..].eq_ignore_ascii_case(name.as_bytes())
    };
    if NAMES.iter().any(|(name, _)| name.len() > 4 && ends_in(name)) {
        return true;
    }
    let is_constant = !value.iter().any(u8::is_ascii_lowercase);
    pieces().count() > 1 && pieces().all(|piece| piece.len() <= 10 && (is_constant || is_plain(piece)))
}

fn is_secret(value: &str, kind: Kind) -> bool {
    let shortest = if kind == Kind::Password { 10 } else { 16 };
    let is_hex = |piece: &str| piece.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_uuid = || value.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && value.split('-').all(is_hex);
    // Many API keys are plain hex, so only a weaker name lets hex pass for a digest or an address.
    let is_digest = || kind != Kind::Key && value.len() >= 32 && is_hex(value.trim_start_matches("0x"));
    (shortest..=LONGEST_VALUE).contains(&value.len())
        && !is_uuid()
        && !is_digest()
        && !value.contains("://")
        && !HARMLESS_STARTS.iter().any(|start| value.starts_with(start))
        && looks::is_random(value)
}
