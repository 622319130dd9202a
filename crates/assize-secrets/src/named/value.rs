//! The value that was found for a secret's name.

use std::ops::Range;

/// The location of a value in the text.
pub(super) struct Value {
    /// One range for each line of the value.
    pub lines: Vec<Range<usize>>,
    pub form: Form,
}

/// How a value is written, which tells how likely it is to be the literal for the name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// A quoted literal.
    Quoted,
    /// An unquoted word in a context where such a word is a literal, such as a shell script.
    Unquoted,
    /// An unquoted word in a context where such a word is most likely code.
    MaybeCode,
    /// A literal near the name that may not be its value, such as another argument of a call.
    Nearby,
}

impl Value {
    pub fn on_one_line(range: Range<usize>, form: Form) -> Self {
        Self { lines: vec![range], form }
    }
}
