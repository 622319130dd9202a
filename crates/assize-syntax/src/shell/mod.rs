//! Facts about the shell steps of a plan. They guard against mistakes and are no sandbox: what a variable holds or
//! what a script file does is not known here.

mod checks;
mod command;
mod files;
mod irreversible;
mod lexer;
mod pushes;
mod reach;
mod replay;
mod rule;
mod scratch;
mod surroundings;
#[cfg(test)]
mod tests;
mod uploads;
mod wrappers;

pub use checks::{can_fail, verifies};
pub use command::quote;
pub use files::needed_files;
pub use irreversible::{irreversible, irreversible_in};
pub use reach::{only_reads, reaches_others};
pub use replay::{unpinned, unrepeatable};
pub use surroundings::Surroundings;
