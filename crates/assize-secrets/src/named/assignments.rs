//! Reading what follows a secret's name: an operator and a value, a default, or the next argument.

use std::ops::Range;

use super::expressions::{Start, literals};
use super::names::{Name, Strength, is_among, words};
use super::strings::{Strings, literal_at};
use super::{Form, Value, candidates, labels, settings, templates, unquoted};
use crate::Syntax;
use crate::bytes::{is_blank, is_line_end, is_quote, run_end, run_start, skip_blanks, text_before};

/// Longest first. A comparison holds a password as plainly as an assignment does.
const OPERATORS: [&str; 13] = ["===", "!==", "||=", "??=", "==", "!=", ":=", "=>", "?=", "+=", "<-", "=", ":"];
/// What may follow a name that is looked up, to give it a default.
const DEFAULT_OPERATORS: [&str; 8] = ["||", "??", "?:", "or ", ".unwrap_or", ".orElse", ".getOrElse", "| default"];
const COMPARISONS: [&str; 3] = [".equals(", ".Equals(", ".equalsIgnoreCase("];
/// Words of the functions whose two arguments are a name and its value.
#[rustfmt::skip]
const SETTERS: [&str; 18] = [
    "set", "setdefault", "setenv", "put", "putenv", "get", "getenv", "env", "environ", "fetch", "define", "add",
    "append", "insert", "header", "property", "config", "param",
];
/// Functions that start with one of these take the name of a secret, and not its value.
const GETTERS: [&str; 9] = ["get", "read", "load", "fetch", "find", "ask", "prompt", "delete", "generate"];
const LONGEST_TYPE: usize = 48;

/// A name in a text.
pub(super) struct Place<'t> {
    /// It ends where the string that holds the name does, so that no value is read past that.
    pub text: &'t str,
    pub syntax: Syntax,
    pub name: Range<usize>,
    /// Whether the name is in a longer string, as in `"Server=db;Password=tiger"`.
    pub is_in_string: bool,
}

pub(super) fn read<'t>(text: &'t str, syntax: Syntax, take: &mut impl FnMut(Name<'t>, Value)) {
    let mut strings = Strings::default();
    let mut read_to = 0;
    for range in candidates::in_text(text) {
        let word = &text[range.clone()];
        let is_field = labels::is_value_field(word);
        let name = Name::of(word);
        if name.is_none() && !is_field {
            continue;
        }
        let string = strings.around(text.as_bytes(), range.start).filter(|string| !is_last_in(text, &range, string));
        let limit = string.as_ref().map_or(text.len(), |string| string.end);
        let place = Place { text: &text[..limit], syntax, name: range.clone(), is_in_string: string.is_some() };
        // A long value may hold many names, and each of them would read the rest of it again.
        if range.end + unquoted::LONGEST_WORD < read_to {
            continue;
        }

        let values = match name {
            Some(name) => place.values(name),
            None => place.assigned().unwrap_or_default(),
        };
        let Some(end) = values.first().and_then(|value| value.lines.last()).map(|line| line.end) else { continue };
        read_to = read_to.max(end);
        if let Some(name) = name.or_else(|| labels::name_between(&text[..range.start], &text[end..])) {
            values.into_iter().for_each(|value| take(name, value));
        }
    }
}

/// Whether the name ends its string, as in `"db.password"`. Its value then comes after the string.
fn is_last_in(text: &str, name: &Range<usize>, string: &Range<usize>) -> bool {
    name.end >= string.end || (string.end - name.end == 1 && text[name.end..string.end] == *"]")
}

impl Place<'_> {
    pub fn bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }

    fn values(&self, name: Name<'_>) -> Vec<Value> {
        let found = self
            .expansion_default()
            .or_else(|| self.assigned())
            .or_else(|| self.looked_up())
            .or_else(|| self.next_argument(name))
            .or_else(|| self.call(name))
            .or_else(|| self.next_word(name));
        found.unwrap_or_default()
    }

    /// Past the quote and the square bracket that may close the name.
    fn after_name(&self) -> usize {
        run_end(self.bytes(), self.name.end, |byte| is_quote(byte) || b"\\]".contains(&byte))
    }

    fn is_quoted(&self) -> bool {
        self.bytes()[self.name.end..self.after_name()].iter().copied().any(is_quote)
    }

    /// The code before the name, its quote and the path that it ends, as in `"db.password"`.
    fn before_name(&self) -> &str {
        let near = text_before(self.text, self.name.start, 200);
        let in_path = |letter: char| letter.is_ascii_alphanumeric() || "._-:/".contains(letter);
        near.trim_end_matches(in_path).trim_end_matches(['"', '\'', '`', '\\']).trim_end()
    }

    /// `${NAME:-value}` in a shell, and `${name:value}` in Spring.
    fn expansion_default(&self) -> Option<Vec<Value>> {
        if !self.before_name().ends_with("${") {
            return None;
        }
        let default = templates::default_after(self.text, self.name.end);
        let is_expansion = matches!(self.bytes().get(self.name.end), Some(b':' | b'}' | b'-'));
        is_expansion.then(|| default.into_iter().collect())
    }

    /// `name = value`, with any operator and any type between them.
    fn assigned(&self) -> Option<Vec<Value>> {
        let bytes = self.bytes();
        let at = skip_blanks(bytes, self.after_name());
        if let Some(value) = settings::on_this_line(self, at) {
            return Some(value);
        }
        let at = self.after_type(at).unwrap_or(at);
        let rest = &bytes[at..];
        let operator = OPERATORS.iter().find(|operator| rest.starts_with(operator.as_bytes()))?;
        let is_branch = *operator == ":" && self.before_name().ends_with('?');
        if rest.starts_with(b"::") || rest.starts_with(b"://") || is_branch {
            return Some(Vec::new());
        }
        let start = at + operator.len();
        if let Some(values) = settings::on_next_lines(self, start) {
            return Some(values);
        }
        let is_tight = at == self.name.end && *operator == "=";
        let mut values: Vec<Value> = unquoted::word(self, start, is_tight).into_iter().collect();
        values.extend(literals(self.text, skip_blanks(bytes, start), Start::Value));
        Some(values)
    }

    /// Where the `=` is in `name: Type =`, `name string =`, `name[32] =` and `Name { get; set; } =`.
    fn after_type(&self, at: usize) -> Option<usize> {
        let bytes = self.bytes();
        if matches!(self.syntax, Syntax::Settings | Syntax::Shell) || self.is_quoted() {
            return None;
        }
        let near = &bytes[..bytes.len().min(at + LONGEST_TYPE)];
        let in_type = |byte: u8| byte.is_ascii_alphanumeric() || b"_.&*?|[]<>".contains(&byte) || is_blank(byte);
        let end = match bytes[at..] {
            [b':', b' ' | b'&', ..] => run_end(near, at + 1, |byte| in_type(byte) || b"';".contains(&byte)),
            [b'{', ..] => skip_blanks(near, run_end(near, at, |byte| !b"}\n".contains(&byte)) + 1),
            [b'[', ..] => run_end(near, at, in_type),
            _ => at + ["string", "As String"].iter().find(|name| near[at..].starts_with(name.as_bytes()))?.len(),
        };
        let end = skip_blanks(near, end);
        let is_operator = near.get(end) == Some(&b'=') && bytes.get(end + 1).is_none_or(|next| !b"=>".contains(next));
        // In `token: dGlnZXI=`, the sign pads a value.
        let has_value = !is_line_end(bytes, end + 1) || is_blank(bytes[end.min(bytes.len()) - 1]);
        let is_named = |byte: &u8| *byte == b'\'' && !bytes[at..end].contains(&b'&');
        (is_operator && has_value && !bytes[at..end].iter().any(is_named)).then_some(end)
    }

    /// `env.PASSWORD || "value"`, `var("PASSWORD").unwrap_or("value")`, `password.equals("value")`.
    fn looked_up(&self) -> Option<Vec<Value>> {
        let bytes = self.bytes();
        let closed = run_end(bytes, self.after_name(), |byte| byte == b')');
        let at = run_end(bytes, closed, |byte| byte.is_ascii_whitespace());
        let starts_with = |word: &&&str| bytes[at..].starts_with(word.as_bytes());
        if let Some(call) = COMPARISONS.iter().find(starts_with) {
            return Some(literals(self.text, at + call.len(), Start::Arguments(Form::Quoted)));
        }
        // Ruby's `ENV.fetch("PASSWORD") { "value" }`.
        if self.before_name().ends_with("fetch(") && bytes[at..].starts_with(b"{") {
            return Some(literals(self.text, skip_blanks(bytes, at + 1), Start::Value));
        }
        // In a sentence, `"token" or "key"` are two names.
        let is_only_named = self.is_quoted() && is_quote(bytes[closed - 1]);
        let has_default = !is_only_named && DEFAULT_OPERATORS.iter().any(|operator| starts_with(&operator));
        has_default.then(|| literals(self.text, closed, Start::Value))
    }

    /// `set("PASSWORD", "value")` and `["--password", "value"]`. In a list of fields, the next one is no value.
    fn next_argument(&self, name: Name<'_>) -> Option<Vec<Value>> {
        let bytes = self.bytes();
        let comma = skip_blanks(bytes, self.after_name());
        if !self.is_quoted() || bytes.get(comma) != Some(&b',') {
            return None;
        }
        let start = run_end(bytes, comma + 1, |byte| byte.is_ascii_whitespace());
        let next = literal_at(bytes, start);
        let is_last = next.as_ref().is_some_and(|next| {
            let after = run_end(bytes, next.end, |byte| byte.is_ascii_whitespace() || byte == b',');
            matches!(bytes.get(after), Some(b')' | b'.'))
        });
        let callee = self.before_name().strip_suffix('(').map(|before| {
            &before[run_start(before.as_bytes(), before.len(), |byte| byte.is_ascii_alphanumeric() || byte == b'_')..]
        });
        let is_setter = callee.is_some_and(|callee| words(callee).any(|word| is_among(word, &SETTERS)));
        let is_variable = !name.text.contains(|letter: char| letter.is_ascii_lowercase());
        let is_flag = name.text.starts_with("--") && next.is_some_and(|next| bytes[next.content.start] != b'-');

        let is_value = is_flag || is_setter || (callee.is_some() && is_last && is_variable);
        Some(literals(self.text, start, Start::Arguments(if is_value { Form::Quoted } else { Form::Nearby })))
    }

    /// `setPassword("value")`.
    fn call(&self, name: Name<'_>) -> Option<Vec<Value>> {
        if self.bytes().get(self.name.end) != Some(&b'(') {
            return None;
        }
        let first_word = words(name.text).next()?;
        let is_setter = is_among(first_word, &["set", "with"]) || self.bytes()[..self.name.start].ends_with(b".");
        let takes_value = (is_setter || name.is_password()) && !is_among(first_word, &GETTERS);
        let start = run_end(self.bytes(), self.name.end + 1, |byte| byte.is_ascii_whitespace());
        let is_only_argument = literal_at(self.bytes(), start).is_some_and(|literal| {
            matches!(self.bytes().get(skip_blanks(self.bytes(), literal.end)), Some(b')' | b'.' | b'\n' | b'\r'))
        });
        let form = if takes_value && is_only_argument { Form::Quoted } else { Form::Nearby };
        Some(literals(self.text, start, Start::Arguments(form)))
    }

    /// `--password value`, `ENV PASSWORD value`, `Bearer value`, and SQL's `PASSWORD 'value'`.
    fn next_word(&self, name: Name<'_>) -> Option<Vec<Value>> {
        let bytes = self.bytes();
        let mut start = skip_blanks(bytes, self.after_name());
        if start == self.after_name() {
            return None;
        }
        let is_flag = name.text.starts_with('-') && name.text.len() > 2;
        if is_flag && matches!(bytes[start..], [b'\\', b'\n' | b'\r', ..]) {
            start = run_end(bytes, start + 1, |byte| byte.is_ascii_whitespace());
        }
        if let Some(literal) = literal_at(bytes, start) {
            // `pass` and `token` are also words of a sentence, and in a manual a word in backquotes is a name.
            let is_plain_word = name.text.bytes().all(|byte| byte.is_ascii_lowercase());
            let is_name = name.strength == Strength::Strong || (name.strength == Strength::Weak && !is_plain_word);
            let is_value = is_name && bytes[start] != b'`';
            return Some(vec![literal.into_value(bytes, if is_value { Form::Quoted } else { Form::Nearby })]);
        }
        let value = if is_flag || name.text == "Bearer" {
            unquoted::argument(self, start)
        } else {
            settings::after_keyword(self, start)
        };
        Some(value.into_iter().collect())
    }
}
