//! Running the work, judging it, and giving it back to the agent while attempts are left.

use assize_core::council::DecisionBasis;
use assize_core::markdown::block;
use assize_core::mission::{Run, RunOutcome, StepStatus};
use assize_core::{Redacted, say};
use assize_pack::failures;

use super::execute::Runner;
use super::plan::Mission;
use super::validate::{Validator, note_what_checks_leave};

const MAX_POINTS: usize = 50;

pub(super) fn make(
    attempts: u32,
    runner: &Runner<'_>,
    mission: &Mission,
    mut validator: Option<Validator<'_>>,
    run: &mut Run,
) {
    let locale = run.council.language;
    for attempt in 1..=attempts {
        runner.run(run, &mission.steps[..mission.work]);
        let is_done = |run: &Run, count| run.steps[..count].iter().all(|step| step.status == StepStatus::Done);
        if is_done(run, mission.work) && !is_done(run, mission.steps.len()) {
            note_what_checks_leave(runner.host, run, |run| runner.run(run, &mission.steps));
        }
        if let Some(validator) = validator.as_mut().filter(|_| is_done(run, mission.steps.len())) {
            runner.keep(run);
            validator.judge(run);
        }
        if attempt == attempts || !can_be_mended(mission, run) || runner.host.is_out_of_time() {
            break;
        }
        // One approval is for one run.
        if let Some(step) = run.steps[mission.repeated_from..].iter().find(|step| step.approved) {
            runner.host.progress.warn(&say!(locale, "not-repeated", name = step.name.as_str()));
            break;
        }
        let feedback = feedback(run, attempt, attempts);
        if let Err(error) = std::fs::write(runner.feedback, feedback.as_bytes()) {
            runner.host.progress.warn(&say!(locale, "no-feedback", cause = error.to_string()));
            break;
        }
        runner.operator.retry(run, attempt + 1, attempts);
        run.trace.feedback.push(feedback);
        run.validation = None;
        run.steps.truncate(mission.repeated_from);
        run.steps.extend(mission.steps[mission.repeated_from..].iter().map(|step| step.pending()));
    }
}

/// Whether the fault lies with the work that another attempt repeats, and not with those who judge it.
fn can_be_mended(mission: &Mission, run: &Run) -> bool {
    match run.ending() {
        RunOutcome::Failed => run.steps[mission.repeated_from..].iter().any(|step| step.status == StepStatus::Failed),
        RunOutcome::ValidationFailed => {
            let has_decided = run
                .validation
                .as_ref()
                .is_some_and(|board| board.votes.is_empty() || board.reason == DecisionBasis::Score);
            has_decided && !run.review.as_ref().is_some_and(|review| review.gate.is_outage())
        }
        _ => false,
    }
}

fn feedback(run: &Run, attempt: u32, attempts: u32) -> Redacted {
    let heading = say!(run.council.language, "feedback", attempt = attempt, attempts = attempts);
    let points = failures::of_mission(run).into_iter().take(MAX_POINTS).map(|point| block("", &point));
    Redacted::new(&[heading + "\n"].into_iter().chain(points).collect::<Vec<_>>().join("\n"))
}
