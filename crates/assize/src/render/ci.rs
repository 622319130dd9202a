//! A review in the forms that CI systems read with no token: GitHub's annotations and GitLab's Code Quality report.

use assize_core::audit::Audit;
use assize_core::finding::{Side, Status};
use assize_core::text::printable;
use assize_core::{Finding, Severity, short_hash};
use serde_json::{Value, json};

use super::{findings, words};

fn counts(finding: &&Finding) -> bool {
    matches!(finding.status, Status::Standing | Status::Unverified)
}

/// Escapes a workflow command's message, so that it ends where its line does.
fn message(text: &str) -> String {
    printable(&words::without_clean_claim(text)).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    message(text).replace(':', "%3A").replace(',', "%2C")
}

/// One workflow command for each finding and for each thing that was not checked.
pub fn annotations(audit: &Audit) -> String {
    let finding = |finding: &Finding| {
        let level = match finding.severity {
            _ if finding.blocking => "error",
            Severity::Info => "notice",
            _ => "warning",
        };
        let is_placed = finding.status == Status::Standing && finding.side == Side::New;
        let lines =
            if is_placed { format!(",line={},endLine={}", finding.line, finding.end_line) } else { String::new() };
        let notes = findings::notes(audit, finding, &[]).into_iter().map(|(label, text)| format!("{label}: {text}\n"));
        let text = format!("{}\n{}{}", finding.message, notes.collect::<String>(), findings::standing(audit, finding));
        format!(
            "::{level} file={}{lines},title={}::{}\n",
            property(&finding.file),
            property(&finding.rule),
            message(&text)
        )
    };
    let (heading, unchecked) = words::unchecked(audit);
    let level = if audit.gate.exit_code == 0 { "warning" } else { "error" };
    let unchecked = unchecked.iter().map(|item| format!("::{level} title={}::{}\n", property(&heading), message(item)));
    audit.findings.iter().filter(counts).map(finding).chain(unchecked).collect()
}

/// What was not checked is listed too, or an inconclusive review would show as a clean report.
pub fn code_quality(audit: &Audit) -> Value {
    let entry = |check: &str, description: &str, fingerprint: &str, severity: &str, path: &str, line: u32| {
        let location = json!({"path": path, "lines": {"begin": line}});
        json!({"description": description, "check_name": check, "fingerprint": fingerprint, "severity": severity, "location": location})
    };
    let findings = audit.findings.iter().filter(counts).map(|finding| {
        let severity = match finding.severity {
            _ if finding.blocking => "blocker",
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Info => "info",
        };
        entry(&finding.rule, &finding.message, &finding.fingerprint, severity, &finding.file, finding.line)
    });
    let coverage = &audit.coverage;
    let path = coverage
        .unreviewed
        .first()
        .map(|skipped| &skipped.path)
        .or(coverage.reviewed.first())
        .map_or(".", String::as_str);
    let (heading, unchecked) = words::unchecked(audit);
    let severity = if audit.gate.exit_code == 0 { "major" } else { "blocker" };
    let unchecked = unchecked
        .iter()
        .map(|item| entry("assize/inconclusive", &format!("{heading}: {item}"), &short_hash(item), severity, path, 1));
    findings.chain(unchecked).collect()
}
