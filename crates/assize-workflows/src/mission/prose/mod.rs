//! Parses a goal or a plan in Markdown, to tell the code that should be run from the code that is only discussed.

mod blocks;
mod sentence;

pub(super) use blocks::{Block, blocks};
pub(super) use sentence::{Mention, Sentence, is_one_of, words};
