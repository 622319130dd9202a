//! What a call returns: a record with a short view of it, or an error.

use assize_core::text::{clip, printable, printable_line};
use assize_core::{Reason, Redacted};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

const MAX_VIEW_LENGTH: usize = 6000;
const MAX_MESSAGE_LENGTH: usize = 2000;

pub struct Answer {
    record: Value,
    view: String,
}

impl Answer {
    /// `view` is text for a terminal. It loses its colours and, if it is long, its end.
    pub fn new(record: Value, view: &str) -> Self {
        let plain = anstream::adapter::strip_str(view).to_string();
        let mut view = clip(&plain, MAX_VIEW_LENGTH).to_string();
        if view != plain {
            view.push_str("\nThis view is cut short; the structured content is whole.\n");
        }
        Self { record, view }
    }

    pub fn with_warnings(mut self, warnings: impl Iterator<Item = String>) -> Self {
        self.view.extend(warnings.map(|text| format!("\nwarning: {}\n", printable_line(&message(&text)))));
        self
    }

    pub fn into_result(self) -> CallToolResult {
        let mut result = CallToolResult::success(vec![ContentBlock::text(self.view)]);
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
