//! Keeping secrets out of scanners' messages.
//!
//! A rule's message may quote what it matched. Away from its name, such a value is no longer a secret to the redactor.

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, MatchKind};
use assize_core::secrets::{self, MARK};
use assize_core::{Finding, Locale, Origin, Redacted, say};

use crate::workspace::Workspace;

/// A message may hold only a piece of a value, if it was cut or taken apart. Pieces of this size are looked for.
const PIECE_BYTES: usize = 8;

pub(super) fn in_messages(findings: &mut [Finding], workspace: &Workspace, locale: Locale) {
    let mut finders: HashMap<String, Option<AhoCorasick>> = HashMap::new();
    for finding in findings.iter_mut().filter(|finding| !has_fixed_message(finding)) {
        let Some(file) = workspace.find(&finding.file) else { continue };
        if workspace.is_secret(&finding.file) {
            finding.message = Redacted::new(&say!(locale, "message-withheld"));
            finding.help = None;
        } else if let Some(finder) = finders.entry(finding.file.clone()).or_insert_with(|| finder(file.new.raw.text()))
        {
            finding.message = without(finder, &finding.message);
            finding.help = finding.help.as_deref().map(|help| without(finder, help));
        }
    }
}

fn has_fixed_message(finding: &Finding) -> bool {
    finding.origin == Origin::Analysis && finding.rule.starts_with("secret/")
}

/// Finds the secrets of `text` wherever they stand. None if it has none.
fn finder(text: &str) -> Option<AhoCorasick> {
    let values = secrets::values(text);
    let pieces = values.iter().flat_map(|value| value.as_bytes().windows(value.len().clamp(1, PIECE_BYTES)));
    let built = (!values.is_empty()).then(|| AhoCorasick::builder().match_kind(MatchKind::Standard).build(pieces));
    built?.ok()
}

fn without(finder: &AhoCorasick, message: &str) -> Redacted {
    let (mut text, mut copied) = (String::new(), None);
    // Secrets are ASCII, so every match starts and ends between characters.
    for found in finder.find_overlapping_iter(message) {
        if copied.is_none_or(|copied| found.start() > copied) {
            text.extend([&message[copied.unwrap_or(0)..found.start()], MARK]);
        }
        copied = Some(found.end());
    }
    Redacted::new(&(text + &message[copied.unwrap_or(0)..]))
}
