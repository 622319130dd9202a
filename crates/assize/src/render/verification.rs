//! Renders the result of `assize verify` for a terminal.

use anstyle::AnsiColor;
use assize_core::say;
use assize_workflows::Verification;

use super::terminal_layout::{DIM, headline, section, wrapped};
use crate::exit_code;

pub fn verification(result: &Verification) -> String {
    let (mark, color, key) = match result.exit_code() {
        exit_code::SUCCESS => ('✓', AnsiColor::Green, "verify-holds"),
        exit_code::INCONCLUSIVE => ('?', AnsiColor::Yellow, "verify-inconclusive"),
        _ => ('✗', AnsiColor::Red, "verify-differs"),
    };
    let mut text = headline(mark, color, &say!(result.language, key, subject = result.subject.as_str()));
    for difference in &result.differences {
        text.push_str(&(wrapped(difference, "  - ", "    ") + "\n"));
    }
    let not_repeated = (say!(result.language, "heading-unrepeated"), result.unrepeated.clone());
    text + &section(&not_repeated, DIM)
}
