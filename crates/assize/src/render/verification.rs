//! The result of `assize verify` for a terminal.

use anstyle::AnsiColor;
use assize_core::say;
use assize_workflows::Verification;

use super::terminal::{DIM, headline, section, wrapped};

pub fn verification(result: &Verification) -> String {
    let (mark, color, key) = match result.exit_code() {
        0 => ('✓', AnsiColor::Green, "verify-holds"),
        1 => ('?', AnsiColor::Yellow, "verify-inconclusive"),
        _ => ('✗', AnsiColor::Red, "verify-differs"),
    };
    let mut text = headline(mark, color, &say!(result.language, key, subject = result.subject.as_str()));
    text.extend(result.differences.iter().map(|difference| wrapped(difference, "  - ", "    ") + "\n"));
    text + &section(&(say!(result.language, "heading-unrepeated"), result.unrepeated.clone()), DIM)
}
