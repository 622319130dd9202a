//! `assize run`.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};

use assize_core::mission::{Run, RunOutcome, StepRecord, StepStatus};
use assize_core::say;
use assize_host::Host;
use assize_system::Sink;
use assize_workflows::mission::{self, Operator, Options};

use super::TextOrJson;
use super::council::{BoardFlags, board_inputs};
use super::flags::{GateFlags, ModelFlags};
use crate::log::{self, Kind, Place};
use crate::output_files::{self, EarlierResults};
use crate::{exit, output, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// What the mission is for, and how success is checked
    #[arg(long, value_name = "FILE", required_unless_present = "resume")]
    goal: Option<PathBuf>,
    /// YAML steps to run, or any other text, which is judged and not run
    #[arg(long, value_name = "FILE", required_unless_present = "resume")]
    plan: Option<PathBuf>,
    /// After a GO, run without asking
    #[arg(short, long)]
    yes: bool,
    /// Let the irreversible step STEP run; may be repeated
    #[arg(long, value_name = "STEP")]
    approve: Vec<String>,
    /// Afterwards, run COMMAND, which has to succeed; may be repeated
    #[arg(long, value_name = "COMMAND")]
    check: Vec<String>,
    /// Afterwards, run the goal's acceptance commands, review the result, and have a fresh board judge it
    #[arg(long)]
    validate: bool,
    /// Run the work up to N times, with what went wrong in the file that ASSIZE_FEEDBACK names
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100))]
    attempts: u32,
    /// Go on from the record of an earlier run, without repeating a finished step
    #[arg(long, value_name = "RECORD")]
    resume: Option<PathBuf>,
    /// What to print on stdout; with json, the steps' output goes to stderr
    #[arg(long, value_enum, ignore_case = true, default_value = "text")]
    format: TextOrJson,
    /// Keep the record in FILE, step by step; with --resume, in that record if not given
    #[arg(long, alias = "auditoria", value_name = "FILE")]
    audit: Option<PathBuf>,
    /// A command to run after the plan's steps, such as an agent
    #[arg(last = true)]
    command: Vec<String>,
    #[command(flatten)]
    board: BoardFlags,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    gate: GateFlags,
}

struct Terminal {
    yes: bool,
    is_json: bool,
    audit: Option<PathBuf>,
    /// Its place in the log, for as long as that can be written.
    logged: Arc<Mutex<Option<Place>>>,
    host: Host,
}

impl Operator for Terminal {
    fn confirm(&self, run: &Run) -> bool {
        let locale = run.council.language;
        let will_run =
            run.outcome != RunOutcome::Refused && run.steps.iter().any(|step| step.status == StepStatus::Pending);
        let asks = will_run && !self.yes;
        let text =
            render::council::terminal(&run.council) + &if asks { render::mission::steps(run) } else { String::new() };
        if self.is_json {
            output::aside(if asks { &text } else { "" });
        } else if output::print(&text).inspect_err(output::error).is_err() {
            return false;
        }
        if !asks {
            return true;
        }
        output::aside(&format!("\n{} ", say!(locale, "confirm")));
        let answer = exit::bounded(self.host.deadline, || std::io::stdin().lines().next());
        matches!(answer, Ok(Some(Ok(line))) if ["y", "yes", "s", "sim"].contains(&line.trim().to_lowercase().as_str()))
    }

    fn keep(&self, run: &Run) -> bool {
        keep_in_log(&self.logged, &self.host, run);
        output::save_result(self.audit.as_deref(), || output::json(run)).inspect_err(output::error).is_ok()
    }

    fn begin(&self, step: &StepRecord) -> Stdio {
        output::aside(&render::mission::beginning(step));
        if self.is_json { std::io::stderr().into() } else { Stdio::inherit() }
    }

    fn sinks(&self) -> Option<[Sink; 2]> {
        let out: Sink = if self.is_json { Box::new(std::io::stderr()) } else { Box::new(std::io::stdout()) };
        Some([out, Box::new(std::io::stderr())])
    }

    fn retry(&self, run: &Run, attempt: u32, attempts: u32) {
        output::aside(&render::mission::retry(run, attempt, attempts));
    }
}

/// Gives the record's id. After one failure it tries no more, so that it warns once.
fn keep_in_log(place: &Mutex<Option<Place>>, host: &Host, run: &Run) -> Option<String> {
    let mut place = place.lock().unwrap_or_else(PoisonError::into_inner);
    place.take_if(|place| !place.keep(host, run));
    place.as_ref().map(Place::id)
}

pub fn run(arguments: Arguments, mut host: Host) -> anyhow::Result<u8> {
    let Arguments {
        goal,
        plan,
        yes,
        approve,
        check,
        validate,
        attempts,
        resume,
        format,
        audit,
        command,
        board,
        model,
        gate,
    } = arguments;
    host.models = model.settings()?;
    let resume = resume.map(|name| log::resolve(&host, name, &[Kind::Run])).transpose()?;
    let logged = Arc::new(Mutex::new(resume.as_deref().and_then(Place::of).or_else(Place::new)));
    let audit = audit.or_else(|| resume.clone().filter(|record| Place::of(record).is_none()));
    let mut options = Options::default();
    options.goal = goal;
    options.plan = plan;
    options.command = command;
    options.resume = resume;
    options.approve = approve;
    options.validate = validate;
    options.checks = check;
    options.attempts = attempts;
    options.council = board.options(&model, &gate)?;

    let inputs = vec![("--goal", options.goal.as_deref()), ("--plan", options.plan.as_deref())];
    output_files::check(&[("--audit", audit.as_deref())], &[inputs, board_inputs(&options.council)].concat())?;
    let real = |path: &Option<PathBuf>| path.as_ref().and_then(|path| path.canonicalize().ok());
    let mut replaced = EarlierResults::default();
    if real(&audit) != real(&options.resume) {
        replaced.remove(audit.as_deref())?;
    }

    let is_json = matches!(format, TextOrJson::Json);
    let terminal = Terminal { yes, is_json, audit: audit.clone(), logged: Arc::clone(&logged), host: host.clone() };
    let run = exit::in_time(host.deadline, move || mission::run(&terminal.host, &options, &terminal));
    let run = replaced.restore_if_refused(run.map_err(Into::into))?;
    let id = keep_in_log(&logged, &host, &run);
    let record = audit.as_ref().map(|path| path.display().to_string()).or(id);
    let saved = output::save_result(audit.as_deref(), || output::json(&run));
    let text = if is_json { output::json(&run) } else { Ok(render::mission::ending(&run, record.as_deref())) };
    Ok(output::settle(run.exit_code(), [saved, text.and_then(|text| output::print_result(&text))]))
}
