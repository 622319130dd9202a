//! Merges the chunks of a streamed message. These functions do not panic, whatever shape a chunk has.

use serde_json::{Map, Value, json};

use crate::json::string;

/// The fields that identify an item. Some servers repeat them in every chunk, so a repeated value is not appended.
const IDENTIFYING_FIELDS: [&str; 5] = ["role", "type", "id", "name", "format"];
/// A chunk can continue only one of this many latest items, so that a long list is not searched for every chunk.
const MAX_OPEN_ITEMS: usize = 128;

/// Returns the field `name` of `value`. If `value` is not an object, it is first replaced with an empty one.
pub(super) fn field<'a>(value: &'a mut Value, name: &str) -> &'a mut Value {
    if !value.is_object() {
        *value = Map::new().into();
    }
    &mut value[name]
}

/// Adds `item` to `list`. If `list` is not an array, it is first replaced with an empty one.
pub(super) fn push(list: &mut Value, item: Value) {
    match list {
        Value::Array(items) => items.push(item),
        _ => *list = json!([item]),
    }
}

/// Copies every field of `source` that is not null into `target`.
pub(super) fn overwrite(target: &mut Value, source: &Value) {
    let Some(fields) = source.as_object() else { return };
    for (name, value) in fields {
        if !value.is_null() {
            *field(target, name) = value.clone();
        }
    }
}

/// Updates the finish reason, unless the `current` one is a failure.
/// `complete` lists the reasons that are not failures.
///
/// Some gateways end every stream with their own `stop`, which must not hide an earlier `length`.
pub(super) fn merge_finish_reason(current: &mut Value, reason: &Value, complete: &[&str]) {
    let has_failed = current.as_str().is_some_and(|current| !complete.contains(&current.to_ascii_lowercase().as_str()));
    if !has_failed && has_text(reason) {
        *current = reason.clone();
    }
}

/// Merges `chunk` into `merged`: strings are concatenated, objects are merged by field, and array items
/// continue earlier items.
pub(super) fn append(merged: &mut Value, chunk: &Value) {
    match (&mut *merged, chunk) {
        (_, Value::Null) => {}
        (Value::String(text), Value::String(more)) => text.push_str(more),
        (_, Value::Object(fields)) => append_fields(merged, fields),
        (Value::Array(items), Value::Array(more)) => {
            for item in more {
                append_item(items, item);
            }
        }
        // Mistral sends its reasoning as an array of parts, and the answer as a plain string, in the same field.
        (Value::Array(_), Value::String(text)) if text.is_empty() => {}
        (Value::Array(items), Value::String(text)) => append_item(items, &json!({"type": "text", "text": text})),
        // The field turns into an array, in which any text so far becomes the first part.
        (_, Value::Array(_)) => {
            let before = std::mem::replace(merged, json!([]));
            append(merged, &string(&before).into());
            append(merged, chunk);
        }
        _ => *merged = chunk.clone(),
    }
}

fn append_fields(merged: &mut Value, fields: &Map<String, Value>) {
    if !merged.is_object() {
        *merged = Map::new().into();
    }
    for (name, value) in fields {
        let current = &mut merged[name];
        let is_repeat = IDENTIFYING_FIELDS.contains(&name.as_str()) && current == value;
        if !is_repeat {
            append(current, value);
        }
    }
}

/// Merges `chunk` into the latest item that has its index, or adds it as a new item.
fn append_item(items: &mut Vec<Value>, chunk: &Value) {
    let mut open_items = items.iter_mut().rev().take(MAX_OPEN_ITEMS);
    let latest = open_items.find(|item| chunk["index"].is_null() || item["index"] == chunk["index"]);
    match latest {
        Some(item) if continues(item, chunk) => append(item, chunk),
        _ => items.push(chunk.clone()),
    }
}

/// Whether `chunk` continues `item`.
/// The index is not enough, because some servers give every call the index 0, or none.
fn continues(item: &Value, chunk: &Value) -> bool {
    // A block of reasoning ends with its signature or its encrypted data.
    if !item.is_object() || has_text(&item["signature"]) || has_text(&item["data"]) {
        return false;
    }
    let differs = |name: &str| has_text(&item[name]) && has_text(&chunk[name]) && item[name] != chunk[name];
    if differs("id") || differs("type") {
        return false;
    }
    if has_text(&chunk["id"]) || !chunk["index"].is_null() {
        return true;
    }
    // Without an id or an index, a second function name is the only sign of a new call.
    let starts_new_call = has_text(&item["function"]["name"]) && has_text(&chunk["function"]["name"]);
    !starts_new_call
}

fn has_text(value: &Value) -> bool {
    !string(value).is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(chunks: Value) -> Value {
        let mut merged = Value::Null;
        for chunk in chunks.as_array().unwrap() {
            append(&mut merged, chunk);
        }
        merged
    }

    #[test]
    fn interleaved_calls_are_told_apart_by_index_or_by_id() {
        let call = |index: Value, id: Value, name: Value, arguments: &str| json!([{"index": index, "id": id, "function": {"name": name, "arguments": arguments}}]);
        let null = || Value::Null;
        let by_index = joined(json!([
            call(0.into(), "a".into(), "read".into(), "{"),
            call(1.into(), "b".into(), "find".into(), "["),
            call(0.into(), "a".into(), "read".into(), "}"),
            call(1.into(), "".into(), null(), "]"),
        ]));
        assert_eq!(by_index[0], call(0.into(), "a".into(), "read".into(), "{}")[0]);
        assert_eq!(by_index[1], call(1.into(), "b".into(), "find".into(), "[]")[0]);
        for (index, ids) in [(json!(0), [json!("a"), json!("b")]), (null(), [null(), null()])] {
            let calls = joined(ids.map(|id| call(index.clone(), id, "read".into(), "{}")).to_vec().into());
            assert_eq!(calls.as_array().unwrap().len(), 2, "{calls}");
        }
    }

    #[test]
    fn reasoning_ends_at_its_signature_and_text_may_follow_parts() {
        let thought = |text: &str, signature: &str| json!([{"type": "thinking", "text": text, "signature": signature}]);
        let blocks = joined(json!(["", thought("a", ""), thought("b", "s"), thought("c", "t"), "", "d", "e"]));
        assert_eq!(blocks, json!([thought("ab", "s")[0], thought("c", "t")[0], {"type": "text", "text": "de"}]));
    }
}
