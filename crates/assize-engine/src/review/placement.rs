//! Turning a model's issue into a finding at a place that exists.

use assize_core::finding::Status;
use assize_core::{Finding, Origin};

use super::Case;
use super::answer::Issue;
use crate::answer::prose;

/// The finding for `issue`; unverified if its file or line does not exist.
pub(super) fn place(issue: &Issue, case: &Case<'_>) -> Finding {
    let file = prose(issue.file.as_deref().unwrap_or_default());
    let line = issue.line.unwrap_or(1);
    let lines = (line, issue.end_line.unwrap_or(line));
    let mut finding = Finding::new(Origin::Model, "model", issue.severity, &file, lines, &prose(&issue.message));
    let quote = issue.quote.as_deref().unwrap_or_default().trim();
    match case.workspace.snapshot.read(&file) {
        Ok(text) if line <= text.count() && text.text().contains(quote) => {
            finding.fix = issue.fix.as_deref().map(prose)
        }
        _ => finding.status = Status::Unverified,
    }
    if let Some(section) = issue.rule.as_ref().and_then(|rule| case.guidance.cited(rule, &finding.file)) {
        (finding.origin, finding.rule) = (Origin::Skills, section.id.clone());
        finding.severity = finding.severity.max(section.floor.unwrap_or(finding.severity));
    }
    finding
}
