//! Describes a reviewed change in one line. Reports and the log of records both show that line.

use assize_core::audit::{Audit, ChangeKind};
use assize_core::say;

const SHORT_COMMIT_LENGTH: usize = 8;

/// Says which change was reviewed and how large it is, as in `1a2b3c4d against main · 3 files, +2 -1`.
///
/// Returns `None` if the review stopped before it had resolved the change.
pub fn change_summary(audit: &Audit) -> Option<String> {
    let change = &audit.change;
    let name = if audit.whole_files { say!(audit.language, "change-whole-files") } else { change_name(audit)? };
    let files = say!(audit.language, "files", count = change.files);
    Some(format!("{name} · {files}, +{} -{}", change.added_lines, change.removed_lines))
}

fn change_name(audit: &Audit) -> Option<String> {
    let locale = audit.language;
    let change = &audit.change;
    let base = change.base_ref.clone().unwrap_or_else(|| short_commit(change.base.as_deref()));
    let head = short_commit(change.head.as_deref());
    Some(match change.kind {
        ChangeKind::Range if change.head.is_none() => return None,
        ChangeKind::Range => say!(locale, "change-range", head = head, base = base),
        ChangeKind::Commit => say!(locale, "change-commit", head = head),
        ChangeKind::Staged => say!(locale, "change-staged"),
        ChangeKind::Uncommitted if change.base == change.head => say!(locale, "change-uncommitted"),
        ChangeKind::Uncommitted => say!(locale, "change-branch-and-uncommitted", base = base),
        ChangeKind::Patch => say!(locale, "change-patch"),
    })
}

fn short_commit(id: Option<&str>) -> String {
    id.unwrap_or_default().chars().take(SHORT_COMMIT_LENGTH).collect()
}
