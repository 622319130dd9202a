//! Renders the steps and the outcome of a mission (`assize run`) for a terminal.

use anstyle::AnsiColor;
use assize_core::council::Council;
use assize_core::mission::{Run, RunOutcome, StepRecord, StepStatus, Tier};
use assize_core::text::{printable, printable_line};
use assize_core::{Locale, say};

use super::terminal_layout::{BOLD, DIM, headline, wrapped};
use super::{council, terminal};

const STATUS_WIDTH: usize = 13;
const TIER_WIDTH: usize = 4;

/// Returns the line that is printed before a step's own output.
pub fn step_heading(step: &StepRecord) -> String {
    format!("\n{BOLD}▶ {}{BOLD:#}  {DIM}{}{DIM:#}\n", printable_line(&step.name), printable_line(step.run.trim()))
}

/// Lists the steps. Commands are never shortened, so that the user confirms exactly what will run.
pub fn steps(run: &Run) -> String {
    let Some(name_width) = run.steps.iter().map(|step| step.name.chars().count()).max() else { return String::new() };
    let rows: String = run.steps.iter().map(|step| step_row(step, name_width, run.council.language)).collect();
    format!("\n{rows}")
}

fn step_row(step: &StepRecord, name_width: usize, locale: Locale) -> String {
    let style = match step.status {
        StepStatus::Done => AnsiColor::Green.on_default(),
        StepStatus::Failed => AnsiColor::Red.on_default(),
        StepStatus::Parked | StepStatus::Running => AnsiColor::Yellow.on_default(),
        StepStatus::Pending => DIM,
    };
    let status = say!(locale, &format!("step-{}", step.status));
    let tier = step.tier.map_or("", Tier::as_str);
    let name = printable_line(&step.name);
    // Further lines of the script, and the note, start in the same column as the script's first line.
    let indent = " ".repeat(2 + STATUS_WIDTH + TIER_WIDTH + name_width + 2);
    let script = printable(&step.run.trim().replace('\n', &format!("\n{indent}")));
    let mut row = format!(
        "  {style}{status:STATUS_WIDTH$}{style:#}{tier:TIER_WIDTH$}{BOLD}{name:name_width$}{BOLD:#}  {script}\n"
    );
    if let Some(note) = &step.note {
        row.push_str(&format!("{DIM}{}{DIM:#}\n", wrapped(note, &indent, &indent)));
    }
    row
}

/// Says why the last attempt failed, and that the work is now run again.
pub fn retry(run: &Run, attempt: u32, attempts: u32) -> String {
    let locale = run.council.language;
    let ending = say!(locale, &format!("ending-{}", run.computed_outcome()));
    let text = say!(locale, "attempt", ending = ending, attempt = attempt, attempts = attempts);
    format!("\n{}", headline('↻', AnsiColor::Yellow, &text))
}

/// Renders the end of a mission: its steps, its validation, its outcome, and how to resume it.
///
/// `record` is the path or the id of the mission's record, if one was saved.
pub fn ending(run: &Run, record: Option<&str>) -> String {
    let locale = run.council.language;
    let outcome = run.computed_outcome();
    let (mark, color) = match outcome {
        RunOutcome::Completed | RunOutcome::Decided => ('✓', AnsiColor::Green),
        RunOutcome::Refused | RunOutcome::Failed | RunOutcome::ValidationFailed => ('✗', AnsiColor::Red),
        RunOutcome::Parked | RunOutcome::Unconfirmed | RunOutcome::Interrupted => ('‖', AnsiColor::Yellow),
    };
    let mut text = String::new();
    if !matches!(outcome, RunOutcome::Refused | RunOutcome::Unconfirmed) {
        text.push_str(&steps(run));
    }
    if let Some(review) = &run.review {
        text.push_str(&format!("\n{}", terminal::terminal(review)));
    }
    // If the review stopped the result, no board was asked about it, so there are no votes to show.
    let was_board_asked = run.review.as_ref().is_none_or(|review| review.gate.exit_code == 0);
    if was_board_asked && let Some(board) = &run.validation {
        text.push_str(&validation(board));
    }
    text.push_str(&format!("\n{}", headline(mark, color, &say!(locale, &format!("ending-{outcome}")))));
    if matches!(outcome, RunOutcome::Parked | RunOutcome::Failed | RunOutcome::Interrupted) {
        text.push_str(&format!("  {}\n", printable_line(&resume_hint(run, record))));
    }
    text
}

/// Renders the board's verdict on the result. A board that never voted has only a note that says why.
fn validation(board: &Council) -> String {
    match board.notes.as_slice() {
        [cause] if board.votes.is_empty() => format!("\n{}\n", wrapped(cause, "  ", "  ")),
        _ => format!("\n{}", council::terminal(board)),
    }
}

/// Gives the command that resumes the mission, with `--approve` if a step is parked.
fn resume_hint(run: &Run, record: Option<&str>) -> String {
    let locale = run.council.language;
    let Some(record) = record else { return say!(locale, "resume-needs-record") };
    let mut command = format!("assize run --resume {}", shell_quoted(record));
    if run.computed_outcome() == RunOutcome::Parked
        && let Some(step) = run.steps.iter().find(|step| step.status == StepStatus::Parked)
    {
        command.push_str(&format!(" --approve {}", shell_quoted(&step.name)));
    }
    say!(locale, "resume-with", command = command)
}

fn shell_quoted(word: &str) -> String {
    assize_syntax::shell::quote(&[word.to_owned()])
}
