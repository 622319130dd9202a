//! Puts the team's instruction files into a prompt: those for the whole repository, and those for a batch's folders.

use std::collections::BTreeSet;

use assize_change::{FileChange, Workspace, folders_above};
use assize_config::Instructions;
use assize_core::Redacted;
use assize_core::text::{clip, printable_line};

use crate::load::Settings;

const MAX_BYTES: usize = 24 << 10;
/// A file that is cut shorter than this would be useless, so it is left out instead.
const MIN_SHARE_BYTES: usize = 500;

/// An instruction file, as it goes into a prompt.
struct Section<'a> {
    heading: String,
    text: &'a str,
}

impl<'a> Section<'a> {
    /// `folder` is the folder that the file applies to, or "" for the whole repository.
    fn new(file: &'a Instructions, folder: &str) -> Self {
        let scope = if folder.is_empty() { String::new() } else { format!(", for the files in {folder}") };
        let title = format!("# The team's guidance, from {}{scope}", file.name);
        Self { heading: format!("\n{}\n", printable_line(&title)), text: &file.text }
    }
}

/// Returns the size limit for each of the two kinds of instructions: an eighth of a prompt of `budget` tokens.
fn max_bytes(budget: u64) -> usize {
    // A token is four bytes.
    (budget as usize / 2).min(MAX_BYTES)
}

/// Writes the instructions that apply to the whole repository.
pub(super) fn of_repository(settings: &Settings, workspace: &Workspace, budget: u64) -> String {
    let files = settings.setup.guidance.instructions.iter().filter(|file| may_be_shown(workspace, file));
    let sections: Vec<Section<'_>> = files.map(|file| Section::new(file, "")).collect();
    write(&sections, max_bytes(budget))
}

/// Writes the instructions of the folders that contain `files`. If not all of them fit, the deepest are kept.
pub(super) fn of_folders(settings: &Settings, workspace: &Workspace, files: &[&FileChange], budget: u64) -> String {
    let folders: BTreeSet<&str> = files.iter().flat_map(|file| folders_above(file.path())).collect();
    let mut folders: Vec<_> =
        folders.into_iter().filter_map(|folder| settings.folder_instructions.get_key_value(folder)).collect();
    folders.sort_by_key(|(folder, _)| folder.matches('/').count());

    let mut sections = Vec::new();
    for (folder, instruction_files) in folders {
        for file in instruction_files.iter().filter(|file| may_be_shown(workspace, file)) {
            sections.push(Section::new(file, folder));
        }
    }
    let max_sections = (max_bytes(budget) / MIN_SHARE_BYTES).max(1);
    write(&sections[sections.len().saturating_sub(max_sections)..], max_bytes(budget))
}

/// Returns an upper bound on the length of [`of_folders`], for any batch.
pub(super) fn max_bytes_of_folders(settings: &Settings, budget: u64) -> usize {
    let mut total = 0;
    for (folder, files) in &settings.folder_instructions {
        for file in files {
            let Section { heading, text } = Section::new(file, folder);
            total += heading.len() + text.len() + "\n".len();
        }
    }
    total.min(max_bytes(budget))
}

/// An instruction file is left out if it, or the file that it links to, has the name of a secret file.
fn may_be_shown(workspace: &Workspace, file: &Instructions) -> bool {
    !workspace.snapshot.has_secret_name(&file.name) && !workspace.snapshot.has_secret_name(&file.target)
}

/// Writes each text under its heading, cutting the longest texts so that the whole fits `max_bytes`.
fn write(sections: &[Section<'_>], max_bytes: usize) -> String {
    let overhead: usize = sections.iter().map(|section| section.heading.len() + "…\n".len()).sum();
    let lengths = sections.iter().map(|section| section.text.len()).collect();
    let max_length = fair_share(lengths, max_bytes.saturating_sub(overhead));
    let mut written = String::new();
    for Section { heading, text } in sections {
        written.push_str(heading);
        written.push_str(&clip(&Redacted::instructions(text), max_length));
        written.push('\n');
    }
    written
}

/// Returns the length to cut texts to, so that texts of `lengths` fit `max_bytes` together.
///
/// Every text gets an equal share, and what a short text does not use goes to the longer ones.
fn fair_share(mut lengths: Vec<usize>, max_bytes: usize) -> usize {
    lengths.sort_unstable();
    let mut bytes_left = max_bytes;
    for (index, length) in lengths.iter().enumerate() {
        let share = bytes_left / (lengths.len() - index);
        if *length > share {
            return share;
        }
        bytes_left -= length;
    }
    usize::MAX
}
