//! Reads the default values inside templates, such as `${NAME:-default}` and `{{ name or "default" }}`.

use std::ops::Range;

use super::expressions::{Start, literals};
use super::value::{Form, Value};
use crate::bytes::{is_quote, run_end};
use crate::looks::MAX_TEMPLATE_LEN;

/// Returns the defaults inside the template at `value`.
pub(super) fn defaults_in(text: &str, value: Range<usize>) -> Vec<Value> {
    let written = &text[value.clone()];
    let text = &text[..value.end];
    let mut defaults = Vec::new();
    if written.len() > MAX_TEMPLATE_LEN {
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

/// Reads the default that follows a name inside `${…}`.
pub(super) fn default_after(text: &str, name_end: usize) -> Option<Value> {
    let start = match text.as_bytes()[name_end..] {
        [b':', b'?' | b'+' | b' ', ..] => return None,
        [b':', digit, b':' | b'}', ..] if digit.is_ascii_digit() => return None,
        [b':', b'-' | b'=', ..] => name_end + 2,
        [b':' | b'-' | b'=', ..] => name_end + 1,
        _ => return None,
    };
    let window = &text.as_bytes()[start..text.len().min(start + MAX_TEMPLATE_LEN)];
    let mut depth = 1;
    let length = window.iter().take_while(|byte| !b"\r\n".contains(byte)).position(|byte| {
        depth += i32::from(*byte == b'{') - i32::from(*byte == b'}');
        depth == 0
    })?;
    let is_quoted = length >= 2 && is_quote(window[0]) && window[length - 1] == window[0];
    let quote = usize::from(is_quoted);
    Some(Value::on_one_line(start + quote..start + length - quote, Form::Unquoted))
}
