//! Decides which values of a secret's name stay readable, because they are not secret and a reviewer needs them.

use super::generic;
use super::names::{Name, Strength, is_one_of, is_secret_word, words};
use crate::looks;
use crate::looks::is_template;

/// A value that has only these words, and words such as `password`, is a placeholder or a type.
#[rustfmt::skip]
const PLACEHOLDER_WORDS: [&str; 62] = [
    "true", "false", "yes", "no", "on", "off", "null", "none", "nil", "undefined", "empty", "string", "str", "text",
    "required", "optional", "inherit", "include", "omit", "same", "origin", "bearer", "basic", "your", "my", "the", "a",
    "x", "api", "access", "refresh", "client", "private", "id", "here", "goes", "change", "changeme", "changethis",
    "me", "this", "replace", "with", "insert", "example", "sample", "dummy", "fake", "placeholder", "todo", "value",
    "flag", "option", "redacted", "hidden", "filtered", "scheme", "header", "object", "function", "number", "boolean",
];
/// Algorithms and encodings. They appear next to secrets, and are often the value of a setting such as `auth`.
#[rustfmt::skip]
const ALGORITHMS: [&str; 19] = [
    "utf-8", "utf8", "ascii", "latin-1", "hex", "base64", "base64url", "md5", "sha256", "sha384", "sha512", "bcrypt",
    "argon2", "argon2id", "pbkdf2", "ed25519", "aes256", "oauth2", "scram-sha-256",
];
/// The prefixes of encrypted values, and of references to where a secret is stored.
#[rustfmt::skip]
const ENCRYPTED_OR_REFERENCE_STARTS: [&str; 12] = [
    "ENC[", "ENC(", "vault:", "!vault", "$ANSIBLE_VAULT", "{cipher}", "AQICAH", "arn:", "!Ref ", "!Sub ", "!GetAtt ",
    "!secret ",
];
const KEY_FILE_EXTENSIONS: [&str; 12] =
    ["pem", "key", "crt", "p12", "pfx", "jks", "json", "txt", "yml", "yaml", "env", "enc"];
const SQL_VERBS: [&str; 7] = ["select", "insert", "update", "delete", "create", "alter", "drop"];

/// Whether `value`, a literal that is assigned to `name`, is left unhidden.
pub(crate) fn stays_readable(value: &str, name: &str, strength: Strength) -> bool {
    if is_placeholder_phrase(value)
        || is_template(value)
        || is_encrypted_or_reference(value)
        || is_address(value)
        || is_version(value)
    {
        return true;
    }
    if names_a_secret(value, name) || is_regex(value) || is_email_address(value) {
        return true;
    }
    if value.contains(char::is_whitespace) {
        let is_passphrase = value.chars().all(|letter| letter.is_lowercase() || letter == ' ');
        return match strength {
            Strength::Strong => is_message(value, name) || is_code(value),
            Strength::Weak => !is_passphrase || is_code(value),
            Strength::Vague => true,
        };
    }
    match strength {
        // `PASSWORD = 3` is an enum value, and `"*"` is a mask.
        Strength::Strong => value.chars().count() < 3 || (value.len() == 3 && !value.contains(char::is_alphabetic)),
        Strength::Weak => {
            let is_long_number = value.parse::<u32>().is_ok_and(|number| number >= 100_000);
            value.len() < 8 && !looks::mixes_letters_and_digits(value) && !is_long_number
        }
        Strength::Vague => !looks_secret(value),
    }
}

/// Whether a value looks like a secret by itself: random, hex, or typed like a password.
pub(crate) fn looks_secret(value: &str) -> bool {
    let has = |is_kind: fn(&u8) -> bool| value.as_bytes().iter().any(is_kind);
    // A single digit at the end only numbers a name, as in `otherValue2`.
    let has_number =
        looks::mixes_letters_and_digits(&value[..value.floor_char_boundary(value.len().saturating_sub(1))]);
    let is_typed = value.len() >= 8
        && has(u8::is_ascii_uppercase)
        && has(u8::is_ascii_lowercase)
        && has(u8::is_ascii_digit)
        && !value.contains(['.', '/', ':', ' '])
        && (has_number || value.contains(['!', '@', '#']));
    let is_random = looks::is_random(value) && !looks::is_made_of_words(value);
    (is_random || is_typed || looks::is_hex_key(value)) && !looks::is_patterned(value.as_bytes())
}

/// Whether `value` is a mask, an algorithm's name or a phrase such as `your-api-key`.
pub(crate) fn is_placeholder_phrase(value: &str) -> bool {
    let is_all_x = |word: &[u8]| word.iter().all(|byte| byte.eq_ignore_ascii_case(&b'x'));
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphabetic() || b" _-.".contains(&byte));
    let is_mask = value.chars().all(|letter| "*.•…-_#?~ ".contains(letter));
    if is_mask || is_one_of(value.as_bytes(), &ALGORITHMS) {
        return true;
    }
    is_plain && words(value).all(|word| is_one_of(word, &PLACEHOLDER_WORDS) || is_secret_word(word) || is_all_x(word))
}

fn is_encrypted_or_reference(value: &str) -> bool {
    ENCRYPTED_OR_REFERENCE_STARTS.iter().any(|start| value.starts_with(start)) || generic::is_sealed_secret(value)
}

/// Whether `value` is a URL or a path with nothing random in it.
pub(crate) fn is_address(value: &str) -> bool {
    let is_url = value.split_once("://").is_some_and(|(scheme, _)| looks::is_name(&scheme.replace(['+', ':'], ".")));
    let is_in_path = |byte: u8| byte.is_ascii_alphanumeric() || b"/\\._-~:@".contains(&byte);
    let has_extension = value.rsplit_once('.').is_some_and(|(_, ending)| {
        is_one_of(ending.as_bytes(), &KEY_FILE_EXTENSIONS)
            || (value.contains('/') && ending.len() <= 4 && ending.bytes().all(|byte| byte.is_ascii_lowercase()))
    });
    let has_root = ["/", "./", "../", "~/", "@/"].iter().any(|root| value.starts_with(root));
    let has_folder = value.matches('/').count() > 1 || !value.contains(char::is_uppercase);
    let is_path = ((has_root && has_folder) || has_extension) && value.bytes().all(is_in_path);
    (is_url || is_path) && !value.contains(' ') && looks::is_made_of_words(value)
}

/// Whether `value` is a version, such as the `^9.0.2` of `"jsonwebtoken"` in a list of packages.
pub(crate) fn is_version(value: &str) -> bool {
    let number = value.trim_start_matches(['^', '~', '>', '<', '=', 'v', ' ']);
    let number = number.split(['-', '+', ',', ' ']).next().unwrap_or_default();
    let is_part =
        |part: &str| (1..=4).contains(&part.len()) && part.bytes().all(|byte| b"0123456789x*".contains(&byte));
    number.contains('.') && number.split('.').all(is_part) && looks::is_made_of_words(value)
}

/// Whether `value` is itself a secret's name, as in `RESET_TOKEN = "reset_token"` and `secret: "JWT_SECRET"`.
fn names_a_secret(value: &str, name: &str) -> bool {
    let lower_words = |text| words(text).map(<[u8]>::to_ascii_lowercase).collect::<Vec<_>>();
    let is_variable = value.contains('_') && value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    if !looks::is_name(value) {
        return false;
    }
    lower_words(value) == lower_words(name) || (is_variable && Name::of(value).is_some())
}

fn is_regex(value: &str) -> bool {
    value.contains('[') && ["a-z", "A-Z", "0-9", "a-f"].iter().any(|range| value.contains(range))
}

fn is_email_address(value: &str) -> bool {
    let is_part =
        |part: &str| part.len() > 1 && part.bytes().all(|byte| byte.is_ascii_lowercase() || b"._-".contains(&byte));
    value.split_once('@').is_some_and(|(user, host)| is_part(user) && is_part(host) && host.contains('.'))
}

/// Whether `value` is a sentence about the secret called `name`, such as `Wrong password, try again`.
fn is_message(value: &str, name: &str) -> bool {
    let name = name.trim_end_matches(|last: char| last.is_ascii_digit());
    let is_its_word = |word: &[u8]| is_secret_word(word) && words(name).any(|own| own.eq_ignore_ascii_case(word));
    value.starts_with(char::is_uppercase) && looks::is_made_of_words(value) && words(value).any(is_its_word)
}

/// Whether `value` is a command, a query, or the code between two strings.
/// A passphrase has no operators, flags or calls.
fn is_code(value: &str) -> bool {
    let is_title = value.starts_with(char::is_uppercase);
    let pieces = || value.split_whitespace();
    let is_query = pieces().next().is_some_and(|verb| is_one_of(verb.as_bytes(), &SQL_VERBS)) && pieces().count() > 2;
    looks::is_made_of_words(value) && (is_query || pieces().any(|piece| is_code_syntax(piece, is_title)))
}

/// Whether `piece` is an operator, a flag, a call, a file or a shell expansion. A title may contain an operator, as in
/// `Zebra & Horse`.
fn is_code_syntax(piece: &str, is_in_title: bool) -> bool {
    let is_operator =
        !piece.contains(char::is_alphanumeric) && piece.contains(['|', '&', '=', '*', '+', '.', '<', '>', '%', ',']);
    if is_operator && !is_in_title {
        return true;
    }
    let is_flag = piece.strip_prefix('-').is_some_and(|rest| looks::is_name(rest.trim_start_matches('-')));
    let is_call = piece.split_once('(').is_some_and(|(callee, _)| looks::is_name(callee));
    let is_file = piece.trim_end_matches('.').contains(['/', '.']) && (looks::is_name(piece) || is_address(piece));
    let is_expansion = piece.starts_with("${") || piece.starts_with("$(");
    is_flag || is_call || is_file || is_expansion
}
