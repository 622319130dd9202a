//! The team's instruction files in a prompt: those of the repository, and those of the folders that a batch is in.

use std::collections::BTreeSet;

use assize_change::{FileChange, Workspace, folders_above};
use assize_config::Instructions;
use assize_core::Redacted;
use assize_core::text::{clip, printable_line};

use crate::load::Settings;

const MAX_BYTES: usize = 24 << 10;
/// Less of a file than this would say nothing.
const MIN_SHARE_BYTES: usize = 500;

/// What each of the two kinds may take of a prompt of `budget` tokens: an eighth.
fn room(budget: u64) -> usize {
    (budget as usize / 2).min(MAX_BYTES)
}

pub(super) fn of_repository(settings: &Settings, workspace: &Workspace, budget: u64) -> String {
    let files = settings.setup.guidance.instructions.iter().filter(|file| may_be_shown(workspace, file));
    write(files.map(|Instructions { name, text, .. }| (heading(name, ""), text.as_str())).collect(), room(budget))
}

/// The files of the folders above `files`. Where not all have room, the innermost are kept.
pub(super) fn of_folders(settings: &Settings, workspace: &Workspace, files: &[&FileChange], budget: u64) -> String {
    let folders: BTreeSet<&str> = files.iter().flat_map(|file| folders_above(file.path())).collect();
    let mut folders: Vec<_> =
        folders.into_iter().filter_map(|folder| settings.folder_instructions.get_key_value(folder)).collect();
    folders.sort_by_key(|(folder, _)| folder.matches('/').count());
    let files = folders.into_iter().flat_map(|(folder, files)| {
        let files = files.iter().filter(|file| may_be_shown(workspace, file));
        files.map(move |Instructions { name, text, .. }| (heading(name, folder), text.as_str()))
    });
    let mut files: Vec<(String, &str)> = files.collect();
    files.drain(..files.len().saturating_sub((room(budget) / MIN_SHARE_BYTES).max(1)));
    write(files, room(budget))
}

/// The most that [`of_folders`] gives for any batch.
pub(super) fn max_bytes_of_folders(settings: &Settings, budget: u64) -> usize {
    let files =
        settings.folder_instructions.iter().flat_map(|(folder, files)| files.iter().map(move |file| (folder, file)));
    files
        .map(|(folder, Instructions { name, text, .. })| heading(name, folder).len() + text.len() + 1)
        .sum::<usize>()
        .min(room(budget))
}

fn may_be_shown(workspace: &Workspace, file: &Instructions) -> bool {
    ![&file.name, &file.target].iter().any(|path| workspace.snapshot.has_secret_name(path))
}

fn heading(name: &str, folder: &str) -> String {
    let scope = if folder.is_empty() { String::new() } else { format!(", for the files in {folder}") };
    format!("\n{}\n", printable_line(&format!("# The team's guidance, from {name}{scope}")))
}

/// Each text under its heading. What a short one does not need of its share of `room` goes to the longer ones.
fn write(files: Vec<(String, &str)>, room: usize) -> String {
    let mut left = room.saturating_sub(files.iter().map(|(heading, _)| heading.len() + "…\n".len()).sum());
    let mut lengths: Vec<usize> = files.iter().map(|(_, text)| text.len()).collect();
    lengths.sort_unstable();
    let mut most = usize::MAX;
    for (done, length) in lengths.iter().enumerate() {
        let share = left / (lengths.len() - done);
        if *length > share {
            most = share;
            break;
        }
        left -= length;
    }
    files.iter().map(|(heading, text)| format!("{heading}{}\n", clip(&Redacted::instructions(text), most))).collect()
}
