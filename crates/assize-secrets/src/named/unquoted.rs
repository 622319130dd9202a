//! A value without quotes in the middle of a line, as in a command or a URL.

use super::assignments::Place;
use super::code::{has_operators, is_call, looks_like_code};
use super::strings::literal_at;
use super::{Form, Value};
use crate::bytes::{is_line_end, is_quote, run_end, skip_blanks};
use crate::{Syntax, looks};

/// In a longer run without a space, such as minified code, only the letters and digits at its start are read.
pub(super) const LONGEST_WORD: usize = 256;

/// The word after an operator, anywhere in a line. `is_tight` says that it is written `name=value`.
pub(super) fn word(place: &Place<'_>, after_operator: usize, is_tight: bool) -> Option<Value> {
    let bytes = place.bytes();
    let mut start = skip_blanks(bytes, after_operator);
    let is_tight = is_tight && start == after_operator;
    if place.syntax == Syntax::Shell
        && after_operator == place.name.end + 1
        && !is_tight
        && bytes[place.name.end] == b'='
    {
        // `PASSWORD= command` sets nothing.
        return None;
    }
    if literal_at(bytes, start).is_some() {
        return None;
    }
    let scheme =
        ["Bearer ", "Basic ", "Token ", "token "].into_iter().find(|it| bytes[start..].starts_with(it.as_bytes()));
    start += scheme.map_or(0, str::len);
    let range = start..word_end(place, start, is_tight);
    let value = &place.text[range.clone()];

    let name = &place.text[place.name.clone()];
    let is_variable = is_tight && !name.contains(|letter: char| letter.is_ascii_lowercase());
    let is_passed_on = matches!(bytes.get(range.end), Some(b',' | b')' | b'(' | b'['));
    let is_last = is_line_end(bytes, range.end) || place.syntax == Syntax::Settings;
    let is_literal = match place.syntax {
        _ if scheme.is_some() || name.starts_with('-') => true,
        Syntax::Shell | Syntax::Settings if is_tight => !is_call(value) && !is_passed_on,
        Syntax::Shell | Syntax::Settings | Syntax::Prose if is_last => !looks_like_code(value),
        _ if is_tight && (place.is_in_string || is_variable) => {
            let statement = value.split(';').next().unwrap_or_default();
            !is_passed_on && !looks_like_code(statement) && !has_operators(value)
        }
        _ => false,
    };
    Some(Value::on_one_line(range, if is_literal { Form::Unquoted } else { Form::MaybeCode }))
}

/// Where the word at `start` ends. Punctuation at its end belongs to what is around it.
fn word_end(place: &Place<'_>, start: usize, is_tight: bool) -> usize {
    let bytes = place.bytes();
    let near = &bytes[..bytes.len().min(start + LONGEST_WORD)];
    let is_script = matches!(place.syntax, Syntax::Shell | Syntax::Settings);
    let stops = |byte: u8| byte.is_ascii_whitespace() || is_quote(byte) || (byte == b'\\' && !is_script);
    let mut end = run_end(near, start, |byte| !stops(byte));
    if end - start == LONGEST_WORD {
        let body = run_end(bytes, start, |byte| byte.is_ascii_alphanumeric() || b"_-+/.~%".contains(&byte));
        return run_end(bytes, body, |byte| byte == b'=');
    }
    if is_tight && let Some(separator) = (start..end).find(|at| starts_next_setting(place, *at)) {
        end = separator;
    }
    let count = |byte: u8, end: usize| bytes[start..end].iter().filter(|other| **other == byte).count();
    while end > start {
        let is_outside = match bytes[end - 1] {
            b',' | b';' | b'&' | b'\\' => true,
            b')' => count(b')', end) > count(b'(', end),
            b']' => count(b']', end) > count(b'[', end),
            b'}' => count(b'}', end) > count(b'{', end),
            _ => false,
        };
        if !is_outside {
            break;
        }
        end -= 1;
    }
    end
}

/// Whether a separator and a name stand at `at`, as in a URL, a connection string or minified code.
fn starts_next_setting(place: &Place<'_>, at: usize) -> bool {
    const LONGEST_NAME: usize = 40;
    let bytes = place.bytes();
    if !b";&,".contains(&bytes[at]) {
        return false;
    }
    let near = &bytes[..bytes.len().min(at + LONGEST_NAME)];
    let name_end = run_end(near, at + 1, |byte| byte.is_ascii_alphanumeric() || b"_-. ".contains(&byte));
    let name = &place.text[at + 1..name_end];
    near.get(name_end) == Some(&b'=') && name.len() > 1 && name.split(' ').all(looks::is_name)
}

/// The word after a flag.
pub(super) fn argument(place: &Place<'_>, start: usize) -> Option<Value> {
    let range = start..word_end(place, start, false);
    let value = &place.text[range.clone()];
    let is_next_flag = value.strip_prefix('-').is_some_and(|rest| looks::is_name(rest.trim_start_matches('-')));
    let is_prose = value.len() < 4 && place.syntax != Syntax::Shell;
    let is_operator = !value.contains(char::is_alphanumeric);
    (!is_next_flag && !is_prose && !is_operator).then(|| Value::on_one_line(range, Form::Unquoted))
}
