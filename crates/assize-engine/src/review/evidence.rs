//! Packing a change for the reviewer.

use assize_core::pack::{Attachment, Budget, BudgetSource, Entry, FileText, Pack, Packer, SealedFile};
use assize_core::{Finding, Redacted};

use super::scans::describe;
use crate::change::{Fate, FileChange};

const MAX_SCANNER_FINDINGS: usize = 30;

/// The pack of a change, or `None` if its diffs do not fit in `tokens`.
pub(super) fn pack<'f>(files: &[FileChange], scanned: impl Iterator<Item = &'f Finding>, tokens: u64) -> Option<Pack> {
    let brief = Redacted::new(&format!("The change: {} file(s)", files.len()));
    let mut packer = Packer::new(brief, Budget { tokens, source: BudgetSource::Default }).ok()?;
    let reviewed = || files.iter().filter(|file| file.fate == Fate::Review);
    for file in reviewed() {
        let diff = FileText {
            path: file.path().into(),
            status: Some(file.status()),
            text: Redacted::new(&file.hunks().concat()),
        };
        packer.add(diff, 0).ok()?;
    }
    packer.add_or_drop(files.iter().map(|file| {
        let note = match (file.fate, file.size()) {
            (Fate::Review, (added, removed)) => format!("+{added} -{removed}"),
            (Fate::ScanOnly(why) | Fate::Ignored(why) | Fate::Unreviewed(why), _) => format!("not shown ({why})"),
        };
        Entry { path: file.path().into(), lines: None, note: Some(note) }
    }));
    let scanned: Vec<String> = scanned.take(MAX_SCANNER_FINDINGS).map(describe).collect();
    let name = "Scanner findings (already counted; do not repeat them)".to_owned();
    packer.add_or_drop((!scanned.is_empty()).then(|| Attachment { name, text: Redacted::new(&scanned.join("\n")) }));
    Some(packer.seal(reviewed().map(|file| SealedFile::of(file.path(), file.new.shown().text().as_bytes())).collect()))
}
