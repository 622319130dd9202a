//! Defines requests and replies independently of any provider's wire format.

use std::ops::AddAssign;
use std::time::Instant;

use assize_core::Redacted;
use assize_core::text::estimate_tokens;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A tool that is offered to the model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// The JSON Schema of the arguments, which form an object.
    pub parameters: Value,
}

/// A model's request to run a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// The arguments exactly as the model wrote them, which may not be valid JSON.
    pub arguments: String,
}

/// The output of a tool call, or its error message.
#[derive(Clone, Debug)]
pub struct ToolResult {
    pub call: ToolCall,
    pub text: Redacted,
    pub is_error: bool,
}

/// One turn of a conversation. An assistant turn with tool calls must be followed by a result for each call.
#[derive(Clone, Debug)]
pub enum Message {
    User(Redacted),
    Assistant(Reply),
    ToolResults(Vec<ToolResult>),
}

/// A conversation to continue.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub system: &'a Redacted,
    pub messages: &'a [Message],
    /// The tools. Pass them in every round, because some servers reject a history that names an undeclared tool.
    pub tools: &'a [ToolSpec],
    /// Whether the model may call a tool in this round. It may not in the last round.
    pub may_call_tools: bool,
    /// The size of the change under review. Only a fixture's `lines_above` condition uses it.
    pub changed_lines: usize,
    pub deadline: Option<Instant>,
}

impl Request<'_> {
    /// Estimates the size of the prompt as a quarter of its bytes, including the tool definitions.
    pub fn estimated_tokens(&self) -> u64 {
        let tool_bytes = |tool: &ToolSpec| tool.name.len() + tool.description.len() + tool.parameters.to_string().len();
        let message_bytes = |message: &Message| match message {
            Message::User(text) => text.len(),
            Message::Assistant(reply) => reply.bytes(),
            Message::ToolResults(results) => results.iter().map(|result| result.text.len()).sum(),
        };
        let tools: usize = self.tools.iter().map(tool_bytes).sum();
        let messages: usize = self.messages.iter().map(message_bytes).sum();
        estimate_tokens(self.system.len() + tools + messages)
    }

    pub(crate) fn offers_tools(&self) -> bool {
        self.may_call_tools && !self.tools.is_empty()
    }

    pub(crate) fn earlier_replies(&self) -> impl Iterator<Item = &Reply> {
        self.messages.iter().filter_map(|message| match message {
            Message::Assistant(reply) => Some(reply),
            _ => None,
        })
    }

    /// Generates an id, unique in the conversation, for a tool call that arrived without one.
    pub(crate) fn call_id(&self, index: usize) -> String {
        format!("call{:02}{index:03}", self.earlier_replies().count())
    }
}

/// The tokens that a call used. A count that the server does not report is estimated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// All input tokens, including the cached ones.
    pub input_tokens: u64,
    /// The input tokens that were read from the provider's prompt cache.
    pub cached_tokens: u64,
    /// All output tokens, including reasoning.
    pub output_tokens: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
    }
}

/// Why a reply ended. A missing or unknown reason is `CutOff`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Complete,
    CutOff,
    Filtered,
}

/// A model's turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub stop: Stop,
    pub usage: Usage,
    /// The turn in the server's own format, with the reasoning and signatures that must be sent back in later rounds.
    #[serde(skip)]
    pub raw: Option<Value>,
}

impl Reply {
    pub(crate) fn from_text(text: &str, stop: Stop) -> Self {
        Self { text: text.to_owned(), calls: Vec::new(), stop, usage: Usage::default(), raw: None }
    }

    fn bytes(&self) -> usize {
        self.text.len() + self.calls.iter().map(|call| call.name.len() + call.arguments.len()).sum::<usize>()
    }

    /// Replaces counts of zero with estimates. Many servers report zero when they did not count.
    pub(crate) fn estimate_missing_usage(&mut self, request: &Request<'_>) {
        if self.usage.input_tokens == 0 {
            self.usage.input_tokens = request.estimated_tokens();
        }
        if self.usage.output_tokens == 0 {
            self.usage.output_tokens = estimate_tokens(self.bytes());
        }
    }
}
