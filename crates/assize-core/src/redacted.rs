//! String types that guarantee that the secrets in their text have been hidden.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::ops::{Deref, Range};
use std::sync::Arc;

use assize_secrets::{Numbering, Syntax, hide, hide_in_instructions, hide_numbered};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use crate::text::{Lines, escape_controls};

/// Text whose secrets are hidden. Every constructor redacts, and so does deserializing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct Redacted(String);

impl Redacted {
    /// Redacts `text` as source code. Each secret is replaced in place, so line numbers do not change.
    pub fn new(text: &str) -> Self {
        Self(hide(text, Syntax::Code).into_owned())
    }

    /// Redacts a person's message or a program's output, where a password may appear without quotes.
    pub fn prose(text: &str) -> Self {
        Self(hide(text, Syntax::Prose).into_owned())
    }

    /// Redacts the whole `text` of the file at `path`, with the syntax of that file.
    pub fn file(path: &str, text: &str, numbering: &Numbering) -> Self {
        Self(hide_numbered(text, Syntax::of_file(path, text), numbering).into_owned())
    }

    /// Redacts the instructions that Assize or the team gives a model.
    ///
    /// A change cannot erase ordinary wording from the instructions by declaring it to be a secret.
    pub fn instructions(text: &str) -> Self {
        Self(hide_in_instructions(text))
    }

    /// Copies `value`, and redacts every text in it again.
    /// Use it for a value that was made before all secrets were known.
    pub fn again<T: DeserializeOwned>(value: &impl Serialize) -> serde_json::Result<T> {
        serde_json::from_value(serde_json::to_value(value)?)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_string(self) -> String {
        self.0
    }

    /// Appends text that is already redacted, so that building a long text scans each piece only once.
    pub fn push(&mut self, more: &Self) {
        self.0.push_str(more);
    }

    /// Returns a range of the text. Panics where slicing a `str` would.
    #[must_use]
    pub fn part(&self, bytes: Range<usize>) -> Self {
        Self(self.0[bytes].to_owned())
    }
}

/// The lines of a text that was redacted as a whole.
///
/// Redacting line by line would miss a line from the middle of a multi-line secret, such as a private key.
#[derive(Clone, Debug, Default)]
pub struct RedactedLines(Arc<Lines>);

impl RedactedLines {
    /// Redacts `raw`. If it holds no secret, the result shares its memory.
    pub fn of(raw: &Arc<Lines>, syntax: Syntax, numbering: &Numbering) -> Self {
        match hide_numbered(raw.text(), syntax, numbering) {
            Cow::Borrowed(_) => Self(Arc::clone(raw)),
            Cow::Owned(text) => Self(Arc::new(Lines::new(text))),
        }
    }

    /// Appends the line `number` to `text` as a line of a diff, such as `12 +let x = 1;`.
    /// Control characters are escaped.
    pub fn push_line(&self, number: u32, sign: char, text: &mut Redacted) {
        let _ = writeln!(text.0, "{number} {sign}{}", escape_controls(self.line(number)));
    }
}

impl Deref for RedactedLines {
    type Target = Lines;

    fn deref(&self) -> &Lines {
        &self.0
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for Redacted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::new(&text))
    }
}
