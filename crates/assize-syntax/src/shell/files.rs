//! The files that must exist before a plan starts.

use std::collections::HashSet;

use super::command::{Command, Join, listed};
use super::irreversible::REGENERABLE;
use super::wrappers::{SHELLS, commands};

const INTERPRETERS: &str = "python python3 node ruby perl php source .";
const SCRIPT_ENDINGS: &str = "sh bash py js mjs rb pl php";
const READERS: &str = "cat diff cmp wc";
const CREATORS: &str = "touch tee cp mv ln install";
const INERT: &str = "echo printf true false : test [ [[ grep rg ls pwd head tail sleep export set chmod rm mkdir exit \
    which date fi done } for";
const GUARDS: &str = "test [ [[";

/// The literal paths that the scripts, run in order, read or execute and that nothing before could have created.
/// In doubt a path is left out. Each script starts in the same folder.
pub fn needed_files(scripts: &[&str]) -> Vec<String> {
    let mut plan = Plan::default();
    for script in scripts {
        let Ok(commands) = commands(script) else { break };
        for command in commands.iter().filter(|command| !command.remote) {
            if command.is("cd pushd popd") {
                plan.unknown_effects = true;
                break;
            }
            plan.run(command);
        }
    }
    plan.needed
}

#[derive(Default)]
struct Plan {
    needed: Vec<String>,
    /// Paths that were listed, tested for or possibly created, with all that is below them.
    settled: HashSet<String>,
    unknown_effects: bool,
}

impl Plan {
    fn run(&mut self, command: &Command) {
        if command.join != Join::Or {
            if let Some(script) = script_of(command) {
                self.need(script, true);
            }
            let mut read: Vec<_> = command.reads.iter().map(String::as_str).collect();
            if command.is(READERS) && command.operands().count() == command.args().len() {
                read.extend(command.operands());
            } else if command.is("cp mv") && !command.has("-t|--target-directory") {
                read.extend(command.operands().take(command.operands().count().saturating_sub(1)));
            }
            read.into_iter().for_each(|path| self.need(path, false));
        }
        let mut settled: Vec<_> = command.writes.iter().map(String::as_str).collect();
        if command.is(CREATORS) || command.is(GUARDS) || command.is("mkdir") {
            settled.extend(command.operands());
        } else if command.is("git") && command.operands().next() == Some("clone") {
            let last = command.operands().last().unwrap_or_default();
            settled.extend([last, super::command::base_name(last).trim_end_matches(".git")]);
        }
        if command.is("cp mv ln install") {
            settled.extend(command.operands().map(super::command::base_name));
        }
        let known = command.words.is_empty() || [READERS, CREATORS, INERT].iter().any(|names| command.is(names));
        self.unknown_effects |= !known || settled.iter().any(|path| literal(path).is_none() && !path.starts_with('/'));
        self.settled.extend(settled.into_iter().filter_map(literal));
    }

    fn need(&mut self, path: &str, executed: bool) {
        let Some(path) = literal(path) else { return };
        let script = executed && path.rsplit_once('.').is_some_and(|(_, ending)| listed(SCRIPT_ENDINGS, ending));
        let built = path.split('/').any(|part| listed(REGENERABLE, part) || part == "bin");
        let below_settled =
            path.match_indices('/').any(|(at, _)| path.get(..at).is_some_and(|p| self.settled.contains(p)));
        if !below_settled && (!self.unknown_effects || (script && !built)) && self.settled.insert(path.clone()) {
            self.needed.push(path);
        }
    }
}

/// The file that a command executes, directly or through an interpreter.
pub(super) fn script_of(command: &Command) -> Option<&str> {
    if command.is(SHELLS) || command.is(INTERPRETERS) {
        let harmless = |arg: &&String| listed("-u -x -eu -eux", arg);
        return command
            .args()
            .iter()
            .find(|arg| !harmless(arg))
            .map(String::as_str)
            .filter(|arg| !arg.starts_with('-'));
    }
    command.words.first().map(String::as_str).filter(|program| program.contains('/'))
}

/// A relative path without expansions, in its shortest spelling.
pub(super) fn literal(path: &str) -> Option<String> {
    const MAX_PATH_BYTES: usize = 4096;
    if path.len() > MAX_PATH_BYTES || path.starts_with(['/', '~', '-']) || path.contains(['$', '*', '?', '[', '{']) {
        return None;
    }
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    (!parts.is_empty()).then(|| parts.join("/"))
}
