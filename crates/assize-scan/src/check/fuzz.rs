//! Fuzzes the reading of a check's output, with mutated logs and mutated text.

use std::collections::BTreeSet;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;

use assize_core::finding::Side;
use assize_core::gate::Outcome;
use assize_core::text::decode;
use assize_core::{Locale, Problem, Severity};
use assize_system::Output;
use serde_json::Value;

use super::{ChangedPath, Check, CheckJob, Format, Trees};

const LOGS: [&str; 2] = [
    r#"{"runs": [{"tool": {"driver": {"name": "t", "rules": [{"id": "R1", "helpUri": "h",
      "messageStrings": {"m": {"text": "{0} is {{bad}} {1}"}}, "defaultConfiguration": {"level": "error"},
      "properties": {"tags": ["external/cwe/cwe-798"], "security-severity": "9.1"}}]}},
    "originalUriBaseIds": {"A": {"uri": "./", "uriBaseId": "B"}}, "artifacts": [{"location": {"uri": "a%2Epy", "uriBaseId": "A"}}],
    "results": [{"ruleIndex": 0, "message": {"id": "m", "arguments": ["'word'", "é"]}, "locations": [{"physicalLocation":
      {"artifactLocation": {"index": 0}, "region": {"charOffset": 8, "charLength": 14}}}]}]}]}"#,
    r#"{"runs": [{"invocations": [{"executionSuccessful": true,
      "toolExecutionNotifications": [{"level": "note", "message": {"text": "n"}}]}],
    "results": [{"ruleId": "R2", "level": "warning", "kind": "fail", "message": {"text": "é `b`"}, "locations": [
      {"physicalLocation": {"artifactLocation": {"uri": "a.py"}, "region": {"startLine": 2, "endLine": 3, "endColumn": 1}}},
      {"physicalLocation": {"artifactLocation": {"uri": "a.py"}, "region": {"byteOffset": 20, "byteLength": 3}}}]}]}]}"#,
];

const TEXTS: [&str; 3] = [
    "a.py:2:5: error: é is\nbad  [code]\n\x1b[1m./a.py(3,1): warning TS1: w\x1b[0m\r\nerror[E1]: m\n --> a.py:1:2\na.py\n  1:1  error  m  r\n",
    "= FAILURES =\n_ t _\nE   assert 1\na.py:2: in t\nFAILED a.py::t - no\n1 failed, 1 passed in 0.1s\n",
    "=== RUN T\n--- FAIL: T (0s)\n    a.py:2: m\nFAIL\tp\n FAIL  a > b\n FAIL  a > c\nError: e\nTraceback (\n  File \"a.py\", line 3\n",
];

/// A change that adds `a.py`, and a program that prints `stdout` on it and passes on the base.
struct Scripted<'a> {
    files: BTreeSet<String>,
    side: Side,
    stdout: &'a [u8],
    exit_code: i32,
}

impl Trees for Scripted<'_> {
    fn files(&self, _: Side) -> &BTreeSet<String> {
        &self.files
    }

    fn read(&self, _: Side, _: &str) -> Result<Vec<u8>, Problem> {
        Ok("a = 1\nb = 'word' # é\nc = 3\n".into())
    }

    fn check_out(&mut self, side: Side) -> Result<PathBuf, Problem> {
        self.side = side;
        Ok("/no/such/copy".into())
    }

    fn read_copy(&self, _: &str) -> Option<Vec<u8>> {
        None
    }

    fn write(&self, _: &str, _: &[u8]) -> Result<(), Problem> {
        Ok(())
    }

    fn run(&self, _: &[String]) -> Result<Output, Problem> {
        let (exit_code, stdout) = match self.side {
            Side::New => (self.exit_code, self.stdout),
            Side::Old => (0, &br#"{"runs": [{"results": []}]}"#[..]),
        };
        Ok(Output { status: ExitStatus::from_raw(exit_code << 8), stdout: stdout.to_vec(), stderr: Vec::new() })
    }
}

fn scan(format: Format, stdout: &[u8], exit_code: i32) -> Outcome {
    let check = Check { name: "t".to_owned(), command: vec!["t".to_owned()], ok_exit_codes: vec![0], format };
    let changed = &[ChangedPath { old: None, new: Some("a.py".to_owned()) }];
    let locale = Locale::default();
    let job = CheckJob {
        changed,
        is_wanted: &|_| true,
        is_excluded: &|_| false,
        has_new_settings: false,
        uninstalled_dependencies: None,
        change_id: "",
        locale,
    };
    let mut trees = Scripted { files: ["a.py".to_owned()].into(), side: Side::New, stdout, exit_code };
    let outcome = check.scan(&job, &mut trees).outcome;
    assert!(outcome.findings().iter().all(|it| 1 <= it.line && it.line <= it.end_line && it.end_line <= 3));
    outcome
}

#[test]
fn a_damaged_log_is_never_a_clean_scan() {
    assize_fuzz::run("sarif log", &LOGS, |bytes| {
        let Outcome::Finished(findings) = scan(Format::Sarif, bytes, 0) else { return false };
        let json: Value = serde_json::from_str(&decode(bytes)).unwrap_or_default();
        assert!(!findings.is_empty() || json["runs"][0]["results"].is_array());
        true
    });
}

#[test]
fn a_command_that_fails_only_now_blocks_whatever_it_prints() {
    assize_fuzz::run("check output", &TEXTS, |bytes| {
        let outcome = scan(Format::Any, bytes, 1);
        assert!(outcome.findings().iter().any(|finding| finding.severity == Severity::Error));
        outcome.problem().is_none()
    });
}
