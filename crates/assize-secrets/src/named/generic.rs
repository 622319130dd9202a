//! Decides whether the value of a secret's name is clearly real, and so should be reported.

use super::names::SecretKind;
use crate::layers::encoded;
use crate::secret::GENERIC_ID;
use crate::{SecretRule, Severity, looks};

pub(crate) const RULE: SecretRule = SecretRule {
    id: GENERIC_ID,
    title: "Random value under a secret's name",
    severity: Severity::Warning,
    shape: "a random-looking literal under a name such as password, token or api_key",
};

const MIN_PASSWORD_LEN: usize = 10;
const MIN_KEY_LEN: usize = 16;
const MAX_VALUE_LEN: usize = 4096;
/// A random key has a run of this length without separators. A cache key or a message key does not.
const MIN_UNBROKEN_LEN: usize = 12;
/// The base64 length of a session key that is encrypted with RSA 2048.
const MIN_SEALED_LEN: usize = 344;

/// How hashes, publishable keys, references and encrypted values start.
#[rustfmt::skip]
const HARMLESS_STARTS: [&str; 17] = [
    "sha1", "sha256", "sha384", "sha512", "md5", "pbkdf2", "$2", "$argon", "$5$", "$6$", "pk_", "arn:", "./", "ENC(",
    "ENC[", "vault:v", "AQICAH",
];
/// How public keys start: SSH, DER, age, and PEM in base64. The PEM is decoded and checked separately.
const PUBLIC_STARTS: [&str; 10] =
    ["AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "MIIBIjAN", "MIICIjAN", "MIGfMA0", "MFkwEw", "MCowBQ", "age1", "LS0tLS1C"];
/// A Kubernetes sealed secret starts with the length of its session key: 512 or 256 bytes.
const SEALED_STARTS: [&str; 5] = ["Ag", "AQA", "AQB", "AQC", "AQD"];

pub(crate) fn is_secret(value: &str, kind: SecretKind) -> bool {
    let encodes_placeholder = || encoded::decode_ascii(value).is_some_and(|text| looks::is_placeholder(&text));
    (is_random_secret(value, kind) && !encodes_placeholder()) || encodes_secret(value, kind)
}

/// Whether `value` is the base64 of a secret or of a login, as in a Kubernetes Secret or an `.npmrc`.
pub(crate) fn encodes_secret(value: &str, kind: SecretKind) -> bool {
    if !(MIN_PASSWORD_LEN..=MAX_VALUE_LEN).contains(&value.len()) || is_sealed_secret(value) {
        return false;
    }
    let Some(decoded) = encoded::decode_ascii(value) else { return false };
    let decoded = decoded.trim_end();
    is_random_secret(decoded, kind) || (kind != SecretKind::VagueKey && is_login(decoded))
}

/// Whether `text` is `user:password`, with a password that is not a placeholder.
pub(crate) fn is_login(text: &str) -> bool {
    let Some((user, password)) = text.split_once(':') else { return false };
    if !user.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.@$+".contains(&byte)) {
        return false;
    }
    if password.len() < MIN_PASSWORD_LEN || password == user || password.starts_with("//") {
        return false;
    }
    looks::is_random(password) || !looks::is_placeholder_password(password)
}

fn is_random_secret(value: &str, kind: SecretKind) -> bool {
    let min_length = if kind == SecretKind::Password { MIN_PASSWORD_LEN } else { MIN_KEY_LEN };
    if !(min_length..=MAX_VALUE_LEN).contains(&value.len()) {
        return false;
    }
    if kind != SecretKind::RegistryToken && is_uuid(value) {
        return false;
    }
    if kind == SecretKind::VagueKey && !has_shape_of_key(value) {
        return false;
    }
    // Many API keys are plain hex, so hex is taken for a digest only under the name of a password or a token.
    if matches!(kind, SecretKind::Password | SecretKind::Token)
        && value.len() >= 32
        && is_hex(value.trim_start_matches("0x"))
    {
        return false;
    }
    value.bytes().all(|byte| byte.is_ascii_graphic()) && !is_harmless(value) && looks::is_random(value)
}

/// Whether `value` is an address, a hash or an encrypted value. These look random, but are not secret.
fn is_harmless(value: &str) -> bool {
    let is_wallet_address = value.strip_prefix("0x").is_some_and(|digits| digits.len() == 40 && is_hex(digits));
    // Maven and Jenkins write an encrypted password in braces.
    let is_in_braces = value.starts_with('{') && value.ends_with('}');
    is_wallet_address
        || is_in_braces
        || is_sealed_secret(value)
        || value.contains("://")
        || HARMLESS_STARTS.iter().any(|start| value.starts_with(start))
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && value.split('-').all(is_hex)
}

/// Whether `value` is the encrypted data of a Kubernetes sealed secret.
pub(super) fn is_sealed_secret(value: &str) -> bool {
    value.len() >= MIN_SEALED_LEN && SEALED_STARTS.iter().any(|start| value.starts_with(start))
}

/// Whether `value` looks like a secret key, and not like a path, a file name, a pattern, a compound key or a public
/// key.
fn has_shape_of_key(value: &str) -> bool {
    let has_extension = value.rsplit_once('.').is_some_and(|(_, extension)| extension.len() <= 4);
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-.~".contains(&byte))
        && value.split(['/', '_', '-', '.']).any(|piece| piece.len() >= MIN_UNBROKEN_LEN && looks::is_random(piece))
        && !has_extension
        && !PUBLIC_STARTS.iter().any(|start| value.starts_with(start))
}
