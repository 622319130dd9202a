//! Answers questions about shell scripts, such as whether a script runs a check or does something irreversible.
//!
//! The answers guard against mistakes and are not a sandbox. The value of a variable and the content of a script file
//! are not known here.

mod artifacts;
mod checks;
mod command;
mod files;
mod irreversible;
mod irreversible_rules;
mod lexer;
mod masking;
mod needed_files;
mod pushes;
mod reach;
mod repeatability;
mod rule;
mod scratch;
mod surroundings;
#[cfg(test)]
mod tests;
mod uploads;
mod wrappers;

pub use checks::{can_fail, verifies};
pub use command::quote;
pub use irreversible::irreversible_in;
pub use masking::{LineMasking, line_masking};
pub use needed_files::needed_files;
pub use reach::{only_reads, reaches_others};
pub use repeatability::{unpinned, unrepeatable};
pub use surroundings::Surroundings;
