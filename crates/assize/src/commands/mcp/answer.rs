//! Builds the result of a tool call: an answer or an error.

use assize_core::text::{clip, printable, printable_line};
use assize_core::{Reason, Redacted};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

use super::truncate::truncate_record;

/// The size limit for an error message, for each warning, and for all warnings together.
const MAX_MESSAGE_BYTES: usize = 2000;
const TRUNCATION_NOTICE: &str = "\nThis view is cut short. The command line gives all of it.\n";

/// The answer to a call, both as a JSON record and as text. Some clients show the model only one of the two.
pub struct Answer {
    record: Value,
    text: String,
    warnings: String,
}

impl Answer {
    /// Creates an answer. `text` may be meant for a terminal: its colour codes are removed.
    pub fn new(record: Value, text: &str) -> Self {
        Self { record, text: anstream::adapter::strip_str(text).to_string(), warnings: String::new() }
    }

    /// Sets the warnings that follow the text.
    pub fn with_warnings(self, warnings: impl Iterator<Item = String>) -> Self {
        let warnings: String =
            warnings.map(|text| format!("\nwarning: {}\n", printable_line(&redact_and_clip(&text)))).collect();
        Self { warnings: clip(&warnings, MAX_MESSAGE_BYTES).into_owned(), ..self }
    }

    /// Truncates the record and the text to at most `max_bytes` each. The record loses its `expendable` parts first.
    pub fn truncated(mut self, expendable: &[&str], max_bytes: usize) -> Self {
        truncate_record(&mut self.record, expendable, max_bytes);
        let max_text_bytes = max_bytes.saturating_sub(self.warnings.len() + 2 * TRUNCATION_NOTICE.len());
        if self.text.len() > max_text_bytes {
            self.text = clip(&self.text, max_text_bytes).into_owned() + TRUNCATION_NOTICE;
        }
        self
    }

    pub fn into_result(self) -> CallToolResult {
        let mut result = CallToolResult::success(vec![ContentBlock::text(self.text + &self.warnings)]);
        result.structured_content = Some(self.record);
        result
    }
}

/// Returns the error for a call that timed out or panicked, for tools that cannot report that in a record.
pub fn unfinished(reason: Reason) -> anyhow::Error {
    anyhow::anyhow!("INCONCLUSIVE: the call did not finish ({reason})")
}

/// Turns `error` into a tool error. Unlike a protocol error, a tool error is shown to the calling model.
pub fn error_result(error: &anyhow::Error) -> CallToolResult {
    let message = printable(&redact_and_clip(&format!("{error:#}")));
    CallToolResult::error(vec![ContentBlock::text(message)])
}

fn redact_and_clip(text: &str) -> String {
    clip(&Redacted::new(text), MAX_MESSAGE_BYTES).to_string()
}
