//! One occurrence of a secret's name, with the text around it.

use std::ops::Range;

use crate::Syntax;
use crate::bytes::{is_quote, run_end, text_before};

/// One occurrence of a name in a text.
pub(super) struct NameSite<'t> {
    /// If the name is inside a string, this text ends where that string does, so that no value is read past it.
    pub text: &'t str,
    pub syntax: Syntax,
    pub name: Range<usize>,
    /// Whether the name is inside a longer string, as in `"Server=db;Password=tiger"`.
    pub is_in_string: bool,
}

impl NameSite<'_> {
    pub fn bytes(&self) -> &[u8] {
        self.text.as_bytes()
    }

    /// Returns the offset after the name and any quote or square bracket that closes it.
    pub fn after_name(&self) -> usize {
        run_end(self.bytes(), self.name.end, |byte| is_quote(byte) || b"\\]".contains(&byte))
    }

    /// Whether a quote closes the name.
    pub fn is_quoted(&self) -> bool {
        self.bytes()[self.name.end..self.after_name()].iter().copied().any(is_quote)
    }

    /// Returns the code before the name, without its opening quote and path. For `get("db.password"`, that is `get(`.
    pub fn before_name(&self) -> &str {
        let before = text_before(self.text, self.name.start, 200);
        let in_path = |letter: char| letter.is_ascii_alphanumeric() || "._-:/".contains(letter);
        before.trim_end_matches(in_path).trim_end_matches(['"', '\'', '`', '\\']).trim_end()
    }
}
