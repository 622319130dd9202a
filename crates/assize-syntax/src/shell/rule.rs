//! The notation of the tables that classify commands.

use super::command::Command;

/// Blank-separated programs, and the terms that their arguments must all meet.
///
/// `a|b` is the next operand, `..a|b` any later one, `-f|--force` a flag anywhere, and `!-n` a flag that is absent.
/// A `*` may start or end the name of a program or operand.
pub(super) type Rule = (&'static str, &'static str);

pub(super) fn any(rules: &[Rule], command: &Command) -> bool {
    let program = command.program();
    rules.iter().any(|(programs, terms)| {
        programs.split_ascii_whitespace().any(|name| fits(name, program)) && meets(command, terms)
    })
}

/// Whether the command only describes what it would do.
pub(super) fn is_rehearsal(command: &Command) -> bool {
    command.has("--dry-run|--dryrun|--help|-help") || command.args() == ["--version"]
}

pub(super) fn meets(command: &Command, terms: &str) -> bool {
    let mut args = command.args().iter();
    terms.split_ascii_whitespace().all(|term| {
        if let Some(flags) = term.strip_prefix('!') {
            return !command.has(flags);
        }
        if term.starts_with('-') {
            return command.has(term);
        }
        let (names, anywhere) = term.strip_prefix("..").map_or((term, false), |names| (names, true));
        // What follows an option may be its value, as in `git -C dir push`.
        let mut after_option = false;
        for arg in args.by_ref() {
            let option = arg.starts_with('-');
            if !option && names.split('|').any(|name| fits(name, arg)) {
                return true;
            }
            if !(anywhere || option || after_option || arg.starts_with('+')) {
                return false;
            }
            after_option = option && !arg.contains('=');
        }
        false
    })
}

fn fits(pattern: &str, word: &str) -> bool {
    match (pattern.strip_prefix('*'), pattern.strip_suffix('*')) {
        (Some(end), _) => word.ends_with(end),
        (_, Some(start)) => word.starts_with(start),
        _ => word == pattern,
    }
}
