//! Checks whose failure a change tells CI to ignore.

use std::collections::HashMap;
use std::sync::LazyLock;

use assize_core::text::{Lines, one_line};
use assize_core::{Finding, Locale};
use assize_syntax::is_test_path;

use super::Changed;
use crate::Target;
use crate::catalog::CodeRule;
use crate::code::words;
use crate::names::Names;
use crate::paths::is_workflow;
use crate::yaml::before_comment;

static FILES: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "*/{*.gitlab-ci,.travis,.drone,.woodpecker,azure-pipelines*,bitbucket-pipelines,cloudbuild,buildspec}.y{,a}ml \
        /.{circleci,buildkite,gitlab,woodpecker,husky,ci}/* /ci/* /script{,s}/*{test,lint,check}* \
        */{jenkinsfile,makefile,justfile,package.json,tox.ini}",
    )
});
static CHECKS: LazyLock<Names> = LazyLock::new(|| {
    Names::new(
        "*test tests *lint *check precommit build clippy mypy pyright ruff flake8 tsc vet jest mocha tox nox rspec phpunit audit verify assize playwright cypress",
    )
});
/// Without white space and quotes, in lower case.
const SETTINGS: [&str; 9] = [
    "continue-on-error:true",
    "continue-on-error:${{true}}",
    "continueonerror:true",
    "allow_failure:true",
    "soft_fail:true",
    "ignore_outcome=true",
    "failure:ignore",
    "if:false",
    "if:${{false}}",
];
const ENDINGS: [&str; 7] = ["||true", "||:", "||exit0", "||echo", ";true", ";exit0", "--exit-zero"];
/// How far a step or a job is searched for the check that a setting is about.
const MAX_BLOCK_LINES: usize = 200;

pub(crate) fn runs_checks(path: &str) -> bool {
    is_workflow(path)
        || FILES.has(&format!("/{}", path.to_ascii_lowercase()))
            && !is_test_path(path.rsplit_once('/').map_or("", |(folder, _)| folder))
}

pub(super) fn check(files: &[Changed<'_>], locale: Locale) -> Vec<Finding> {
    let mut removed: HashMap<String, usize> = HashMap::new();
    for (_, ignored) in files.iter().filter_map(|file| file.old).flat_map(ignored_checks) {
        *removed.entry(ignored).or_default() += 1;
    }
    let mut findings = Vec::new();
    for file in files {
        for (line, ignored) in ignored_checks(file.new) {
            match removed.get_mut(&ignored).filter(|count| **count > 0) {
                Some(count) => *count -= 1,
                None => findings.push(CodeRule::named("code/ci-failure-ignored").finding(
                    file.new.path,
                    (line, line),
                    locale,
                )),
            }
        }
    }
    findings
}

/// The changed lines that keep a check from failing, each with the words that name the check.
fn ignored_checks(file: Target<'_>) -> Vec<(u32, String)> {
    if !runs_checks(file.path) {
        return Vec::new();
    }
    let ignored = |(number, line): (u32, &str)| {
        let code = before_comment(line);
        let squeezed = one_line(code).to_ascii_lowercase().replace([' ', '"', '\''], "");
        let is_setting = |part: &str| SETTINGS.contains(&part.trim_start_matches('-').trim_end_matches(','));
        let about = if is_setting(&squeezed) || SETTINGS[..1].iter().any(|setting| squeezed.contains(setting)) {
            block(file.text, number).find_map(check_in)
        } else if squeezed == "set+e" {
            (number + 1..=file.text.count()).take(2).find_map(|next| check_in(file.text.line(next)))
        } else if code.starts_with("\t-")
            || ENDINGS.iter().any(|ending| squeezed.contains(ending)) && !squeezed.contains("exit1")
        {
            // A command may go on from the line before.
            let continued = Some(file.text.line(number - 1)).filter(|before| before.trim_end().ends_with('\\'));
            check_in(code.rsplit_once("||").map_or(code, |(command, _)| command)).or_else(|| check_in(continued?))
        } else {
            None
        };
        Some((number, about?))
    };
    file.added_lines().filter_map(ignored).collect()
}

/// The first word that names a check, in any of a line's commands.
fn check_in(line: &str) -> Option<String> {
    const NO_CHECKS: [&str; 16] = [
        "rm", "mkdir", "grep", "cp", "mv", "cd", "kill", "install", "push", "pull", "upload", "download", "latest",
        "codecov", "needs", "path",
    ];
    let line = before_comment(line).to_ascii_lowercase().replace("pre-commit", "precommit");
    let in_command = |command: &str| {
        let mut plain = command.split_whitespace().filter(|word| !word.starts_with('-')).flat_map(words);
        // `test -f a` is the shell's.
        let is_other = plain.any(|word| NO_CHECKS.contains(&word)) || command.trim_start().starts_with("test -");
        words(command).find(|word| !is_other && CHECKS.has(word)).map(str::to_owned)
    };
    line.split(['&', ';']).find_map(in_command)
}

/// The lines of the step or job that has a setting on line `number`, told by their indentation.
fn block(text: &Lines, number: u32) -> impl Iterator<Item = &str> {
    let level = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let starts_item = |line: &str| line.trim_start().starts_with('-');
    let own = level(text.line(number));
    let is_outside = move |line: &str| {
        !before_comment(line).trim().is_empty() && (level(line) < own || level(line) == own && starts_item(line))
    };
    let first =
        (1..=number).rev().take(MAX_BLOCK_LINES).find(|earlier| is_outside(text.line(*earlier))).unwrap_or(number);
    let rest = (first + 1..=text.count()).map(|number| text.line(number)).take(2 * MAX_BLOCK_LINES);
    [text.line(first)].into_iter().chain(rest.take_while(move |line| !is_outside(line)))
}
