//! The names under which models write the fields of an answer. In each list, the prompt's own name comes first.

use serde_json::{Map, Value};

pub(crate) type Object = Map<String, Value>;

pub(crate) const VERDICT: &[&str] = &["verdict", "decision", "recommendation"];
pub(crate) const ISSUES: &[&str] = &["issues", "findings", "problems", "defects", "bugs", "comments"];
pub(crate) const FILE: &[&str] = &["file", "path", "file_path", "file_name"];
pub(crate) const LINE: &[&str] = &["line", "line_number", "start_line", "line_start", "lines", "line_range"];
pub(crate) const END_LINE: &[&str] = &["end_line", "line_end"];
pub(crate) const SEVERITY: &[&str] = &["severity", "level", "priority"];
pub(crate) const MESSAGE: &[&str] =
    &["message", "description", "comment", "body", "text", "explanation", "problem", "issue", "detail", "title"];
pub(crate) const QUOTE: &[&str] = &["quote", "snippet", "code_snippet", "code"];
pub(crate) const REASON: &[&str] = &["reason", "reasoning", "explanation", "rationale", "message"];
pub(crate) const FIX: &[&str] = &["fix", "replacement"];

/// Returns the value under the first of `names` that `object` has. A null value counts as missing.
pub(crate) fn field<'o>(object: &'o Object, names: &[&str]) -> Option<&'o Value> {
    names.iter().find_map(|name| {
        let (_, value) = object.iter().find(|(key, value)| is_spelling_of(key, name) && !value.is_null())?;
        Some(value)
    })
}

/// Returns the first text under any of `names` that is not blank.
pub(crate) fn text_field<'o>(object: &'o Object, names: &[&str]) -> Option<&'o str> {
    names.iter().filter_map(|name| field(object, &[name])?.as_str()).find(|text| !text.trim().is_empty())
}

/// Returns the text under the first of `names` that `object` has. A list of texts is taken for its lines.
pub(crate) fn lines_field(object: &Object, names: &[&str]) -> String {
    Vec::from_iter(items(field(object, names)).iter().filter_map(Value::as_str)).join("\n")
}

/// `end_line`, `endLine` and `End-Line` are the same name.
fn is_spelling_of(key: &str, name: &str) -> bool {
    letters(key).eq(letters(name))
}

fn letters(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
}

/// Returns the items of a list. A single value counts as a list of one.
pub(crate) fn items(value: Option<&Value>) -> &[Value] {
    match value {
        Some(Value::Array(items)) => items,
        Some(single) => std::slice::from_ref(single),
        None => &[],
    }
}
