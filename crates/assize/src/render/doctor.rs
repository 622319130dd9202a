//! Renders the result of `assize doctor` for a terminal.

use anstyle::AnsiColor;
use assize_core::text::printable_line;
use assize_workflows::doctor::{Diagnosis, Health};

use super::terminal_layout::wrapped;

const SUBJECT_WIDTH: usize = 14;

pub fn terminal(diagnoses: &[Diagnosis]) -> String {
    diagnoses.iter().map(line).collect()
}

fn line(diagnosis: &Diagnosis) -> String {
    let (mark, style) = match diagnosis.health {
        Health::Good => ('✓', AnsiColor::Green.on_default()),
        Health::Warning => ('!', AnsiColor::Yellow.on_default()),
        Health::Failing => ('✗', AnsiColor::Red.on_default()),
    };
    let subject = printable_line(&diagnosis.subject);
    // The mark and two spaces take three more columns.
    let indent = " ".repeat(SUBJECT_WIDTH + 3);
    let detail = wrapped(&diagnosis.detail, &indent, &indent);
    format!("{style}{mark} {subject:SUBJECT_WIDTH$}{style:#} {}\n", detail.trim_start())
}
