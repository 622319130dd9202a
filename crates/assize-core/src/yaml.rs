//! Parses the YAML and JSON files that users write, with errors that name the file and the line.

use serde::de::DeserializeOwned;

use crate::{named, text};

/// The size limit for a configuration, rule, skill, board or plan file.
pub const MAX_FILE_BYTES: u64 = 1 << 20;

/// An error in a file that a user wrote.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct FileError {
    pub file: String,
    pub line: u64,
    pub message: String,
}

impl FileError {
    /// Makes an error for a mistake that was found after parsing, when line numbers are no longer known.
    ///
    /// The error points to the last line of `source` that contains `near` and is not a comment, or else to line 1.
    pub fn near(file: &str, source: &[u8], near: &str, message: impl Into<String>) -> Self {
        let mut last_match = 1;
        for (number, line) in (1..).zip(text::decode(source).lines()) {
            if line.contains(near) && !line.trim().starts_with('#') {
                last_match = number;
            }
        }
        Self { file: file.to_owned(), line: last_match, message: message.into() }
    }
}

/// Parses `source`, the content of `file`. Duplicate keys, alias bombs and `yes` for `true` are refused.
pub fn parse<T: DeserializeOwned>(file: &str, source: &[u8]) -> Result<T, FileError> {
    let error_at = |line: u64, message: String| FileError { file: file.to_owned(), line: line.max(1), message };
    if source.len() as u64 > MAX_FILE_BYTES {
        return Err(error_at(1, format!("the file is larger than the limit of {MAX_FILE_BYTES} bytes")));
    }
    let mut options = serde_saphyr::Options::default();
    options.strict_booleans = true;
    options.with_snippet = false;
    let source = text::decode(source);
    serde_saphyr::from_str_with_options(&source, options).map_err(|error| {
        let message = describe(&error);
        let line = error.location().map_or(1, |location| location.line());
        let line_text = source.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
        let hint = hint(&message, line_text);
        error_at(line, message + hint)
    })
}

/// Describes a parser's error without its position, which [`FileError`] shows itself.
fn describe(error: &serde_saphyr::Error) -> String {
    match error.original_error() {
        serde_saphyr::Error::SerdeUnknownField { field, expected, .. } => named::unknown("key", field, expected),
        other => {
            let rendered = other.render_with_formatter(&serde_saphyr::UserMessageFormatter);
            rendered.rsplit_once(" at line ").map_or(rendered.as_str(), |(message, _)| message).to_owned()
        }
    }
}

/// Says how to fix the mistakes for which the parser's own message is obscure. Returns "" for all others.
fn hint(message: &str, line: &str) -> &'static str {
    if line.contains(":\u{a0}") {
        "; a no-break space follows the colon: type a plain space"
    } else if message.starts_with("invalid u") {
        "; write a whole number, without quotes"
    } else if message.starts_with("failed to parse") && line.contains("expires") {
        "; write the day as YYYY-MM-DD"
    } else {
        ""
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::parse;

    #[test]
    fn an_obscure_fault_gets_a_hint() {
        let number = |source: &str| parse::<BTreeMap<String, u32>>("f", source.as_bytes()).unwrap_err().message;
        assert!(number("a:\u{a0}1\n").ends_with("a plain space"));
        assert!(number("a: \"1\"\n").ends_with("without quotes"));
        let day = parse::<BTreeMap<String, jiff::civil::Date>>("f", b"expires: 31/01/2030\n");
        assert!(day.unwrap_err().message.ends_with("YYYY-MM-DD"));
    }
}
