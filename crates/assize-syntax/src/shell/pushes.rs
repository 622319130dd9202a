//! Pushes to the default branch.

use std::path::PathBuf;

use super::command::{Command, listed};
use super::surroundings::{Surroundings, is_default_branch};
use super::wrappers::skip_options;

const VALUED: &str = "-o --push-option --repo --receive-pack --exec";

/// Follows a script's moves between folders and branches.
#[derive(Default)]
pub(super) struct Pushes {
    folder: PathBuf,
    /// The branch that the script itself has checked out there.
    branch: Option<String>,
}

impl Pushes {
    /// To be called with each command in turn.
    pub fn reaches_default_branch(&mut self, command: &Command, around: &dyn Surroundings) -> bool {
        if command.is("cd pushd") {
            self.folder.extend(command.operands().next());
            self.branch = None;
        }
        let after_options = skip_options(command.args(), "-C -c --git-dir --work-tree");
        let Some((action, arguments)) = after_options.split_first().filter(|_| command.is("git")) else { return false };
        let operands = operands(arguments);
        if listed("checkout switch", action) && (operands.len() == 1 || command.has("-b|-B|-c|-C")) {
            self.branch = operands.first().map(|name| (*name).to_owned());
        }
        if action != "push" || command.has("-n") {
            return false;
        }
        let mut folder = self.folder.clone();
        folder.extend(command.args().windows(2).filter(|pair| pair[0] == "-C").map(|pair| &pair[1]));
        let folder = folder.to_string_lossy();
        let is_default = |name: &str| is_default_branch(around, &folder, name);
        let is_on_default =
            || self.branch.clone().or_else(|| around.current_branch(&folder)).is_some_and(|name| is_default(&name));
        let is_target = |refspec: &&str| match refspec.rsplit(':').next().unwrap_or_default() {
            "HEAD" | "@" | "$(...)" => is_on_default(),
            name => {
                name.ends_with("heads/*") || is_default(name.trim_start_matches("refs/").trim_start_matches("heads/"))
            }
        };
        match operands.get(1..).unwrap_or_default() {
            _ if command.has("--all|--branches") => true,
            [] => !command.has("--tags") && is_on_default(),
            refspecs => refspecs.iter().any(is_target),
        }
    }
}

fn operands(mut arguments: &[String]) -> Vec<&str> {
    let mut operands = Vec::new();
    while let Some((operand, rest)) = skip_options(arguments, VALUED).split_first() {
        operands.push(operand.as_str());
        arguments = rest;
    }
    operands
}
