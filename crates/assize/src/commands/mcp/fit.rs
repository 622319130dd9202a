//! Shortening a record to what a client takes.

use assize_core::pack::json_bytes;
use serde_json::{Map, Value, json};

/// Room for the note of what was left out.
const NOTE_BYTES: usize = 1024;

/// Shortens the `expendable` parts in turn, then whichever is largest, until `record` has at most `most` bytes.
///
/// Its field `omitted` then says, by JSON pointer, how many items or bytes each part lost.
pub fn fit(record: &mut Value, expendable: &[&str], most: usize) {
    if json_bytes(record) <= most {
        return;
    }
    let mut omitted = Map::new();
    let mut expendable = expendable.iter().map(|pointer| (*pointer).to_owned());
    while let Some(excess @ 1..) = json_bytes(record).checked_sub(most.saturating_sub(NOTE_BYTES)) {
        let named = expendable.next();
        let pointer = named.clone().unwrap_or_else(|| largest(record));
        match record.pointer_mut(&pointer).map_or(0, |part| shorten(part, excess)) {
            0 if named.is_none() => break,
            0 => {}
            lost => {
                let earlier = omitted.get(&pointer).and_then(Value::as_u64).unwrap_or(0);
                omitted.insert(pointer, json!(earlier + lost as u64));
            }
        }
    }
    record["omitted"] = Value::Object(omitted);
}

/// The largest list or text, going by the largest field at each level.
fn largest(value: &Value) -> String {
    let field = value.as_object().and_then(|fields| fields.iter().max_by_key(|(_, value)| json_bytes(value)));
    field.map_or_else(String::new, |(name, value)| {
        format!("/{}{}", name.replace('~', "~0").replace('/', "~1"), largest(value))
    })
}

/// Takes about `excess` bytes off the end, and says how many items or bytes that was.
fn shorten(part: &mut Value, excess: usize) -> usize {
    match part {
        Value::Array(items) => {
            let (length, mut freed) = (items.len(), 0);
            while let Some(last) = items.pop_if(|_| freed < excess) {
                freed += json_bytes(&last) + 1;
            }
            length - items.len()
        }
        Value::Object(fields) => std::mem::take(fields).len(),
        Value::String(text) => {
            let length = text.len();
            text.truncate(text.floor_char_boundary(length.saturating_sub(excess)));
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
        let fitted = |most| {
            let mut record = whole.clone();
            fit(&mut record, &["/absent", "/paths"], most);
            assert!(json_bytes(&record) <= most && record["decision"] == "blocked");
            record
        };
        assert_eq!(fitted(100_000), whole);
        assert_eq!(fitted(20_000)["findings"], whole["findings"]);
        let tight = fitted(5000);
        assert_eq!(tight["omitted"]["/paths"], 2000);
        assert_eq!(tight["omitted"]["/findings"], 100 - tight["findings"].as_array().map_or(0, Vec::len));
    }
}
