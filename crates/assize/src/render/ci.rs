//! Renders a review in the formats that CI systems display without an API token.
//!
//! These are GitHub's annotations and GitLab's Code Quality report.

use assize_core::audit::Audit;
use assize_core::finding::{Side, Status};
use assize_core::text::{one_line, printable};
use assize_core::{Finding, Severity, short_hash};
use serde_json::{Value, json};

use super::markdown::proof_in_full;
use super::proof::{MAX_UNFOLDED_TEST_BYTES, ShownProof};
use super::wording::escape_pass_phrase;
use super::{findings, summary};

fn open_findings(audit: &Audit) -> impl Iterator<Item = &Finding> {
    audit.findings.iter().filter(|finding| findings::is_open(finding))
}

/// Returns one GitHub workflow command for each open finding, and one for each thing that was not checked.
pub fn annotations(audit: &Audit) -> String {
    let mut commands: String = open_findings(audit).map(|finding| annotation(audit, finding)).collect();
    let (heading, unchecked) = summary::unchecked(audit);
    let level = if audit.gate.exit_code == 0 { "warning" } else { "error" };
    for item in unchecked {
        commands.push_str(&format!("::{level} title={}::{}\n", escape_property(&heading), escape_message(&item)));
    }
    commands
}

/// Returns a command such as `::error file=a.py,line=2,endLine=2,title=RULE::MESSAGE`.
fn annotation(audit: &Audit, finding: &Finding) -> String {
    let level = if finding.blocking {
        "error"
    } else if finding.severity == Severity::Info {
        "notice"
    } else {
        "warning"
    };
    let mut properties = format!("file={}", escape_property(&finding.file));
    // Unverified findings and findings on removed lines have no line in the new file.
    if finding.status == Status::Standing && finding.side == Side::New {
        properties.push_str(&format!(",line={},endLine={}", finding.line, finding.end_line));
    }
    properties.push_str(&format!(",title={}", escape_property(&finding.rule)));

    let mut message = format!("{}\n", finding.message);
    for (label, text) in findings::notes(audit, finding, &[]) {
        message.push_str(&format!("{label}: {text}\n"));
    }
    message.push_str(&findings::status_line(audit, finding));
    if let Some(proof) = ShownProof::of(audit, finding) {
        message.push_str(&format!("\n{}", proof.plain()));
    }
    format!("::{level} {properties}::{}\n", escape_message(&message))
}

/// Escapes the message of a workflow command, so that it stays on one line and cannot start another command.
fn escape_message(text: &str) -> String {
    printable(&escape_pass_phrase(text)).replace('%', "%25").replace('\n', "%0A")
}

/// Escapes the value of a property such as `file=`, in which `:` and `,` are separators too.
fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}

/// Returns GitLab's Code Quality report.
///
/// What was not checked is listed too. Otherwise an inconclusive review would look like a clean report.
pub fn code_quality(audit: &Audit) -> Value {
    let mut entries = Vec::new();
    for finding in open_findings(audit) {
        let mut entry = json!({
            "description": finding.message,
            "check_name": finding.rule,
            "fingerprint": finding.fingerprint,
            "severity": gitlab_severity(finding),
            "location": gitlab_location(&finding.file, finding.line),
        });
        // GitLab shows the description as one line, and the body when the entry is opened.
        if let Some(proof) = ShownProof::of(audit, finding) {
            let [result, command, _] = proof.rows(0).map(|(label, text)| format!("{label}: {}", one_line(&text)));
            entry["description"] = json!(printable(&format!("{} · {result} · {command}", finding.message)));
            entry["content"] = json!({"body": proof_in_full(audit, finding, MAX_UNFOLDED_TEST_BYTES).trim()});
        }
        if finding.lowered_from.is_some()
            && let Some(verification) = &finding.verification
            && let Some(weighing) = findings::weighing(finding, audit.language)
        {
            let description = entry["description"].as_str().unwrap_or_default();
            let reason = one_line(&verification.reason);
            entry["description"] = json!(printable(&format!("{description} · {weighing} · {reason}")));
        }
        entries.push(entry);
    }
    let (heading, unchecked) = summary::unchecked(audit);
    for item in unchecked {
        entries.push(json!({
            "description": format!("{heading}: {item}"),
            "check_name": "assize/inconclusive",
            "fingerprint": short_hash(&item),
            "severity": if audit.gate.exit_code == 0 { "major" } else { "blocker" },
            "location": gitlab_location(any_changed_path(audit), 1),
        }));
    }
    Value::Array(entries)
}

fn gitlab_severity(finding: &Finding) -> &'static str {
    if finding.blocking {
        return "blocker";
    }
    match finding.severity {
        Severity::Error => "major",
        Severity::Warning => "minor",
        Severity::Info => "info",
    }
}

fn gitlab_location(path: &str, line: u32) -> Value {
    json!({"path": path, "lines": {"begin": line}})
}

/// Picks a path for an entry that is about the whole change, because every entry needs a location.
fn any_changed_path(audit: &Audit) -> &str {
    let first_unreviewed = audit.coverage.unreviewed.first().map(|skipped| &skipped.path);
    first_unreviewed.or(audit.coverage.reviewed.first()).map_or(".", String::as_str)
}
