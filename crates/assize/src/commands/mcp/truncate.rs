//! Truncates a JSON record to the size that a client accepts.

use assize_core::pack::json_bytes;
use serde_json::{Map, Value, json};

/// The space that is reserved for the `omitted` field.
const OMITTED_FIELD_BYTES: usize = 1024;

/// Shortens `record` until its JSON has at most `max_bytes`.
///
/// The parts that the JSON pointers in `expendable` name are shortened first, in order, and after them whichever part
/// is largest. A new field `omitted` says how many items or bytes each part lost, as in `{"/findings": 12}`.
pub fn truncate_record(record: &mut Value, expendable: &[&str], max_bytes: usize) {
    if json_bytes(record) <= max_bytes {
        return;
    }
    let target_bytes = max_bytes.saturating_sub(OMITTED_FIELD_BYTES);
    let mut omitted = Map::new();
    let mut expendable = expendable.iter();
    loop {
        let excess_bytes = json_bytes(record).saturating_sub(target_bytes);
        if excess_bytes == 0 {
            break;
        }
        let next_expendable = expendable.next();
        let pointer = match next_expendable {
            Some(pointer) => (*pointer).to_owned(),
            None => pointer_to_largest(record),
        };
        let removed = record.pointer_mut(&pointer).map_or(0, |part| shorten(part, excess_bytes));
        if removed > 0 {
            let removed_before = omitted.get(&pointer).and_then(Value::as_u64).unwrap_or(0);
            omitted.insert(pointer, json!(removed_before + removed as u64));
        } else if next_expendable.is_none() {
            // Even the largest part cannot be shortened.
            break;
        }
    }
    record["omitted"] = Value::Object(omitted);
}

/// Follows the largest field of each nested object, and returns the JSON pointer of the value at the end.
fn pointer_to_largest(value: &Value) -> String {
    let largest = value.as_object().and_then(|fields| fields.iter().max_by_key(|(_, value)| json_bytes(value)));
    let Some((name, value)) = largest else { return String::new() };
    let escaped_name = name.replace('~', "~0").replace('/', "~1");
    format!("/{escaped_name}{}", pointer_to_largest(value))
}

/// Removes about `excess_bytes` from the end of an array or a string, or empties an object.
///
/// Returns how many items, bytes or fields were removed.
fn shorten(part: &mut Value, excess_bytes: usize) -> usize {
    match part {
        Value::Array(items) => {
            let length = items.len();
            let mut freed_bytes = 0;
            while freed_bytes < excess_bytes
                && let Some(last) = items.pop()
            {
                // The extra byte is the comma.
                freed_bytes += json_bytes(&last) + 1;
            }
            length - items.len()
        }
        Value::Object(fields) => std::mem::take(fields).len(),
        Value::String(text) => {
            let length = text.len();
            text.truncate(text.floor_char_boundary(length.saturating_sub(excess_bytes)));
            length - text.len()
        }
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_matters_least_goes_first_and_every_loss_is_named() {
        let whole =
            json!({"decision": "blocked", "paths": vec!["a/path"; 2000], "findings": vec!["x".repeat(100); 100]});
        let fitted = |max_bytes| {
            let mut record = whole.clone();
            truncate_record(&mut record, &["/absent", "/paths"], max_bytes);
            assert!(json_bytes(&record) <= max_bytes && record["decision"] == "blocked");
            record
        };
        assert_eq!(fitted(100_000), whole);
        assert_eq!(fitted(20_000)["findings"], whole["findings"]);
        let tight = fitted(5000);
        assert_eq!(tight["omitted"]["/paths"], 2000);
        assert_eq!(tight["omitted"]["/findings"], 100 - tight["findings"].as_array().map_or(0, Vec::len));
    }
}
