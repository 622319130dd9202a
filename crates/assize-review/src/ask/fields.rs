//! The names under which models write the fields of an answer. In each list, the prompt's own name comes first.

use serde_json::{Map, Value};

pub(super) type Object = Map<String, Value>;

pub(super) const VERDICT: &[&str] = &["verdict", "decision", "recommendation"];
pub(super) const ISSUES: &[&str] = &["issues", "findings", "problems", "defects", "bugs", "comments"];
pub(super) const FILE: &[&str] = &["file", "path", "file_path", "file_name"];
pub(super) const LINE: &[&str] = &["line", "line_number", "start_line", "line_start", "lines", "line_range"];
pub(super) const END_LINE: &[&str] = &["end_line", "line_end"];
pub(super) const SEVERITY: &[&str] = &["severity", "level", "priority"];
pub(super) const MESSAGE: &[&str] =
    &["message", "description", "comment", "body", "text", "explanation", "problem", "issue", "detail", "title"];
pub(super) const QUOTE: &[&str] = &["quote", "snippet", "code_snippet", "code"];
pub(super) const FIX: &[&str] = &["fix", "replacement"];

/// Returns the value under the first of `names` that `object` has. A null value counts as missing.
pub(super) fn field<'o>(object: &'o Object, names: &[&str]) -> Option<&'o Value> {
    names.iter().find_map(|name| {
        let (_, value) = object.iter().find(|(key, value)| is_spelling_of(key, name) && !value.is_null())?;
        Some(value)
    })
}

/// Returns the first text under any of `names` that is not blank.
pub(super) fn text_field<'o>(object: &'o Object, names: &[&str]) -> Option<&'o str> {
    names.iter().filter_map(|name| field(object, &[name])?.as_str()).find(|text| !text.trim().is_empty())
}

/// `end_line`, `endLine` and `End-Line` are the same name.
fn is_spelling_of(key: &str, name: &str) -> bool {
    letters(key).eq(letters(name))
}

fn letters(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
}

/// Returns the items of a list. A single value counts as a list of one.
pub(super) fn items(value: Option<&Value>) -> &[Value] {
    match value {
        Some(Value::Array(items)) => items,
        Some(single) => std::slice::from_ref(single),
        None => &[],
    }
}
