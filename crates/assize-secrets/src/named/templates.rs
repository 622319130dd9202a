//! Values that are filled in later, such as `${NAME}`, `{{ name }}`, `<name>` and `%s`.

use std::ops::Range;

use super::expressions::{Start, literals};
use super::{Form, Value};
use crate::looks::{is_made_of_words, is_name};
use crate::marks::mark_length;

/// How a slot opens, and the bracket that closes it. Longest first.
#[rustfmt::skip]
const SLOTS: [(&str, u8, u8); 9] = [
    ("${", b'{', b'}'), ("#{", b'{', b'}'), ("%{", b'{', b'}'), ("$(", b'(', b')'), ("%(", b'(', b')'),
    ("\\(", b'(', b')'), ("{", b'{', b'}'), ("<", b'<', b'>'), ("[", b'[', b']'),
];
const LONGEST_TEMPLATE: usize = 2048;

/// Whether `value` has a slot, and nothing but plain words around its slots.
///
/// A random password may well hold `${` or a pair of brackets, so both the slots and the rest have to be readable.
pub(crate) fn is_template(value: &str) -> bool {
    if value.len() > LONGEST_TEMPLATE {
        return false;
    }
    let mut rest = String::new();
    let mut has_slot = false;
    let mut at = 0;
    while let Some(letter) = value[at..].chars().next() {
        match slot_length(value, at) {
            Some(length) => {
                has_slot = true;
                rest.push(' ');
                at += length;
            }
            None => {
                rest.push(letter);
                at += letter.len_utf8();
            }
        }
    }
    let is_plain = |letter: char| letter.is_alphanumeric() || " _-:./,=@'\"\\".contains(letter);
    let is_word_or_number = |run: &str| !run.contains(char::is_numeric) || run.len() <= 3;
    has_slot
        && rest.chars().all(is_plain)
        && is_made_of_words(&rest)
        && rest.split(|letter: char| !letter.is_alphanumeric()).all(is_word_or_number)
}

/// The length of the slot that starts at `at`.
fn slot_length(value: &str, at: usize) -> Option<usize> {
    let rest = &value[at..];
    if let Some(length) = mark_length(rest) {
        return Some(length);
    }
    if let Some((opener, open, close)) = SLOTS.iter().find(|(opener, ..)| rest.starts_with(opener)) {
        return bracketed_length(rest, opener, (*open, *close), at == 0);
    }
    let follows_word = value[..at].ends_with(|last: char| last.is_alphanumeric() || last == '$');
    let name_length = rest.bytes().skip(1).take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    let name = rest.get(1..1 + name_length)?;
    let after = &rest[1 + name_length..];
    let is_variable = is_variable(name);
    match rest.as_bytes()[0] {
        b'$' if !follows_word && (is_variable || (name.len() == 1 && at == 0)) => Some(1 + name_length),
        sign @ (b'%' | b'@') if is_variable && after.as_bytes().first() == Some(&sign) => Some(2 + name_length),
        b'%' if !follows_word && ["s", "v", "d", "q", "r"].contains(&name) => Some(2),
        // A parameter in SQL, an alias in YAML, a variable in PHP or Ruby.
        b':' | b'@' | b'*' if at == 0 && is_variable && after.is_empty() => Some(rest.len()),
        _ => None,
    }
}

/// `$db_password`, `$DB_PASSWORD2` and `$dbPassword` are variables. `$ummer2024` and `$k8Fj` are passwords.
fn is_variable(name: &str) -> bool {
    let is_constant = !name.contains(|letter: char| letter.is_ascii_lowercase());
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    name.len() > 1 && is_name(name) && (digits == 0 || name.contains('_') || (is_constant && digits <= 2))
}

fn bracketed_length(rest: &str, opener: &str, (open, close): (u8, u8), is_first: bool) -> Option<usize> {
    let mut depth = 0;
    let closed = rest.bytes().position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        byte == close && depth == 0
    });
    // The value may have been cut at a space or a quote inside its slot.
    let is_surely_slot = is_first && (rest.starts_with("${") || rest.starts_with("$(") || rest.starts_with("{{"));
    let (inside, mut length) = match closed {
        Some(end) => (&rest[opener.len()..end], end + 1),
        None if is_surely_slot => (&rest[opener.len()..], rest.len()),
        None => return None,
    };
    if opener == "%(" && rest[length..].starts_with('s') {
        length += 1;
    }

    let code = inside.trim_start_matches(['{', '%', '=', '-', '?', ' ', '.', '$', '!', '@', '#']);
    let first_name = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
    let is_readable = if opener.len() > 1 || rest.starts_with("{{") || rest.starts_with("<%") {
        // What follows the first name may be a default, which is judged by itself.
        let is_whole = closed.is_some() && is_first && length == rest.len();
        let is_symbols = code.bytes().filter(|byte| b"~^`;&\\".contains(byte)).count() > 0 && !code.contains(' ');
        (is_name(first_name) || first_name.len() <= 1) && (is_whole || (is_made_of_words(code) && !is_symbols))
    } else {
        let is_plain = |letter: char| letter.is_alphanumeric() || " _-.:!()[]'\",".contains(letter);
        // Square brackets make a slot only of a whole value, as in `[your password]`.
        let may_be_slot = opener != "[" || (is_first && length == rest.len());
        let has_long_number = crate::looks::mixes_letters_and_digits(code) && !code.contains(['_', '(']);
        may_be_slot && code.chars().all(is_plain) && is_made_of_words(code) && !has_long_number
    };
    is_readable.then_some(length)
}

/// The defaults inside the slots of a value: `${NAME:-default}` and `{{ name or "default" }}`.
pub(super) fn defaults_in(text: &str, value: Range<usize>) -> Vec<Value> {
    let written = &text[value.clone()];
    let text = &text[..value.end];
    let mut defaults = Vec::new();
    if written.len() > LONGEST_TEMPLATE {
        return defaults;
    }
    if let Some(at) = written.find("${") {
        let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_.".contains(&byte);
        defaults.extend(default_after(text, crate::bytes::run_end(text.as_bytes(), value.start + at + 2, in_name)));
    }
    if let Some(at) = written.find("{{").or_else(|| written.find("<%")) {
        let mut found = literals(text, value.start + at + 2, Start::Value);
        found.retain(|literal| literal.lines.iter().all(|line| line.len() < written.len()));
        defaults.extend(found);
    }
    defaults
}

/// The default that follows a name inside `${…}`.
pub(super) fn default_after(text: &str, name_end: usize) -> Option<Value> {
    let start = match text.as_bytes()[name_end..] {
        [b':', b'?' | b'+' | b' ', ..] => return None,
        [b':', digit, b':' | b'}', ..] if digit.is_ascii_digit() => return None,
        [b':', b'-' | b'=', ..] => name_end + 2,
        [b':' | b'-' | b'=', ..] => name_end + 1,
        _ => return None,
    };
    let near = &text.as_bytes()[start..text.len().min(start + LONGEST_TEMPLATE)];
    let mut depth = 1;
    let length = near.iter().take_while(|byte| !b"\r\n".contains(byte)).position(|byte| {
        depth += i32::from(*byte == b'{') - i32::from(*byte == b'}');
        depth == 0
    })?;
    let is_quoted = length >= 2 && crate::bytes::is_quote(near[0]) && near[length - 1] == near[0];
    let quote = usize::from(is_quoted);
    Some(Value::on_one_line(start + quote..start + length - quote, Form::Unquoted))
}
