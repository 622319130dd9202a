//! `assize run`: has a board judge a plan, and runs the plan after a GO. Such a run is called a mission.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};

use assize_core::mission::{Run, RunOutcome, StepRecord, StepStatus};
use assize_core::{Locale, say};
use assize_host::Host;
use assize_system::Sink;
use assize_workflows::mission::{self, Operator, Options};

use super::council::{BoardFlags, board_inputs};
use super::flags::{GateFlags, ModelFlags, TextOrJson};
use crate::log::{self, Kind, RecordFile};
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

pub fn run(arguments: Arguments, mut host: Host) -> anyhow::Result<u8> {
    host.models = arguments.model.settings()?;
    let resume = arguments.resume.map(|name| log::resolve(&host, name, &[Kind::Run])).transpose()?;

    // A resumed mission updates the record that it continues from, whether that is in the log or in the user's file.
    let resumed_log_file = resume.as_deref().and_then(RecordFile::existing);
    let resumed_user_file = if resumed_log_file.is_none() { resume.clone() } else { None };
    let audit = arguments.audit.or(resumed_user_file);
    let log_file = resumed_log_file.or_else(RecordFile::new);

    let options = Options {
        goal: arguments.goal,
        plan: arguments.plan,
        command: arguments.command,
        resume,
        approve: arguments.approve,
        validate: arguments.validate,
        checks: arguments.check,
        attempts: arguments.attempts,
        council: arguments.board.options(&arguments.model, &arguments.gate)?,
    };
    let earlier_results = prepare_audit_file(audit.as_deref(), &options)?;
    let terminal = Arc::new(Terminal {
        skips_confirmation: arguments.yes,
        is_json: matches!(arguments.format, TextOrJson::Json),
        audit,
        log_file: Mutex::new(log_file),
        host,
    });

    let operator = Arc::clone(&terminal);
    let result = exit::run_or_exit(terminal.host.deadline, move || mission::run(&operator.host, &options, &*operator));
    let run = earlier_results.restore_if_refused(result.map_err(Into::into))?;
    Ok(terminal.finish(&run))
}

/// Checks that the `--audit` file can be written, and removes an earlier run's record from it.
///
/// The record stays if it is the one that the mission resumes from.
fn prepare_audit_file(audit: Option<&Path>, options: &Options) -> anyhow::Result<EarlierResults> {
    let mut inputs = vec![("--goal", options.goal.as_deref()), ("--plan", options.plan.as_deref())];
    inputs.extend(board_inputs(&options.council));
    output_files::check(&[("--audit", audit)], &inputs)?;

    let real_path = |path: Option<&Path>| path?.canonicalize().ok();
    let mut earlier_results = EarlierResults::default();
    if real_path(audit) != real_path(options.resume.as_deref()) {
        earlier_results.remove(audit)?;
    }
    Ok(earlier_results)
}

/// The user's side of a mission: it asks for confirmation, shows the steps, and saves the record.
struct Terminal {
    skips_confirmation: bool,
    /// Whether stdout is reserved for the JSON record. All other output then goes to stderr.
    is_json: bool,
    audit: Option<PathBuf>,
    /// The mission's file in the log. It becomes `None` after a failed write, so that the user is warned only once.
    log_file: Mutex<Option<RecordFile>>,
    host: Host,
}

impl Terminal {
    /// Saves and prints the final record, and returns the exit code.
    fn finish(&self, run: &Run) -> u8 {
        let log_id = self.save_in_log(run);
        let record_name = self.audit.as_ref().map(|path| path.display().to_string()).or(log_id);
        let saved = self.save_audit(run);
        let text =
            if self.is_json { output::json(run) } else { Ok(render::mission::ending(run, record_name.as_deref())) };
        let printed = text.and_then(|text| output::print_result(&text));
        output::final_exit_code(run.exit_code(), [saved, printed])
    }

    /// Saves the record in the log, and returns its id there.
    fn save_in_log(&self, run: &Run) -> Option<String> {
        let mut log_file = self.log_file.lock().unwrap_or_else(PoisonError::into_inner);
        let file = log_file.as_ref()?;
        if file.save(&self.host, run) {
            return Some(file.id());
        }
        *log_file = None;
        None
    }

    fn save_audit(&self, run: &Run) -> anyhow::Result<()> {
        output::save_result(self.audit.as_deref(), || output::json(run))
    }

    /// Asks whether to run the steps. Only a yes in English or Portuguese, given before the timeout, counts.
    fn ask_user(&self, locale: Locale) -> bool {
        output::print_to_stderr(&format!("\n{} ", say!(locale, "confirm")));
        let answer = exit::run_with_deadline(self.host.deadline, || std::io::stdin().lines().next());
        let Ok(Some(Ok(line))) = answer else { return false };
        matches!(line.trim().to_lowercase().as_str(), "y" | "yes" | "s" | "sim")
    }
}

impl Operator for Terminal {
    fn confirm(&self, run: &Run) -> bool {
        let has_pending_steps = run.steps.iter().any(|step| step.status == StepStatus::Pending);
        let must_ask = run.outcome != RunOutcome::Refused && has_pending_steps && !self.skips_confirmation;
        let mut text = render::council::terminal(&run.council);
        if must_ask {
            text.push_str(&render::mission::steps(run));
        }

        if self.is_json {
            // Printing an empty text still takes the spinner off the screen.
            output::print_to_stderr(if must_ask { &text } else { "" });
        } else if let Err(error) = output::print(&text) {
            output::error(&error);
            return false;
        }
        if must_ask { self.ask_user(run.council.language) } else { true }
    }

    fn keep(&self, run: &Run) -> bool {
        self.save_in_log(run);
        self.save_audit(run).inspect_err(output::error).is_ok()
    }

    fn begin(&self, step: &StepRecord) -> Stdio {
        output::print_to_stderr(&render::mission::step_heading(step));
        if self.is_json { std::io::stderr().into() } else { Stdio::inherit() }
    }

    fn sinks(&self) -> Option<[Sink; 2]> {
        let stdout: Sink = if self.is_json { Box::new(std::io::stderr()) } else { Box::new(std::io::stdout()) };
        Some([stdout, Box::new(std::io::stderr())])
    }

    fn retry(&self, run: &Run, attempt: u32, attempts: u32) {
        output::print_to_stderr(&render::mission::retry(run, attempt, attempts));
    }
}
