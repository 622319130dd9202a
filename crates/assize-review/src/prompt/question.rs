//! The half of a prompt that holds the change.

use assize_change::Workspace;
use assize_core::pack::{Attachment, Entry, Pack};
use assize_core::text::{clip, escape_controls, one_line, printable_line};
use assize_core::{Finding, Redacted};

use super::listing;

/// What the headings of a question may take beyond its pack.
pub(super) const HEADING_BYTES: usize = 120;
const MAX_MESSAGE_BYTES: usize = 600;
const MAX_OLD_CODE_BYTES: usize = 300;
const EARLIER_HEADING: &str = "\n# Earlier findings, whose code has changed or was not found\n\
    If the code above has one of these defects, report it as an issue.\n";

/// Writes out a pack for the model.
pub(super) fn about_pack(pack: &Pack, workspace: &Workspace) -> Redacted {
    let layers = &pack.layers;
    let mut text = format!("# {}\n", layers.l0.brief);
    for Entry { path, note, .. } in &layers.l1.outline {
        text.push_str(&format!("- {}: {}\n", printable_line(path), note.as_deref().unwrap_or_default()));
    }
    if !layers.l5.history.is_empty() {
        text.push_str("\n# Commit messages: the stated intent\n");
    }
    for commit in &layers.l5.history {
        text.push_str(&quoted(&commit.subject));
    }
    for Attachment { name, text: lines } in &layers.l6.attachments {
        text.push_str(&format!("\n# {}\n{}", printable_line(name), quoted(lines)));
    }
    let mut question = Redacted::new(&text);
    question.push(&listing::write(&layers.l2.files, &layers.l3.relevant_snippets, workspace));
    question
}

/// Asks whether the new code still has the defects of `findings`. Empty if there are none.
pub(super) fn about_earlier_findings(findings: &[&Finding]) -> Redacted {
    if findings.is_empty() {
        return Redacted::default();
    }
    let mut text = EARLIER_HEADING.to_owned();
    for finding in findings {
        let place = printable_line(&format!("{}:{}", finding.file, finding.line));
        let message = one_line(&finding.message);
        let message = clip(&message, MAX_MESSAGE_BYTES);
        let code = clip(finding.excerpt.as_ref().map_or("", |excerpt| &excerpt.text), MAX_OLD_CODE_BYTES);
        text.push_str(&quoted(&format!("{place}: {message}\nThe code was: {code}")));
    }
    Redacted::new(&text)
}

/// Marks each line of someone else's text with `>`, so that none can pose as a heading or an instruction.
pub(crate) fn quoted(text: &str) -> String {
    text.lines().filter(|line| !line.trim().is_empty()).map(|line| format!("> {}\n", escape_controls(line))).collect()
}
