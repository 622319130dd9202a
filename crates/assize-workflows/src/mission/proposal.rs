//! Has a board judge a plan without running any of it, for the MCP server.

use assize_core::Redacted;
use assize_core::mission::{Run, RunOutcome};
use assize_council::{Board, ConfigCommit, Project};
use assize_host::files::Document;
use assize_host::{Host, Refusal};

use super::plan::Mission;
use super::{decision, parking};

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
    fn to_mission(&self, host: &Host) -> Result<Mission, Refusal> {
        let parsed = assize_core::yaml::parse::<serde_json::Value>("plan", self.plan.as_bytes());
        let has_steps = parsed.is_ok_and(|plan| plan["steps"][0].is_object());
        // The file name decides whether a plan is read as a list of steps or as prose.
        let plan_name = if has_steps { "plan.yml" } else { "plan" };
        let goal = Document::new("goal".to_owned(), self.goal.as_bytes())?;
        let plan = Document::new(plan_name.to_owned(), self.plan.as_bytes())?;
        Mission::new(host, goal, plan, Vec::new())
    }
}

/// Returns the record of a mission that was judged but not started, and the first irreversible command of its plan.
pub fn judge(
    host: &Host,
    proposal: &Proposal,
    options: &assize_council::Options,
) -> Result<(Run, Option<String>), Refusal> {
    let mission = proposal.to_mission(host)?;
    let Project { loaded, workspace, .. } = Project::enter(host, options, ConfigCommit::Head)?;
    mission.register_secrets(host, &loaded.config)?;
    let board = Board::new(host, &loaded.config, options)?;
    let ledger = host.models.ledger(options.max_cost_usd)?;
    let council = decision::ask_board(host, &mission, &board, workspace.as_ref(), &ledger)?;

    let mut run = decision::new_record(&mission, council, None, None);
    parking::park(&mut run, &mission.steps, &[], board.locale());
    // `ending` keeps `Unconfirmed`, unless the board rejected the plan.
    run.outcome = if run.steps.is_empty() { RunOutcome::Decided } else { RunOutcome::Unconfirmed };
    run.outcome = run.computed_outcome();
    let irreversible =
        mission.irreversible_in_plan.or_else(|| mission.steps.into_iter().find_map(|step| step.irreversible));
    Ok((run, irreversible.map(|command| Redacted::new(&command).into_string())))
}
