//! Reads the value for a secret's name in a call: an argument, a default, or the other side of a comparison.

use super::expressions::{Start, literals};
use super::names::{Name, is_one_of, strip_ending, words};
use super::site::NameSite;
use super::strings::{Literal, literal_at};
use super::value::{Form, Value};
use crate::bytes::{is_blank, is_quote, run_end, run_start, skip_blanks, text_before};

/// The operators and methods that give a default to a setting that was looked up.
const DEFAULT_OPERATORS: [&str; 8] = ["||", "??", "?:", "or ", ".unwrap_or", ".orElse", ".getOrElse", "| default"];
const COMPARISONS: [&str; 3] = [".equals(", ".Equals(", ".equalsIgnoreCase("];
/// Words in the names of functions whose two arguments are a name and its value.
#[rustfmt::skip]
const SETTERS: [&str; 18] = [
    "set", "setdefault", "setenv", "put", "putenv", "get", "getenv", "env", "environ", "fetch", "define", "add",
    "append", "insert", "header", "property", "config", "param",
];
/// A function that starts with one of these words takes the name of a secret, not its value.
const GETTERS: [&str; 9] = ["get", "read", "load", "fetch", "find", "ask", "prompt", "delete", "generate"];

impl NameSite<'_> {
    /// Reads `auth=("user", "password")` and `SetBasicAuth("user", "password")`.
    pub fn login(&self, name: Name<'_>) -> Option<Vec<Value>> {
        let bytes = self.bytes();
        strip_ending(name.text.as_bytes(), "auth")?;
        let open = run_end(bytes, self.name.end, |byte| is_blank(byte) || byte == b'=');
        let user = literal_after(b'(', bytes, open)?;
        let password = literal_after(b',', bytes, user.end)?;
        (bytes.get(password.end) == Some(&b')')).then(|| vec![password.into_value(bytes, Form::Quoted)])
    }

    /// Reads `password{"value"}` in C++, and `apiKey={"value"}` in JSX.
    pub fn in_braces(&self) -> Option<Vec<Value>> {
        let bytes = self.bytes();
        let open = run_end(bytes, self.name.end, |byte| byte == b'=');
        let literal = literal_after(b'{', bytes, open)?;
        (bytes.get(literal.end) == Some(&b'}')).then(|| vec![literal.into_value(bytes, Form::Quoted)])
    }

    /// Reads `"value".equals(password)`.
    pub fn compared_with(&self) -> Option<Vec<Value>> {
        let before = text_before(self.text, self.name.start, 200);
        let (call, rest) =
            COMPARISONS.iter().find_map(|call| Some((call, before.strip_suffix(call)?.strip_suffix('"')?)))?;
        let (_, value) = rest.rsplit_once('"').filter(|(_, value)| !value.contains('\n'))?;
        let end = self.name.start - call.len() - 1;
        Some(vec![Value::on_one_line(end - value.len()..end, Form::Quoted)])
    }

    /// Reads `env.PASSWORD || "value"`, `var("PASSWORD").unwrap_or("value")` and `password.equals("value")`.
    pub fn looked_up(&self) -> Option<Vec<Value>> {
        let bytes = self.bytes();
        let closed = run_end(bytes, self.after_name(), |byte| byte == b')');
        let at = run_end(bytes, closed, |byte| byte.is_ascii_whitespace());
        let starts_with = |word: &&&str| bytes[at..].starts_with(word.as_bytes());
        if let Some(call) = COMPARISONS.iter().find(starts_with) {
            return Some(literals(self.text, at + call.len(), Start::Arguments(Form::Quoted)));
        }
        // Ruby gives the default in a block: `ENV.fetch("PASSWORD") { "value" }`.
        if self.before_name().ends_with("fetch(") && bytes[at..].starts_with(b"{") {
            return Some(literals(self.text, skip_blanks(bytes, at + 1), Start::Value));
        }
        // In a sentence, `"token" or "key"` are two names.
        let is_only_named = self.is_quoted() && is_quote(bytes[closed - 1]);
        let has_default = !is_only_named && DEFAULT_OPERATORS.iter().any(|operator| starts_with(&operator));
        has_default.then(|| literals(self.text, closed, Start::Value))
    }

    /// Reads `set("PASSWORD", "value")` and `["--password", "value"]`.
    /// In a list of field names, the next item is no value.
    pub fn next_argument(&self, name: Name<'_>) -> Option<Vec<Value>> {
        let bytes = self.bytes();
        let comma = skip_blanks(bytes, self.after_name());
        let is_set_symbol = self.text[..self.name.start].ends_with("set :");
        if !(self.is_quoted() || is_set_symbol) || bytes.get(comma) != Some(&b',') {
            return None;
        }
        let start = run_end(bytes, comma + 1, |byte| byte.is_ascii_whitespace());
        let next = literal_at(bytes, start);
        let is_last = next.as_ref().is_some_and(|next| {
            let after = run_end(bytes, next.end, |byte| byte.is_ascii_whitespace() || byte == b',');
            matches!(bytes.get(after), Some(b')' | b'.'))
        });
        let callee = self.before_name().strip_suffix('(').map(trailing_name);
        let is_setter = callee.is_some_and(is_setter);
        let is_variable = !name.text.contains(|letter: char| letter.is_ascii_lowercase());
        let is_flag = name.text.starts_with("--") && next.is_some_and(|next| bytes[next.content.start] != b'-');

        let is_value = is_flag || is_setter || is_set_symbol || (callee.is_some() && is_last && is_variable);
        Some(literals(self.text, start, Start::Arguments(if is_value { Form::Quoted } else { Form::Nearby })))
    }

    /// Reads `setPassword("value")`.
    pub fn call(&self, name: Name<'_>) -> Option<Vec<Value>> {
        if self.bytes().get(self.name.end) != Some(&b'(') {
            return None;
        }
        let first_word = words(name.text).next()?;
        let is_setter = is_one_of(first_word, &["set", "with"]) || self.bytes()[..self.name.start].ends_with(b".");
        let takes_value = (is_setter || name.is_password()) && !is_one_of(first_word, &GETTERS);
        let start = run_end(self.bytes(), self.name.end + 1, |byte| byte.is_ascii_whitespace());
        let is_only_argument = literal_at(self.bytes(), start).is_some_and(|literal| {
            matches!(self.bytes().get(skip_blanks(self.bytes(), literal.end)), Some(b')' | b'.' | b'\n' | b'\r'))
        });
        let form = if takes_value && is_only_argument { Form::Quoted } else { Form::Nearby };
        Some(literals(self.text, start, Start::Arguments(form)))
    }
}

/// Returns the dotted name at the end of `code`, such as `os.getenv`.
fn trailing_name(code: &str) -> &str {
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_.".contains(&byte);
    &code[run_start(code.as_bytes(), code.len(), in_name)..]
}

/// Returns the literal after `punctuation`, if `punctuation` is the byte at `at`.
fn literal_after(punctuation: u8, bytes: &[u8], at: usize) -> Option<Literal> {
    if bytes.get(at) != Some(&punctuation) {
        return None;
    }
    literal_at(bytes, skip_blanks(bytes, at + 1))
}

/// Whether `callee` takes a name and a value. Its last part decides, except for Go's `flag.String` and the like.
fn is_setter(callee: &str) -> bool {
    let own_name = callee.rsplit('.').next().unwrap_or_default();
    callee.starts_with("flag.") || words(own_name).any(|word| is_one_of(word, &SETTERS))
}
