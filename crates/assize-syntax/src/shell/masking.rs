//! Finds the places where shell code masks a failure, as `pytest || true` does.
//!
//! There are two entry points, because callers have two kinds of input. [`any_unmasked`] takes a whole script and
//! follows its control flow. [`line_masking`] takes one line of a CI file, where the command is buried in YAML, JSON,
//! Groovy or a Makefile and cannot be lexed.

use super::command::{Command, Operator};

/// Text that masks a failure wherever it is on a line, written without white space and quotes.
const MASKING_TEXT: [&str; 7] = ["||true", "||:", "||exit0", "||echo", ";true", ";exit0", "--exit-zero"];

/// Which failures a line masks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineMasking<'t> {
    /// The line masks the failure of its own command, which is in this part of the line.
    Command(&'t str),
    /// The line is `set +e`, which masks the failures of the lines after it.
    FollowingLines,
}

/// Tells whether one line of a CI file or a script, with its comment removed, masks a failure.
pub fn line_masking(line: &str) -> Option<LineMasking<'_>> {
    let mut compact = line.to_ascii_lowercase();
    compact.retain(|c| !c.is_whitespace() && c != '"' && c != '\'');
    if compact == "set+e" {
        return Some(LineMasking::FollowingLines);
    }
    // Make ignores the failure of a recipe line that starts with `-`.
    let is_ignored_by_make = line.starts_with("\t-");
    // `check || { echo failed; exit 1; }` still fails.
    let has_masking_text = MASKING_TEXT.iter().any(|text| compact.contains(text)) && !compact.contains("exit1");
    if !is_ignored_by_make && !has_masking_text {
        return None;
    }
    Some(LineMasking::Command(line.rsplit_once("||").map_or(line, |(command, _fallback)| command)))
}

/// Whether the script has a command that `is_relevant`, and whose failure is not masked by `||` or `; true`, or
/// lost in a pipe.
pub(super) fn any_unmasked(commands: &[Command], is_relevant: impl Fn(&Command) -> bool) -> bool {
    let has_pipefail = commands.iter().any(|command| command.args().iter().any(|arg| arg == "pipefail"));
    let ignores_failures = commands.iter().any(|command| command.runs("set") && command.args() == ["+e"]);
    let mut is_masked = false;
    let mut next_is_final_success = false;
    let mut next_always_succeeds = false;
    let mut fails_later_in_group = false;
    // The commands are read backwards, so that each one knows whether a later `||` masks its failure.
    for (from_end, command) in commands.iter().rev().filter(|command| !command.is_substituted).enumerate() {
        match command.operator {
            Operator::Or => is_masked = next_always_succeeds,
            // Only `sh -e` would see the failure in `pytest; true`, and whoever wrote that does not want it seen.
            Operator::Semicolon if next_is_final_success => is_masked = true,
            Operator::Sequence if next_is_final_success && ignores_failures => is_masked = true,
            Operator::Sequence | Operator::Semicolon if !command.words.is_empty() && !command.runs("}") => {
                is_masked = false;
            }
            _ => {}
        }
        // Without `pipefail`, only the last command of a pipeline decides its exit status.
        let is_lost_in_pipe = command.operator == Operator::Pipe && !has_pipefail;
        if !is_masked && !is_lost_in_pipe && !only_forwards_text(command) && is_relevant(command) {
            return true;
        }
        // The `echo` in `|| { echo failed; exit 1; }` succeeds, but its group does not.
        if command.runs("} false exit") {
            fails_later_in_group = !command.runs("}") && !is_exit_zero(command);
        }
        let is_last_message = command.runs("echo printf") && !fails_later_in_group;
        let only_succeeds = is_exit_zero(command) || command.runs("true :");
        next_always_succeeds = only_succeeds || is_last_message;
        next_is_final_success = only_succeeds && from_end == 0;
    }
    false
}

pub(super) fn is_exit_zero(command: &Command) -> bool {
    command.runs("exit") && command.args() == ["0"]
}

fn only_forwards_text(command: &Command) -> bool {
    command.runs("tee tail head") || (command.runs("cat") && command.args().is_empty())
}
