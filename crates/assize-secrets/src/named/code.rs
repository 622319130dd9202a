//! Decides whether an unquoted word is code or a literal.

use super::names::{self, ENDINGS, SecretKind, is_secret_word, words};
use crate::looks;

/// Whether `value` is a call or a subscript, which the scripts in settings files contain too.
///
/// True for `read_token()` and `os.environ["A"]`, false for `Tiger(blue)`.
pub(super) fn is_call(value: &str) -> bool {
    let Some((callee, arguments)) = value.split_once(['(', '[']) else { return false };
    let callee = callee.trim_start_matches("await ");
    let is_function = callee.contains(['.', '_']) || arguments.starts_with([')', '"', '\'']);
    let is_readable = looks::is_name(callee) && looks::is_made_of_words(arguments) && looks::is_balanced(value);
    is_function && callee.len() > 2 && is_readable && value.trim_end_matches(';').ends_with([')', ']'])
}

/// Whether `word` is clearly an expression: it has a dot, a call or an underscore, or contains a secret's name.
pub(super) fn looks_like_code(word: &str) -> bool {
    let has_code_syntax = word.contains(['.', '(', '[', '_']) || word.starts_with(['$', '&', '*', ':', '@']);
    let is_name_of_secret = !word.contains('-') && !word.ends_with(|last: char| last.is_ascii_digit());
    if !looks::is_expression(word) || is_typed_password(word) {
        return false;
    }
    has_code_syntax || (is_name_of_secret && words(word).any(is_secret_word))
}

/// Whether a word is a literal even in a language that quotes its strings, for example in a comment or an embedded
/// script.
pub(super) fn cannot_be_code(word: &str) -> bool {
    let pieces = || word.split(|letter: char| !letter.is_ascii_alphanumeric());
    let has_random_piece = pieces().any(|piece| piece.len() >= 6 && !looks::is_made_of_words(piece));
    let is_passphrase = word.split('-').count() >= 3
        && word.split('-').all(|piece| piece.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !piece.is_empty())
        && word.len() >= 12;
    let is_hex = looks::is_hex_key(word) && !word.starts_with("0x");
    let is_random = has_random_piece && looks::is_random(word);
    !has_operators(word) && (is_hex || is_passphrase || is_typed_password(word) || is_random)
}

/// Whether `value` can only be a literal, so that hiding it everywhere hides no code.
pub(crate) fn is_only_a_literal(value: &str) -> bool {
    // Except in CSS and Lisp, an identifier cannot contain dashes.
    let is_dashed = value.contains('-') && value.chars().all(|letter| letter.is_alphanumeric() || letter == '-');
    is_plain_word(value) && (is_dashed || cannot_be_code(value) || !looks::is_made_of_words(value))
}

/// Whether `word` contains operators. Minified code has no spaces, so a whole statement looks like one word.
pub(super) fn has_operators(word: &str) -> bool {
    const OPERATORS: [&str; 10] = ["&&", "||", "=>", "()", "this.", "function", "){", "),", ");", "[]"];
    let count: usize = OPERATORS.iter().map(|operator| word.matches(operator).count()).sum();
    // A short random password may contain one by chance.
    let allowed = if word.len() < 24 && looks::is_random(word) { 1 } else { 0 };
    count > allowed
}

/// Whether `word` has a symbol where no language puts one, as in `Summer2024!Tiger` and `P@ssword`.
fn is_typed_password(word: &str) -> bool {
    let bytes = word.as_bytes();
    let has_inner_symbol = |three: &[u8]| {
        three[0].is_ascii_alphanumeric() && b"!@#".contains(&three[1]) && three[2].is_ascii_alphanumeric()
    };
    let ends_in_symbol = matches!(bytes, [.., digit, b'!' | b'@' | b'#' | b'$'] if digit.is_ascii_digit());
    bytes.windows(3).any(has_inner_symbol) || ends_in_symbol
}

/// Whether a value has no brackets or operators, and so cannot be a compound expression.
pub(crate) fn is_plain_word(value: &str) -> bool {
    value.trim_end_matches('=').bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-+/.~!@#$%^*".contains(&byte))
}

/// Whether `value` could be a variable: it has no digit, ends in a secret's name (`pkcs1.RSAPrivateKey`), or consists
/// of short pieces in one case (`ctx.v2.tok_b64`).
pub(super) fn may_be_variable(value: &str) -> bool {
    let value = value.as_bytes();
    let is_plain = |piece: &[u8]| piece.iter().skip(1).filter(|byte| byte.is_ascii_uppercase()).count() <= 1;
    let pieces = || value.split(|byte| b"._-+*/".contains(byte));
    let ends_in = |&(name, _): &(&str, SecretKind)| name.len() > 4 && names::strip_ending(value, name).is_some();
    if !value.iter().any(u8::is_ascii_digit) || ENDINGS.iter().any(ends_in) {
        return true;
    }
    let is_constant = !value.iter().any(u8::is_ascii_lowercase);
    pieces().count() > 1 && pieces().all(|piece| piece.len() <= 10 && (is_constant || is_plain(piece)))
}
