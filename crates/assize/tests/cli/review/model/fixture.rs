//! The scripted model of `ASSIZE_LLM_FIXTURE`.

use serde_json::{Value, json};

use crate::support::*;

fn approval() -> Value {
    json!({"verdict": "approve", "issues": []})
}

fn scanning_above(lines: u32) -> Value {
    json!({"tool_calls": [{"tool": "scanner_semgrep", "lines_above": lines}], "default": approval()})
}

#[test]
fn the_first_matching_case_wins_and_sees_tool_results() {
    let case = |needle, message| json!({"prompt_contains": needle, "response": {"verdict": "comment", "issues": [issue("info", message)]}});
    let mut fixture = scanning_above(0);
    fixture["cases"] =
        json!([case("never said", "one"), case("semgrep: 0 finding(s)", "two"), case(ADDED_LINE, "three")]);
    let run = Repo::with_semgrep(false, "").fake_semgrep(&[]).review().fixture(&fixture).run().passes();
    assert_eq!(run.audit()["findings"][0]["message"], "two");
}

#[test]
fn every_output_says_that_the_model_is_scripted() {
    let repo = Repo::with_change("");
    for format in ["text", "markdown"] {
        let run = repo.review().fixture(&json!({"default": approval()})).args(&["--format", format]).run().passes();
        assert_has(&run.stdout, "Scripted model");
        assert_eq!(run.audit()["usage"]["scripted"], true);
        assert_eq!(run.sarif()["runs"][0]["properties"]["scripted"], true);
    }
}
