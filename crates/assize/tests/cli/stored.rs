//! Records as they were first released. They are never regenerated: every later release has to open them, whole.

use assize_engine::Record;
use serde_json::{Value, json};

/// Whether all that `stored` holds is still in `opened`, which may have gained fields.
fn is_kept(stored: &Value, opened: &Value) -> bool {
    match (stored, opened) {
        (Value::Object(stored), _) => stored.iter().all(|(key, value)| is_kept(value, &opened[key])),
        (Value::Array(stored), Value::Array(opened)) => {
            stored.len() == opened.len() && stored.iter().zip(opened).all(|(a, b)| is_kept(a, b))
        }
        _ => stored == opened,
    }
}

#[test]
fn every_released_format_opens_whole() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/records");
    for name in ["audit-1.json", "council-1.json", "pack-1.json", "run-1.json"] {
        let stored: Value = serde_json::from_slice(&std::fs::read(folder.join(name)).unwrap()).unwrap();
        let opened = match Record::open(&folder.join(name)).unwrap() {
            Record::Audit(record) => json!(record),
            Record::Pack(record) => json!(record),
            Record::Council(record) => json!(record),
            Record::Run(record) => json!(record),
            _ => Value::Null,
        };
        assert!(is_kept(&stored, &opened), "{name}");
    }
}

#[test]
fn a_record_of_millions_of_tiny_values_is_refused_unparsed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dense.json");
    std::fs::write(&path, format!("[{}0]", "0,".repeat(5_000_001))).unwrap();
    assert!(Record::open(&path).unwrap_err().to_string().contains("limit"));
}
