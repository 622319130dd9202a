//! Finds bidirectional control characters, which can make code read differently from how it runs ("Trojan Source").

use assize_core::text::is_bidi_control;
use assize_core::{Finding, Locale, Severity};
use assize_syntax::{Content, FileType, extension};

use crate::Target;
use crate::catalog::CodeRule;

const RULE: &str = "code/bidi-control";

/// The extensions of files that are not prose but often hold text for people.
const TEXT_EXTENSIONS: [&str; 12] =
    ["html", "htm", "svg", "xml", "json", "jsonl", "arb", "xlf", "xliff", "resx", "properties", "ipynb"];
const TRANSLATION_FOLDERS: [&str; 6] = ["locale", "locales", "i18n", "l10n", "lang", "translations"];

pub(super) fn check(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    let text = target.text.text();
    // Every bidirectional control character starts with this byte in UTF-8.
    if memchr::memchr(0xE2, text.as_bytes()).is_none() {
        return Vec::new();
    }
    let is_translation = may_hold_translated_text(target.path);
    let mut findings = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if line.is_ascii() || !target.adds_any(number, number) || !line.contains(is_bidi_control) {
            continue;
        }
        if let Some(severity) = line_severity(line, is_translation, target.is_test()) {
            findings.push(Finding { severity, ..CodeRule::named(RULE).finding(target.path, (number, number), locale) });
        }
    }
    findings
}

/// Rates a line that has a control character. Returns `None` if the character is most likely there for a good reason.
fn line_severity(line: &str, is_translation: bool, is_test: bool) -> Option<Severity> {
    // An override reorders any text, including Latin letters.
    if line.contains(['\u{202d}', '\u{202e}']) {
        return Some(if is_translation || is_test { Severity::Warning } else { Severity::Error });
    }
    if is_translation {
        return None;
    }
    let is_expected = is_test || line.contains(is_right_to_left);
    if is_left_open(line) {
        return Some(if is_expected { Severity::Warning } else { Severity::Error });
    }
    if is_expected { None } else { Some(Severity::Warning) }
}

/// Whether the file holds text for people, which may be written from right to left.
pub(super) fn may_hold_translated_text(path: &str) -> bool {
    FileType::of_path(path).is_some_and(|row| row.content() == Content::Prose)
        || TEXT_EXTENSIONS.contains(&extension(path).as_str())
        || path.to_ascii_lowercase().split('/').any(|folder| TRANSLATION_FOLDERS.contains(&folder))
}

/// Whether an embedding or an isolate is still open at the end of the line.
fn is_left_open(line: &str) -> bool {
    let mut embeddings = 0_usize;
    let mut isolates = 0_usize;
    for character in line.chars() {
        match character {
            '\u{202a}' | '\u{202b}' | '\u{202d}' | '\u{202e}' => embeddings += 1,
            '\u{202c}' => embeddings = embeddings.saturating_sub(1),
            '\u{2066}'..='\u{2068}' => isolates += 1,
            '\u{2069}' => isolates = isolates.saturating_sub(1),
            _ => {}
        }
    }
    embeddings + isolates > 0
}

fn is_right_to_left(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}
