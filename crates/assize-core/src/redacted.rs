//! Text that has been through the redactor.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::ops::{Deref, Range};
use std::sync::Arc;

use assize_secrets::{Numbering, Syntax, hide, hide_in_instructions, hide_numbered};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use crate::text::{Lines, spell_out};

/// Text without secrets. The only way to make one, reading it from a record included, is to redact.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct Redacted(String);

impl Redacted {
    /// Replaces each secret in place, and keeps every line where it was.
    pub fn new(text: &str) -> Self {
        Self(hide(text, Syntax::Code).into_owned())
    }

    /// As [`Self::new`], for a person's message or a program's output, where a password may stand without quotes.
    pub fn prose(text: &str) -> Self {
        Self(hide(text, Syntax::Prose).into_owned())
    }

    /// The whole text of the file at `path`.
    pub fn file(path: &str, text: &str, numbering: &Numbering) -> Self {
        Self(hide_numbered(text, Syntax::of_file(path, text), numbering).into_owned())
    }

    /// What Assize or the team tells a model to do. The change cannot erase any of it by calling it a secret.
    pub fn instructions(text: &str) -> Self {
        Self(hide_in_instructions(text))
    }

    /// `value` with each text in it redacted again, for one that was made before all secrets were known.
    pub fn again<T: DeserializeOwned>(value: &impl Serialize) -> serde_json::Result<T> {
        serde_json::from_value(serde_json::to_value(value)?)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_string(self) -> String {
        self.0
    }

    /// Appends text that has been redacted already, so that a long text is gone through only once.
    pub fn push(&mut self, more: &Self) {
        self.0.push_str(more);
    }

    /// A stretch of it. Panics where slicing a `str` would.
    #[must_use]
    pub fn part(&self, bytes: Range<usize>) -> Self {
        Self(self.0[bytes].to_owned())
    }
}

/// A text that was redacted whole, so that a line from the middle of a key is still known for what it is.
#[derive(Clone, Debug, Default)]
pub struct RedactedLines(Arc<Lines>);

impl RedactedLines {
    /// Shares the memory of `raw` if that holds no secret.
    pub fn of(raw: &Arc<Lines>, syntax: Syntax, numbering: &Numbering) -> Self {
        match hide_numbered(raw.text(), syntax, numbering) {
            Cow::Borrowed(_) => Self(Arc::clone(raw)),
            Cow::Owned(text) => Self(Arc::new(Lines::new(text))),
        }
    }

    /// Appends one line to `text` as `NUMBER SIGN` and its content, with control characters spelled out.
    pub fn push_line(&self, number: u32, sign: char, text: &mut Redacted) {
        let _ = writeln!(text.0, "{number} {sign}{}", spell_out(self.line(number)));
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
