//! When an external scanner runs, which of its results count, and what environment it gets.

use serde_json::{Value, json};

use crate::support::*;

fn approval() -> Value {
    json!({"verdict": "approve", "issues": []})
}

fn scanning_above(lines: u32) -> Value {
    json!({"tool_calls": [{"tool": "scanner_semgrep", "lines_above": lines}], "default": approval()})
}

#[test]
fn an_optional_scanner_counts_only_when_asked_for() {
    let repo = Repo::with_semgrep(false, "");
    repo.fake_semgrep(&[2]).review().fixture(&scanning_above(50)).run().passes();
    assert!(!repo.outside("semgrep-ran").exists());

    let audit = repo.review().fixture(&scanning_above(0)).run().blocks().audit();
    assert_eq!(audit["deliberation"]["requested"], json!(["scanner_semgrep"]));
    assert_eq!(
        [&audit["findings"][0]["rule"], &audit["findings"][0]["origin"]],
        ["semgrep:rules.skipped-item", "sast"]
    );
}

#[test]
fn an_optional_scanner_runs_first_when_nobody_can_ask_for_it() {
    let repo = Repo::with_semgrep(false, "");
    repo.fake_semgrep(&[2]).review().run().blocks();
    let run = repo.review().fixture(&json!({"default": approval()})).run().blocks();
    assert_eq!(run.audit()["deliberation"]["offered"], json!([]));
    let toolless = Model::replying([Reply::error(400, "tiny does not support tools"), Reply::approve()]);
    assert!(repo.review().model(&toolless).run().blocks().reasons().is_empty());

    let repo = Repo::with_semgrep(false, "deliberation: {enabled: false}");
    repo.fake_semgrep(&[2]).review().fixture(&scanning_above(50)).run().blocks();
}

#[test]
fn a_scan_counts_on_added_lines_and_only_if_it_finished() {
    let repo = Repo::with_semgrep(false, "");
    repo.fake_semgrep(&[1, 3]).review().fixture(&scanning_above(0)).run().passes();
    assert!(repo.outside("semgrep-ran").exists());
    repo.program("semgrep", "echo Done.")
        .review()
        .fixture(&scanning_above(0))
        .run()
        .inconclusive("sast_invalid_output");
}

#[test]
fn a_scanner_gets_no_key() {
    let repo = Repo::with_semgrep(true, "");
    repo.fake_semgrep(&[]).program("semgrep", r#"export -p > "$SANDBOX/seen"; cat "$SANDBOX/semgrep.json""#);
    repo.review().env("GITHUB_TOKEN", token()).env("COPY", token()).env("KEPT", "harmless").run().passes();
    let seen = std::fs::read_to_string(repo.outside("seen")).unwrap();
    assert_has(&seen, "harmless");
    assert_lacks(&seen, &token());
}
