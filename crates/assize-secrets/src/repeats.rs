//! A value that one line of a text gives away is also hidden on its other lines.
//!
//! Such a text, as a file that a tool reads or a step's output, adds nothing to the known values: what a prompt holds
//! would then depend on which batch ran first.

use std::ops::Range;

use crate::known::{Values, is_distinctive};
use crate::named::code::{is_only_a_literal, is_plain_word};
use crate::named::strings::Strings;
use crate::{Syntax, looks};

#[derive(Default)]
pub(crate) struct Repeats(Values);

impl Repeats {
    pub fn add(&mut self, value: &str) {
        if is_distinctive(value) {
            self.0.insert(value.to_owned());
        }
    }

    /// Where the values stand in `text`, unless they may be code there.
    pub fn find(&self, text: &str, syntax: Syntax) -> Vec<Range<usize>> {
        let mut strings = Strings::default();
        let mut found = self.0.find(text);
        found.retain(|range| {
            let value = &text[range.clone()];
            let string = strings.around(text.as_bytes(), range.start);
            // In a sentence or a path, `confirmation` is only a word.
            if value.chars().all(|letter| letter.is_lowercase() || letter == '_') && syntax != Syntax::Prose {
                return string.as_ref() == Some(range);
            }
            let is_quoted = strings.holds_as_text(text.as_bytes(), range);
            let is_one_word = is_plain_word(value) && looks::mixes_letters_and_digits(value);
            is_quoted || is_only_a_literal(value) || syntax == Syntax::Prose || (syntax != Syntax::Code && is_one_word)
        });
        found
    }
}
