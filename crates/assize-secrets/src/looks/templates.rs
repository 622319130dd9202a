//! Recognises templates: values with a slot that is filled in later, such as `${NAME}`, `{{ name }}`, `<name>` or `%s`.

use super::words::{is_balanced, is_made_of_words, is_name, mixes_letters_and_digits, percent_in_words};
use crate::marks::mark_length;

/// Each entry has the text that opens a slot, and its opening and closing bracket. Sorted longest first.
#[rustfmt::skip]
const SLOTS: [(&str, u8, u8); 9] = [
    ("${", b'{', b'}'), ("#{", b'{', b'}'), ("%{", b'{', b'}'), ("$(", b'(', b')'), ("%(", b'(', b')'),
    ("\\(", b'(', b')'), ("{", b'{', b'}'), ("<", b'<', b'>'), ("[", b'[', b']'),
];
pub(crate) const MAX_TEMPLATE_LEN: usize = 2048;

/// Whether `value` has a slot, and nothing but plain words around its slots.
///
/// A random password may contain `${` or a pair of brackets, so both the slots and the rest must be readable.
pub(crate) fn is_template(value: &str) -> bool {
    if value.len() > MAX_TEMPLATE_LEN {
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

/// Returns the length of the slot that starts at `at`, if one does.
fn slot_length(value: &str, at: usize) -> Option<usize> {
    let rest = &value[at..];
    if let Some(length) = mark_length(rest) {
        return Some(length);
    }
    // Make and Compose escape a dollar sign by doubling it.
    if at == 0 && rest.starts_with("$$") && !rest.starts_with("$$$") {
        return slot_length(&rest[1..], 0).map(|length| length + 1);
    }
    let follows_word = value[..at].ends_with(|last: char| last.is_alphanumeric() || last == '$');
    if let Some((opener, open, close)) = SLOTS.iter().find(|(opener, ..)| rest.starts_with(opener)) {
        let length = bracketed_length(rest, opener, (*open, *close), at == 0)?;
        // Passwords often contain brackets, so a bare pair is a slot only if it touches no letter or digit.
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
        // These are a parameter in SQL, a variable in PHP or Ruby, and an alias in YAML.
        b':' | b'@' | b'*' if at == 0 && is_variable && after.is_empty() => Some(rest.len()),
        _ => None,
    }
}

/// Whether `name` is a variable's name, as in `$db_password` and `$dbPassword`. `$ummer2024` and `$k8Fj` are passwords.
fn is_variable(name: &str) -> bool {
    let is_constant = !name.contains(|letter: char| letter.is_ascii_lowercase());
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    let is_one_case = is_constant || !name.contains(|letter: char| letter.is_ascii_uppercase());
    let has_words = is_one_case || percent_in_words(name.as_bytes()) >= 70;
    let has_plausible_digits = digits == 0 || name.contains('_') || (is_constant && digits <= 2);
    name.len() > 1 && is_name(name) && has_words && has_plausible_digits
}

/// Returns the length of the slot that `opener` starts at the beginning of `rest`, if its content is readable.
fn bracketed_length(rest: &str, opener: &str, (open, close): (u8, u8), starts_value: bool) -> Option<usize> {
    let mut depth = 0;
    let closed = rest.bytes().position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        byte == close && depth == 0
    });
    let contains_code = ["${", "#{", "$("].contains(&opener) || rest.starts_with("{{") || rest.starts_with("<%");
    let Some(end) = closed else {
        // The value may have been cut at a space or a quote inside its slot.
        let code = rest[opener.len()..].trim_start_matches(['{', ' ', '.']);
        let is_plain = code.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _-.:([/".contains(&byte));
        return (starts_value && contains_code && is_plain && is_made_of_words(code)).then_some(rest.len());
    };
    let length = end + 1 + usize::from(opener == "%(" && rest[end + 1..].starts_with('s'));
    let is_whole_value = starts_value && length == rest.len();
    let inside = &rest[opener.len()..end];

    let is_slot = if contains_code {
        let code = inside.trim_start_matches(['{', '%', '=', '-', '?', ' ', '.', '$', '!', '@', '#']);
        let first_name = code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
        // A default may follow the first name. It is checked separately.
        let starts_with_name = is_name(first_name) || first_name.len() <= 1;
        starts_with_name && (is_whole_value || (is_made_of_words(code) && is_balanced(code)))
    } else {
        // Square brackets are a slot only around a whole value, as in `[your password]`.
        (opener != "[" || is_whole_value) && is_slot_name(inside)
    };
    is_slot.then_some(length)
}

/// Whether the text between bare brackets is a name, a short expression or a few words.
fn is_slot_name(inside: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || " _-.:!()[]'\",".contains(letter);
    let has_long_number = mixes_letters_and_digits(inside) && !inside.contains(['_', '(']);
    let has_words = !inside.contains(char::is_uppercase) || percent_in_words(inside.as_bytes()) >= 60;
    inside.chars().all(is_plain) && is_made_of_words(inside) && is_balanced(inside) && has_words && !has_long_number
}
