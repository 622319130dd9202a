//! The retry loop: runs the work, validates it, and runs it again with feedback while attempts are left.

use assize_core::audit::Audit;
use assize_core::council::DecisionBasis;
use assize_core::markdown::{block, code};
use assize_core::mission::{Run, RunOutcome, StepRecord, StepStatus};
use assize_core::test_output::failure_lines;
use assize_core::text::clip;
use assize_core::{Redacted, say};
use assize_pack::failures;

use super::execute::Runner;
use super::plan::{Mission, Step};
use super::validate::{Validator, note_what_checks_leave};

/// How many failures the feedback lists.
const MAX_FAILURES: usize = 50;
/// The most that the feedback quotes of one test.
const MAX_TEST_BYTES: usize = 8000;

/// Runs the mission up to `attempts` times, until it passes or another attempt could not help.
pub(super) fn run_attempts(
    attempts: u32,
    runner: &Runner<'_>,
    mission: &Mission,
    mut validator: Option<Validator<'_>>,
    run: &mut Run,
) {
    let locale = run.council.language;
    for attempt in 1..=attempts {
        run_once(runner, mission, validator.as_mut(), run);
        if attempt == attempts || !retry_could_help(mission, run) || runner.host.is_out_of_time() {
            break;
        }
        // An approval lets an irreversible step run only once.
        if let Some(step) = run.steps[mission.first_retried_step..].iter().find(|step| step.approved) {
            runner.host.progress.warn(&say!(locale, "not-repeated", name = step.name.as_str()));
            break;
        }
        let feedback = render_feedback(run, attempt, attempts);
        if let Err(error) = runner.feedback.write(&feedback) {
            runner.host.progress.warn(&say!(locale, "no-feedback", cause = error.to_string()));
            break;
        }
        runner.operator.retry(run, attempt + 1, attempts);
        run.trace.feedback.push(feedback);
        reset_for_retry(mission, run);
    }
}

/// Runs the work, then the checks, and then the validation. Each stage runs only if the one before it succeeded.
fn run_once(runner: &Runner<'_>, mission: &Mission, validator: Option<&mut Validator<'_>>, run: &mut Run) {
    let step_count = mission.steps.len();
    runner.run_steps(run, mission.work());
    if are_done(&run.steps[..mission.work().len()]) && !are_done(&run.steps[..step_count]) {
        note_what_checks_leave(runner.host, run, |run| runner.run_steps(run, &mission.steps));
    }
    if let Some(validator) = validator
        && are_done(&run.steps[..step_count])
    {
        runner.save(run);
        validator.judge(run);
    }
}

fn are_done(steps: &[StepRecord]) -> bool {
    steps.iter().all(|step| step.status == StepStatus::Done)
}

/// Whether the failure lies in the work that a retry repeats, and not in the board or the reviewer.
fn retry_could_help(mission: &Mission, run: &Run) -> bool {
    match run.computed_outcome() {
        RunOutcome::Failed => {
            run.steps[mission.first_retried_step..].iter().any(|step| step.status == StepStatus::Failed)
        }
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

/// Renders the Markdown that tells the next attempt what went wrong.
fn render_feedback(run: &Run, attempt: u32, attempts: u32) -> Redacted {
    let mut text = say!(run.council.language, "feedback", attempt = attempt, attempts = attempts) + "\n";
    for failure in failures::of_mission(run).into_iter().take(MAX_FAILURES) {
        text.push('\n');
        text.push_str(&block("", &failure));
    }
    if run.computed_outcome() == RunOutcome::ValidationFailed
        && let Some(review) = &run.review
    {
        text.push_str(&render_proofs(review));
    }
    Redacted::new(&text)
}

/// Renders the tests that prove the blocking findings, so that the agent can run them.
fn render_proofs(review: &Audit) -> String {
    let mut text = String::new();
    for finding in review.findings.iter().filter(|finding| finding.blocking).take(MAX_FAILURES) {
        let Some(proof) = review.detail(finding).proof.as_ref().filter(|proof| proof.is_proved()) else { continue };
        let place = code(&format!("{}:{}", finding.file, finding.line));
        text.push_str(&format!("\n{}\n", say!(review.language, "feedback-proof", place = place)));
        let path = &proof.test.path;
        let command: Vec<String> = proof.command.iter().map(Redacted::to_string).collect();
        let failure = proof.failure().map(|run| failure_lines(&run.output, path)).unwrap_or_default();
        let run = format!("{path}\n$ {}\n{failure}", assize_syntax::shell::quote(&command));
        text.push_str(&format!("\n{}\n{}", block("", &run), block("", &clip(&proof.test.content, MAX_TEST_BYTES))));
    }
    text
}

fn reset_for_retry(mission: &Mission, run: &mut Run) {
    run.validation = None;
    run.steps.truncate(mission.first_retried_step);
    run.steps.extend(mission.steps[mission.first_retried_step..].iter().map(Step::pending_record));
}
