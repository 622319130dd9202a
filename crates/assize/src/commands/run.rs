//! `assize run`.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use assize_core::mission::{Ending, FullRun, Run, StepRecord, StepStatus};
use assize_core::say;
use assize_engine::Host;
use assize_engine::mission::{self, Operator, Options};

use super::TextOrJson;
use super::council::BoardFlags;
use super::flags::{GateFlags, ModelFlags};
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
    /// Afterwards, put the result through the review's gate, and have a fresh board judge it against the goal
    #[arg(long)]
    validate: bool,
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
    deadline: Option<Instant>,
}

impl Operator for Terminal {
    fn confirm(&self, run: &Run) -> bool {
        let locale = run.council.language;
        let will_run =
            run.outcome != Ending::Refused && run.steps.iter().any(|step| step.status == StepStatus::Pending);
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
        let answer = exit::bounded(self.deadline, || std::io::stdin().lines().next());
        matches!(answer, Ok(Some(Ok(line))) if ["y", "yes", "s", "sim"].contains(&line.trim().to_lowercase().as_str()))
    }

    fn keep(&self, run: &Run) -> bool {
        self.keep_in_full(&FullRun::new(run.clone(), None, None))
    }

    fn keep_in_full(&self, full: &FullRun) -> bool {
        output::save(self.audit.as_deref(), || output::json(full)).inspect_err(output::error).is_ok()
    }

    fn begin(&self, step: &StepRecord) -> Stdio {
        output::aside(&render::mission::beginning(step));
        if self.is_json { std::io::stderr().into() } else { Stdio::inherit() }
    }
}

pub fn run(arguments: Arguments, mut host: Host) -> anyhow::Result<u8> {
    let Arguments { goal, plan, yes, approve, validate, resume, format, audit, command, board, model, gate } =
        arguments;
    host.models = model.settings()?;
    let audit = audit.or_else(|| resume.clone());
    output::check_place(audit.as_deref())?;
    let mut options = Options::default();
    options.goal = goal;
    options.plan = plan;
    options.command = command;
    options.resume = resume;
    options.approve = approve;
    options.validate = validate;
    options.council = board.options(&model, &gate)?;

    let is_json = matches!(format, TextOrJson::Json);
    let terminal = Terminal { yes, is_json, audit: audit.clone(), deadline: host.deadline };
    let full = exit::in_time(host.deadline, move || mission::run_in_full(&host, &options, &terminal))?;
    let saved = output::save(audit.as_deref(), || output::json(&full));
    let text = if is_json { output::json(&full) } else { Ok(render::mission::ending(&full, audit.as_deref())) };
    Ok(output::settle(full.run.exit_code(), [saved, text.and_then(|text| output::print(&text))]))
}
