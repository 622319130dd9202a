//! Reads an unquoted value in the middle of a line, as in a command or a URL.

use std::ops::Range;

use super::code::{has_operators, is_call, looks_like_code};
use super::site::NameSite;
use super::strings::literal_at;
use super::value::{Form, Value};
use crate::bytes::{is_line_end, is_quote, run_end, skip_blanks};
use crate::{Syntax, looks};

/// In a longer run without a space, such as minified code, only the letters and digits at its start are read.
pub(super) const MAX_WORD_LEN: usize = 256;

/// Reads the word after an operator. `is_tight` is true if the operator is an `=` with no space before it.
pub(super) fn word(site: &NameSite<'_>, after_operator: usize, is_tight: bool) -> Option<Value> {
    let bytes = site.bytes();
    let mut start = skip_blanks(bytes, after_operator);
    let is_tight = is_tight && start == after_operator;
    if site.syntax == Syntax::Shell && after_operator == site.name.end + 1 && !is_tight && bytes[site.name.end] == b'='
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
    let range = start..word_end(site, start, is_tight);
    let is_literal = scheme.is_some() || is_literal(site, &range, is_tight);
    Some(Value::on_one_line(range, if is_literal { Form::Unquoted } else { Form::MaybeCode }))
}

/// Whether the unquoted word at `range` is a literal, and not code.
fn is_literal(site: &NameSite<'_>, range: &Range<usize>, is_tight: bool) -> bool {
    let bytes = site.bytes();
    let value = &site.text[range.clone()];
    let name = &site.text[site.name.clone()];
    if name.starts_with('-') {
        return true;
    }
    let is_script = matches!(site.syntax, Syntax::Shell | Syntax::Settings);
    let is_in_expression = matches!(bytes.get(range.end), Some(b',' | b')' | b'(' | b'['));
    if is_script && is_tight {
        return !is_call(value) && !is_in_expression;
    }
    let is_last = is_line_end(bytes, range.end) || site.syntax == Syntax::Settings;
    if is_last && (is_script || site.syntax == Syntax::Prose) {
        return !looks_like_code(value);
    }
    let is_variable = !name.contains(|letter: char| letter.is_ascii_lowercase());
    if is_tight && (site.is_in_string || is_variable) {
        let statement = value.split(';').next().unwrap_or_default();
        return !is_in_expression && !looks_like_code(statement) && !has_operators(value);
    }
    false
}

/// Returns the end of the word at `start`. Trailing punctuation belongs to the surrounding code, and is left out.
fn word_end(site: &NameSite<'_>, start: usize, is_tight: bool) -> usize {
    let bytes = site.bytes();
    let window = &bytes[..bytes.len().min(start + MAX_WORD_LEN)];
    let is_script = matches!(site.syntax, Syntax::Shell | Syntax::Settings);
    let stops = |byte: u8| byte.is_ascii_whitespace() || is_quote(byte) || (byte == b'\\' && !is_script);
    let mut end = run_end(window, start, |byte| !stops(byte));
    if end - start == MAX_WORD_LEN {
        let body = run_end(bytes, start, |byte| byte.is_ascii_alphanumeric() || b"_-+/.~%".contains(&byte));
        return run_end(bytes, body, |byte| byte == b'=');
    }
    if is_tight && let Some(separator) = (start..end).find(|at| starts_next_setting(site, *at)) {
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

/// Whether a separator and another `name=` start at `at`, as in a URL, a connection string or minified code.
fn starts_next_setting(site: &NameSite<'_>, at: usize) -> bool {
    const MAX_NAME_LEN: usize = 40;
    let bytes = site.bytes();
    if !b";&,".contains(&bytes[at]) {
        return false;
    }
    let window = &bytes[..bytes.len().min(at + MAX_NAME_LEN)];
    let name_end = run_end(window, at + 1, |byte| byte.is_ascii_alphanumeric() || b"_-. ".contains(&byte));
    let name = &site.text[at + 1..name_end];
    window.get(name_end) == Some(&b'=') && name.len() > 1 && name.split(' ').all(looks::is_name)
}

/// Reads the word after a flag.
pub(super) fn argument(site: &NameSite<'_>, start: usize) -> Option<Value> {
    let range = start..word_end(site, start, false);
    let value = &site.text[range.clone()];
    let is_next_flag = value.strip_prefix('-').is_some_and(|rest| looks::is_name(rest.trim_start_matches('-')));
    let is_prose = value.len() < 4 && site.syntax != Syntax::Shell;
    let is_operator = !value.contains(char::is_alphanumeric);
    (!is_next_flag && !is_prose && !is_operator).then(|| Value::on_one_line(range, Form::Unquoted))
}
