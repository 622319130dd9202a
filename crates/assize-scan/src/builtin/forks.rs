//! Workflows that run a fork's code while they hold the repository's secrets or its token.

use std::collections::BTreeMap;

use assize_core::{Finding, Locale, Severity};

use crate::Target;
use crate::catalog::CodeRule;
use crate::code::{whole_words, words};
use crate::gap::Gap;
use crate::paths::is_workflow;
use crate::yaml::{Node, Yaml};

const RULE: &str = "code/workflow-fork-code";

/// Anyone can cause the first. The others depend on what else the repository does.
const TRUSTING_EVENTS: [&str; 3] = ["pull_request_target", "workflow_run", "issue_comment"];
const FORKS_COMMIT: [&str; 8] = [
    "pull_request.head.",
    "pull_request.merge_commit_sha",
    "github.head_ref",
    "pull/$",
    "refs/pull/",
    "workflow_run.head_",
    "workflow_run.pull_requests",
    "gh pr checkout",
];
/// Programs that run what the work tree tells them to.
const BUILDERS: &str = "bash bun bundle cargo cmake composer deno docker dotnet go gradle gradlew just make mvn mvnw \
    node nox npm npx pip pip3 pnpm poetry pytest python python3 rake sh terraform tox uv yarn";
const BUILDING_ACTIONS: [&str; 6] =
    ["build-push-action", "gradle-build-action", "goreleaser", "pre-commit/action", "cypress-io/", "npm-install"];
/// Words by which a condition keeps strangers out.
const GATES: [&str; 9] = [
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
/// Through aliases a small file can have any number of steps.
const MAX_STEP_BYTES: usize = 64 << 20;
const MAX_VARIABLES: usize = 200;
const BYTES_PER_NODE: usize = 16;

pub(super) fn check(target: Target<'_>, old: Option<Target<'_>>, locale: Locale) -> Result<Vec<Finding>, Gap> {
    let before = old.and_then(|old| exposed_jobs(old).ok()).unwrap_or_default();
    let now = exposed_jobs(target)?;
    // A job may only have been renamed.
    let mut gone: Vec<Severity> =
        before.iter().filter(|(job, _)| !now.contains_key(*job)).map(|(_, (was, _))| *was).collect();
    let is_new = |(job, (severity, _)): &(String, (Severity, u32))| match before.get(job) {
        Some((was, _)) => was < severity,
        None => gone.iter().position(|was| was == severity).map(|index| gone.remove(index)).is_none(),
    };
    let finding = |(job, (severity, line))| Finding {
        severity,
        ..CodeRule::named(RULE).finding_about(&format!("`{job}`"), target.path, line, locale)
    };
    Ok(now.into_iter().filter(is_new).map(finding).collect())
}

/// By name, with the line of the checkout.
fn exposed_jobs(file: Target<'_>) -> Result<BTreeMap<String, (Severity, u32)>, Gap> {
    let mut jobs = BTreeMap::new();
    if !is_workflow(file.path) || !TRUSTING_EVENTS.iter().any(|event| file.text.text().contains(event)) {
        return Ok(jobs);
    }
    let (yaml, mut room) = (Yaml::parse(file.text.text())?, MAX_STEP_BYTES);
    for workflow in yaml.documents() {
        let on = workflow.get("on");
        let has = |event: &&str| on.children().chain([on]).any(|own| own.text() == *event);
        let Some(event) = TRUSTING_EVENTS.into_iter().find(has) else { continue };
        let types = on.get(event).get("types");
        let is_by_stranger =
            |kind: Node<'_>| ["opened", "synchronize", "reopened", "edited", "ready_for_review"].contains(&kind.text());
        let is_open_to_all =
            event == TRUSTING_EVENTS[0] && (!types.exists() || types.children().chain([types]).any(is_by_stranger));
        for (name, job) in workflow.get("jobs").entries() {
            let mut parts = job
                .children()
                .chain(job.get("steps").children().flat_map(|step| step.children().chain(step.get("with").children())));
            room = parts
                .try_fold(room, |room, part| room.checked_sub(BYTES_PER_NODE + part.text().len()))
                .ok_or(Gap::TooCostly)?;
            jobs.extend(exposure(workflow, job, is_open_to_all).map(|found| (name.to_owned(), found)));
        }
    }
    Ok(jobs)
}

fn exposure(workflow: Node<'_>, job: Node<'_>, is_open_to_all: bool) -> Option<(Severity, u32)> {
    let steps: Vec<Node<'_>> = job.get("steps").children().collect();
    let (position, checkout) = steps
        .iter()
        .enumerate()
        .find_map(|(position, step)| Some((position, checkout_of_fork(*step, [job, workflow])?)))?;
    let runs = |step: &&Node<'_>| step.get("run").exists() || builds(step);
    steps[position + 1..].iter().find(runs).or(Some(&steps[position]).filter(|step| builds(step)))?;

    let is_gate = |node: &Node<'_>| GATES.iter().any(|gate| node.get("if").text().contains(gate));
    let is_gated =
        ["environment", "needs"].iter().any(|key| job.get(key).exists()) || [job, steps[position]].iter().any(is_gate);
    let is_set_apart = !["", "."].contains(&steps[position].get("with").get("path").text());
    let is_certain = is_open_to_all
        && !is_gated
        && !is_set_apart
        && steps[position..].iter().any(|step| builds(step) && !is_gate(step));
    Some((if is_certain { Severity::Error } else { Severity::Warning }, checkout.line()))
}

fn checkout_of_fork<'y>(step: Node<'y>, around: [Node<'y>; 2]) -> Option<Node<'y>> {
    let (with, run) = (step.get("with"), step.get("run"));
    let by_action =
        [with.get("ref"), with.get("repository")].into_iter().filter(|_| step.get("uses").text().contains("checkout"));
    let by_script = Some(run).filter(|run| words(run.text()).any(|word| ["checkout", "switch"].contains(&word)));
    let names_it = |node: Node<'_>| FORKS_COMMIT.iter().any(|name| node.text().to_ascii_lowercase().contains(name));
    let through_variable = |node: Node<'_>| {
        let mut variables =
            around.into_iter().chain([step]).flat_map(|scope| scope.get("env").entries().take(MAX_VARIABLES));
        variables
            .any(|(name, value)| !name.is_empty() && whole_words(node.text(), name).next().is_some() && names_it(value))
    };
    by_action.chain(by_script).find(|node| node.exists() && (names_it(*node) || through_variable(*node)))
}

fn builds(step: &Node<'_>) -> bool {
    let commands = step.get("run").text().split(['\n', ';', '&', '|']);
    let mut programs =
        commands.filter_map(|command| command.split_whitespace().find(|word| *word != "sudo" && !word.contains('=')));
    let is_builder =
        |program: &str| program.starts_with("./") || BUILDERS.split_whitespace().any(|known| known == program);
    let action = step.get("uses").text();
    programs.any(is_builder) || action.starts_with("./") || BUILDING_ACTIONS.iter().any(|name| action.contains(name))
}
