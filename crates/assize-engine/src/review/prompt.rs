//! What the reviewer is asked.

use assize_core::text::{clip, printable_line};
use assize_core::{Finding, Locale, Redacted};

use super::Case;
use super::scans::describe;
use crate::change::{Fate, FileChange};
use crate::deliberation;
use crate::guidance::Named;
use crate::tools::Toolbox;

const MAX_INSTRUCTION_BYTES: usize = 24 << 10;
const MAX_SCANNER_FINDINGS: usize = 30;

/// The instruction that sets the language of the model's prose.
pub(crate) fn language(locale: Locale) -> &'static str {
    match locale {
        Locale::English => "",
        Locale::Portuguese => {
            "\nWrite all prose in Brazilian Portuguese. Keys, fixed values and quoted code stay as they are.\n"
        }
    }
}

/// The part that the team and Assize wrote. Its start is the same for every change, so that providers can cache it.
pub(super) fn system(case: &Case<'_>, toolbox: &Toolbox, profile: Option<&Named>, budget: u64) -> Redacted {
    let offer = deliberation::offer(toolbox, &case.config.deliberation);
    let mut text = [include_str!("../../prompts/review.md"), &offer, language(case.config.review.language)].concat();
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

pub(super) fn question<'f>(files: &[FileChange], scanned: impl Iterator<Item = &'f Finding>) -> Redacted {
    let mut text = format!("# The change: {} file(s)\n", files.len());
    for file in files {
        let (path, (added, removed)) = (printable_line(file.path()), file.size());
        text.push_str(&match file.fate {
            Fate::Review => format!("- {path}: +{added} -{removed}\n"),
            Fate::ScanOnly(why) | Fate::Ignored(why) | Fate::Unreviewed(why) => {
                format!("- {path}: not shown ({why})\n")
            }
        });
    }
    let scanned: Vec<String> =
        scanned.take(MAX_SCANNER_FINDINGS).map(|found| format!("- {}\n", describe(found))).collect();
    if !scanned.is_empty() {
        text.push_str("\n# Scanner findings (already counted; do not repeat them)\n");
        text.extend(scanned);
    }
    for file in files.iter().filter(|file| file.fate == Fate::Review) {
        text.push_str(&format!("\n# {} ({})\n", printable_line(file.path()), file.status()));
        text.extend(file.hunks());
    }
    Redacted::new(&text)
}
