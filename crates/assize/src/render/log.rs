//! The kept records, one a line.

use anstyle::AnsiColor;
use assize_core::text::printable_line;
use assize_core::{Locale, say};

use super::terminal::DIM;
use crate::log::{Entry, Kind};

pub fn listing(entries: &[Entry], with_projects: bool, locale: Locale) -> String {
    let result = |entry: &Entry| {
        printable_line(
            &entry.outcome.iter().fold(entry.decision.clone(), |decision, outcome| format!("{decision}, {outcome}")),
        )
    };
    let width = entries.iter().map(|entry| result(entry).len()).max().unwrap_or(0);
    let line = |entry: &Entry| {
        let style = match entry.exit_code {
            0 if !["inconclusive", "waived"].contains(&entry.decision.as_str()) => AnsiColor::Green,
            3 | 6 => AnsiColor::Red,
            _ => AnsiColor::Yellow,
        };
        let style = style.on_default();
        let kind = match entry.kind {
            Kind::Review => "review",
            Kind::Council => "council",
            Kind::Run => "run",
        };
        let time = entry.time.strftime("%F %R UTC");
        let project =
            if with_projects { format!("  {DIM}{}{DIM:#}", printable_line(&entry.project)) } else { String::new() };
        let (id, subject) = (printable_line(&entry.id), printable_line(&entry.subject));
        format!("{id}  {DIM}{time}{DIM:#}  {kind:7}  {style}{:width$}{style:#}  {subject}{project}\n", result(entry))
    };
    if entries.is_empty() { say!(locale, "log-empty") + "\n" } else { entries.iter().map(line).collect() }
}
