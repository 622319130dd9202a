//! Hides the other occurrences of a secret within the text in which it was found.
//!
//! These values are not added to the known secrets. The text may be a file that a tool reads or a step's output, and
//! the content of a prompt would then depend on which batch ran first.

use std::ops::Range;

use crate::known::is_distinctive;
use crate::named::code::{is_only_a_literal, is_plain_word};
use crate::named::strings::StringFinder;
use crate::value_set::ValueSet;
use crate::{Syntax, looks};

/// The secrets that have been found so far in one text or stream.
#[derive(Default)]
pub(crate) struct Repeats(ValueSet);

impl Repeats {
    pub fn add(&mut self, value: &str) {
        if is_distinctive(value) {
            self.0.insert(value.to_owned());
        }
    }

    /// Finds the values in `text`, skipping any occurrence that could be code.
    pub fn find(&self, text: &str, syntax: Syntax) -> Vec<Range<usize>> {
        let mut strings = StringFinder::default();
        let mut found = self.0.find(text);
        found.retain(|range| is_literal(text, range, syntax, &mut strings));
        found
    }
}

/// Whether the occurrence at `range` is a literal, so that hiding it hides no code.
fn is_literal(text: &str, range: &Range<usize>, syntax: Syntax, strings: &mut StringFinder) -> bool {
    if syntax == Syntax::Prose {
        return true;
    }
    let value = &text[range.clone()];
    let string = strings.around(text.as_bytes(), range.start);
    // A value such as `confirmation` is an ordinary word in a sentence or a path, so it must fill a whole string.
    if value.chars().all(|letter| letter.is_lowercase() || letter == '_') {
        return string.as_ref() == Some(range);
    }
    if strings.is_literal_text(text.as_bytes(), range) || is_only_a_literal(value) {
        return true;
    }
    syntax != Syntax::Code && is_plain_word(value) && looks::mixes_letters_and_digits(value)
}
