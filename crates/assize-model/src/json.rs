//! Reads JSON leniently. A missing field, or a field of the wrong type, reads as empty or zero.

use serde_json::Value;

/// Returns a JSON string's text, or an empty string for any other value.
pub(crate) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Returns a JSON string's text, unless it is empty.
pub(crate) fn non_empty_string(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

/// Returns a JSON array's items, or no items for any other value.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Reads a token count, which may be sent as a float.
pub(crate) fn count(value: &Value) -> u64 {
    value.as_u64().or_else(|| value.as_f64().map(|count| count as u64)).unwrap_or_default()
}

/// Returns a JSON string's text, or any other value serialised as JSON.
pub(crate) fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Returns a tool call's arguments as JSON text.
/// Servers send text or an object, and null or blank text for no arguments.
pub(crate) fn arguments_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => "{}".into(),
        Value::String(text) if text.trim().is_empty() => "{}".into(),
        _ => as_text(arguments),
    }
}
