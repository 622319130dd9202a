//! What every command is given by the program that runs it, and how a command refuses to start.
//!
//! The libraries print nothing and read no environment variable. The caller hands them a [`Host`].

pub mod files;
mod host;
mod refusal;

pub use host::{Host, Progress, Silent};
pub use refusal::Refusal;
