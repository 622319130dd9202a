//! Reads what follows a secret's name: an operator and a value, or the next word.

use std::ops::Range;

use super::expressions::{Start, literals};
use super::names::{Name, Strength};
use super::site::NameSite;
use super::strings::{StringFinder, literal_at};
use super::value::{Form, Value};
use super::{candidates, defaults, labels, nearby, settings, unquoted};
use crate::Syntax;
use crate::bytes::{is_blank, is_line_end, run_end, skip_blanks};

/// Sorted longest first. Comparisons are included, since they reveal a password just as an assignment does.
const OPERATORS: [&str; 13] = ["===", "!==", "||=", "??=", "==", "!=", ":=", "=>", "?=", "+=", "<-", "=", ":"];
const MAX_TYPE_LEN: usize = 48;

/// Calls `on_value` with each secret's name in `text` and each value that was found for it.
pub(super) fn read<'t>(text: &'t str, syntax: Syntax, on_value: &mut impl FnMut(Name<'t>, Value)) {
    let mut strings = StringFinder::default();
    let mut read_to = 0;
    for range in candidates::in_text(text) {
        let word = &text[range.clone()];
        let is_field = labels::is_value_field(word);
        let name = Name::of(word);
        if name.is_none() && !is_field {
            continue;
        }
        let string = strings.around(text.as_bytes(), range.start).filter(|string| !ends_string(text, &range, string));
        let limit = string.as_ref().map_or(text.len(), |string| string.end);
        let site = NameSite { text: &text[..limit], syntax, name: range.clone(), is_in_string: string.is_some() };
        // A long value may contain many names. Skipping them avoids reading the rest of the value again for each.
        if range.end + unquoted::MAX_WORD_LEN < read_to {
            continue;
        }

        let values = match name {
            Some(name) => site.values(name),
            None => site.assigned().unwrap_or_default(),
        };
        if let Some(name) = name
            && name.strength == Strength::Strong
            && !site.includes_own_value(&values)
        {
            for value in nearby::words(text, &range, syntax) {
                on_value(name, value);
            }
        }
        let Some(end) = values.first().and_then(|value| value.lines.last()).map(|line| line.end) else { continue };
        read_to = read_to.max(end);
        if let Some(name) = name.or_else(|| labels::name_between(&text[..range.start], &text[end..])) {
            for value in values {
                on_value(name, value);
            }
        }
    }
}

/// Whether the name ends its string, as in `"db.password"`. Its value then comes after the string.
fn ends_string(text: &str, name: &Range<usize>, string: &Range<usize>) -> bool {
    name.end >= string.end || (string.end - name.end == 1 && text[name.end..string.end] == *"]")
}

impl NameSite<'_> {
    /// Tries each way of giving a name a value, and returns the values of the first that applies.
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

    /// Whether `values` includes this name's value.
    /// In `user, password = "a", "b"`, the first literal belongs to `user`.
    fn includes_own_value(&self, values: &[Value]) -> bool {
        let is_unpacked = self.before_name().ends_with(',') && self.text[self.name.end..].starts_with(" = ");
        !is_unpacked && values.iter().any(|value| matches!(value.form, Form::Quoted | Form::Unquoted))
    }

    /// Reads the default in a shell's `${NAME:-value}` or Spring's `${name:value}`.
    fn expansion_default(&self) -> Option<Vec<Value>> {
        if !self.before_name().ends_with("${") {
            return None;
        }
        let default = defaults::default_after(self.text, self.name.end);
        let is_expansion = matches!(self.bytes().get(self.name.end), Some(b':' | b'}' | b'-'));
        is_expansion.then(|| default.into_iter().collect())
    }

    /// Reads `name = value`, with any of the [`OPERATORS`] and an optional type annotation.
    fn assigned(&self) -> Option<Vec<Value>> {
        let bytes = self.bytes();
        let at = skip_blanks(bytes, self.after_name());
        if let Some(value) = settings::on_this_line(self, at) {
            return Some(value);
        }
        let at = self.after_type(at).unwrap_or(at);
        let rest = &bytes[at..];
        let operator = OPERATORS.iter().find(|operator| rest.starts_with(operator.as_bytes()))?;
        let is_ternary = *operator == ":" && self.before_name().ends_with('?');
        if rest.starts_with(b"::") || rest.starts_with(b"://") || is_ternary {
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

    /// Finds the `=` after a type, as in `name: Type =`, `name string =`, `name[32] =` and `Name { get; set; } =`.
    fn after_type(&self, at: usize) -> Option<usize> {
        let bytes = self.bytes();
        if matches!(self.syntax, Syntax::Settings | Syntax::Shell) || self.is_quoted() {
            return None;
        }
        let window = &bytes[..bytes.len().min(at + MAX_TYPE_LEN)];
        let in_type = |byte: u8| byte.is_ascii_alphanumeric() || b"_.&*?|[]<>".contains(&byte) || is_blank(byte);
        let end = match bytes[at..] {
            [b':', b' ' | b'&', ..] => run_end(window, at + 1, |byte| in_type(byte) || b"';".contains(&byte)),
            [b'{', ..] => skip_blanks(window, run_end(window, at, |byte| !b"}\n".contains(&byte)) + 1),
            [b'[', ..] => run_end(window, at, in_type),
            _ => at + ["string", "As String"].iter().find(|name| window[at..].starts_with(name.as_bytes()))?.len(),
        };
        let end = skip_blanks(window, end);
        let is_operator = window.get(end) == Some(&b'=') && bytes.get(end + 1).is_none_or(|next| !b"=>".contains(next));
        // In `token: dGlnZXI=`, the `=` is base64 padding.
        let has_value = !is_line_end(bytes, end + 1) || is_blank(bytes[end.min(bytes.len()) - 1]);
        if !is_operator || !has_value {
            return None;
        }
        // An apostrophe belongs in a type only as a lifetime, as in `&'static str`.
        let annotation = &bytes[at..end];
        let has_quote = annotation.contains(&b'\'') && !annotation.contains(&b'&');
        if has_quote { None } else { Some(end) }
    }

    /// Reads `--password value`, `ENV PASSWORD value`, `Bearer value`, and SQL's `PASSWORD 'value'`.
    fn next_word(&self, name: Name<'_>) -> Option<Vec<Value>> {
        let bytes = self.bytes();
        let mut start = skip_blanks(bytes, self.after_name());
        let is_flag = name.text.starts_with('-') && name.text.len() > 2;
        // YAML may list each argument of a command on its own line.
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
            // `pass` and `token` are also ordinary words, and manuals put names, not values, in backquotes.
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
