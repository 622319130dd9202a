//! Reports the credentials that `assize_secrets` detects as findings.

use std::collections::HashSet;

use assize_core::text::Lines;
use assize_core::{Finding, Locale, Origin, Redacted, say, short_hash};
use assize_secrets::{KEY_STORE, Secret, Severity, Syntax, detect, is_login_file, logins};

use crate::Target;
use crate::paths::{is_fixture, is_in_examples};

const CWE_HARD_CODED_CREDENTIALS: u32 = 798;

pub(super) fn check(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    let added = credentials(target).filter(|(_, lines)| target.adds_any(lines.0, lines.1));
    let mut added: Vec<_> = added.collect();
    added.dedup_by_key(|(secret, lines)| (lines.0, secret.severity, secret.rule));
    added.iter().map(|(secret, lines)| finding(secret, target.path, *lines, "secret-found", locale)).collect()
}

/// Finds the credentials in a text that is not part of a change. Each finding comes with the credential and its title.
pub fn secrets_in_text<'t>(path: &str, text: &'t Lines, locale: Locale) -> Vec<(Finding, &'t str, &'static str)> {
    let mut found = Vec::new();
    for (secret, lines) in credentials(Target::new(path, text, &[])) {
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

/// Reports a binary key or key store. It has no lines, so its fingerprint comes from the `sha256` of all of it.
pub fn key_store(path: &str, sha256: &str, locale: Locale) -> Finding {
    let secret = Secret { rule: KEY_STORE.id, title: KEY_STORE.title, severity: KEY_STORE.severity, range: 0..0 };
    let fingerprint = short_hash(format!("{}\0{path}\0{sha256}", KEY_STORE.id));
    Finding { fingerprint, ..finding(&secret, path, (1, 1), "secret-found", locale) }
}

/// Returns each credential with its first and last line.
///
/// In tests and examples, generic passwords are left out, and those in a file of logins only warn.
fn credentials(file: Target<'_>) -> impl Iterator<Item = (Secret, (u32, u32))> {
    let Target { path, text, .. } = file;
    let mut secrets = detect(text.text(), Syntax::of_file(path, text.text()));
    secrets.retain(|secret| !(secret.is_generic() && file.is_test_or_example()));

    // A line is reported once: for a vendor's token if that blocks, and else as a login.
    let line_of = |secret: &Secret| text.line_at(secret.range.start);
    let mut logins = logins(path, text.text());
    if !logins.is_empty() {
        let blocked: HashSet<u32> =
            secrets.iter().filter(|found| found.severity == Severity::Error).map(line_of).collect();
        logins.retain(|login| !blocked.contains(&line_of(login)));
        let login_lines: HashSet<u32> = logins.iter().map(line_of).collect();
        secrets.retain(|secret| !login_lines.contains(&line_of(secret)));
        let severity = if is_fixture(path) || is_in_examples(path) { Severity::Warning } else { Severity::Error };
        secrets.extend(logins.into_iter().map(|login| Secret { severity, ..login }));
        secrets.sort_by_key(|secret| secret.range.start);
    }
    secrets.into_iter().map(move |secret| {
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
    is_unquoted_literal(from) == is_unquoted_literal(to) && is_login_file(from) == is_login_file(to)
}
