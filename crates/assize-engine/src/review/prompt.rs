//! What the reviewer is asked.

use assize_core::text::printable_line;
use assize_core::{Finding, Locale, Redacted};

use super::Case;
use super::scans::describe;
use crate::change::{Fate, FileChange};
use crate::deliberation;
use crate::tools::Toolbox;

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

/// The same for every change, so that providers can cache it.
pub(super) fn system(case: &Case<'_>, toolbox: &Toolbox) -> Redacted {
    let offer = deliberation::offer(toolbox, &case.config.deliberation);
    Redacted::new(&[include_str!("../../prompts/review.md"), &offer, language(case.config.review.language)].concat())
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
