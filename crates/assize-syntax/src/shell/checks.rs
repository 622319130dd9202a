//! Whether a script checks anything.

use super::command::{Command, Join, base_name, listed};
use super::rule::{self, Rule};
use super::wrappers::commands;

const CHECKS: &[Rule] = &[
    ("test [ [[ diff cmp grep egrep fgrep rg pg_isready", ""),
    ("pytest py.test unittest tox nox jest vitest mocha ava bats rspec phpunit ctest", ""),
    ("mypy pyright flake8 pylint eslint tsc shellcheck rubocop golangci-lint actionlint hadolint yamllint", ""),
    ("curl", "-f|--fail|--fail-with-body"),
    ("sort", "-c|-C|--check"),
    ("jq yq", "-e|--exit-status"),
    ("sha256sum sha512sum shasum md5sum black prettier rustfmt", "-c|--check"),
    ("git", "diff --exit-code|--quiet|--check"),
    ("cargo", "test|nextest|check|clippy"),
    ("cargo ruff", "fmt|format --check"),
    ("go dotnet swift mix deno playwright helm ruff biome", "test|vet|lint|check"),
    ("node", "--test|--check"),
    ("terraform tofu", "validate"),
    ("kubectl", "wait"),
    ("kubectl", "rollout status"),
    ("assize", "review"),
    (
        "make just task rake npm pnpm yarn bun mvn mvnw gradle gradlew bazel rails",
        "..test*|check*|lint*|verify*|typecheck",
    ),
];
const CHECK_NAMES: &str = "test tests check checks verify validate lint smoke healthcheck ci";

/// Whether the script runs a check that can fail, and does not mask it as `|| true` does.
pub fn verifies(script: &str) -> bool {
    any_unmasked(script, is_check)
}

/// Whether anything in the script, known as a check or not, can make it fail.
pub fn can_fail(script: &str) -> bool {
    let always_succeeds = |command: &Command| command.is("true : echo printf set } fi done") || exits_well(command);
    any_unmasked(script, |command| !command.words.is_empty() && !always_succeeds(command))
}

fn exits_well(command: &Command) -> bool {
    command.is("exit") && command.args() == ["0"]
}

fn any_unmasked(script: &str, counts: impl Fn(&Command) -> bool) -> bool {
    let commands = commands(script).unwrap_or_default();
    let pipes_fail = commands.iter().any(|command| command.args().iter().any(|arg| arg == "pipefail"));
    // Read backwards, so that each command knows whether a later `||` swallows its failure.
    let mut masked = false;
    let mut next_succeeds = false;
    let mut fails_later = false;
    for command in commands.iter().rev().filter(|command| !command.substituted) {
        match command.join {
            Join::Or => masked = next_succeeds,
            Join::Then if !command.words.is_empty() && !command.is("}") => masked = false,
            _ => {}
        }
        // A pipeline ends as its last command does, and these only pass text on.
        let is_lost_in_pipe = command.join == Join::Pipe && !pipes_fail;
        let passes_text_on = command.is("tee tail head") || (command.is("cat") && command.args().is_empty());
        if !masked && !is_lost_in_pipe && !passes_text_on && counts(command) {
            return true;
        }
        if command.is("} false exit") {
            fails_later = !command.is("}") && !exits_well(command);
        }
        next_succeeds = exits_well(command) || command.is("true :") || (command.is("echo printf") && !fails_later);
    }
    false
}

pub(super) fn is_check(command: &Command) -> bool {
    let named_check = super::files::script_of(command)
        .is_some_and(|path| base_name(path).split(['.', '_', '-']).any(|part| listed(CHECK_NAMES, part)));
    !rule::is_rehearsal(command) && (named_check || rule::any(CHECKS, command))
}
