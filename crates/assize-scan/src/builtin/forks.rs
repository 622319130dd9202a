//! Finds workflow jobs that run a fork's code while they have the repository's secrets or its token.

use std::collections::BTreeMap;

use assize_core::{Finding, Locale, Severity};

use crate::Target;
use crate::catalog::CodeRule;
use crate::code::{whole_words, words};
use crate::gap::Gap;
use crate::paths::is_workflow;
use crate::yaml::{Node, Yaml};

const RULE: &str = "code/workflow-fork-code";

/// Anyone can cause this event by opening a pull request.
const PULL_REQUEST_TARGET: &str = "pull_request_target";
/// The events that run with the repository's secrets. Who can cause the last two depends on the repository's set-up.
const PRIVILEGED_EVENTS: [&str; 3] = [PULL_REQUEST_TARGET, "workflow_run", "issue_comment"];
/// The activity types of a pull request that its author can cause.
const AUTHOR_ACTIVITIES: [&str; 5] = ["opened", "synchronize", "reopened", "edited", "ready_for_review"];
/// Text that refers to a fork's commit.
const FORK_REFS: [&str; 8] = [
    "pull_request.head.",
    "pull_request.merge_commit_sha",
    "github.head_ref",
    "pull/$",
    "refs/pull/",
    "workflow_run.head_",
    "workflow_run.pull_requests",
    "gh pr checkout",
];
/// Programs that run code from the work tree.
const BUILD_PROGRAMS: &str = "bash bun bundle cargo cmake composer deno docker dotnet go gradle gradlew just make mvn \
    mvnw node nox npm npx pip pip3 pnpm poetry pytest python python3 rake sh terraform tox uv yarn";
const BUILD_ACTIONS: [&str; 6] =
    ["build-push-action", "gradle-build-action", "goreleaser", "pre-commit/action", "cypress-io/", "npm-install"];
/// An `if` condition that contains one of these words may keep untrusted users out.
const ACCESS_CHECK_WORDS: [&str; 9] = [
    "merged",
    "event_name",
    "label",
    "head.repo",
    "head_repository",
    "author_association",
    "actor",
    "user.login",
    "event ==",
];
/// Limits the text that is read from one file. With YAML aliases, a small file can have any number of steps.
const MAX_STEP_BYTES: usize = 64 << 20;
/// What a node counts towards [`MAX_STEP_BYTES`] besides its text.
const BYTES_PER_NODE: usize = 16;
const MAX_VARIABLES: usize = 200;

/// A job that runs a fork's code.
struct Exposure {
    severity: Severity,
    checkout_line: u32,
}

/// Reports each job that the change exposes, or exposes at a higher severity.
pub(super) fn check(target: Target<'_>, old: Option<Target<'_>>, locale: Locale) -> Result<Vec<Finding>, Gap> {
    let before = old.and_then(|old| exposed_jobs(old).ok()).unwrap_or_default();
    let now = exposed_jobs(target)?;
    // A job may only have been renamed, so each removed job excuses one new job of the same severity.
    let mut removed: Vec<Severity> =
        before.iter().filter(|(name, _)| !now.contains_key(*name)).map(|(_, exposure)| exposure.severity).collect();
    let mut findings = Vec::new();
    for (name, Exposure { severity, checkout_line }) in now {
        if let Some(earlier) = before.get(&name) {
            if earlier.severity >= severity {
                continue;
            }
        } else if let Some(index) = removed.iter().position(|earlier| *earlier == severity) {
            removed.remove(index);
            continue;
        }
        let finding = CodeRule::named(RULE).finding_about(&format!("`{name}`"), target.path, checkout_line, locale);
        findings.push(Finding { severity, ..finding });
    }
    Ok(findings)
}

/// Returns the jobs that run a fork's code, by name.
fn exposed_jobs(file: Target<'_>) -> Result<BTreeMap<String, Exposure>, Gap> {
    let mut jobs = BTreeMap::new();
    if !is_workflow(file.path) || !PRIVILEGED_EVENTS.iter().any(|event| file.text.text().contains(event)) {
        return Ok(jobs);
    }
    let yaml = Yaml::parse(file.text.text())?;
    let mut bytes_left = MAX_STEP_BYTES;
    for workflow in yaml.documents() {
        let on = workflow.get("on");
        let Some(event) = PRIVILEGED_EVENTS.into_iter().find(|event| lists(on, event)) else { continue };
        let types = on.get(event).get("types");
        let includes_author_activity = !types.exists() || AUTHOR_ACTIVITIES.iter().any(|kind| lists(types, kind));
        let anyone_can_trigger = event == PULL_REQUEST_TARGET && includes_author_activity;
        for (name, job) in workflow.get("jobs").entries() {
            spend_on_job(job, &mut bytes_left)?;
            if let Some(exposure) = exposure(workflow, job, anyone_can_trigger) {
                jobs.insert(name.to_owned(), exposure);
            }
        }
    }
    Ok(jobs)
}

/// Whether `node` is `word`, or is a list or a mapping that contains `word`.
fn lists(node: Node<'_>, word: &str) -> bool {
    node.text() == word || node.children().any(|child| child.text() == word)
}

/// Subtracts the size of a job from `bytes_left`, and fails as soon as nothing is left.
fn spend_on_job(job: Node<'_>, bytes_left: &mut usize) -> Result<(), Gap> {
    let in_steps = job.get("steps").children().flat_map(|step| step.children().chain(step.get("with").children()));
    for node in job.children().chain(in_steps) {
        *bytes_left = bytes_left.checked_sub(BYTES_PER_NODE + node.text().len()).ok_or(Gap::TooCostly)?;
    }
    Ok(())
}

/// Returns `None` unless the job checks out a fork and then runs something.
///
/// The severity is an error only if an untrusted user can certainly run code.
fn exposure(workflow: Node<'_>, job: Node<'_>, anyone_can_trigger: bool) -> Option<Exposure> {
    let steps: Vec<Node<'_>> = job.get("steps").children().collect();
    let (position, fork_ref) =
        steps.iter().enumerate().find_map(|(position, step)| Some((position, fork_checkout(*step, job, workflow)?)))?;
    let checkout = steps[position];
    let later_step_runs = steps[position + 1..].iter().any(|step| step.get("run").exists() || builds(*step));
    if !later_step_runs && !builds(checkout) {
        return None;
    }

    let may_need_approval = job.get("environment").exists() || job.get("needs").exists();
    let is_restricted = may_need_approval || has_access_check(job) || has_access_check(checkout);
    let is_in_subfolder = !["", "."].contains(&checkout.get("with").get("path").text());
    let builds_unchecked = steps[position..].iter().any(|step| builds(*step) && !has_access_check(*step));
    let is_certain = anyone_can_trigger && builds_unchecked && !is_restricted && !is_in_subfolder;
    let severity = if is_certain { Severity::Error } else { Severity::Warning };
    Some(Exposure { severity, checkout_line: fork_ref.line() })
}

fn has_access_check(job_or_step: Node<'_>) -> bool {
    let condition = job_or_step.get("if").text();
    ACCESS_CHECK_WORDS.iter().any(|word| condition.contains(word))
}

/// If the step checks out a fork, returns the value that refers to the fork: an action's input, or the script.
fn fork_checkout<'y>(step: Node<'y>, job: Node<'y>, workflow: Node<'y>) -> Option<Node<'y>> {
    let mut candidates = Vec::new();
    if step.get("uses").text().contains("checkout") {
        let inputs = step.get("with");
        candidates.extend([inputs.get("ref"), inputs.get("repository")]);
    }
    let script = step.get("run");
    if words(script.text()).any(|word| ["checkout", "switch"].contains(&word)) {
        candidates.push(script);
    }
    candidates.retain(|node| node.exists());
    candidates.into_iter().find(|node| refers_to_fork(*node) || uses_fork_variable(*node, [job, workflow, step]))
}

fn refers_to_fork(node: Node<'_>) -> bool {
    let text = node.text().to_ascii_lowercase();
    FORK_REFS.iter().any(|name| text.contains(name))
}

/// Whether `node` uses a variable that refers to a fork, from the `env` of any of the `scopes`.
fn uses_fork_variable(node: Node<'_>, scopes: [Node<'_>; 3]) -> bool {
    let mut variables = scopes.into_iter().flat_map(|scope| scope.get("env").entries().take(MAX_VARIABLES));
    variables.any(|(name, value)| {
        !name.is_empty() && whole_words(node.text(), name).next().is_some() && refers_to_fork(value)
    })
}

/// Whether a step runs code from the work tree.
fn builds(step: Node<'_>) -> bool {
    for command in step.get("run").text().split(['\n', ';', '&', '|']) {
        let program = command.split_whitespace().find(|word| *word != "sudo" && !word.contains('='));
        if program.is_some_and(is_build_program) {
            return true;
        }
    }
    let action = step.get("uses").text();
    action.starts_with("./") || BUILD_ACTIONS.iter().any(|name| action.contains(name))
}

fn is_build_program(program: &str) -> bool {
    program.starts_with("./") || BUILD_PROGRAMS.split_whitespace().any(|known| known == program)
}
