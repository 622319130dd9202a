//! Running steps in order.

use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;

use assize_change::{PathRules, known_secrets};
use assize_config::project_root;
use assize_core::mission::{Run, StepRecord, StepStatus};
use assize_core::text::decode;
use assize_core::{Redacted, say};
use assize_host::Host;
use assize_secrets::HidingWriter;
use assize_system::Sink;

use super::operator::Operator;
use super::parking;
use super::plan::Step;

/// What a record keeps of each of a step's two streams.
const KEPT_BYTES: usize = 4 << 10;
/// Far more is redacted first, so that a key which begins before the kept part is still known for one.
const REDACTED_BYTES: usize = 256 << 10;

pub(super) struct Runner<'a> {
    pub(super) host: &'a Host,
    pub(super) operator: &'a dyn Operator,
    /// The file that `ASSIZE_FEEDBACK` names.
    pub(super) feedback: &'a Path,
    pub(super) rules: PathRules,
}

struct Ended {
    status: ExitStatus,
    timed_out: bool,
    output: Redacted,
}

impl Runner<'_> {
    /// Runs the pending steps until one fails.
    pub(super) fn run(&self, run: &mut Run, steps: &[Step]) {
        let locale = run.council.language;
        for (position, step) in steps.iter().enumerate() {
            let record = &mut run.steps[position];
            if record.status == StepStatus::Done {
                continue;
            } else if record.status != StepStatus::Pending || self.host.is_out_of_time() {
                return;
            }
            // An earlier step may have changed the branch that this one pushes.
            if let Some(why) = parking::irreversible(self.host, &step.script).filter(|_| !record.approved) {
                record.status = StepStatus::Parked;
                record.note = Some(parking::parked(step, &why, locale));
                return;
            }
            // Keeping the record first also keeps the step before this one from being repeated after a crash.
            record.status = StepStatus::Running;
            let is_kept = self.keep(run);
            let record = &mut run.steps[position];
            if !is_kept {
                record.status = StepStatus::Pending;
                return;
            }
            let started = Instant::now();
            let ended = self.execute(step, record);
            record.duration_ms = started.elapsed().as_millis() as u64;
            let failure = match &ended {
                Ok(Ended { timed_out: true, .. }) if self.host.is_out_of_time() => {
                    Some((StepStatus::Running, say!(locale, "out-of-time")))
                }
                Ok(Ended { timed_out: true, .. }) => {
                    let seconds = step.timeout.unwrap_or_default().as_secs_f64();
                    Some((StepStatus::Failed, say!(locale, "step-timed-out", seconds = seconds)))
                }
                Ok(Ended { status, .. }) => {
                    record.exit_code = status.code();
                    (!status.success()).then(|| (StepStatus::Failed, status.to_string()))
                }
                Err(error) => Some((StepStatus::Failed, say!(locale, "step-not-started", cause = error.to_string()))),
            };
            match ended.map(|ended| ended.output).ok().filter(|output| !output.is_empty()) {
                Some(output) => run.trace.outputs.insert(step.name.clone(), output),
                None => run.trace.outputs.remove(&step.name),
            };
            if let Some((status, note)) = failure {
                record.status = status;
                record.note = Some(Redacted::new(&note));
                return;
            }
            record.status = StepStatus::Done;
        }
    }

    pub(super) fn keep(&self, run: &mut Run) -> bool {
        run.outcome = run.ending();
        self.operator.keep(run)
    }

    /// A step has the operator's whole environment, as any command would.
    fn execute(&self, step: &Step, record: &StepRecord) -> std::io::Result<Ended> {
        let (program, arguments) = step.argv.split_first().ok_or(std::io::ErrorKind::InvalidInput)?;
        self.learn_secrets()?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.host.dir).env("ASSIZE_FEEDBACK", self.feedback).stdin(Stdio::null());
        command.stdout(self.operator.begin(record));
        let deadline = self.host.deadline.into_iter().chain(step.timeout.map(|timeout| Instant::now() + timeout)).min();
        let Some(sinks) = self.operator.sinks() else {
            let mut child = assize_system::spawn(command, deadline)?;
            return Ok(Ended { status: child.wait()?, timed_out: child.timed_out(), output: Redacted::default() });
        };
        let sinks = sinks.map(|sink| Box::new(HidingWriter::new(sink)) as Sink);
        let teed = assize_system::tee(command, deadline, sinks, REDACTED_BYTES)?;
        if !teed.timed_out {
            self.learn_secrets()?;
        }
        let output = Redacted::new(&teed.ends.map(|bytes| redacted_end(&bytes)).concat());
        Ok(Ended { status: teed.status, timed_out: teed.timed_out, output })
    }

    /// A step may have written a secret file.
    fn learn_secrets(&self) -> std::io::Result<()> {
        let root = project_root(&self.host.dir).map_err(std::io::Error::other)?;
        known_secrets::learn_on_disk(self.host, &root, &self.rules, &[]).map(drop).map_err(std::io::Error::other)
    }
}

fn redacted_end(bytes: &[u8]) -> String {
    // A colour code in the middle of a secret would hide it from the redactor.
    let text = Redacted::prose(&anstream::adapter::strip_str(&decode(bytes)).to_string());
    let text = text.trim_end();
    match text.ceil_char_boundary(text.len().saturating_sub(KEPT_BYTES)) {
        0 if text.is_empty() => String::new(),
        0 => format!("{text}\n"),
        start => format!("…{}\n", &text[start..]),
    }
}
