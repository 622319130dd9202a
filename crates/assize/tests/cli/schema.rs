//! `assize schema`.

use serde_json::json;

use crate::support::*;

#[test]
fn the_published_schema_is_current_and_judges_like_the_parser() {
    let schema = Repo::empty().assize(&["schema"]).run().exits(0).json();
    let published: serde_json::Value =
        serde_json::from_str(include_str!("../../../../docs/config.schema.json")).unwrap();
    assert!(schema == published, "run `cargo run -q -- schema > docs/config.schema.json`");
    let validator = jsonschema::validator_for(&schema).unwrap();
    assert!(
        validator
            .is_valid(&json!({"gate": {"fail_on": ["high"], "inconclusive": {"timeout": "warn"}}, "ignore": ["a"]}))
    );
    assert!(!validator.is_valid(&json!({"gate": {"fail": "high"}})));
}
