//! Tells whether a script checks anything.

use super::command::{Command, is_listed};
use super::files::executed_file;
use super::masking::{any_unmasked, is_exit_zero};
use super::rule::{self, Rule};
use super::wrappers::commands;
use crate::paths::file_name;

/// The commands that are known to be checks.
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
/// A script counts as a check if its file name has one of these words, as `run-tests.sh` does.
const CHECK_SCRIPT_WORDS: &str = "test tests check checks verify validate lint smoke healthcheck ci";

/// Whether the script runs a known check, and does not mask the check's failure as `|| true` would.
pub fn verifies(script: &str) -> bool {
    any_unmasked(&commands(script).unwrap_or_default(), is_check)
}

/// Whether any command, even one that is not a known check, can make the script fail.
pub fn can_fail(script: &str) -> bool {
    any_unmasked(&commands(script).unwrap_or_default(), |command| !always_succeeds(command))
}

fn always_succeeds(command: &Command) -> bool {
    command.words.is_empty() || command.runs("true : echo printf set } fi done") || is_exit_zero(command)
}

pub(super) fn is_check(command: &Command) -> bool {
    !rule::is_dry_run(command) && (runs_check_script(command) || rule::matches_any(CHECKS, command))
}

fn runs_check_script(command: &Command) -> bool {
    let Some(path) = executed_file(command) else { return false };
    file_name(path).split(['.', '_', '-']).any(|word| is_listed(CHECK_SCRIPT_WORDS, word))
}
