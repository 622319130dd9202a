//! Fuzzes the SARIF reader with mutated logs.

use std::process::ExitStatus;

use assize_core::Locale;
use assize_core::gate::Outcome;
use assize_core::text::{Lines, decode};
use assize_system::Output;
use serde_json::Value;

use super::SarifProgram;
use super::locations::TreeCopy;
use super::reader::LogReader;
use crate::Target;

const SEEDS: [&str; 2] = [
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

#[test]
fn a_damaged_log_is_never_a_clean_scan() {
    let folder = tempfile::tempdir().unwrap();
    let text = Lines::new("a = 1\nb = 'word' # é\nc = 3\n".to_owned());
    std::fs::write(folder.path().join("a.py"), text.text()).unwrap();
    let tree = TreeCopy::open(folder.path()).unwrap();
    let locale = Locale::default();
    let files = [("a.py", Target::new("a.py", &text, &[1..2, 2..4]))].into_iter().collect();
    let program = SarifProgram { name: "t".to_owned(), command: Vec::new(), ok_exit_codes: Vec::new() };
    assize_fuzz::run("sarif log", &SEEDS, |bytes| {
        let output = Output { status: ExitStatus::default(), stdout: bytes.to_vec(), stderr: Vec::new() };
        let mut reader = LogReader::new("t", &tree, &files, locale);
        program.read_output(&output, &mut reader, locale);
        let Outcome::Finished(findings) = reader.into_outcome() else { return false };
        assert!(findings.iter().all(|found| 1 <= found.line && found.line <= found.end_line && found.end_line <= 3));
        let json: Value = serde_json::from_str(&decode(bytes)).unwrap_or_default();
        assert!(!findings.is_empty() || json["runs"][0]["results"].is_array());
        true
    });
}
