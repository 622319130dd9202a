//! Credentials on added lines.

use assize_core::text::Lines;
use assize_core::{Finding, Locale, Origin, Redacted, say};
use assize_secrets::{Secret, Syntax, detect};
use assize_syntax::is_test_path;

use crate::Target;

const HARD_CODED_CREDENTIALS: u32 = 798;

#[rustfmt::skip]
const ILLUSTRATIVE_FOLDERS: [&str; 14] = [
    "doc", "docs", "documentation", "example", "examples", "sample", "samples", "fixture", "fixtures", "__fixtures__",
    "mocks", "snapshots", "__snapshots__", "cassettes",
];
const ILLUSTRATIVE_SUFFIXES: [&str; 9] =
    ["md", "mdx", "rst", "adoc", "snap", "example", "sample", "template", "stories"];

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
    let counted = found.into_iter().filter(|secret| !(secret.is_generic() && is_illustrative(path)));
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

/// Tests, manuals and fixtures, where a value without a vendor's prefix is nearly always made up.
pub(crate) fn is_illustrative(path: &str) -> bool {
    let lower = path.to_ascii_lowercase();
    let (folders, file) = lower.rsplit_once('/').unwrap_or(("", &lower));
    // Past a JVM source root, folders name a package, such as `com/example`.
    let mut folders = folders.split('/').take_while(|folder| !matches!(*folder, "com" | "org" | "net"));
    is_test_path(path)
        || folders.any(|folder| ILLUSTRATIVE_FOLDERS.contains(&folder))
        || file.split('.').skip(1).any(|suffix| ILLUSTRATIVE_SUFFIXES.contains(&suffix))
}

#[cfg(test)]
mod tests {
    use super::is_illustrative;

    #[test]
    fn only_tests_manuals_and_fixtures_are_illustrative() {
        for path in ["tests/a.py", "src/a.test.ts", "Docs/conf.py", "README.md", ".env.example", "a/fixtures/b.json"] {
            assert!(is_illustrative(path), "{path}");
        }
        for path in [".env", "src/latest.py", "src/main/java/com/example/App.java", "example.py", "docker/app.yml"] {
            assert!(!is_illustrative(path), "{path}");
        }
    }
}
