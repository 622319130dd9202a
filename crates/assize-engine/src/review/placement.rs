//! Turning a model's issue into a finding at a place that exists.

use assize_core::finding::Status;
use assize_core::{Finding, Origin};

use super::answer::{Issue, prose};
use crate::tools::Workspace;

/// The finding for `issue`; unverified if its file or line does not exist.
pub(super) fn place(issue: &Issue, workspace: &Workspace) -> Finding {
    let file = prose(issue.file.as_deref().unwrap_or_default());
    let line = issue.line.unwrap_or(1);
    let lines = (line, issue.end_line.unwrap_or(line));
    let mut finding = Finding::new(Origin::Model, "model", issue.severity, &file, lines, &prose(&issue.message));
    let quote = issue.quote.as_deref().unwrap_or_default().trim();
    match workspace.snapshot.read(&file) {
        Ok(text) if line <= text.count() && text.text().contains(quote) => {
            finding.fix = issue.fix.as_deref().map(prose)
        }
        _ => finding.status = Status::Unverified,
    }
    finding
}
