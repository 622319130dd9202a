//! Credentials on added lines.

use assize_core::text::Lines;
use assize_core::{Finding, Locale, Origin, Redacted, say};
use assize_secrets::{Secret, Syntax, detect};

use crate::Target;
use crate::paths::is_test_or_example;

const HARD_CODED_CREDENTIALS: u32 = 798;

pub(super) fn check(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    let added = credentials(target.path, target.text).filter(|(_, lines)| target.adds_any(lines.0, lines.1));
    let mut added: Vec<_> = added.collect();
    added.dedup_by_key(|(secret, lines)| (lines.0, secret.severity, secret.rule));
    added.iter().map(|(secret, lines)| finding(secret, target.path, *lines, "secret-found", locale)).collect()
}

pub(super) fn in_text<'t>(
    path: &str,
    text: &'t Lines,
    locale: Locale,
) -> impl Iterator<Item = (Finding, &'t str, &'static str)> {
    credentials(path, text).map(move |(secret, lines)| {
        (finding(&secret, path, lines, "secret-found", locale), &text.text()[secret.range], secret.title)
    })
}

/// Each with its first and last line.
fn credentials(path: &str, text: &Lines) -> impl Iterator<Item = (Secret, (u32, u32))> {
    let found = detect(text.text(), Syntax::of_file(path, text.text()));
    let counted = found.into_iter().filter(|secret| !(secret.is_generic() && is_test_or_example(path)));
    counted.map(|secret| {
        let lines = (text.line_at(secret.range.start), text.line_at(secret.range.end.saturating_sub(1)));
        (secret, lines)
    })
}

pub(super) fn check_name(path: &str, locale: Locale) -> Vec<Finding> {
    let secrets = detect(path, Syntax::Code).into_iter().filter(|secret| !secret.is_generic());
    secrets.map(|secret| finding(&secret, path, (1, 1), "secret-in-name", locale)).collect()
}

fn finding(secret: &Secret, path: &str, lines: (u32, u32), message: &str, locale: Locale) -> Finding {
    let message = say!(locale, message, title = secret.title);
    Finding {
        cwe: Some(HARD_CODED_CREDENTIALS),
        help: Some(Redacted::new(&say!(locale, "secret-help"))),
        ..Finding::new(Origin::Analysis, secret.rule, secret.severity.into(), path, lines, &message)
    }
}

/// Whether both names read an unquoted value alike. Shell and settings count as one: both take it for a literal.
pub(super) fn treats_alike(from: &str, to: &str) -> bool {
    let takes_literals = |path| matches!(Syntax::of_file(path, ""), Syntax::Settings | Syntax::Shell);
    takes_literals(from) == takes_literals(to)
}
