//! `assize run`: a board decides whether a mission may run unattended, and only then does it run.

mod attempts;
mod execute;
mod facts;
mod goal;
mod operator;
mod parking;
mod plan;
mod proposal;
mod prose;
mod resume;
mod validate;
mod written;

use std::path::PathBuf;
use std::sync::Arc;

use assize_change::known_secrets::{self, Text};
use assize_change::{PathRules, Workspace};
use assize_config::{LoadedConfig, Setup, project_root};
use assize_core::council::Council;
use assize_core::mission::{FORMAT, Run, RunOutcome, Start, StartSettings, Trace};
use assize_core::{Redacted, named, say, sha256_hex};
use assize_council::{Board, Project, Trusted};
use assize_git::ObjectId;
use assize_host::files::Document;
use assize_host::{Host, Refusal};
use assize_model::{Availability, Ledger};
use assize_review::ChosenModels;
use assize_secrets::{Syntax, hide_values, values};
use assize_syntax::shell;
use assize_system::Scratch;
use execute::Runner;
pub use operator::Operator;
pub use parking::irreversible;
use plan::Mission;
pub use proposal::{Proposal, judge};
use validate::{Gate, Validator};

/// What the operator asks of one mission.
#[derive(Clone, Debug, Default)]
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
    /// Shell commands that have to succeed once the work is done.
    pub checks: Vec<String>,
    /// How often the work may run in all; 0 counts as 1.
    pub attempts: u32,
    pub council: assize_council::Options,
}

/// Judges a mission and, after a GO and a confirmation, runs it. Whatever happens once the board sits is in the record.
pub fn run(host: &Host, options: &Options, operator: &dyn Operator) -> Result<Run, Refusal> {
    let earlier = options.resume.as_deref().map(|path| resume::open(host, path)).transpose()?;
    let earlier_run = earlier.as_ref();
    let earlier_settings = earlier.as_ref().and_then(|earlier| earlier.settings.as_ref());
    let mut asked = resume::options(&options.council, earlier_settings);
    let validates = options.validate || earlier_run.is_some_and(|run| run.validate);
    let checks = resume::checks(&options.checks, earlier.as_ref())?;
    let (mission, command) = read_mission(host, options, earlier_run, &checks, validates)?;

    // Steps may have committed a looser configuration, so a resumed mission goes by the one that it began with.
    let began_at = |start: &Start| Trusted::Start(start.commit.as_deref().and_then(ObjectId::from_hex));
    let trusted = earlier_run.and_then(|run| run.start.as_ref()).map_or(Trusted::Head, began_at);
    let Project { loaded, overrides, workspace, work } = Project::enter(host, &asked, trusted)?;
    let config = loaded.config.clone();
    remember_secrets(host, &mission, &PathRules::new(&config))?;
    let mut settings = settings(&asked, &loaded, &checks)?;
    if let Some(earlier) = earlier_run {
        resume::check_board(earlier, asked.require_model || config.review.require_model)?;
        // Rules never stand in for models that have gone missing.
        asked.require_model |= !earlier.council.offline && !asked.offline;
    }
    let ledger = host.models.ledger(asked.max_cost_usd)?;
    let board = Board::new(host, &config, &asked)?;

    let is_unjudged = earlier_run.is_none_or(|run| run.validation.is_none());
    let mut gate = None;
    if validates && is_unjudged {
        resume::check_settings(earlier_settings, &settings)?;
        let setup = Arc::new(Setup::read(loaded, &[])?);
        let model = ChosenModels::new(reviewer(host, &asked, &board)?, &host.models)?;
        gate = Some(Gate { setup, overrides, model, require_model: asked.require_model });
    }
    let is_checked = validates || !checks.is_empty();

    let mut run = match earlier {
        Some(earlier) => {
            let mut run = resume::resumable(earlier, &mission, &sha256_hex(command.join("\0")))?;
            // A record of the first release has no settings, and may have been validated with no review.
            run.settings = run.settings.or(gate.is_some().then_some(settings));
            run
        }
        None => {
            let start = match &work {
                Some(work) => Some(validate::start_of(work)),
                None => is_checked.then(|| validate::start_of_folder(host)).transpose()?,
            };
            settings.goal_files = validate::goal_files(host, &mission);
            let council = vote(host, &mission, &board, workspace.as_ref(), &ledger)?;
            new_run(&mission, &command, council, start, Some(settings))
        }
    };
    drop(workspace);
    run.subject.get_or_insert_with(|| host.subject());
    run.validate = validates;
    run.outcome = RunOutcome::Interrupted;
    parking::park(&mut run, &mission.steps, &options.approve, config.review.language);
    run.outcome = run.ending();

    let scratch = Scratch::new().and_then(|scratch| {
        let feedback = scratch.path().join("feedback.md");
        std::fs::write(&feedback, "").map(|()| (scratch, feedback))
    });
    let (_scratch, feedback) =
        scratch.map_err(|cause| Refusal::Usage(format!("the temporary folder (TMPDIR): {cause}")))?;
    let is_confirmed = operator.confirm(&run);
    if run.outcome != RunOutcome::Refused && !is_confirmed {
        run.outcome = RunOutcome::Unconfirmed;
    } else if run.outcome != RunOutcome::Refused {
        let runner = Runner { host, operator, feedback: &feedback, rules: PathRules::new(&config) };
        let validator = Validator { host, mission: &mission, board: &board, ledger: &ledger, gate, judged: None };
        let validator = (is_checked && is_unjudged).then_some(validator);
        attempts::make(if is_unjudged { options.attempts.max(1) } else { 1 }, &runner, &mission, validator, &mut run);
        runner.keep(&mut run);
    }
    Ok(run)
}

fn settings(
    asked: &assize_council::Options,
    loaded: &LoadedConfig,
    checks: &[String],
) -> Result<StartSettings, Refusal> {
    let shown = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
    let settings = StartSettings {
        config: shown(&asked.config),
        policy: shown(&asked.policy),
        require_model: asked.require_model,
        gate_sha256: loaded.sha256()?,
        checks: checks.iter().map(|check| Redacted::new(check)).collect(),
        checks_sha256: resume::checks_sha256(checks),
        ..StartSettings::default()
    };
    Ok(settings)
}

/// The mission and its command, from the options or else from the run that is resumed.
fn read_mission(
    host: &Host,
    options: &Options,
    earlier: Option<&Run>,
    checks: &[String],
    validates: bool,
) -> Result<(Mission, Vec<String>), Refusal> {
    let read = |given: &Option<PathBuf>, recorded: Option<&str>| {
        let missing = || Refusal::Usage("a mission needs --goal and --plan".to_owned());
        Document::read(&host.dir, &given.clone().or(recorded.map(PathBuf::from)).ok_or_else(missing)?)
    };
    let goal = read(&options.goal, earlier.map(|run| run.goal.path.as_str()))?;
    let plan = read(&options.plan, earlier.map(|run| run.plan.path.as_str()))?;
    let command = match earlier {
        Some(earlier) if options.command.is_empty() => earlier.command.iter().map(Redacted::to_string).collect(),
        _ => options.command.clone(),
    };
    let of_goal = if validates { goal::acceptance_commands(&goal.text) } else { Vec::new() };
    for command in goal::commands_left_to_the_board(&goal.text).iter().filter(|_| validates) {
        let locale = assize_config::language(&host.dir);
        host.progress.warn(&say!(locale, "criterion-not-run", command = Redacted::new(command).as_str()));
    }
    let mut mission = Mission::new(host, goal, plan, &command)?;
    checks.iter().chain(&of_goal).try_for_each(|check| mission.add_check(host, check))?;
    let names: Vec<&str> = mission.steps.iter().map(|step| step.name.as_str()).collect();
    if let Some(unknown) = options.approve.iter().find(|name| !names.contains(&name.as_str())) {
        return Err(Refusal::Usage(format!("--approve: {}", named::unknown("step", unknown, &names))));
    }
    Ok((mission, command))
}

/// The board's decision on whether the mission may run.
fn vote(
    host: &Host,
    mission: &Mission,
    board: &Board<'_>,
    workspace: Option<&Workspace>,
    ledger: &Ledger,
) -> Result<Council, Refusal> {
    let locale = board.locale();
    let evidence = facts::evidence(mission, &host.dir, locale);
    board.check_size(&evidence)?;
    let mut council = board.vote(evidence, workspace, ledger);
    let warning = mission.irreversible_in_plan.as_deref().map(|what| say!(locale, "plan-irreversible", what = what));
    council.notes.extend(warning.map(|warning| Redacted::new(&warning)));
    Ok(council)
}

/// The model that reviews the result: the operator's or, where only members name one, the last member's.
fn reviewer(host: &Host, asked: &assize_council::Options, board: &Board<'_>) -> Result<Availability, Refusal> {
    if asked.offline {
        return Ok(Availability::NotConfigured);
    }
    match (host.models.connect(), board.last_model()) {
        (Ok(Availability::NotConfigured) | Err(_), Some(model)) => Ok(Availability::Ready(model)),
        (own, _) => Ok(own?),
    }
}

/// A step may print a password that the goal, the plan or the command gave it.
fn remember_secrets(host: &Host, mission: &Mission, rules: &PathRules) -> Result<(), Refusal> {
    let documents = [&mission.goal, &mission.plan].map(|it| (it.judged.path.as_str(), it.text.as_str()));
    let scripts = mission.steps.iter().map(|step| ("step.sh", step.script.as_str()));
    let texts: Vec<Text<'_>> =
        documents.into_iter().chain(scripts).map(|(path, text)| Text { path, text, is_shown: false }).collect();
    known_secrets::learn_on_disk(host, &project_root(&host.dir)?, rules, &texts)?;
    Ok(())
}

/// In `--password VALUE`, only the word before shows a word to be secret.
fn redacted_words(command: &[String]) -> Vec<Redacted> {
    let script = shell::quote(command);
    let hide = hide_values(values(&script, Syntax::Shell));
    command.iter().map(|word| Redacted::new(&hide(word))).collect()
}

fn new_run(
    mission: &Mission,
    command: &[String],
    council: Council,
    start: Option<Start>,
    settings: Option<StartSettings>,
) -> Run {
    Run {
        format: FORMAT.to_owned(),
        decision: council.decision,
        reason: council.reason,
        outcome: RunOutcome::Interrupted,
        goal: mission.goal.judged.clone(),
        plan: mission.plan.judged.clone(),
        command: redacted_words(command),
        command_sha256: sha256_hex(command.join("\0")),
        steps: mission.steps.iter().map(plan::Step::pending).collect(),
        council,
        validate: false,
        validation: None,
        start,
        subject: None,
        review: None,
        settings,
        trace: Trace::default(),
    }
}
