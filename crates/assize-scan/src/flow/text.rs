//! The methods of [`Value`] for building strings, and what the known parts of a string say about the data in it.

use std::iter::successors;

use serde::Deserialize;

use super::value::{HOLE, Value, shortened};
use super::vulnerability::{SafeFor, Vulnerability};

/// Spring redirects when a handler returns a string that starts with this.
const SPRING_REDIRECT: &str = "redirect:";

/// The first keyword of an SQL statement or clause, and a keyword that has to follow it.
const SQL_KEYWORD_PAIRS: [(&str, &str); 12] = [
    ("select", "from"),
    ("insert", "into"),
    ("replace", "into"),
    ("merge", "into"),
    ("update", "set"),
    ("delete", "from"),
    ("drop", "table"),
    ("alter", "table"),
    ("create", "table"),
    ("truncate", "table"),
    ("from", "where"),
    ("order", "by"),
];

/// How a template marks the places of its arguments.
#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub(super) enum Placeholders {
    /// `%s`
    #[default]
    Percent,
    /// `{}`
    Braces,
}

impl Value {
    /// Returns the value's text, which is a single [`HOLE`] if nothing is known.
    fn text_with_holes(&self) -> &str {
        self.text.as_deref().unwrap_or("\u{fffc}")
    }

    /// Whether any of the value's text is known, as in `"ls " + name`.
    pub fn has_known_text(&self) -> bool {
        self.text_with_holes().chars().any(|c| c != HOLE)
    }

    /// Returns `self + right`, for strings.
    pub fn concat(&self, right: &Self) -> Self {
        let prefix = self.text_with_holes();
        // Data that follows other text cannot choose a URL's host, unless that text ends just where the host starts.
        let fixes_host = !prefix.is_empty() && !prefix.ends_with("//") && prefix != SPRING_REDIRECT;
        // Data that the program puts in quotes is text, not a number.
        let opens_quotes = prefix.trim_end_matches('%').ends_with(['\'', '"']);
        let mut whole = Self {
            taints: self.taints.clone(),
            rest_safe_for: self.rest_safe_for & right.rest_safe_for,
            text: Some(shortened(&[prefix, right.text_with_holes()].concat())),
            splices: self.as_splices(),
            line: self.line.max(right.line),
            ..Self::default()
        };
        whole.add_splices(right.as_splices().into_iter().map(|splice| splice.after(prefix)));
        whole.add_taints(right.taints.iter().cloned().map(|mut taint| {
            if fixes_host {
                taint.safe_for = taint.safe_for | SafeFor::HOST;
            }
            if opens_quotes {
                taint.may_be_number = false;
            }
            taint
        }));
        whole
    }

    /// Returns the value as a builder to append to. One whose text is not known is taken to be new.
    pub fn as_builder(&self) -> Self {
        if self.text.is_some() || self.items.is_some() {
            return self.clone();
        }
        Self { rest_safe_for: SafeFor::ALL, ..self.clone() }
    }

    /// Returns the names in this template's placeholders, such as `id` in `{id}`.
    pub fn placeholder_names(&self, style: Placeholders) -> Vec<&str> {
        let first = next_placeholder(self.text_with_holes(), style);
        let placeholders = successors(first, |(_, _, rest)| next_placeholder(rest, style));
        let keys = placeholders.filter_map(|(_, placeholder, _)| placeholder.key);
        keys.filter(|key| key.parse::<usize>().is_err()).collect()
    }

    /// Fills the placeholders of this template from `arguments`, which is a list or a record.
    pub fn format(&self, arguments: &Self, style: Placeholders) -> Self {
        let mut whole = Self { text: Some("".into()), items: None, truth: None, ..self.clone() };
        let mut rest = self.text_with_holes();
        let mut position = 0;
        while let Some((before, placeholder, after)) = next_placeholder(rest, style) {
            let key = placeholder.key.map_or_else(|| position.to_string(), str::to_owned);
            if placeholder.key.is_none() {
                position += 1;
            }
            let value = if placeholder.is_number { Self::harmless() } else { arguments.lookup(Some(&key)).flattened() };
            whole = whole.concat(&Self::literal(before)).concat(&value);
            rest = after;
        }
        whole = whole.concat(&Self::literal(rest));
        if self.exact_text().is_none() {
            // The unknown part of the template may have placeholders for the remaining arguments.
            for argument in arguments.positional_items().skip(position) {
                whole = whole.concat(&argument.flattened().sanitized(SafeFor::PERHAPS));
            }
        }
        whole
    }

    /// Whether the known text looks like HTML or like a Spring redirect, for those vulnerabilities, or else like SQL.
    pub fn is_in_language_of(&self, vulnerability: Vulnerability) -> bool {
        let text = self.text_with_holes().to_ascii_lowercase().replace("\\n", " ");
        match vulnerability {
            Vulnerability::Redirect => text.starts_with(SPRING_REDIRECT),
            Vulnerability::Html | Vulnerability::Dom => looks_like_html(&text),
            _ => looks_like_sql(&text),
        }
    }
}

fn looks_like_html(text: &str) -> bool {
    let is_tag = |rest: &str| rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/') && rest.contains('>');
    text.split('<').skip(1).any(is_tag)
}

fn looks_like_sql(text: &str) -> bool {
    let words: Vec<&str> = text.split(|c: char| c.is_whitespace() || "()".contains(c) || c == HOLE).collect();
    let has_pair =
        |(first, second): &(&str, &str)| words.iter().skip_while(|word| *word != first).any(|word| word == second);
    if SQL_KEYWORD_PAIRS.iter().any(has_pair) || matches!(words.first(), Some(&("call" | "exec" | "select"))) {
        return true;
    }
    let has_condition = words.contains(&"where") || words.contains(&"and");
    let has_comparison = text.contains('=') || words.contains(&"like");
    has_condition && has_comparison
}

/// A placeholder in a format string, such as `%s`, `%(name)d` or `{name:.2f}`.
struct Placeholder<'t> {
    key: Option<&'t str>,
    /// Whether it accepts only numbers.
    is_number: bool,
}

/// Returns the text before the first placeholder, the placeholder, and the text after it.
fn next_placeholder(template: &str, style: Placeholders) -> Option<(&str, Placeholder<'_>, &str)> {
    let opener = if style == Placeholders::Percent { '%' } else { '{' };
    let mut from = 0;
    loop {
        let start = from + template[from..].find(opener)?;
        let rest = &template[start + 1..];
        // `%%` and `{{` are escapes.
        if rest.starts_with(opener) {
            from = start + 2;
            continue;
        }
        let parsed = if opener == '%' { parse_after_percent(rest) } else { parse_after_brace(rest) };
        if let Some((placeholder, after)) = parsed {
            return Some((&template[..start], placeholder, after));
        }
        from = start + 1;
    }
}

fn parse_after_percent(text: &str) -> Option<(Placeholder<'_>, &str)> {
    let (key, rest) = match text.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        Some((key, rest)) => (Some(key), rest),
        None => (None, text),
    };
    let from_verb = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "+-#.".contains(c));
    let after = from_verb.strip_prefix(|verb| "srvqSdifxXeg".contains(verb))?;
    Some((Placeholder { key, is_number: !from_verb.starts_with(['s', 'r', 'v', 'q', 'S']) }, after))
}

fn parse_after_brace(text: &str) -> Option<(Placeholder<'_>, &str)> {
    let (inside, after) = text.split_once('}')?;
    let (key, style) = inside.split_once([':', '!']).unwrap_or((inside, ""));
    if !key.chars().all(|c| c.is_alphanumeric() || c == '_') {
        return None;
    }
    let key = if key.is_empty() { None } else { Some(key) };
    Some((Placeholder { key, is_number: style.ends_with(['d', 'f']) }, after))
}
