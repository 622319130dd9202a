//! Reads the SARIF that one of the team's programs prints.

mod locations;
mod log;
mod message;
mod reader;
mod rules;

pub(crate) use message::safe_message;
pub(crate) use reader::LogReader;
