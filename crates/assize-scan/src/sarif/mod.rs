//! Runs any program that prints SARIF in a copy of the reviewed tree, and turns its results into findings.

#[cfg(test)]
mod fuzz;
mod locations;
mod log;
mod message;
mod program;
mod reader;
mod rules;

pub use program::SarifProgram;
