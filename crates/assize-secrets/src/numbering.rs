//! Numbers hidden values, so that equal values get equal marks.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::known;
use crate::marks::{MARK, MARK_START};

/// Gives each hidden value a number, in the order of adding. Unlike a hash, a number reveals nothing about the value.
#[derive(Clone, Debug, Default)]
pub struct Numbering(HashMap<String, usize>);

impl Numbering {
    pub fn add(&mut self, value: &str) {
        if !self.0.contains_key(value) {
            self.0.insert(value.to_owned(), self.0.len() + 1);
        }
    }

    /// Adds the known secrets that occur in `text`.
    pub fn add_known_in(&mut self, text: &str) {
        for found in known::read().find(text) {
            self.add(&text[found]);
        }
    }

    pub(crate) fn mark(&self, value: &str) -> Cow<'static, str> {
        match self.0.get(value) {
            Some(number) => format!("{MARK_START}-{number}]").into(),
            None => MARK.into(),
        }
    }
}
