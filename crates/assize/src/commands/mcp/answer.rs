//! What a call returns: a record with a view of it, or an error.

use assize_core::text::{clip, printable, printable_line};
use assize_core::{Reason, Redacted};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

use super::fit::fit;

const MAX_MESSAGE_LENGTH: usize = 2000;
const CUT_SHORT: &str = "\nThis view is cut short. The command line gives all of it.\n";

pub struct Answer {
    record: Value,
    view: String,
    warnings: String,
}

impl Answer {
    /// `view` is text for a terminal, and loses its colours. Some clients show a model only that, and some only the record.
    pub fn new(record: Value, view: &str) -> Self {
        Self { record, view: anstream::adapter::strip_str(view).to_string(), warnings: String::new() }
    }

    pub fn with_warnings(self, warnings: impl Iterator<Item = String>) -> Self {
        let warnings: String =
            warnings.map(|text| format!("\nwarning: {}\n", printable_line(&message(&text)))).collect();
        Self { warnings: clip(&warnings, MAX_MESSAGE_LENGTH).into_owned(), ..self }
    }

    /// Each form in at most `most` bytes.
    pub fn fitted(mut self, expendable: &[&str], most: usize) -> Self {
        fit(&mut self.record, expendable, most);
        let room = most.saturating_sub(self.warnings.len() + 2 * CUT_SHORT.len());
        if self.view.len() > room {
            self.view = clip(&self.view, room).into_owned() + CUT_SHORT;
        }
        self
    }

    pub fn into_result(self) -> CallToolResult {
        let mut result = CallToolResult::success(vec![ContentBlock::text(self.view + &self.warnings)]);
        result.structured_content = Some(self.record);
        result
    }
}

/// The error of a call that stopped, and has no record in which to say so.
pub fn unfinished(reason: Reason) -> anyhow::Error {
    anyhow::anyhow!("INCONCLUSIVE: the call did not finish ({reason})")
}

/// A tool error, which the calling model gets to read.
pub fn failure(error: &anyhow::Error) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(printable(&message(&format!("{error:#}"))))])
}

fn message(text: &str) -> String {
    clip(&Redacted::new(text), MAX_MESSAGE_LENGTH).to_string()
}
