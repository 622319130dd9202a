//! Reads file paths out of commands.

use super::command::{Command, is_listed};

pub(super) const SHELLS: &str = "sh bash zsh dash ksh ash";
const INTERPRETERS: &str = "python python3 node ruby perl php source .";
/// The options of an interpreter that take no value and still let the script run.
const HARMLESS_OPTIONS: &str = "-u -x -eu -eux";
const MAX_PATH_BYTES: usize = 4096;

/// Returns the file that a command executes, as in `./build.sh` or `bash build.sh`.
pub(super) fn executed_file(command: &Command) -> Option<&str> {
    if command.runs(SHELLS) || command.runs(INTERPRETERS) {
        let first = command.args().iter().find(|arg| !is_listed(HARMLESS_OPTIONS, arg))?;
        return if first.starts_with('-') { None } else { Some(first) };
    }
    command.words.first().map(String::as_str).filter(|program| program.contains('/'))
}

/// Normalises a relative path, so that `./a//b` becomes `a/b`. Returns `None` for an absolute path, an option, and a
/// path that the shell would expand.
pub(super) fn literal_path(path: &str) -> Option<String> {
    if path.len() > MAX_PATH_BYTES || path.starts_with(['/', '~', '-']) || path.contains(['$', '*', '?', '[', '{']) {
        return None;
    }
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    (!parts.is_empty()).then(|| parts.join("/"))
}
