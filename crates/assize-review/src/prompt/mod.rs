//! Writes what a model is sent.
//!
//! A prompt has two halves. The system prompt holds what Assize and the team wrote. The question holds the change,
//! which is data: every line of it has a prefix, so that none can pose as an instruction.

mod builder;
mod evidence;
mod instructions;
pub(crate) mod listing;
mod packages;
mod parts;
mod question;
mod system;
pub(crate) mod versions;

pub(crate) use builder::{PromptBuilder, PromptTemplate};
pub(crate) use evidence::{diff_bytes_in, pack_id_without_model};
pub(crate) use parts::{MIN_DIFF_BYTES, Part, files_of, size_of};
pub(crate) use question::quoted;
pub(crate) use system::date_of_change;
