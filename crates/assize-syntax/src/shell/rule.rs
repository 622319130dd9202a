//! Matches commands against the tables that classify them.

use super::command::Command;
use crate::wildcard::matches_wildcard;

/// A pattern for commands: a list of programs, and a list of terms that the arguments must all match.
///
/// For example, `("git", "push -f|--force !-n")` matches a forced push that is not a dry run.
///
/// | term | matches if |
/// |---|---|
/// | `push` | the next operand is `push` |
/// | `..push` | any later operand is `push` |
/// | `-f` | the flag is given anywhere |
/// | `!-n` | the flag is not given |
///
/// A `|` separates alternatives within a term. In the name of a program or an operand, `*` stands for any text.
pub(super) type Rule = (&'static str, &'static str);

pub(super) fn matches_any(rules: &[Rule], command: &Command) -> bool {
    let program = command.program();
    rules.iter().any(|(programs, terms)| {
        programs.split_ascii_whitespace().any(|pattern| matches_wildcard(pattern, program))
            && matches_arguments(command, terms)
    })
}

/// Whether the command only prints something: what it would do, its help or its version.
pub(super) fn is_dry_run(command: &Command) -> bool {
    command.has_flag("--dry-run|--dryrun|--help|-help") || command.args() == ["--version"]
}

/// Whether the command's arguments match all `terms`, which are written as in a [`Rule`].
pub(super) fn matches_arguments(command: &Command, terms: &str) -> bool {
    let mut args = command.args().iter();
    terms.split_ascii_whitespace().all(|term| {
        if let Some(flags) = term.strip_prefix('!') {
            !command.has_flag(flags)
        } else if term.starts_with('-') {
            command.has_flag(term)
        } else if let Some(patterns) = term.strip_prefix("..") {
            args.any(|arg| is_matching_operand(arg, patterns))
        } else {
            next_operand_matches(&mut args, term)
        }
    })
}

/// Consumes the arguments up to the next operand, and returns whether that operand matches.
fn next_operand_matches<'a>(args: impl Iterator<Item = &'a String>, patterns: &str) -> bool {
    // A word after an option may be the option's value, as `dir` is in `git -C dir push`.
    let mut may_be_value = false;
    for arg in args {
        if is_matching_operand(arg, patterns) {
            return true;
        }
        // A `+` selects a toolchain, as in `cargo +nightly publish`.
        if !may_be_value && !arg.starts_with(['-', '+']) {
            return false;
        }
        may_be_value = arg.starts_with('-') && !arg.contains('=');
    }
    false
}

fn is_matching_operand(arg: &str, patterns: &str) -> bool {
    !arg.starts_with('-') && patterns.split('|').any(|pattern| matches_wildcard(pattern, arg))
}
