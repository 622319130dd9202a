//! Reports the credentials that `assize_secrets` detects as findings.

use assize_core::text::Lines;
use assize_core::{Finding, Locale, Origin, Redacted, say};
use assize_secrets::{Secret, Syntax, detect};

use crate::Target;
use crate::paths::is_test_or_example;

const CWE_HARD_CODED_CREDENTIALS: u32 = 798;

pub(super) fn check(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    let added = credentials(target.path, target.text).filter(|(_, lines)| target.adds_any(lines.0, lines.1));
    let mut added: Vec<_> = added.collect();
    added.dedup_by_key(|(secret, lines)| (lines.0, secret.severity, secret.rule));
    added.iter().map(|(secret, lines)| finding(secret, target.path, *lines, "secret-found", locale)).collect()
}

/// Finds the credentials in a text that is not part of a change. Each finding comes with the credential and its title.
pub fn secrets_in_text<'t>(path: &str, text: &'t Lines, locale: Locale) -> Vec<(Finding, &'t str, &'static str)> {
    let mut found = Vec::new();
    for (secret, lines) in credentials(path, text) {
        let finding = finding(&secret, path, lines, "secret-found", locale);
        found.push((finding, &text.text()[secret.range], secret.title));
    }
    found
}

/// Finds the credentials in a file's name.
pub fn secrets_in_name(path: &str, locale: Locale) -> Vec<Finding> {
    let secrets = detect(path, Syntax::Code).into_iter().filter(|secret| !secret.is_generic());
    secrets.map(|secret| finding(&secret, path, (1, 1), "secret-in-name", locale)).collect()
}

/// Returns each credential with its first and last line. Generic passwords in tests and examples are left out.
fn credentials(path: &str, text: &Lines) -> impl Iterator<Item = (Secret, (u32, u32))> {
    let detected = detect(text.text(), Syntax::of_file(path, text.text()));
    let reportable = detected.into_iter().filter(|secret| !(secret.is_generic() && is_test_or_example(path)));
    reportable.map(|secret| {
        let lines = (text.line_at(secret.range.start), text.line_at(secret.range.end.saturating_sub(1)));
        (secret, lines)
    })
}

fn finding(secret: &Secret, path: &str, lines: (u32, u32), message_id: &str, locale: Locale) -> Finding {
    let message = say!(locale, message_id, title = secret.title);
    Finding {
        cwe: Some(CWE_HARD_CODED_CREDENTIALS),
        help: Some(Redacted::new(&say!(locale, "secret-help"))),
        ..Finding::new(Origin::Analysis, secret.rule, secret.severity.into(), path, lines, &message)
    }
}

/// Whether an unquoted value means the same under both paths. In shell scripts and settings files it is a literal.
pub(super) fn treats_alike(from: &str, to: &str) -> bool {
    let is_unquoted_literal = |path| matches!(Syntax::of_file(path, ""), Syntax::Settings | Syntax::Shell);
    is_unquoted_literal(from) == is_unquoted_literal(to)
}
