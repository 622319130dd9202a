//! Reports a change that makes CI ignore the failure of a check, such as `pytest || true` or `allow_failure: true`.

use std::collections::HashMap;
use std::sync::LazyLock;

use assize_core::text::Lines;
use assize_core::{Finding, Locale};
use assize_syntax::shell::{LineMasking, line_masking};
use assize_syntax::{folder, is_test_path};

use super::Changed;
use crate::Target;
use crate::catalog::CodeRule;
use crate::code::words;
use crate::names::Names;
use crate::paths::is_workflow;
use crate::yaml::before_comment;

/// The files that run checks, besides workflows. The patterns match a path with a `/` in front.
static CI_FILES: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "*/{*.gitlab-ci,.travis,.drone,.woodpecker,azure-pipelines*,bitbucket-pipelines,cloudbuild,buildspec}.y{,a}ml \
        /.{circleci,buildkite,gitlab,woodpecker,husky,ci}/* /ci/* /script{,s}/*{test,lint,check}* \
        */{jenkinsfile,makefile,justfile,package.json,tox.ini}",
    )
});
/// The words that show that a command or a job is a check.
static CHECK_WORDS: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "*test tests *lint *check precommit build clippy mypy pyright ruff flake8 tsc vet jest mocha tox nox rspec \
        phpunit audit verify assize playwright cypress",
    )
});
/// The words that show that a command is not a check, even if it names one, as in `pip install pytest`.
const NON_CHECK_WORDS: [&str; 16] = [
    "rm", "mkdir", "grep", "cp", "mv", "cd", "kill", "install", "push", "pull", "upload", "download", "latest",
    "codecov", "needs", "path",
];
const CONTINUE_ON_ERROR: &str = "continue-on-error:true";
/// The settings that skip a step or ignore its failure, in lower case and without white space and quotes.
const IGNORE_SETTINGS: [&str; 9] = [
    CONTINUE_ON_ERROR,
    "continue-on-error:${{true}}",
    "continueonerror:true",
    "allow_failure:true",
    "soft_fail:true",
    "ignore_outcome=true",
    "failure:ignore",
    "if:false",
    "if:${{false}}",
];
/// How many lines after `set +e` are searched for a check.
const LINES_AFTER_SET_E: usize = 2;
/// How far from a setting the search for its step or job goes.
const MAX_BLOCK_LINES: usize = 200;

/// Whether a file defines or runs a project's checks. A file inside a test folder is only a fixture.
pub(crate) fn runs_checks(path: &str) -> bool {
    if is_workflow(path) {
        return true;
    }
    CI_FILES.has(&format!("/{}", path.to_ascii_lowercase())) && !is_test_path(folder(path))
}

pub(super) fn check(files: &[Changed<'_>], locale: Locale) -> Vec<Finding> {
    // An ignored check that the change removes in one place and adds in another has only moved, so it is not reported.
    let mut removed: HashMap<String, usize> = HashMap::new();
    for (_, check) in files.iter().filter_map(|file| file.old).flat_map(ignored_checks) {
        *removed.entry(check).or_default() += 1;
    }
    let mut findings = Vec::new();
    for file in files {
        for (line, check) in ignored_checks(file.new) {
            if let Some(count) = removed.get_mut(&check).filter(|count| **count > 0) {
                *count -= 1;
            } else {
                let rule = CodeRule::named("code/ci-failure-ignored");
                findings.push(rule.finding(file.new.path, (line, line), locale));
            }
        }
    }
    findings
}

/// Returns the changed lines that keep a check from failing, each with the word that names the check.
fn ignored_checks(file: Target<'_>) -> Vec<(u32, String)> {
    if !runs_checks(file.path) {
        return Vec::new();
    }
    file.added_lines().filter_map(|(number, line)| Some((number, ignored_check(file.text, number, line)?))).collect()
}

/// Returns the word that names the check whose failure this line ignores.
fn ignored_check(text: &Lines, number: u32, line: &str) -> Option<String> {
    let code = before_comment(line);
    if is_ignore_setting(code) {
        return enclosing_block(text, number).find_map(check_word);
    }
    match line_masking(code)? {
        LineMasking::FollowingLines => {
            (number + 1..=text.count()).take(LINES_AFTER_SET_E).find_map(|next| check_word(text.line(next)))
        }
        LineMasking::Command(command) => check_word(command).or_else(|| {
            // The command may have started on the previous line.
            let previous = text.line(number - 1);
            if previous.trim_end().ends_with('\\') { check_word(previous) } else { None }
        }),
    }
}

fn is_ignore_setting(code: &str) -> bool {
    let mut compact = code.to_ascii_lowercase();
    compact.retain(|c| !c.is_whitespace() && c != '"' && c != '\'');
    let setting = compact.trim_start_matches('-').trim_end_matches(',');
    // `continue-on-error` also counts within a line, as in `{run: pytest, continue-on-error: true}`.
    IGNORE_SETTINGS.contains(&setting) || compact.contains(CONTINUE_ON_ERROR)
}

/// Returns the first word that names a check, in any of a line's commands.
fn check_word(line: &str) -> Option<String> {
    let line = before_comment(line).to_ascii_lowercase().replace("pre-commit", "precommit");
    let commands = line.split(['&', ';']).filter(|command| !is_not_a_check(command));
    commands.flat_map(words).find(|word| CHECK_WORDS.has(word)).map(str::to_owned)
}

fn is_not_a_check(command: &str) -> bool {
    // `test -f a` is the shell's built-in command.
    if command.trim_start().starts_with("test -") {
        return true;
    }
    let without_options = command.split_whitespace().filter(|word| !word.starts_with('-'));
    without_options.flat_map(words).any(|word| NON_CHECK_WORDS.contains(&word))
}

/// Returns the lines of the step or job that has a setting on line `number`. Indentation shows where it starts and ends.
fn enclosing_block(text: &Lines, number: u32) -> impl Iterator<Item = &str> {
    let level = yaml_level(text.line(number));
    let mut earlier = (1..=number).rev().take(MAX_BLOCK_LINES);
    let first = earlier.find(|earlier| starts_block(text.line(*earlier), level)).unwrap_or(number);
    let later = (first + 1..=text.count()).map(|number| text.line(number)).take(2 * MAX_BLOCK_LINES);
    std::iter::once(text.line(first)).chain(later.take_while(move |line| !starts_block(line, level)))
}

/// Whether a line starts a new step or job, as seen from keys at `level`. It does if it is indented less, or if it starts
/// a list item at that level.
fn starts_block(line: &str, level: usize) -> bool {
    if before_comment(line).trim().is_empty() {
        return false;
    }
    let starts_item = line.trim_start().starts_with('-');
    yaml_level(line) < level || (yaml_level(line) == level && starts_item)
}

/// Returns the column of a line's key. The dash of a list item counts as indentation.
fn yaml_level(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '-']).len()
}
