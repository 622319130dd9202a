//! Reads the literals in the expression after a secret's name: its value, its default, and any others nearby.

use super::names::{is_one_of, words};
use super::strings::literal_at;
use super::value::{Form, Value};
use crate::bytes::{is_quote, run_end, run_start, text_before};

/// How many bytes of an expression are searched for its next literal.
const MAX_DISTANCE: usize = 300;
const MAX_LITERALS: usize = 200;
/// The search stops after this many literals that are not the value.
const MAX_NEARBY: usize = 4;

/// The code that comes right before a default value.
const DEFAULT_MARKERS: [&str; 14] = [
    " default",
    "SecureString",
    "||",
    "??",
    "?:",
    " ?",
    " :",
    " or",
    " else",
    "|_|",
    "default=",
    "default =",
    "default:",
    "defaultValue:",
];
/// The last words of the functions that take a default, such as `unwrap_or`.
const DEFAULT_FUNCTIONS: [&str; 4] = ["default", "or", "else", "coalesce"];
/// The last words of the functions that turn a literal into another type, such as `Buffer.from`.
#[rustfmt::skip]
const CONVERSIONS: [&str; 16] = [
    "from", "new", "some", "of", "byte", "bytes", "bytearray", "fromhex", "str", "string", "encode", "b64decode",
    "field", "spec", "sensitive", "secret",
];
/// Words in the names of functions that look up a setting and take its default as the next argument.
const LOOKUPS: [&str; 8] = ["env", "getenv", "environ", "get", "fetch", "property", "config", "setdefault"];

/// Where the expression starts. This decides the form of its first literal, and what ends the expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    /// After `=`. A comma ends the expression.
    Value,
    /// Inside a call's arguments. The first literal has the given form, and the closing bracket ends the expression.
    Arguments(Form),
}

/// Returns the literals in the expression that starts at `from`.
pub(super) fn literals(text: &str, from: usize, start: Start) -> Vec<Value> {
    let bytes = text.as_bytes();
    let mut values: Vec<Value> = Vec::new();
    // The offsets of the brackets that are still open.
    let mut brackets: Vec<usize> = Vec::new();
    let mut at = from;
    let mut after_literal = from;
    let mut nearby_count = 0;
    while at < bytes.len()
        && at - after_literal < MAX_DISTANCE
        && values.len() < MAX_LITERALS
        && nearby_count < MAX_NEARBY
    {
        let is_word_start = at == from || !bytes[at - 1].is_ascii_alphanumeric();
        if (is_word_start || is_quote(bytes[at]))
            && let Some(literal) = literal_at(bytes, at)
        {
            let gap = text[after_literal..at].trim();
            let form = match (values.last(), start) {
                (None, Start::Value) if gap.trim_matches(['(', '[']).is_empty() => Form::Quoted,
                (None, Start::Arguments(form)) if gap.is_empty() => form,
                (last, _) => form_after(text, at, gap, last.map(|value| value.form), &brackets),
            };
            at = literal.end;
            after_literal = literal.end;
            values.push(literal.into_value(bytes, form));
            nearby_count += usize::from(form == Form::Nearby);
            continue;
        }
        let is_nested = !brackets.is_empty() || start != Start::Value;
        match bytes[at..] {
            [b'(' | b'[', ..] => brackets.push(at),
            [b')' | b']', ..] if brackets.pop().is_none() => break,
            [b',', ..] if !is_nested => break,
            [b'\n', ..] if !is_nested && !continues_on_next_line(text, at) => break,
            [b'{' | b'}' | b';' | b'#' | b'"' | b'\'' | b'`', ..] | [b'/', b'/' | b'*', ..] => break,
            _ => {}
        }
        at += 1;
    }
    values
}

/// Returns the form of the literal at `at`. `gap` is the code since the previous literal, whose form is `last`.
fn form_after(text: &str, at: usize, gap: &str, last: Option<Form>, brackets: &[usize]) -> Form {
    let bytes = text.as_bytes();
    let before = text_before(text, at, MAX_DISTANCE).trim_end().trim_end_matches('\\').trim_end();
    let callee = brackets.last().map(|open| {
        let end = run_start(bytes, *open, |byte| byte == b'!');
        &text[run_start(bytes, end, |byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))..end]
    });
    let callee = callee.unwrap_or_default();
    let ends_in = |list: &[&str]| words(callee).next_back().is_some_and(|word| is_one_of(word, list));
    let is_lookup = words(callee).any(|word| is_one_of(word, &LOOKUPS));
    let is_in_list = brackets.last().is_some_and(|open| bytes[*open] == b'[');

    let is_value = match gap {
        // Literals that are concatenated or listed together have the same form.
        "" | "+" | "\\" => last == Some(Form::Quoted),
        "," if is_in_list => last == Some(Form::Quoted),
        "," => is_lookup,
        _ => {
            if before.ends_with('(') {
                let is_converted = ends_in(&CONVERSIONS) && last.is_none() && !is_lookup;
                is_converted || ends_in(&DEFAULT_FUNCTIONS)
            } else {
                DEFAULT_MARKERS.iter().any(|ending| before.ends_with(ending))
            }
        }
    };
    if is_value { Form::Quoted } else { Form::Nearby }
}

/// Whether the expression continues after the line break at `at`.
fn continues_on_next_line(text: &str, at: usize) -> bool {
    let before = text_before(text, at, 16).trim_end();
    let next = &text.as_bytes()[run_end(text.as_bytes(), at, |byte| byte.is_ascii_whitespace())..];
    ["||", "??", "+", "\\"].iter().any(|operator| before.ends_with(operator))
        || ["||", "??", "? ", ": ", "."].iter().any(|operator| next.starts_with(operator.as_bytes()))
}
