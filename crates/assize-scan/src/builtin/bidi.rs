//! Control characters that make code read differently from how it runs.

use assize_core::text::is_bidi_control;
use assize_core::{Finding, Locale, Severity};
use assize_syntax::is_test_path;

use crate::Target;
use crate::structural::CodeRule;

const RULE: &str = "code/bidi-control";

/// Prose, data and translations, where right-to-left text is laid out with these characters.
const TEXT_EXTENSIONS: [&str; 28] = [
    "md",
    "mdx",
    "markdown",
    "rst",
    "txt",
    "adoc",
    "tex",
    "html",
    "htm",
    "svg",
    "xml",
    "json",
    "jsonl",
    "csv",
    "tsv",
    "po",
    "pot",
    "ftl",
    "arb",
    "xlf",
    "xliff",
    "resx",
    "strings",
    "properties",
    "srt",
    "vtt",
    "snap",
    "ipynb",
];
const TRANSLATION_FOLDERS: [&str; 6] = ["locale", "locales", "i18n", "l10n", "lang", "translations"];

pub(super) fn check(target: Target<'_>, locale: Locale) -> Vec<Finding> {
    let text = target.text.text();
    // All of them start with this byte in UTF-8.
    if memchr::memchr(0xE2, text.as_bytes()).is_none() {
        return Vec::new();
    }
    let path = target.path.to_ascii_lowercase();
    let is_text = path.rsplit_once('.').is_some_and(|(_, extension)| TEXT_EXTENSIONS.contains(&extension));
    let is_translation = is_text || path.split('/').any(|folder| TRANSLATION_FOLDERS.contains(&folder));
    let is_test = is_test_path(target.path);
    let judge = |(number, line): (u32, &str)| {
        if line.is_ascii() || !target.adds_any(number, number) || !line.contains(is_bidi_control) {
            return None;
        }
        let overrides = line.contains(['\u{202d}', '\u{202e}']);
        let has_purpose = line.contains(is_right_to_left);
        let severity = match (overrides, is_left_open(line)) {
            (false, _) if is_translation => return None,
            (false, false) if has_purpose || is_test => return None,
            (false, false) => Severity::Warning,
            _ if is_translation || is_test || (has_purpose && !overrides) => Severity::Warning,
            _ => Severity::Error,
        };
        Some(Finding { severity, ..CodeRule::named(RULE).finding(target.path, (number, number), locale) })
    };
    (1..).zip(text.lines()).filter_map(judge).collect()
}

/// Whether an embedding or an isolate reaches to the end of the line.
fn is_left_open(line: &str) -> bool {
    let (mut embeddings, mut isolates) = (0_usize, 0_usize);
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
