//! Finds the program that a command would start, without running anything.

use std::path::{Path, PathBuf};

use assize_system::is_executable;

use super::installed::Installed;
use super::paths::Relocation;
use crate::Settings;

/// Looks where a sandboxed command would: from the project's root if `program` has a slash, and otherwise among the
/// project's installed dependencies and then on `PATH`.
pub fn find_program(settings: &Settings, work_tree: &Path, program: &str) -> Option<PathBuf> {
    let mut folders = vec![work_tree.to_owned()];
    if !program.contains('/') {
        let relocation = Relocation::new(Some(work_tree), work_tree).ok()?;
        folders = Installed::find(settings, &relocation, &[]).program_folders(work_tree);
        folders.extend(settings.paths_in("PATH"));
    }
    folders.iter().map(|folder| folder.join(program)).find(|file| is_executable(file))
}
