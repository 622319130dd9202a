//! Turns a confirmed finding of little harm into a warning.

use assize_config::Setup;
use assize_core::{Finding, Severity};

use crate::reconcile::TrackedFinding;

/// Gives `finding` the severity that the reviewer gave it.
pub(super) fn restore(finding: &mut Finding) {
    if let Some(severity) = finding.lowered_from.take() {
        finding.severity = severity;
    }
}

/// Lowers `found` if its verification says that it is minor, unless something else keeps it an error.
pub(super) fn lower_if_minor(found: &mut TrackedFinding<'_>, setup: &Setup) {
    let finding = &mut found.finding;
    let is_minor = finding.verification.as_ref().is_some_and(|verification| verification.is_minor());
    let floor = setup.guidance.section(&finding.rule).and_then(|(_, section)| section.min_severity);
    // Otherwise pushing again and again would find a milder opinion in the end.
    let has_blocked = found.earlier.is_some_and(|earlier| earlier.has_stood);
    if is_minor && finding.severity == Severity::Error && floor != Some(Severity::Error) && !has_blocked {
        finding.severity = Severity::Warning;
        finding.lowered_from = Some(Severity::Error);
    }
}
