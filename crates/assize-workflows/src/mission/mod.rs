//! `assize run`: a board decides whether a mission may run unattended, and only then does it run.
//!
//! A mission is a goal, a plan and an optional command. [`run`] lists the stages in order.
//!
//! | modules | job |
//! |---|---|
//! | `request`, `resume` | the user's options, merged with the record of the run that is resumed |
//! | `plan`, `goal`, `written`, `prose` | parsing the goal and the plan |
//! | `facts`, `decision`, `proposal` | the board's vote on the plan |
//! | `irreversible`, `parking` | holding back irreversible steps until a person approves them |
//! | `execute`, `attempts`, `operator` | running the steps, retrying them, and talking to the user |
//! | `validate` | reviewing the result |

mod attempts;
mod decision;
mod execute;
mod facts;
mod goal;
mod irreversible;
mod operator;
mod parking;
mod plan;
mod proposal;
mod prose;
mod request;
mod resume;
mod validate;
mod written;

use std::sync::Arc;

use assize_change::PathRules;
use assize_config::Setup;
use assize_core::Locale;
use assize_core::mission::{Run, RunOutcome, Start, StartSettings};
use assize_council::{Board, Project};
use assize_git::Change;
use assize_host::{Host, Refusal};
use assize_model::Availability;
use assize_review::ChosenModels;
use execute::{FeedbackFile, Runner};
pub use irreversible::irreversible;
pub use operator::Operator;
use plan::Mission;
pub use proposal::{Proposal, judge};
pub use request::Options;
use request::Request;
use validate::{Gate, Validator};
pub(crate) use validate::{drop_pulled_files, keep_work_since};

/// Has a board judge a mission and, after a GO and the operator's confirmation, runs it.
///
/// A rejected plan or a failed step is not an error: it is reported in the returned record.
pub fn run(host: &Host, options: &Options, operator: &dyn Operator) -> Result<Run, Refusal> {
    // Read the mission and the project.
    let request = Request::new(host, options)?;
    let mission = request.read_mission(host)?;
    let Project { loaded, overrides, workspace, work } = request.enter_project(host)?;
    let config = loaded.config.clone();
    mission.register_secrets(host, &config)?;
    let settings = request.start_settings(&loaded)?;

    // Set up the board, and the gate that will review the result.
    let asked = request.board_options(&config)?;
    let ledger = host.models.ledger(asked.max_cost_usd)?;
    let board = Board::new(host, &config, &asked)?;
    let mut gate = None;
    if request.needs_gate() {
        request.check_gate_is_unchanged(&settings)?;
        let setup = Arc::new(Setup::read(loaded, &[])?);
        let model = ChosenModels::new(reviewer(host, &asked, &board)?, &host.models)?;
        gate = Some(Gate { setup, overrides, model, require_model: asked.require_model });
    }

    // Get the board's decision, or take it from the resumed run.
    let mut run = match &request.earlier {
        Some(earlier) => resume::continue_run(earlier.clone(), &mission, gate.is_some().then_some(settings))?,
        None => {
            let start = snapshot_start(host, &request, work.as_ref())?;
            let settings = StartSettings { goal_files: validate::goal_files(host, &mission), ..settings };
            let council = decision::ask_board(host, &mission, &board, workspace.as_ref(), &ledger)?;
            decision::new_record(&mission, council, start, Some(settings))
        }
    };
    drop(workspace);
    prepare_steps(host, &request, &mission, config.review.language, &mut run);

    // Run the steps, and validate their result.
    let feedback = FeedbackFile::create()?;
    if confirm(operator, &mut run) {
        let runner = Runner { host, operator, feedback: &feedback, rules: PathRules::new(&config) };
        let validator = Validator { host, mission: &mission, board: &board, ledger: &ledger, gate, judged: None };
        let validator = request.needs_validator().then_some(validator);
        attempts::run_attempts(request.max_attempts(), &runner, &mission, validator, &mut run);
        runner.save(&mut run);
    }
    Ok(run)
}

/// Picks the model that reviews the result: the operator's or, if only members name a model, the last member's.
fn reviewer(host: &Host, options: &assize_council::Options, board: &Board<'_>) -> Result<Availability, Refusal> {
    if options.offline {
        return Ok(Availability::NotConfigured);
    }
    match (host.models.connect(), board.last_model()) {
        (Ok(Availability::NotConfigured) | Err(_), Some(model)) => Ok(Availability::Ready(model)),
        (own, _) => Ok(own?),
    }
}

/// Notes the state of the files before any step runs, so that validation can tell what the mission changed.
fn snapshot_start(host: &Host, request: &Request<'_>, uncommitted: Option<&Change>) -> Result<Option<Start>, Refusal> {
    match uncommitted {
        Some(uncommitted) => Ok(Some(validate::start_of(host, uncommitted))),
        None if request.checks_result() => Ok(Some(validate::start_of_folder(host)?)),
        None => Ok(None),
    }
}

/// Readies a new or resumed record to run: each unfinished step becomes pending or parked.
fn prepare_steps(host: &Host, request: &Request<'_>, mission: &Mission, locale: Locale, run: &mut Run) {
    run.subject.get_or_insert_with(|| host.subject());
    run.validate = request.validate;
    // A resumed record may say `Unconfirmed`, which `ending` would keep.
    run.outcome = RunOutcome::Interrupted;
    parking::park(run, &mission.steps, &request.options.approve, locale);
    run.outcome = run.computed_outcome();
}

/// Shows the board's decision to the operator, and returns whether the steps may run.
fn confirm(operator: &dyn Operator, run: &mut Run) -> bool {
    let is_confirmed = operator.confirm(run);
    if run.outcome == RunOutcome::Refused {
        return false;
    }
    if !is_confirmed {
        run.outcome = RunOutcome::Unconfirmed;
    }
    is_confirmed
}
