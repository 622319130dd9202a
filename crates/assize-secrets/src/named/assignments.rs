//! Reading what follows a secret's name: an operator and a value, or the next word.

use std::ops::Range;

use super::expressions::{Start, literals};
use super::names::{Name, Strength};
use super::strings::{Strings, literal_at};
use super::{Form, Value, candidates, labels, nearby, settings, templates, unquoted};
use crate::Syntax;
use crate::bytes::{is_blank, is_line_end, is_quote, run_end, skip_blanks, text_before};

/// Longest first. A comparison holds a password as plainly as an assignment does.
const OPERATORS: [&str; 13] = ["===", "!==", "||=", "??=", "==", "!=", ":=", "=>", "?=", "+=", "<-", "=", ":"];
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
        if let Some(name) = name.filter(|name| name.strength == Strength::Strong && !place.has_found(&values)) {
            nearby::words(text, &range, syntax).into_iter().for_each(|value| take(name, value));
        }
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
            .or_else(|| self.login(name))
            .or_else(|| self.in_braces())
            .or_else(|| self.compared_with())
            .or_else(|| self.assigned())
            .or_else(|| self.looked_up())
            .or_else(|| self.next_argument(name))
            .or_else(|| self.call(name))
            .or_else(|| self.next_word(name));
        found.unwrap_or_default()
    }

    /// Whether the name's value is among `values`. In `user, password = "a", "b"`, the first literal is another's.
    fn has_found(&self, values: &[Value]) -> bool {
        let is_unpacked = self.before_name().ends_with(',') && self.text[self.name.end..].starts_with(" = ");
        !is_unpacked && values.iter().any(|value| matches!(value.form, Form::Quoted | Form::Unquoted))
    }

    /// Past the quote and the square bracket that may close the name.
    pub fn after_name(&self) -> usize {
        run_end(self.bytes(), self.name.end, |byte| is_quote(byte) || b"\\]".contains(&byte))
    }

    pub fn is_quoted(&self) -> bool {
        self.bytes()[self.name.end..self.after_name()].iter().copied().any(is_quote)
    }

    /// The code before the name, its quote and the path that it ends, as in `"db.password"`.
    pub fn before_name(&self) -> &str {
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

    /// `--password value`, `ENV PASSWORD value`, `Bearer value`, and SQL's `PASSWORD 'value'`.
    fn next_word(&self, name: Name<'_>) -> Option<Vec<Value>> {
        let bytes = self.bytes();
        let mut start = skip_blanks(bytes, self.after_name());
        let is_flag = name.text.starts_with('-') && name.text.len() > 2;
        // YAML lists a command's words on lines of their own.
        let next_item = run_end(bytes, start, |byte| byte.is_ascii_whitespace());
        if is_flag && self.syntax == Syntax::Settings && next_item > start && bytes[next_item..].starts_with(b"- ") {
            start = next_item + "- ".len();
        }
        if start == self.after_name() {
            return None;
        }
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
