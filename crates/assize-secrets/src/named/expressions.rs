//! The literals in the code that follows a secret's name: its value, its default, and those that only stand nearby.

use super::names::{is_among, words};
use super::strings::literal_at;
use super::{Form, Value};
use crate::bytes::{is_quote, run_end, run_start, text_before};

/// How far an expression is read in search of its next literal.
const REACH: usize = 300;
const MOST_LITERALS: usize = 200;
/// After so many literals that are not the value, none will be.
const MOST_NEARBY: usize = 4;

/// What comes before the value that is used when another is missing.
const BEFORE_A_DEFAULT: [&str; 14] = [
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
const DEFAULTS: [&str; 4] = ["default", "or", "else", "coalesce"];
/// The last words of the functions that turn a literal into another type, such as `Buffer.from`.
#[rustfmt::skip]
const CONVERSIONS: [&str; 16] = [
    "from", "new", "some", "of", "byte", "bytes", "bytearray", "fromhex", "str", "string", "encode", "b64decode",
    "field", "spec", "sensitive", "secret",
];
/// Words of the functions that look a setting up, and take its default as the next argument.
const LOOKUPS: [&str; 8] = ["env", "getenv", "environ", "get", "fetch", "property", "config", "setdefault"];

/// Where the reading starts, which decides what a literal right there is, and what ends the expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    /// After `=`. A comma ends it.
    Value,
    /// After a name in a call's arguments. The first literal is taken in this form, and the closing bracket ends it.
    Arguments(Form),
}

pub(super) fn literals(text: &str, from: usize, start: Start) -> Vec<Value> {
    let bytes = text.as_bytes();
    let mut values: Vec<Value> = Vec::new();
    // Where each open bracket is.
    let mut brackets: Vec<usize> = Vec::new();
    let (mut at, mut after_literal) = (from, from);
    let mut nearby = 0;
    while at < bytes.len() && at - after_literal < REACH && values.len() < MOST_LITERALS && nearby < MOST_NEARBY {
        let is_word_start = at == from || !bytes[at - 1].is_ascii_alphanumeric();
        if let Some(literal) = literal_at(bytes, at).filter(|_| is_word_start || is_quote(bytes[at])) {
            let gap = text[after_literal..at].trim();
            let form = match (values.last(), start) {
                (None, Start::Value) if gap.trim_matches(['(', '[']).is_empty() => Form::Quoted,
                (None, Start::Arguments(form)) if gap.is_empty() => form,
                (last, _) => form_after(text, at, gap, last.map(|value| value.form), &brackets),
            };
            (at, after_literal) = (literal.end, literal.end);
            values.push(literal.into_value(bytes, form));
            nearby += usize::from(form == Form::Nearby);
            continue;
        }
        let is_nested = !brackets.is_empty() || start != Start::Value;
        match bytes[at..] {
            [b'(' | b'[', ..] => brackets.push(at),
            [b')' | b']', ..] if brackets.pop().is_none() => break,
            [b',', ..] if !is_nested => break,
            [b'\n', ..] if !is_nested && !goes_on(text, at) => break,
            [b'{' | b'}' | b';' | b'#' | b'"' | b'\'' | b'`', ..] | [b'/', b'/' | b'*', ..] => break,
            _ => {}
        }
        at += 1;
    }
    values
}

/// What the literal at `at` is. `gap` is the code since the last literal, whose form is `last`.
fn form_after(text: &str, at: usize, gap: &str, last: Option<Form>, brackets: &[usize]) -> Form {
    let bytes = text.as_bytes();
    let before = text_before(text, at, REACH).trim_end().trim_end_matches('\\').trim_end();
    let callee = brackets.last().map(|open| {
        let end = run_start(bytes, *open, |byte| byte == b'!');
        &text[run_start(bytes, end, |byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))..end]
    });
    let callee = callee.unwrap_or_default();
    let ends_in = |list: &[&str]| words(callee).next_back().is_some_and(|word| is_among(word, list));
    let is_lookup = words(callee).any(|word| is_among(word, &LOOKUPS));
    let is_in_list = brackets.last().is_some_and(|open| bytes[*open] == b'[');

    let is_value = match gap {
        // Literals that are joined or listed are all of one kind.
        "" | "+" | "\\" => last == Some(Form::Quoted),
        "," if is_in_list => last == Some(Form::Quoted),
        "," => is_lookup,
        _ if before.ends_with('(') => ends_in(&DEFAULTS) || (ends_in(&CONVERSIONS) && last.is_none() && !is_lookup),
        _ => BEFORE_A_DEFAULT.iter().any(|ending| before.ends_with(ending)),
    };
    if is_value { Form::Quoted } else { Form::Nearby }
}

/// Whether the expression goes on after the line break at `at`.
fn goes_on(text: &str, at: usize) -> bool {
    let before = text_before(text, at, 16).trim_end();
    let next = &text.as_bytes()[run_end(text.as_bytes(), at, |byte| byte.is_ascii_whitespace())..];
    ["||", "??", "+", "\\"].iter().any(|operator| before.ends_with(operator))
        || ["||", "??", "? ", ": ", "."].iter().any(|operator| next.starts_with(operator.as_bytes()))
}
