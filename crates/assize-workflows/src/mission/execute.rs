//! Runs a mission's steps in order, and records how each one ended.

use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use assize_change::{PathRules, known_secrets};
use assize_config::project_root;
use assize_core::mission::{Run, StepRecord, StepStatus};
use assize_core::text::decode;
use assize_core::{Locale, Redacted, say};
use assize_host::{Host, Refusal};
use assize_secrets::HidingWriter;
use assize_system::{Scratch, Sink};

use super::irreversible::irreversible;
use super::operator::Operator;
use super::parking;
use super::plan::Step;

/// How much of the end of a step's stdout, and of its stderr, the record keeps.
const RECORDED_BYTES: usize = 4 << 10;
/// How much is captured and redacted before that cut, so that a key which starts before the cut is still recognised.
const CAPTURED_BYTES: usize = 256 << 10;

/// The temporary file that `ASSIZE_FEEDBACK` names, which tells a step why the last attempt failed.
pub(super) struct FeedbackFile {
    path: PathBuf,
    /// Dropping the folder deletes the file.
    _folder: Scratch,
}

impl FeedbackFile {
    /// Creates the file, empty.
    pub(super) fn create() -> Result<Self, Refusal> {
        let refuse = |cause: io::Error| Refusal::Usage(cause.to_string());
        let folder = Scratch::new().map_err(refuse)?;
        let file = Self { path: folder.path().join("feedback.md"), _folder: folder };
        file.write("").map_err(refuse)?;
        Ok(file)
    }

    pub(super) fn write(&self, text: &str) -> io::Result<()> {
        std::fs::write(&self.path, text).map_err(assize_system::in_temp_folder)
    }
}

/// Runs steps as child processes.
pub(super) struct Runner<'a> {
    pub(super) host: &'a Host,
    pub(super) operator: &'a dyn Operator,
    pub(super) feedback: &'a FeedbackFile,
    /// The rules that say which files hold secrets.
    pub(super) rules: PathRules,
}

/// How a step's process ended.
struct ProcessResult {
    status: ExitStatus,
    timed_out: bool,
    /// The end of its stdout, and then of its stderr.
    output: Redacted,
}

impl Runner<'_> {
    /// Runs the pending `steps`, which start with the mission's first, until one does not succeed.
    pub(super) fn run_steps(&self, run: &mut Run, steps: &[Step]) {
        for (index, step) in steps.iter().enumerate() {
            if run.steps[index].status == StepStatus::Pending && !self.host.is_out_of_time() {
                self.run_step(run, index, step);
            }
            if run.steps[index].status != StepStatus::Done {
                return;
            }
        }
    }

    /// Updates the run's outcome, and has the operator save the record. Returns whether it was saved.
    pub(super) fn save(&self, run: &mut Run) -> bool {
        run.outcome = run.computed_outcome();
        self.operator.keep(run)
    }

    /// Runs one step, unless it has to be parked or the record cannot be saved, and updates its entry in the record.
    fn run_step(&self, run: &mut Run, index: usize, step: &Step) {
        let locale = run.council.language;
        // This is checked again, because an earlier step may have switched the branch that this step pushes.
        if let Some(why) = irreversible(self.host, &step.script)
            && !run.steps[index].approved
        {
            parking::park_irreversible(&mut run.steps[index], &why, locale);
            return;
        }
        // Saving here also records that the previous step is done, so that it is not repeated after a crash.
        run.steps[index].status = StepStatus::Running;
        if !self.save(run) {
            run.steps[index].status = StepStatus::Pending;
            return;
        }

        let record = &mut run.steps[index];
        let started = Instant::now();
        let result = self.run_process(step, record);
        record.duration_ms = started.elapsed().as_millis() as u64;
        self.record_status(record, step, &result, locale);
        match result {
            Ok(ProcessResult { output, .. }) if !output.is_empty() => {
                run.trace.outputs.insert(step.name.clone(), output)
            }
            _ => run.trace.outputs.remove(&step.name),
        };
    }

    fn record_status(&self, record: &mut StepRecord, step: &Step, result: &io::Result<ProcessResult>, locale: Locale) {
        let (status, note) = match result {
            // The whole command ran out of time, so the step was interrupted and did not fail.
            Ok(ProcessResult { timed_out: true, .. }) if self.host.is_out_of_time() => {
                (StepStatus::Running, say!(locale, "out-of-time"))
            }
            Ok(ProcessResult { timed_out: true, .. }) => {
                let seconds = step.timeout.unwrap_or_default().as_secs_f64();
                (StepStatus::Failed, say!(locale, "step-timed-out", seconds = seconds))
            }
            Ok(ProcessResult { status, .. }) => {
                record.exit_code = status.code();
                if status.success() {
                    record.status = StepStatus::Done;
                    return;
                }
                (StepStatus::Failed, status.to_string())
            }
            Err(error) => (StepStatus::Failed, say!(locale, "step-not-started", cause = error.to_string())),
        };
        record.status = status;
        record.note = Some(Redacted::new(&note));
    }

    /// Runs a step's process. Like any command that the user runs, it inherits the whole environment.
    fn run_process(&self, step: &Step, record: &StepRecord) -> io::Result<ProcessResult> {
        let (program, arguments) = step.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        self.reload_secrets()?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&self.host.dir)
            .env("ASSIZE_FEEDBACK", &self.feedback.path)
            .stdin(Stdio::null())
            .stdout(self.operator.begin(record));
        let step_deadline = step.timeout.map(|timeout| Instant::now() + timeout);
        let deadline = [self.host.deadline, step_deadline].into_iter().flatten().min();

        let Some(sinks) = self.operator.sinks() else {
            let mut child = assize_system::spawn(command, deadline)?;
            let status = child.wait()?;
            return Ok(ProcessResult { status, timed_out: child.timed_out(), output: Redacted::default() });
        };
        let sinks = sinks.map(|sink| Box::new(HidingWriter::new(sink)) as Sink);
        let captured = assize_system::tee(command, deadline, sinks, CAPTURED_BYTES)?;
        if !captured.timed_out {
            self.reload_secrets()?;
        }
        let output = Redacted::new(&captured.ends.map(|bytes| redacted_tail(&bytes)).concat());
        Ok(ProcessResult { status: captured.status, timed_out: captured.timed_out, output })
    }

    /// Reads the project's secret files again, because a step may have written a new one.
    fn reload_secrets(&self) -> io::Result<()> {
        let root = project_root(&self.host.dir).map_err(io::Error::other)?;
        known_secrets::learn_on_disk(self.host, &root, &self.rules, &[]).map_err(io::Error::other)?;
        Ok(())
    }
}

/// Redacts captured output, and returns the end of it.
fn redacted_tail(bytes: &[u8]) -> String {
    // A colour code in the middle of a secret would hide it from the redactor.
    let text = Redacted::prose(&anstream::adapter::strip_str(&decode(bytes)).to_string());
    let text = text.trim_end();
    if text.is_empty() {
        return String::new();
    }
    let start = text.ceil_char_boundary(text.len().saturating_sub(RECORDED_BYTES));
    let ellipsis = if start > 0 { "…" } else { "" };
    format!("{ellipsis}{}\n", &text[start..])
}
