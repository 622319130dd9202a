//! Judging a plan without running any of it.

use assize_change::PathRules;
use assize_core::mission::{Run, RunOutcome};
use assize_council::{Board, Project, Trusted};
use assize_host::files::Document;
use assize_host::{Host, Refusal};

use super::plan::Mission;
use super::{new_run, parking, vote};

/// A goal and a plan, as text.
#[derive(Clone, Debug, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    /// What the work is for, and how success is checked.
    pub goal: String,
    /// Markdown, with each command in backticks or a fence; or YAML with `steps`, each with a `name` and a `run`.
    pub plan: String,
}

impl Proposal {
    pub fn new(goal: impl Into<String>, plan: impl Into<String>) -> Self {
        Self { goal: goal.into(), plan: plan.into() }
    }
}

/// The record of a mission that was judged and not started, and the first irreversible thing in its plan.
pub fn judge(
    host: &Host,
    proposal: &Proposal,
    options: &assize_council::Options,
) -> Result<(Run, Option<String>), Refusal> {
    let parsed = assize_core::yaml::parse::<serde_json::Value>("plan", proposal.plan.as_bytes());
    let has_steps = parsed.is_ok_and(|plan| plan["steps"][0].is_object());
    let goal = Document::new("goal".to_owned(), proposal.goal.as_bytes())?;
    let plan = Document::new(if has_steps { "plan.yml" } else { "plan" }.to_owned(), proposal.plan.as_bytes())?;
    let mission = Mission::new(host, goal, plan, &[])?;
    let Project { loaded, workspace, .. } = Project::enter(host, options, Trusted::Head)?;
    super::remember_secrets(host, &mission, &PathRules::new(&loaded.config))?;
    let board = Board::new(host, &loaded.config, options)?;
    let council = vote(host, &mission, &board, workspace.as_ref(), &host.models.ledger(options.max_cost_usd)?)?;

    let mut run = new_run(&mission, &[], council, None, None);
    parking::park(&mut run, &mission.steps, &[], board.locale());
    run.outcome = if run.steps.is_empty() { RunOutcome::Decided } else { RunOutcome::Unconfirmed };
    run.outcome = run.ending();
    let irreversible =
        mission.irreversible_in_plan.or_else(|| mission.steps.into_iter().find_map(|step| step.irreversible));
    Ok((run, irreversible.map(|what| assize_core::Redacted::new(&what).into_string())))
}
