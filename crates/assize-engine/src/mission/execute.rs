//! Parking steps, and running the others in order.

use std::process::{Command, Stdio};
use std::time::Instant;

use assize_core::mission::{Ending, FullRun, Run, StartSettings, StepRecord, StepStatus};
use assize_core::{Locale, Redacted, say};

use super::operator::Operator;
use super::plan::Step;
use crate::Host;

/// Marks each unfinished step as pending or, from the first irreversible one that is not approved, as parked.
pub(super) fn park(run: &mut Run, steps: &[Step], approved: &[String], locale: Locale) {
    if run.ending() == Ending::Refused {
        return;
    }
    let mut barrier: Option<&str> = None;
    for (step, record) in steps.iter().zip(&mut run.steps).filter(|(_, record)| record.status != StepStatus::Done) {
        *record = StepRecord { approved: approved.contains(&step.name), ..step.pending() };
        let note = match (step.irreversible().filter(|_| !record.approved), barrier) {
            (Some(why), _) => say!(locale, "parked-irreversible", why = why, name = step.name.as_str()),
            (None, Some(name)) => say!(locale, "parked-behind", name = name),
            (None, None) => continue,
        };
        barrier.get_or_insert(&step.name);
        record.status = StepStatus::Parked;
        record.note = Some(Redacted::new(&note));
    }
}

/// Runs the pending steps until one fails.
pub(super) fn steps(
    run: &mut Run,
    steps: &[Step],
    host: &Host,
    operator: &dyn Operator,
    settings: Option<&StartSettings>,
) {
    let locale = run.council.language;
    let keep = |run: &Run| operator.keep_in_full(&FullRun::new(run.clone(), None, settings.cloned()));
    for (position, step) in steps.iter().enumerate() {
        if run.steps[position].status == StepStatus::Done {
            continue;
        } else if run.steps[position].status != StepStatus::Pending || host.is_out_of_time() {
            return;
        }
        // Keeping the record first also keeps the step before this one from being repeated after a crash.
        run.steps[position].status = StepStatus::Running;
        run.outcome = run.ending();
        let is_kept = keep(run);
        let record = &mut run.steps[position];
        if !is_kept {
            record.status = StepStatus::Pending;
            return;
        }
        let started = Instant::now();
        let failure = match execute(step, host, operator.begin(record)) {
            Ok((_, true)) => Some((StepStatus::Running, say!(locale, "out-of-time"))),
            Ok((status, false)) => {
                record.exit_code = status.code();
                (!status.success()).then(|| (StepStatus::Failed, status.to_string()))
            }
            Err(error) => Some((StepStatus::Failed, say!(locale, "step-not-started", cause = error.to_string()))),
        };
        record.duration_ms = started.elapsed().as_millis() as u64;
        if let Some((status, note)) = failure {
            record.status = status;
            record.note = Some(Redacted::new(&note));
            return;
        }
        record.status = StepStatus::Done;
    }
    run.outcome = run.ending();
    keep(run);
}

/// How the step ended, and whether the deadline ended it. It has the operator's whole environment, as any command would.
fn execute(step: &Step, host: &Host, output: Stdio) -> std::io::Result<(std::process::ExitStatus, bool)> {
    let (program, arguments) = step.argv.split_first().ok_or(std::io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&host.dir).stdin(Stdio::null()).stdout(output);
    let mut child = assize_process::spawn(command, host.deadline)?;
    Ok((child.wait()?, child.timed_out()))
}
