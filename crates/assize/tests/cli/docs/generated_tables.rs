//! The manual's tables that are made from the code. `ASSIZE_UPDATE_MANUAL=1` has these tests write them.

use std::fs;

use serde_json::Value;

use crate::support::*;

/// Where the manual says more of a key.
const MORE: [(&str, &str); 13] = [
    ("review.profiles", "[Profiles](guidance.md#profiles)"),
    ("review.verification.enabled", "[The verifier](review.md#the-verifier)"),
    ("deliberation.secret_paths", "[Secret files](secrets.md#secret-files)"),
    ("quality_gates.scanners", "[Scanners](scanners.md)"),
    ("gate.inconclusive", "[Reasons](review.md#reasons)"),
    ("gate.waivers", "[Waivers](#waivers)"),
    ("exceptions", "[Exceptions](#exceptions)"),
    ("pack.budget.default", "[The budget](packs.md#the-budget)"),
    ("scan_only", "[Bulk](review.md#bulk)"),
    ("rules", "[Severities](#severities)"),
    ("may_except", "[Many repositories](#many-repositories)"),
    ("may_waive", "[Many repositories](#many-repositories)"),
    ("repositories", "[Many repositories](#many-repositories)"),
];

/// Compares the table that starts with `head` in a page of the manual.
#[track_caller]
fn assert_current(page: &str, head: &str, rows: &[String]) {
    let path = format!("{}/../../docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(&path).unwrap();
    let (before, rest) = text.split_once(head).unwrap();
    let after = rest.split_once("\n\n").unwrap().1;
    let current = format!("{before}{head}\n{}\n\n{after}", rows.join("\n"));
    if std::env::var_os("ASSIZE_UPDATE_MANUAL").is_some() {
        return fs::write(path, current).unwrap();
    }
    assert!(
        text == current,
        "docs/{page} is stale: run `ASSIZE_UPDATE_MANUAL=1 cargo test --test cli generated_tables::`"
    );
}

fn row(cells: &[&str]) -> String {
    format!("| {} |", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" | "))
}

#[test]
fn the_table_of_rules_is_current() {
    let rules = Repo::with_base(&[]).assize(&["rules", "--format", "json"]).run().exits(0).json();
    let cells = |rule: &Value| {
        let [id, severity, message] = ["id", "severity", "message"].map(|name| rule[name].as_str().unwrap());
        let cwe = rule["cwe"].as_u64().map(|cwe| cwe.to_string()).unwrap_or_default();
        id.starts_with("code/").then(|| row(&[&format!("`{id}`"), severity, &cwe, message]))
    };
    let mut rows: Vec<String> = rules.as_array().unwrap().iter().filter_map(cells).collect();
    rows.sort();
    assert_current("rules.md", "| rule | severity | CWE | message |\n|---|---|---|---|", &rows);
}

fn resolved<'s>(schema: &'s Value, node: &'s Value) -> &'s Value {
    node["$ref"].as_str().map_or(node, |target| schema.pointer(&target[1..]).unwrap())
}

fn key_rows(schema: &Value, key: &str, node: &Value) -> Vec<String> {
    if let Some(fields) = resolved(schema, node)["properties"].as_object() {
        let inner = |(name, field)| key_rows(schema, format!("{key}.{name}").trim_start_matches('.'), field);
        return fields.iter().flat_map(inner).collect();
    }
    let meaning = node["description"].as_str().or(resolved(schema, &node["items"])["description"].as_str());
    let default = match &node["default"] {
        Value::String(word) => format!("`{word}`"),
        value @ (Value::Bool(_) | Value::Number(_)) => format!("`{value}`"),
        _ => String::new(),
    };
    let more = MORE.iter().find(|(name, _)| *name == key).map(|(_, link)| format!(" {link}")).unwrap_or_default();
    vec![row(&[
        &format!("`{key}`"),
        &default,
        &format!("{}{more}", meaning.unwrap_or_else(|| panic!("describe {key}"))),
    ])]
}

#[test]
fn the_table_of_keys_is_current() {
    let schema = Repo::empty().assize(&["schema"]).run().exits(0).json();
    assert_current("configuration.md", "| key | default | meaning |\n|---|---|---|", &key_rows(&schema, "", &schema));
}
