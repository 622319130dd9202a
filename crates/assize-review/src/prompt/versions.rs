//! Tells the model the locked versions of the libraries that the changed code imports.

use std::collections::BTreeSet;

use assize_change::{FileChange, Libraries, Workspace, redacted_path};
use assize_core::Redacted;
use assize_core::pack::Attachment;
use assize_core::text::{clip, printable_line};

pub(super) const NAME: &str = "Locked versions of imported libraries";
const MAX_LIBRARIES: usize = 30;
const MAX_LIBRARY_BYTES: usize = 120;

/// Lists each file that imports a library on a line: its path and then its libraries, with tabs between them.
///
/// The record keeps this table, because it keeps no lockfile's text. A prompt gets only what [`select`] takes from it.
pub(super) fn table<'w>(workspace: &'w Workspace, files: impl Iterator<Item = &'w FileChange>) -> Option<Attachment> {
    let mut libraries = Libraries::new(workspace);
    let mut rows = Vec::new();
    for file in files {
        let shown = |library: &String| printable_line(&clip(&Redacted::new(library), MAX_LIBRARY_BYTES));
        let imported: Vec<String> = libraries.of(file).iter().map(shown).collect();
        if !imported.is_empty() {
            rows.push(format!("{}\t{}", key(file), imported.join("\t")));
        }
    }
    (!rows.is_empty()).then(|| Attachment { name: NAME.to_owned(), text: Redacted::new(&rows.join("\n")) })
}

/// Lists the libraries that `table` has for `files`, each once.
pub(super) fn select(table: &Attachment, files: &[&FileChange]) -> Option<Attachment> {
    let keys: BTreeSet<String> = files.iter().map(|file| key(file)).collect();
    let rows = table.text.lines().filter_map(|row| row.split_once('\t')).filter(|(key, _)| keys.contains(*key));
    let libraries: BTreeSet<&str> = rows.flat_map(|(_, libraries)| libraries.split('\t')).collect();
    let list = Vec::from_iter(libraries.into_iter().take(MAX_LIBRARIES)).join("; ");
    (!list.is_empty()).then(|| Attachment { name: NAME.to_owned(), text: Redacted::new(&list) })
}

/// The section of a question that lists the libraries of `files`. It is empty if they import none.
pub(crate) fn section<'w>(workspace: &'w Workspace, files: &[&'w FileChange]) -> String {
    let list = table(workspace, files.iter().copied()).and_then(|table| select(&table, files));
    list.map(|list| format!("\n# {NAME}\n{}", super::quoted(&list.text))).unwrap_or_default()
}

fn key(file: &FileChange) -> String {
    printable_line(&redacted_path(file.path()))
}
