//! Tells how far the effects of a script reach: whether it changes anything, and whether other people see the change.

use super::checks::is_check;
use super::command::Command;
use super::rule::{self, Rule};
use super::wrappers::commands;

const READ_ONLY: &[Rule] = &[
    ("cat echo printf ls pwd head tail wc stat file du df which true false : cd exit set cut tr uniq jq fi done }", ""),
    ("find", "!-delete|-fprint"),
    ("sort", "!-o|--output"),
    ("git", "status|diff|log|show|grep|ls-files|rev-parse|blame|describe"),
];
const CHANGES_SHARED_STATE: &[Rule] = &[
    ("git", "push"),
    ("gh glab", "..create|edit|comment|close|review|run"),
    ("curl", "-X|--request|-d|--data|--data-binary|--json|-F|--form|-T"),
    ("scp sftp kubectl oc helm aws gcloud az terraform tofu psql mysql", ""),
];

/// Whether every command of the script is known to change nothing.
pub fn only_reads(script: &str) -> bool {
    commands(script).is_ok_and(|commands| commands.iter().all(is_read_only))
}

fn is_read_only(command: &Command) -> bool {
    if command.writes.iter().any(|path| !path.starts_with("/dev/")) {
        return false;
    }
    command.words.is_empty() || is_check(command) || rule::matches_any(READ_ONLY, command)
}

/// Whether the script may change something that other people or machines share.
pub fn reaches_others(script: &str) -> bool {
    let commands = commands(script).unwrap_or_default();
    commands.iter().any(|command| command.is_remote || rule::matches_any(CHANGES_SHARED_STATE, command))
}
