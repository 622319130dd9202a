//! A mission's steps and ending, for a terminal.

use anstyle::AnsiColor;
use assize_core::mission::{Run, RunOutcome, StepRecord, StepStatus, Tier};
use assize_core::say;
use assize_core::text::{printable, printable_line};

use super::terminal::{BOLD, DIM, headline, wrapped};

/// The line before a step's own output.
pub fn beginning(step: &StepRecord) -> String {
    format!("\n{BOLD}▶ {}{BOLD:#}  {DIM}{}{DIM:#}\n", printable_line(&step.name), printable_line(step.run.trim()))
}

/// Every step, whole, so that what is confirmed is what runs.
pub fn steps(run: &Run) -> String {
    let width = run.steps.iter().map(|step| step.name.chars().count()).max().unwrap_or(0);
    let line = |step: &StepRecord| {
        let style = match step.status {
            StepStatus::Done => AnsiColor::Green.on_default(),
            StepStatus::Failed => AnsiColor::Red.on_default(),
            StepStatus::Parked | StepStatus::Running => AnsiColor::Yellow.on_default(),
            StepStatus::Pending => DIM,
        };
        let status = say!(run.council.language, &format!("step-{}", step.status));
        let indent = " ".repeat(width + 21);
        let script = printable(&step.run.trim().replace('\n', &format!("\n{indent}")));
        let note = step
            .note
            .as_ref()
            .map_or_else(String::new, |note| format!("{DIM}{}{DIM:#}\n", wrapped(note, &indent, &indent)));
        let tier = step.tier.map_or("", Tier::as_str);
        format!(
            "  {style}{status:13}{style:#}{tier:4}{BOLD}{:width$}{BOLD:#}  {script}\n{note}",
            printable_line(&step.name)
        )
    };
    if run.steps.is_empty() { String::new() } else { format!("\n{}", run.steps.iter().map(line).collect::<String>()) }
}

/// Says why the work goes back to the agent.
pub fn retry(run: &Run, attempt: u32, attempts: u32) -> String {
    let locale = run.council.language;
    let ending = say!(locale, &format!("ending-{}", run.ending()));
    format!(
        "\n{}",
        headline(
            '↻',
            AnsiColor::Yellow,
            &say!(locale, "attempt", ending = ending, attempt = attempt, attempts = attempts)
        )
    )
}

/// What became of the mission. `record` is the path or the id of its record.
pub fn ending(run: &Run, record: Option<&str>) -> String {
    let (locale, ending) = (run.council.language, run.ending());
    let (mark, color) = match ending {
        RunOutcome::Completed | RunOutcome::Decided => ('✓', AnsiColor::Green),
        RunOutcome::Refused | RunOutcome::Failed | RunOutcome::ValidationFailed => ('✗', AnsiColor::Red),
        RunOutcome::Parked | RunOutcome::Unconfirmed | RunOutcome::Interrupted => ('‖', AnsiColor::Yellow),
    };
    let mut text =
        if matches!(ending, RunOutcome::Refused | RunOutcome::Unconfirmed) { String::new() } else { steps(run) };
    text.extend(run.review.iter().map(|review| format!("\n{}", super::terminal(review))));
    // No board is asked about a result that the gate refused.
    let was_asked = run.review.as_ref().is_none_or(|review| review.gate.exit_code == 0);
    text.extend(run.validation.iter().filter(|_| was_asked).map(|validation| match &validation.notes[..] {
        [cause] if validation.votes.is_empty() => format!("\n{}\n", wrapped(cause, "  ", "  ")),
        _ => format!("\n{}", super::council::terminal(validation)),
    }));
    text.push_str(&format!("\n{}", headline(mark, color, &say!(locale, &format!("ending-{ending}")))));
    if matches!(ending, RunOutcome::Parked | RunOutcome::Failed | RunOutcome::Interrupted) {
        let parked = run.steps.iter().find(|step| ending == RunOutcome::Parked && step.status == StepStatus::Parked);
        let approval = parked.map_or_else(String::new, |step| format!(" --approve {}", quoted(&step.name)));
        let hint = match record {
            Some(record) => {
                say!(locale, "resume-with", command = format!("assize run --resume {}{approval}", quoted(record)))
            }
            None => say!(locale, "resume-needs-record"),
        };
        text.push_str(&format!("  {}\n", printable_line(&hint)));
    }
    text
}

fn quoted(word: &str) -> String {
    assize_syntax::shell::quote(&[word.to_owned()])
}
