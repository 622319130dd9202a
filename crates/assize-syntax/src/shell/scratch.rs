//! The folders that a script makes for itself, and so may remove.

use std::collections::HashSet;

use super::command::{Command, is_assignment};
use super::files::literal;
use super::surroundings::Surroundings;

const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub(super) struct Scratch {
    /// Each is `$NAME` or a relative path.
    own: HashSet<String>,
    follows_mktemp: bool,
    /// Whether relative paths no longer count from where the script started.
    has_moved: bool,
    has_moved_files: bool,
}

impl Scratch {
    /// To be called with each command in turn.
    pub fn note(&mut self, command: &Command, around: &dyn Surroundings) {
        let declared = command.args().iter().filter(|_| command.is("export local readonly declare"));
        for word in command.assignments.iter().chain(declared).filter(|word| is_assignment(word)) {
            let (name, value) = word.split_once('=').unwrap_or_default();
            let variable = format!("${name}");
            if (value == "$(...)" && self.follows_mktemp) || self.holds(value) {
                self.own.insert(variable);
            } else {
                self.own.remove(&variable);
            }
        }
        if command.is("for read") {
            command.operands().for_each(|name| _ = self.own.remove(&format!("${name}")));
        }
        self.follows_mktemp = command.is("mktemp") && command.substituted;
        self.has_moved |= command.is("cd pushd");
        if command.is("mkdir") && !self.has_moved && !command.remote {
            self.own.extend(command.operands().filter_map(literal).filter(|path| !around.exists(path)));
        }
        // What is moved into a folder is lost with it.
        if command.is("mv") || (command.is("git") && command.operands().next() == Some("mv")) {
            let targets: Vec<&str> = command.operands().skip(usize::from(!command.has("-t"))).collect();
            let is_own_file = command.operands().all(|path| self.holds(path));
            self.has_moved_files |= !is_own_file && targets.iter().any(|path| self.holds(path));
        }
    }

    /// Whether `path` is one of the script's own folders, or is inside one.
    pub fn holds(&self, path: &str) -> bool {
        let path = path.replace(":?", "").replace("${", "$").replace('}', "");
        let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let is_placed = path.starts_with('$') || !(self.has_moved || path.starts_with('/'));
        let stays_inside = !parts.contains(&"..") && !parts.iter().skip(1).any(|part| part.contains('$'));
        let is_below_own =
            || (1..=parts.len().min(MAX_DEPTH)).any(|depth| self.own.contains(&parts[..depth].join("/")));
        is_placed && stays_inside && !self.has_moved_files && is_below_own()
    }
}
