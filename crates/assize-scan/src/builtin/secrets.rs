//! Credentials on added lines.

use assize_core::secrets::detect;
use assize_core::{Finding, Locale, Origin, Redacted, say};

use crate::Target;

const HARD_CODED_CREDENTIALS: u32 = 798;

pub(super) fn check(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for secret in detect(target.text.text()) {
        let lines = (target.text.line_at(secret.range.start), target.text.line_at(secret.range.end.saturating_sub(1)));
        let repeats =
            |last: &Finding| (last.line, last.severity, &*last.rule) == (lines.0, secret.severity, secret.rule);
        if target.adds_any(lines.0, lines.1) && !findings.last().is_some_and(repeats) {
            let message = say!(locale, "secret-found", title = secret.title);
            findings.push(Finding {
                cwe: Some(HARD_CODED_CREDENTIALS),
                help: Some(Redacted::new(&say!(locale, "secret-help"))),
                ..Finding::new(Origin::Analysis, secret.rule, secret.severity, target.path, lines, &message)
            });
        }
    }
    findings
}
