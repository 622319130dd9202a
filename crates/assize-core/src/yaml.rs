//! Reading the YAML and JSON files that people write, with errors that name the file and the line.

use serde::de::DeserializeOwned;

use crate::{named, text};

/// The largest configuration, rule, skill, board or plan that is read.
pub const MAX_FILE_BYTES: u64 = 1 << 20;

/// A fault in a file that a person wrote.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {message}")]
pub struct FileError {
    pub file: String,
    pub line: u64,
    pub message: String,
}

impl FileError {
    /// A fault found after parsing, placed at the last line of `source` that holds `near`.
    pub fn near(file: &str, source: &[u8], near: &str, message: impl Into<String>) -> Self {
        let source = text::decode(source);
        let holding =
            (1..).zip(source.lines()).filter(|(_, line)| line.contains(near) && !line.trim().starts_with('#'));
        Self { file: file.to_owned(), line: holding.last().map_or(1, |(number, _)| number), message: message.into() }
    }
}

/// Parses `source`, the content of `file`. Duplicate keys, alias bombs and `yes` for `true` are refused.
pub fn parse<T: DeserializeOwned>(file: &str, source: &[u8]) -> Result<T, FileError> {
    let fault = |line: u64, message: String| FileError { file: file.to_owned(), line: line.max(1), message };
    if source.len() as u64 > MAX_FILE_BYTES {
        return Err(fault(1, format!("the file is larger than the limit of {MAX_FILE_BYTES} bytes")));
    }
    let mut options = serde_saphyr::Options::default();
    options.strict_booleans = true;
    options.with_snippet = false;
    let source = text::decode(source);
    serde_saphyr::from_str_with_options(&source, options).map_err(|error| {
        let message = match error.original_error() {
            serde_saphyr::Error::SerdeUnknownField { field, expected, .. } => named::unknown("key", field, expected),
            other => {
                let rendered = other.render_with_formatter(&serde_saphyr::UserMessageFormatter);
                rendered.rsplit_once(" at line ").map_or(rendered.as_str(), |(message, _)| message).to_owned()
            }
        };
        let line = error.location().map_or(1, |location| location.line());
        let hint = hint(&message, source.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default());
        fault(line, message + hint)
    })
}

/// The way out, where the parser's own words do not show it.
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
