//! What the reviewer is asked.

use assize_core::Redacted;
use assize_core::pack::{Attachment, Entry, FileText, Pack, Snippet};
use assize_core::text::{clip, printable_line, spell_out};

use super::Case;
use crate::change::{Fate, FileChange};
use crate::deliberation;
use crate::guidance::Named;
use crate::tools::Toolbox;

/// What the headings of a prompt may take beyond its pack.
pub(super) const HEADING_BYTES: usize = 120;
const MAX_INSTRUCTION_BYTES: usize = 24 << 10;

/// The part that the team and Assize wrote. Its start is the same for every change, so that providers can cache it.
pub(super) fn system(case: &Case<'_>, toolbox: &Toolbox, profile: Option<&Named>, budget: u64) -> Redacted {
    let offer = deliberation::offer(toolbox, &case.config.deliberation);
    let mut text =
        [include_str!("../../prompts/review.md"), &offer, deliberation::language(case.config.review.language)].concat();
    // All the instruction files together may take an eighth of the prompt.
    let room = (budget as usize / 2).min(MAX_INSTRUCTION_BYTES) / case.guidance.instructions.len().max(1);
    for Named { name, text: instructions } in &case.guidance.instructions {
        text.push_str(&format!("\n# The team's guidance, from {name}\n{}\n", clip(&Redacted::new(instructions), room)));
    }
    let paths: Vec<&str> =
        case.workspace.files.iter().filter(|file| file.fate == Fate::Review).map(FileChange::path).collect();
    let rules = case.guidance.rules_for(&paths, !toolbox.specs().is_empty());
    if !rules.is_empty() {
        text.push_str(&format!(
            "\n# The team's rules\nA breach is an issue too: add \"rule\":\"ITS#id\" to it.\n{rules}"
        ));
    }
    if let Some(Named { name, text: focus }) = profile {
        text.push_str(&format!("\n# Your profile: {name}\n{focus}"));
    }
    Redacted::new(&text)
}

/// A pack as the reviewer reads it. Every line that the change's author wrote has a prefix, so none can pose as ours.
pub(super) fn question(pack: &Pack) -> Redacted {
    let layers = &pack.layers;
    let mut text = format!("# {}\n", layers.l0.brief);
    for Entry { path, note, .. } in &layers.l1.outline {
        text.push_str(&format!("- {}: {}\n", printable_line(path), note.as_deref().unwrap_or_default()));
    }
    text.extend((!layers.l5.history.is_empty()).then_some("\n# Commit messages: the stated intent\n"));
    text.extend(layers.l5.history.iter().map(|commit| quoted(&commit.subject)));
    for Attachment { name, text: lines } in &layers.l6.attachments {
        text.push_str(&format!("\n# {}\n{}", printable_line(name), quoted(lines)));
    }
    for FileText { path, status, text: diff } in &layers.l2.files {
        text.push_str(&format!("\n# {} ({})\n{diff}", printable_line(path), status.as_deref().unwrap_or_default()));
    }
    text.extend((!layers.l3.relevant_snippets.is_empty()).then_some("\n# Context: unchanged code\n"));
    text.extend(layers.l3.relevant_snippets.iter().map(excerpt));
    Redacted::new(&text)
}

/// Someone else's words, each line marked as such.
pub(super) fn quoted(text: &str) -> String {
    text.lines().filter(|line| !line.trim().is_empty()).map(|line| format!("> {}\n", spell_out(line))).collect()
}

pub(super) fn excerpt(Snippet { path, start_line, end_line, text, why }: &Snippet) -> String {
    let heading = printable_line(&format!("# {path}:{start_line}-{end_line} ({})", why.as_deref().unwrap_or_default()));
    (*start_line..)
        .zip(text.lines())
        .fold(heading + "\n", |text, (number, line)| text + &format!("{number}  {}\n", spell_out(line)))
}
