//! Finds pushes to the default branch.

use std::path::PathBuf;

use super::command::{Command, SUBSTITUTION, is_listed, skip_options};
use super::surroundings::Surroundings;

const GIT_OPTIONS_WITH_VALUE: &str = "-C -c --git-dir --work-tree";
const PUSH_OPTIONS_WITH_VALUE: &str = "-o --push-option --repo --receive-pack --exec";

/// Tracks which folder and which branch a script is in.
#[derive(Default)]
pub(super) struct PushTracker {
    folder: PathBuf,
    /// The branch that the script itself has checked out in `folder`.
    branch: Option<String>,
}

impl PushTracker {
    /// Must be called with every command of the script, in order.
    pub fn pushes_to_default_branch(&mut self, command: &Command, surroundings: &dyn Surroundings) -> bool {
        if command.runs("cd pushd") {
            self.folder.extend(command.operands().next());
            self.branch = None;
        }
        if !command.runs("git") {
            return false;
        }
        let Some((subcommand, args)) = skip_options(command.args(), GIT_OPTIONS_WITH_VALUE).split_first() else {
            return false;
        };
        let operands = operands(args);
        if is_listed("checkout switch", subcommand) && (operands.len() == 1 || command.has_flag("-b|-B|-c|-C")) {
            self.branch = operands.first().map(|name| (*name).to_owned());
        }
        if subcommand != "push" || command.has_flag("-n") {
            return false;
        }
        // The first operand is the remote.
        let refspecs = operands.get(1..).unwrap_or_default();
        self.targets_default_branch(command, refspecs, surroundings)
    }

    fn targets_default_branch(&self, push: &Command, refspecs: &[&str], surroundings: &dyn Surroundings) -> bool {
        if push.has_flag("--all|--branches") {
            return true;
        }
        let mut folder = self.folder.clone();
        folder.extend(push.args_with_previous().filter(|(option, _)| *option == "-C").map(|(_, path)| path));
        let folder = folder.to_string_lossy();
        if refspecs.is_empty() {
            return !push.has_flag("--tags") && self.is_on_default_branch(&folder, surroundings);
        }
        refspecs.iter().any(|refspec| match refspec.rsplit(':').next().unwrap_or_default() {
            // A substitution here is usually `$(git branch --show-current)`.
            "HEAD" | "@" | SUBSTITUTION => self.is_on_default_branch(&folder, surroundings),
            target => {
                let branch = target.trim_start_matches("refs/").trim_start_matches("heads/");
                target.ends_with("heads/*") || is_default_branch(branch, &folder, surroundings)
            }
        })
    }

    fn is_on_default_branch(&self, folder: &str, surroundings: &dyn Surroundings) -> bool {
        let branch = self.branch.clone().or_else(|| surroundings.current_branch(folder));
        branch.is_some_and(|branch| is_default_branch(&branch, folder, surroundings))
    }
}

fn is_default_branch(branch: &str, folder: &str, surroundings: &dyn Surroundings) -> bool {
    is_listed("main master trunk", branch) || surroundings.default_branch(folder).is_some_and(|name| name == branch)
}

/// Returns the arguments that are neither options nor the values of options.
fn operands(mut args: &[String]) -> Vec<&str> {
    let mut operands = Vec::new();
    while let Some((operand, rest)) = skip_options(args, PUSH_OPTIONS_WITH_VALUE).split_first() {
        operands.push(operand.as_str());
        args = rest;
    }
    operands
}
