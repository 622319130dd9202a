//! The reasons why the rules that apply to a file could not check all of it.

use assize_core::{Locale, say};

/// The largest file that is parsed.
pub(crate) const MAX_BYTES: usize = 8 << 20;

/// A gap in a scan. Any gap makes the scan unfinished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    /// The deadline passed.
    Overdue,
    /// The file is larger than [`MAX_BYTES`].
    TooLarge,
    /// The code is nested too deeply, or checking it exceeded a work limit.
    TooCostly,
    /// A data file, such as a lockfile, is not valid in its format.
    Unparsed { line: u32 },
    /// A rule needs to see code that our grammar rejects. The code may be valid.
    Unread { line: u32 },
}

impl Gap {
    pub(crate) fn explain(self, locale: Locale) -> String {
        match self {
            Self::Overdue => say!(locale, "rules-overdue"),
            Self::TooLarge => say!(locale, "rules-too-large", limit = MAX_BYTES >> 20),
            Self::TooCostly => say!(locale, "rules-too-costly"),
            Self::Unparsed { line } => say!(locale, "rules-unparsed", line = line.to_string()),
            Self::Unread { line } => say!(locale, "rules-unread", line = line.to_string()),
        }
    }
}
