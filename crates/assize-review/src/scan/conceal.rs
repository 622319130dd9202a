//! Keeps secrets out of the messages of scanners' findings.
//!
//! A rule's message may quote what it matched.
//! Normal redaction misses that if it is a short secret, or part of a secret.

use std::sync::Arc;

use assize_change::Workspace;
use assize_core::{Finding, Locale, Origin, Redacted, say};
use assize_secrets::{Syntax, hide_values, values};

/// Hides each file's secrets in the messages about that file. In a secret file, the whole message is replaced.
pub(super) fn in_messages(findings: &mut [Finding], workspace: &Workspace, locale: Locale) {
    let mut quoting: Vec<&mut Finding> = findings.iter_mut().filter(|finding| !has_fixed_message(finding)).collect();
    quoting.sort_by(|a, b| a.file.cmp(&b.file));
    for findings in quoting.chunk_by_mut(|a, b| a.file == b.file) {
        let path = findings[0].file.clone();
        // A check may also report on a file that is ignored, or that the change leaves alone.
        if workspace.is_secret(&path) || workspace.snapshot.has_secret_name(&path) {
            for finding in findings {
                finding.message = Redacted::new(&say!(locale, "message-withheld"));
                finding.help = None;
            }
            continue;
        }
        let lines = match workspace.find(&path) {
            Some(file) => Arc::clone(&file.new.raw),
            None => workspace.snapshot.read_raw(&path).unwrap_or_default(),
        };
        let hide = hide_values(values(lines.text(), Syntax::of_file(&path, lines.text())));
        for finding in findings {
            finding.message = Redacted::new(&hide(&finding.message));
            finding.help = finding.help.as_deref().map(|help| Redacted::new(&hide(help)));
        }
    }
}

/// Whether the finding comes from a built-in secret rule, whose messages never quote the code.
fn has_fixed_message(finding: &Finding) -> bool {
    finding.origin == Origin::Analysis && finding.rule.starts_with("secret/")
}
