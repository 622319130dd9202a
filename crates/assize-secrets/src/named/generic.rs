//! Whether a value under a secret's name is plainly a real one, and so worth a finding.

use super::names::Kind;
use crate::layers::encoded;
use crate::{SecretRule, Severity, looks};

pub(crate) const RULE: SecretRule = SecretRule {
    id: "secret/generic",
    title: "Random value under a secret's name",
    severity: Severity::Warning,
    shape: "a random-looking literal under a name such as password, token or api_key",
};

const SHORTEST_PASSWORD: usize = 10;
const SHORTEST_KEY: usize = 16;
const LONGEST_VALUE: usize = 4096;
/// A random key has a stretch this long without separators, which the key of a cache or a message lacks.
const SHORTEST_UNBROKEN: usize = 12;
/// The base64 of a session key sealed with RSA 2048.
const SHORTEST_SEALED: usize = 344;

#[rustfmt::skip]
const HARMLESS_STARTS: [&str; 17] = [
    "sha1", "sha256", "sha384", "sha512", "md5", "pbkdf2", "$2", "$argon", "$5$", "$6$", "pk_", "arn:", "./", "ENC(",
    "ENC[", "vault:v", "AQICAH",
];
/// How public keys start: SSH, DER, age, and PEM in base64, which is decoded and judged for what it is.
const PUBLIC_STARTS: [&str; 10] =
    ["AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "MIIBIjAN", "MIICIjAN", "MIGfMA0", "MFkwEw", "MCowBQ", "age1", "LS0tLS1C"];
/// A Kubernetes sealed secret starts with the length of its session key: 512 or 256 bytes.
const SEALED_STARTS: [&str; 5] = ["Ag", "AQA", "AQB", "AQC", "AQD"];

pub(crate) fn is_secret(value: &str, kind: Kind) -> bool {
    let encodes_placeholder = || encoded::ascii_in(value).is_some_and(|text| looks::is_placeholder(&text));
    (is_random_secret(value, kind) && !encodes_placeholder()) || encodes_secret(value, kind)
}

/// Whether `value` is the base64 of a secret or of a login, as in a Kubernetes Secret or an `.npmrc`.
pub(crate) fn encodes_secret(value: &str, kind: Kind) -> bool {
    let is_login = |text: &str| kind != Kind::VagueKey && is_login(text);
    (SHORTEST_PASSWORD..=LONGEST_VALUE).contains(&value.len())
        && !is_sealed(value)
        && encoded::ascii_in(value)
            .is_some_and(|text| is_random_secret(text.trim_end(), kind) || is_login(text.trim_end()))
}

/// `user:password`, with a password that is no stand-in.
pub(crate) fn is_login(text: &str) -> bool {
    text.split_once(':').is_some_and(|(user, password)| {
        user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.@$+".contains(&byte))
            && password.len() >= SHORTEST_PASSWORD
            && password != user
            && !password.starts_with("//")
            && (looks::is_random(password) || !looks::is_stand_in(password))
    })
}

fn is_random_secret(value: &str, kind: Kind) -> bool {
    let shortest = if kind == Kind::Password { SHORTEST_PASSWORD } else { SHORTEST_KEY };
    let is_hex = |piece: &str| piece.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_uuid = || value.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && value.split('-').all(is_hex);
    // Many API keys are plain hex, so only a weaker name lets hex pass for a digest or an address.
    let is_digest =
        || matches!(kind, Kind::Password | Kind::Token) && value.len() >= 32 && is_hex(value.trim_start_matches("0x"));
    let is_wallet_address = value.strip_prefix("0x").is_some_and(|digits| digits.len() == 40 && is_hex(digits));
    // Maven and Jenkins write an encrypted password in braces.
    let is_enclosed = value.starts_with('{') && value.ends_with('}');
    (shortest..=LONGEST_VALUE).contains(&value.len())
        && (kind == Kind::RegistryToken || !is_uuid())
        && (kind != Kind::VagueKey || has_shape_of_key(value))
        && !is_digest()
        && !is_wallet_address
        && !is_enclosed
        && !is_sealed(value)
        && value.bytes().all(|byte| byte.is_ascii_graphic())
        && !value.contains("://")
        && !HARMLESS_STARTS.iter().any(|start| value.starts_with(start))
        && looks::is_random(value)
}

pub(super) fn is_sealed(value: &str) -> bool {
    value.len() >= SHORTEST_SEALED && SEALED_STARTS.iter().any(|start| value.starts_with(start))
}

/// As opposed to a path, a file's name, a pattern, a compound key or a public key.
fn has_shape_of_key(value: &str) -> bool {
    let has_extension = value.rsplit_once('.').is_some_and(|(_, extension)| extension.len() <= 4);
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-.~".contains(&byte))
        && value.split(['/', '_', '-', '.']).any(|piece| piece.len() >= SHORTEST_UNBROKEN && looks::is_random(piece))
        && !has_extension
        && !PUBLIC_STARTS.iter().any(|start| value.starts_with(start))
}
