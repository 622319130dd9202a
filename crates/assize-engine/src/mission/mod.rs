//! `assize run`: a board decides whether a mission may run unattended, and only then does it run.

mod execute;
mod facts;
mod plan;
mod validate;

use std::path::{Path, PathBuf};

use assize_core::mission::{Ending, FORMAT, Run, Start, StepRecord, StepStatus};
use assize_core::{Redacted, named, sha256_hex};
use assize_model::Ledger;

use crate::council::{self, Bench, Place};
use crate::{Host, Record, Refusal};
pub(crate) use plan::Document;
use plan::Mission;

/// What the operator asks of one mission.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// With `resume`, the goal, the plan and the command are the record's unless they are given.
    pub goal: Option<PathBuf>,
    pub plan: Option<PathBuf>,
    pub command: Vec<String>,
    /// The record of a run to go on with.
    pub resume: Option<PathBuf>,
    /// The irreversible steps that may run.
    pub approve: Vec<String>,
    pub validate: bool,
    pub council: council::Options,
}

/// The person's side of a mission.
pub trait Operator {
    /// Hears the board's decision, and says whether to go on. Anything but a GO ends the mission whatever it says.
    fn confirm(&self, run: &Run) -> bool;
    /// Keeps the record, before and after every step. If that fails, no further step runs.
    fn keep(&self, run: &Run) -> bool;
    /// Hears that a step begins, and says where its output goes.
    fn begin(&self, step: &StepRecord) -> std::process::Stdio;
}

/// Judges a mission and, after a GO and a confirmation, runs it. Whatever happens once the board sits is in the record.
pub fn run(host: &Host, options: &Options, operator: &dyn Operator) -> Result<Run, Refusal> {
    let earlier = options.resume.as_deref().map(|path| open(host, path)).transpose()?;
    let path = |given: &Option<PathBuf>, recorded: Option<&str>| {
        given
            .clone()
            .or(recorded.map(PathBuf::from))
            .ok_or_else(|| Refusal::Usage("a mission needs --goal and --plan".to_owned()))
    };
    let goal = path(&options.goal, earlier.as_ref().map(|run| run.goal.path.as_str()))?;
    let plan = path(&options.plan, earlier.as_ref().map(|run| run.plan.path.as_str()))?;
    let command = match &earlier {
        Some(earlier) if options.command.is_empty() => earlier.command.iter().map(Redacted::to_string).collect(),
        _ => options.command.clone(),
    };
    let mission = Mission::read(&host.dir, &goal, &plan, &command)?;
    let names: Vec<&str> = mission.steps.iter().map(|step| step.name.as_str()).collect();
    if let Some(unknown) = options.approve.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(Refusal::Usage(format!("--approve: {}", named::unknown("step", unknown, &names))));
    }
    let command_sha256 = sha256_hex(command.join("\0"));

    let Place { config, workspace, work } = Place::enter(host, &options.council)?;
    let ledger = Ledger::new(host.models.prices(), options.council.max_cost_usd)?;
    let bench = Bench::new(host, &config, &options.council)?;
    let mut run = match earlier {
        Some(earlier) => resumable(earlier, &mission, &command_sha256)?,
        None => {
            let docket = facts::docket(&mission, &host.dir, config.review.language);
            bench.check_size(&docket)?;
            let council = bench.sit(docket, workspace.as_ref(), &ledger);
            Run {
                format: FORMAT.to_owned(),
                decision: council.decision,
                reason: council.reason,
                outcome: Ending::Interrupted,
                goal: mission.goal.judged.clone(),
                plan: mission.plan.judged.clone(),
                command: command.iter().map(|word| Redacted::new(word)).collect(),
                command_sha256,
                steps: mission.steps.iter().map(plan::Step::pending).collect(),
                council,
                validate: false,
                validation: None,
                start: work.map(|work| Start {
                    commit: work.head.map(|id| id.to_string()),
                    uncommitted: work
                        .files
                        .iter()
                        .map(|file| (file.path.clone(), validate::content_id(file)))
                        .collect(),
                }),
            }
        }
    };
    drop(workspace);
    // A validation that has been given stands: a board is never rerun until it agrees.
    run.validate |= options.validate;
    run.outcome = Ending::Interrupted;
    execute::park(&mut run, &mission.steps, &options.approve, config.review.language);
    run.outcome = run.ending();

    let is_confirmed = operator.confirm(&run);
    if run.outcome != Ending::Refused && !is_confirmed {
        run.outcome = Ending::Unconfirmed;
    } else if run.outcome != Ending::Refused {
        execute::steps(&mut run, &mission.steps, host, operator);
        if run.validate && run.validation.is_none() && run.steps.iter().all(|step| step.status == StepStatus::Done) {
            run.validation = Some(validate::judge(host, &config, &bench, &ledger, &mission, &run));
        }
        run.outcome = run.ending();
    }
    Ok(run)
}

fn open(host: &Host, path: &Path) -> Result<Run, Refusal> {
    let refuse = |why: String| Err(Refusal::Usage(format!("{} cannot be resumed: {why}", path.display())));
    match Record::open(&host.dir.join(path))? {
        Record::Run(run) if !run.misstated().is_empty() => {
            refuse(format!("its {} do not follow from its votes and steps", run.misstated().join(", ")))
        }
        Record::Run(run) if run.ending() == Ending::Refused => refuse(format!("the board said {}", run.decision)),
        Record::Run(run) => Ok(*run),
        _ => refuse("it is not the record of `assize run`".to_owned()),
    }
}

/// `earlier`, if the board that it records judged exactly this mission.
fn resumable(earlier: Run, mission: &Mission, command_sha256: &str) -> Result<Run, Refusal> {
    let judged = facts::texts(mission, earlier.council.language);
    let was_judged = judged.len() <= earlier.council.matter.signals.len()
        && judged
            .iter()
            .zip(&earlier.council.matter.signals)
            .all(|(text, signal)| Redacted::new(text.trim()) == *signal)
        && mission.steps.iter().map(|step| &step.name).eq(earlier.steps.iter().map(|step| &step.name));
    let checks = [
        (mission.goal.judged.path.as_str(), mission.goal.judged.sha256 == earlier.goal.sha256),
        ("the command", command_sha256 == earlier.command_sha256),
        (mission.plan.judged.path.as_str(), mission.plan.judged.sha256 == earlier.plan.sha256 && was_judged),
    ];
    match checks.iter().find(|(_, is_same)| !is_same) {
        Some((what, _)) => Err(Refusal::Usage(format!(
            "{what} has changed since the board judged it, and needs a new decision: run without --resume"
        ))),
        None => Ok(earlier),
    }
}
