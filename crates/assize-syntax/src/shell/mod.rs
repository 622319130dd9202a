//! Facts about the shell steps of a plan. They guard against mistakes and are no sandbox: what a variable holds or
//! what a script file does is not known here.

mod checks;
mod command;
mod files;
mod irreversible;
mod lexer;
mod replay;
mod rule;
#[cfg(test)]
mod tests;
mod wrappers;

pub use checks::verifies;
pub use command::quote;
pub use files::needed_files;
pub use irreversible::irreversible;
pub use replay::{unpinned, unrepeatable};
