//! How far the effects of a script reach, short of being irreversible.

use super::checks::is_check;
use super::rule::{self, Rule};
use super::wrappers::commands;

const READING: &[Rule] = &[
    ("cat echo printf ls pwd head tail wc stat file du df which true false : cd exit set cut tr uniq jq fi done }", ""),
    ("find", "!-delete|-fprint"),
    ("sort", "!-o|--output"),
    ("git", "status|diff|log|show|grep|ls-files|rev-parse|blame|describe"),
];
const SHARED: &[Rule] = &[
    ("git", "push"),
    ("gh glab", "..create|edit|comment|close|review|run"),
    ("curl", "-X|--request|-d|--data|--data-binary|--json|-F|--form|-T"),
    ("scp sftp kubectl oc helm aws gcloud az terraform tofu psql mysql", ""),
];

/// Whether every command of the script is known to change nothing.
pub fn only_reads(script: &str) -> bool {
    commands(script).is_ok_and(|commands| {
        commands.iter().all(|command| {
            let writes = command.writes.iter().any(|path| !path.starts_with("/dev/"));
            !writes && (command.words.is_empty() || is_check(command) || rule::any(READING, command))
        })
    })
}

/// Whether the script may change what other people or machines share.
pub fn reaches_others(script: &str) -> bool {
    commands(script).unwrap_or_default().iter().any(|command| command.remote || rule::any(SHARED, command))
}
