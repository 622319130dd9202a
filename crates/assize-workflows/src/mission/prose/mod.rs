//! Reading a goal or a plan in Markdown: which code is to be run, and which is only talked about.

mod blocks;
mod sentence;

pub(super) use blocks::{Block, blocks};
pub(super) use sentence::{Mention, Sentence, is_one_of, words};
