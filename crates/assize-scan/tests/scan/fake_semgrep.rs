//! Tests how Semgrep's reports are read, with a shell script in place of Semgrep.

use std::process::Command;

use assize_core::globs::Glob;
use serde_json::{Value, json};

use super::*;

fn change() -> Change {
    Change::default().edit("a.js", "old();\nlogin('correct-horse');\n", 2..3).add("notes.md", "words\n")
}

fn run_script(mut change: Change, script: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    // A child writes the script. If this process did, another test's fork could hold it open, and it would not start.
    let install = r#"printf '#!/bin/sh\n%s\n' "$1" > semgrep && chmod +x semgrep"#;
    assert!(Command::new("sh").args(["-c", install, "sh", script]).current_dir(&folder).status().unwrap().success());
    change.environment.push(("PATH".into(), format!("{}:/usr/bin:/bin", folder.path().display()).into()));
    change.scan(|job| semgrep("rules.yml", EVAL_RULE).scan(job, &Default::default()).outcome)
}

fn script_printing(results: Value, errors: Value, skipped: Value) -> String {
    let paths = json!({"scanned": ["../code/a.js"], "skipped": skipped});
    format!("cat <<'END'\n{}\nEND", json!({"results": results, "errors": errors, "paths": paths}))
}

fn result(line: u32, severity: &str) -> Value {
    let message = format!("{} correct-horse", token());
    let extra = json!({"severity": severity, "message": message, "metadata": {"cwe": ["CWE-798: Credentials"]}});
    json!({"check_id": "r", "path": "../code/a.js", "start": {"line": line}, "end": {"line": line}, "extra": extra})
}

#[test]
fn results_on_added_lines_become_redacted_findings() {
    for (level, severity) in [("CRITICAL", "error"), ("NEW", "error"), ("MEDIUM", "warning"), ("INFO", "info")] {
        let outcome =
            run_script(change(), &script_printing(json!([result(1, level), result(2, level)]), json!([]), json!([])));
        assert_eq!(found(&outcome), [format!("a.js:2 {severity} semgrep:r")]);
        assert_eq!((&*outcome.findings()[0].message, outcome.findings()[0].cwe), ("[REDACTED] [REDACTED]", Some(798)));
    }
}

#[test]
fn a_run_that_proves_nothing_is_invalid() {
    let none = || json!([]);
    for (script, words) in [
        ("echo '{}'".into(), "missing field"),
        ("echo hello".into(), "no usable report"),
        ("echo out of luck >&2; kill -9 $$".into(), "out of luck"),
        (script_printing(none(), none(), none()) + "\nexit 2", "named no cause"),
        (script_printing(none(), none(), none()).replace("a.js", "b.js"), "a.js: Semgrep did not scan it"),
        (script_printing(json!([result(99, "ERROR")]), none(), none()), "at a place"),
        (script_printing(none(), json!([{"type": "Rule parse error", "message": "bad rule"}]), none()), "bad rule"),
        (
            script_printing(none(), none(), json!([{"path": "../code/a.js", "reason": "too_big"}])),
            "skipped it (too_big)",
        ),
    ] {
        assert_unfinished(&run_script(change(), &script), Reason::SastInvalidOutput, words);
    }
}

#[test]
fn an_error_matters_only_if_it_leaves_added_lines_unchecked() {
    let faulty = |kind: Value, line: u32| {
        let spans = json!([{"start": {"line": line}, "end": {"line": line}}]);
        let skipped = json!([{"path": "../code/a.js", "reason": "analysis_failed_parser_or_internal_error"}]);
        let errors = json!([{"type": kind, "path": "../code/a.js", "spans": spans}]);
        run_script(change(), &script_printing(json!([result(2, "ERROR")]), errors, skipped))
    };
    assert_eq!(found(&faulty(json!(["PartialParsing", []]), 1)).len(), 1);
    let outcome = faulty(json!(["PartialParsing", []]), 2);
    let entry = "exclude: [{path: /a.js, reason: Semgrep cannot parse it at line 2}]";
    assert_unfinished(&outcome, Reason::SastInvalidOutput, entry);
    assert_eq!(outcome.findings().len(), 1);
    assert_unfinished(&faulty(json!("Syntax error"), 1), Reason::SastInvalidOutput, "Syntax error");
    assert_unfinished(&faulty(json!("Timeout"), 1), Reason::SastTimeout, "exclude: [");
}

#[test]
fn the_suggested_entry_covers_an_odd_name_and_no_other() {
    let path = "app/[id], {x}: *.js";
    let outcome = run_script(Change::default().add(path, "f();\n"), &script_printing(json!([]), json!([]), json!([])));
    let detail = &outcome.problem().unwrap().detail;
    let entry: Value = assize_core::yaml::parse("c", &detail.as_bytes()[detail.find("exclude: ").unwrap()..]).unwrap();
    let glob: Glob = entry["exclude"][0]["path"].as_str().unwrap().parse().unwrap();
    assert!(glob.matches(path) && !glob.matches("app/[id], {x}: b.js"));
}

#[test]
fn a_missing_or_stalled_program_is_named_unless_nothing_was_added() {
    let folder = tempfile::tempdir().unwrap();
    let without = |change| {
        let change = Change { environment: vec![("PATH".into(), folder.path().into())], ..change };
        change.scan(|job| semgrep("rules.yml", EVAL_RULE).scan(job, &Default::default()).outcome)
    };
    assert_unfinished(&without(change()), Reason::SastUnavailable, "not on PATH");
    assert!(found(&without(Change::default().edit("a.js", "f();\n", 1..1))).is_empty());
    assert_unfinished(&without(Change::default().add("../a.js", "f();\n")), Reason::SastUnavailable, "../a.js");
    let late = Change { deadline: Some(Instant::now()), ..change() };
    assert_unfinished(&run_script(late, "sleep 600"), Reason::SastTimeout, "out of time");
}
