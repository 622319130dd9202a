//! Fuzzes the reader of Semgrep's reports with mutated reports.

use assize_core::Locale;
use assize_core::text::{Lines, decode};
use serde_json::Value;

use super::gaps;
use super::packs::CoveredExtensions;
use super::report::Report;
use crate::Target;

const SEED: &str = r#"{
  "results": [{"check_id": "r.eval", "path": "../code/a.py", "start": {"line": 2, "col": 1}, "end": {"line": 3, "col": 1},
    "extra": {"message": "é 'word' is bad", "severity": "ERROR", "metadata": {"cwe": ["CWE-798: x"], "source": "s"}}}],
  "errors": [{"type": ["PartialParsing", []], "message": "m", "path": "../code/a.py",
    "spans": [{"start": {"line": 1, "col": 1}, "end": {"line": 2, "col": 4}}]}, {"type": "Timeout", "path": "a.py"}],
  "paths": {"scanned": ["../code/a.py"], "skipped": [{"path": "../code/a.py", "reason": "too_big"}]}}"#;

#[test]
fn a_damaged_report_is_never_a_clean_scan() {
    let text = Lines::new("a = 1\nb = 'word' # é\nc = 3\n".to_owned());
    let files = [("a.py", Target::new("a.py", &text, &[1..2, 2..4]))].into_iter().collect();
    let covered = CoveredExtensions::of(&[]);
    assize_fuzz::run("semgrep report", &[SEED], |bytes| {
        let Ok(report) = Report::parse(bytes) else { return false };
        let json: Value = serde_json::from_str(&decode(bytes)).unwrap_or_default();
        let has_both_lists = json["results"].is_array() && json["errors"].is_array();
        assert!(json.is_null() || has_both_lists);
        let (located, unplaced) = report.locate_results(&files);
        let findings: Vec<_> = located.into_iter().map(|result| result.finding).collect();
        assert!(findings.iter().all(|found| 1 <= found.line && found.line <= found.end_line && found.end_line <= 3));
        // Every line is added, so only a result on the line after the last may be dropped.
        let counts = json["results"].as_array().into_iter().flatten().any(|result| result["start"]["line"] != 4);
        assert!(!counts || !findings.is_empty() || unplaced.is_some());
        let has_gaps = gaps::problem(&gaps::find(&report, &files, &covered), Locale::default()).is_some();
        let has_failed = report.errors.iter().any(|fault| fault.kind() != "PartialParsing");
        assert!(!has_failed || has_gaps || report.general_failure(&files).is_some());
        true
    });
}
