//! The result of `assize verify` for a terminal.

use anstyle::AnsiColor;
use assize_core::say;
use assize_engine::Verification;

use super::terminal::{headline, wrapped};

pub fn verification(Verification { language, subject, differences, .. }: &Verification) -> String {
    let subject = subject.as_str();
    let verdict = match differences.is_empty() {
        true => headline('✓', AnsiColor::Green, &say!(*language, "verify-holds", subject = subject)),
        false => headline('✗', AnsiColor::Red, &say!(*language, "verify-differs", subject = subject)),
    };
    differences.iter().fold(verdict, |text, difference| text + &wrapped(difference, "  - ", "    ") + "\n")
}
