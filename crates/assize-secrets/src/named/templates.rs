//! Values that are filled in later, such as `${NAME}`, `{{ name }}`, `<name>` and `%s`.

use std::ops::Range;

use super::expressions::{Start, literals};
use super::{Form, Value};
use crate::bytes::{is_quote, run_end};
use crate::looks::{is_balanced, is_made_of_words, is_name, mixes_letters_and_digits, percent_in_words};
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
    // Make and Compose write a dollar twice to pass it on.
    if at == 0 && rest.starts_with("$$") && !rest.starts_with("$$$") {
        return slot_length(&rest[1..], 0).map(|length| length + 1);
    }
    let follows_word = value[..at].ends_with(|last: char| last.is_alphanumeric() || last == '$');
    if let Some((opener, open, close)) = SLOTS.iter().find(|(opener, ..)| rest.starts_with(opener)) {
        let length = bracketed_length(rest, opener, (*open, *close), at == 0)?;
        // Passwords are full of brackets, so a bare pair makes a slot only where it stands apart from other letters.
        let touches_word = follows_word || rest[length..].starts_with(char::is_alphanumeric);
        return (opener.len() > 1 || rest.starts_with("{{") || !touches_word).then_some(length);
    }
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
    let is_one_case = is_constant || !name.contains(|letter: char| letter.is_ascii_uppercase());
    let has_words = is_one_case || percent_in_words(name.as_bytes()) >= 70;
    name.len() > 1 && is_name(name) && has_words && (digits == 0 || name.contains('_') || (is_constant && digits <= 2))
}

fn bracketed_length(rest: &str, opener: &str, (open, close): (u8, u8), is_first: bool) -> Option<usize> {
    let mut depth = 0;
    let closed = rest.bytes().position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        byte == close && depth == 0
    });
    let holds_code = ["${", "#{", "$("].contains(&opener) || rest.starts_with("{{") || rest.starts_with("<%");
    let Some(end) = closed else {
        // The value may have been cut at a space or a quote inside its slot.
        let code = rest[opener.len()..].trim_start_matches(['{', ' ', '.']);
        let is_plain = code.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _-.:([/".contains(&byte));
        return (is_first && holds_code && is_plain && is_made_of_words(code)).then_some(rest.len());
    };
    let length = end + 1 + usize::from(opener == "%(" && rest[end + 1..].starts_with('s'));
    let is_whole_value = is_first && length == rest.len();
    let inside = &rest[opener.len()..end];

    let is_slot = if holds_code {
        let code = inside.trim_start_matches(['{', '%', '=', '-', '?', ' ', '.', '$', '!', '@', '#']);
        let first_name = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
        // What follows the first name may be a default, which is judged by itself.
        (is_name(first_name) || first_name.len() <= 1)
            && (is_whole_value || (is_made_of_words(code) && is_balanced(code)))
    } else {
        // Square brackets make a slot only of a whole value, as in `[your password]`.
        (opener != "[" || is_whole_value) && names_a_slot(inside)
    };
    is_slot.then_some(length)
}

/// Whether what is between bare brackets is a name, a short expression or a few words.
fn names_a_slot(inside: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || " _-.:!()[]'\",".contains(letter);
    let has_long_number = mixes_letters_and_digits(inside) && !inside.contains(['_', '(']);
    let has_words = !inside.contains(char::is_uppercase) || percent_in_words(inside.as_bytes()) >= 60;
    inside.chars().all(is_plain) && is_made_of_words(inside) && is_balanced(inside) && has_words && !has_long_number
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
        defaults.extend(default_after(text, run_end(text.as_bytes(), value.start + at + 2, in_name)));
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
    let is_quoted = length >= 2 && is_quote(near[0]) && near[length - 1] == near[0];
    let quote = usize::from(is_quoted);
    Some(Value::on_one_line(start + quote..start + length - quote, Form::Unquoted))
}
