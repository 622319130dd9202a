//! Finds the files that must exist before a list of scripts starts.

use std::collections::HashSet;

use super::artifacts::is_build_folder;
use super::command::{Command, Operator, is_listed};
use super::files::{executed_file, literal_path};
use super::wrappers::commands;
use crate::paths::file_name;

const SCRIPT_EXTENSIONS: &str = "sh bash py js mjs rb pl php";
/// Programs that read their operands.
const READERS: &str = "cat diff cmp wc";
/// Programs that may create their operands.
const CREATORS: &str = "touch tee cp mv ln install";
/// Programs that create no files other than their operands.
const PREDICTABLE: &str = "echo printf true false : test [ [[ grep rg ls pwd head tail sleep export set chmod rm mkdir \
    exit which date fi done } for";
/// Programs that test whether their operands exist.
const EXISTENCE_TESTS: &str = "test [ [[";

/// Returns the literal paths that the scripts read or execute, and that no earlier command could have created.
///
/// The scripts run in order, and each starts in the same folder. A path is left out if there is any doubt about it.
pub fn needed_files(scripts: &[&str]) -> Vec<String> {
    let mut tracker = FileTracker::default();
    for script in scripts {
        let Ok(commands) = commands(script) else { break };
        for command in commands.iter().filter(|command| !command.is_remote) {
            // After a change of folder, the script's relative paths mean something else.
            if command.runs("cd pushd popd") {
                tracker.may_have_unknown_files = true;
                break;
            }
            tracker.track(command);
        }
    }
    tracker.needed
}

#[derive(Default)]
struct FileTracker {
    needed: Vec<String>,
    /// The paths that are already listed, tested for or possibly created. Each also covers everything inside it.
    accounted_for: HashSet<String>,
    /// Whether an earlier command, such as `make`, may have created files that it does not name.
    may_have_unknown_files: bool,
}

impl FileTracker {
    fn track(&mut self, command: &Command) {
        // A command before `||` is allowed to fail.
        if command.operator != Operator::Or {
            if let Some(path) = executed_file(command).and_then(literal_path)
                && (!self.may_have_unknown_files || is_source_script(&path))
            {
                self.require(path);
            }
            if !self.may_have_unknown_files {
                for path in files_read(command).into_iter().filter_map(literal_path) {
                    self.require(path);
                }
            }
        }
        for path in files_created_or_tested(command) {
            if let Some(literal) = literal_path(path) {
                self.accounted_for.insert(literal);
            } else if !path.starts_with('/') {
                self.may_have_unknown_files = true;
            }
        }
        let is_understood =
            command.words.is_empty() || [READERS, CREATORS, PREDICTABLE].iter().any(|programs| command.runs(programs));
        self.may_have_unknown_files |= !is_understood;
    }

    fn require(&mut self, path: String) {
        let mut parent_folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        if parent_folders.any(|folder| self.accounted_for.contains(folder)) {
            return;
        }
        if self.accounted_for.insert(path.clone()) {
            self.needed.push(path);
        }
    }
}

/// Whether a path is a script outside the build folders. A build is unlikely to create such a file.
fn is_source_script(path: &str) -> bool {
    let is_script = path.rsplit_once('.').is_some_and(|(_, extension)| is_listed(SCRIPT_EXTENSIONS, extension));
    is_script && !path.split('/').any(|part| is_build_folder(part) || part == "bin")
}

fn files_read(command: &Command) -> Vec<&str> {
    let mut files: Vec<&str> = command.reads.iter().map(String::as_str).collect();
    let operand_count = command.operands().count();
    // With an option, an operand could be that option's value.
    let has_options = operand_count != command.args().len();
    if command.runs(READERS) && !has_options {
        files.extend(command.operands());
    } else if command.runs("cp mv") && !command.has_flag("-t|--target-directory") {
        // The last operand is the destination.
        files.extend(command.operands().take(operand_count.saturating_sub(1)));
    }
    files
}

fn files_created_or_tested(command: &Command) -> Vec<&str> {
    let mut files: Vec<&str> = command.writes.iter().map(String::as_str).collect();
    if command.runs(CREATORS) || command.runs(EXISTENCE_TESTS) || command.runs("mkdir") {
        files.extend(command.operands());
    } else if command.runs_git("clone") {
        // The last operand is either the new folder, or the URL that the folder is named after.
        let last = command.operands().last().unwrap_or_default();
        files.extend([last, file_name(last).trim_end_matches(".git")]);
    }
    // `cp a/b .` creates `b`.
    if command.runs("cp mv ln install") {
        files.extend(command.operands().map(file_name));
    }
    files
}
