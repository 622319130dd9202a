//! Tracks the folders that a script creates for itself, and may therefore delete.

use std::collections::HashSet;

use super::command::{Command, SUBSTITUTION, is_assignment};
use super::files::literal_path;
use super::surroundings::Surroundings;

/// How many leading parts of a path are compared with the scratch folders.
const MAX_PATH_DEPTH: usize = 16;

#[derive(Default)]
pub(super) struct ScratchFolders {
    /// Each folder is a relative path, or a variable written as `$NAME`.
    folders: HashSet<String>,
    /// Whether the previous command was `$(mktemp)`.
    follows_mktemp: bool,
    /// Whether the script has left its starting folder, so that relative paths mean something else.
    has_changed_folder: bool,
    /// Whether the script has moved other files into a scratch folder. Deleting the folder would lose them.
    has_foreign_files: bool,
}

impl ScratchFolders {
    /// Must be called with every command of the script, in order.
    pub fn track(&mut self, command: &Command, surroundings: &dyn Surroundings) {
        self.track_variables(command);
        self.follows_mktemp = command.runs("mktemp") && command.is_substituted;
        self.has_changed_folder |= command.runs("cd pushd");
        if command.runs("mkdir") && !self.has_changed_folder && !command.is_remote {
            self.folders.extend(command.operands().filter_map(literal_path).filter(|path| !surroundings.exists(path)));
        }
        if command.runs("mv") || command.runs_git("mv") {
            self.has_foreign_files |= self.receives_foreign_files(command);
        }
    }

    fn track_variables(&mut self, command: &Command) {
        let declarations = if command.runs("export local readonly declare") { command.args() } else { &[] };
        for assignment in command.assignments.iter().chain(declarations).filter(|word| is_assignment(word)) {
            let (name, value) = assignment.split_once('=').unwrap_or_default();
            let variable = format!("${name}");
            if (value == SUBSTITUTION && self.follows_mktemp) || self.contains(value) {
                self.folders.insert(variable);
            } else {
                self.folders.remove(&variable);
            }
        }
        // These commands overwrite a variable with an unknown value.
        if command.runs("for read") {
            for name in command.operands() {
                self.folders.remove(&format!("${name}"));
            }
        }
    }

    fn receives_foreign_files(&self, mv: &Command) -> bool {
        if mv.operands().all(|path| self.contains(path)) {
            return false;
        }
        // The first operand can only be the destination when `-t` is given.
        let certain_sources = if mv.has_flag("-t") { 0 } else { 1 };
        mv.operands().skip(certain_sources).any(|path| self.contains(path))
    }

    /// Whether `path` is certainly one of the script's own folders, or inside one.
    pub fn contains(&self, path: &str) -> bool {
        if self.has_foreign_files {
            return false;
        }
        // `${DIR:?}` and `${DIR}` both become `$DIR`.
        let path = path.replace(":?", "").replace("${", "$").replace('}', "");
        if !path.starts_with('$') && (self.has_changed_folder || path.starts_with('/')) {
            return false;
        }
        let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let may_leave_folder = parts.contains(&"..") || parts.iter().skip(1).any(|part| part.contains('$'));
        if may_leave_folder {
            return false;
        }
        (1..=parts.len().min(MAX_PATH_DEPTH)).any(|depth| self.folders.contains(&parts[..depth].join("/")))
    }
}
