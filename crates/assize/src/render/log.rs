//! Renders the listing of `assize log`, with one line for each record.

use anstyle::AnsiColor;
use assize_core::text::printable_line;
use assize_core::{Locale, say};

use super::terminal_layout::DIM;
use crate::log::{Entry, Kind};

pub fn listing(entries: &[Entry], shows_projects: bool, locale: Locale) -> String {
    let Some(result_width) = entries.iter().map(|entry| result(entry).len()).max() else {
        return say!(locale, "log-empty") + "\n";
    };
    entries.iter().map(|entry| line(entry, result_width, shows_projects)).collect()
}

fn line(entry: &Entry, result_width: usize, shows_project: bool) -> String {
    let id = printable_line(&entry.id);
    let time = entry.time.strftime("%F %R UTC");
    let kind = match entry.kind {
        Kind::Review => "review",
        Kind::Council => "council",
        Kind::Run => "run",
    };
    let style = color(entry).on_default();
    let result = result(entry);
    let subject = printable_line(&entry.subject);
    let mut line = format!("{id}  {DIM}{time}{DIM:#}  {kind:7}  {style}{result:result_width$}{style:#}  {subject}");
    if shows_project {
        line.push_str(&format!("  {DIM}{}{DIM:#}", printable_line(&entry.project)));
    }
    line + "\n"
}

/// Returns the decision, followed by the outcome for a mission, as in `GO, completed`.
fn result(entry: &Entry) -> String {
    match &entry.outcome {
        Some(outcome) => printable_line(&format!("{}, {outcome}", entry.decision)),
        None => printable_line(&entry.decision),
    }
}

fn color(entry: &Entry) -> AnsiColor {
    // A tolerated or waived review exits with 0, but it did not pass.
    let was_let_through = matches!(entry.decision.as_str(), "inconclusive" | "waived");
    match entry.exit_code {
        0 if !was_let_through => AnsiColor::Green,
        // 3 is a blocked review or a NO_GO, and 6 is a failed mission.
        3 | 6 => AnsiColor::Red,
        _ => AnsiColor::Yellow,
    }
}
