//! Renders a conversation as plain text for a program, and parses the tool calls in the program's reply.

use assize_core::json::{Piece, pieces};
use assize_core::short_hash;
use serde_json::{Map, Value, json};

use crate::json::{arguments_text, items, string};
use crate::{Message, Reply, Request, Stop, ToolCall};

/// The field of a JSON object in which the model lists its tool calls.
const CALLS_KEY: &str = "tool_calls";

/// A request as plain text.
pub(super) struct TextPrompt {
    /// The system prompt, followed by the tools and by an explanation of how the turns are laid out.
    pub instructions: String,
    pub turns: String,
    /// The token in the heading of each turn. It is a hash of all the turns, so no text inside a turn can imitate it.
    delimiter: String,
}

impl TextPrompt {
    pub fn new(request: &Request<'_>) -> Self {
        let turns: Vec<(String, String)> = request.messages.iter().flat_map(turns_of).collect();
        let delimiter = short_hash(json!([request.system, turns]).to_string());
        let mut instructions = format!("{}\n", request.system.trim_end());
        if request.offers_tools() {
            let tools: String = request.tools.iter().map(|tool| format!("{}\n", json!(tool))).collect();
            instructions.push_str(&format!(include_str!("../../prompts/tools.md"), tools = tools));
        }
        instructions.push_str(&format!(include_str!("../../prompts/turns.md"), mark = delimiter));
        let turns: String =
            turns.iter().map(|(role, text)| format!("=== {delimiter} {role}\n{}\n", text.trim_end())).collect();
        Self { instructions, turns: format!("{turns}=== {delimiter} assistant\n"), delimiter }
    }

    /// Whether the program echoed its input.
    /// An example in the instructions or in the reviewed code could then pass for the reply.
    pub fn is_echoed_in(&self, stdout: &str) -> bool {
        stdout.contains(&format!("=== {} user", self.delimiter))
    }
}

/// Converts a message to pairs of a role and a text. Each tool result becomes a turn of its own.
fn turns_of(message: &Message) -> Vec<(String, String)> {
    match message {
        Message::User(text) => vec![("user".to_owned(), text.to_string())],
        Message::Assistant(reply) => vec![("assistant".to_owned(), assistant_text(reply))],
        Message::ToolResults(results) => (1..)
            .zip(results)
            .map(|(number, result)| {
                let kind = if result.is_error { "error" } else { "result" };
                (format!("{kind} of call {number}"), result.text.to_string())
            })
            .collect(),
    }
}

/// Renders an earlier reply: its text, followed by its tool calls as JSON.
fn assistant_text(reply: &Reply) -> String {
    let text = reply.text.trim();
    if reply.calls.is_empty() {
        return text.to_owned();
    }
    let mut calls = Vec::new();
    for call in &reply.calls {
        let arguments = serde_json::from_str(&call.arguments).unwrap_or_else(|_| json!(call.arguments));
        calls.push(json!({"name": call.name, "arguments": arguments}));
    }
    format!("{text}\n{}", json!({CALLS_KEY: calls})).trim().to_owned()
}

/// Extracts the tool calls from the model's output.
/// Everything else stays in the reply's text, because it may be an objection.
pub(super) fn parse_reply(request: &Request<'_>, output: &str) -> Reply {
    let mut reply = Reply::from_text("", Stop::Complete);
    for piece in pieces(output) {
        let (Piece::Object(source) | Piece::Text(source)) = piece;
        let object = if request.tools.is_empty() { None } else { parse_object_with_calls(source) };
        let Some(mut object) = object else {
            reply.text.push_str(source);
            continue;
        };
        let calls = object.shift_remove(CALLS_KEY).unwrap_or_default();
        for call in items(&calls) {
            reply.calls.push(ToolCall {
                id: request.call_id(reply.calls.len()),
                name: string(&call["name"]).to_owned(),
                arguments: arguments_text(&call["arguments"]),
            });
        }
        if !object.is_empty() {
            reply.text.push_str(&Value::Object(object).to_string());
        }
    }
    reply
}

/// Parses `source` if it is a JSON object with a non-empty list of valid tool calls.
fn parse_object_with_calls(source: &str) -> Option<Map<String, Value>> {
    let object: Map<String, Value> = serde_json::from_str(source).ok()?;
    let calls = items(object.get(CALLS_KEY)?);
    if calls.is_empty() || !calls.iter().all(is_call) {
        return None;
    }
    Some(object)
}

/// Whether `call` has a name and only the known fields. The content of any other field would be lost.
fn is_call(call: &Value) -> bool {
    let is_known = |key: &String| ["name", "arguments", "id"].contains(&key.as_str());
    call["name"].is_string() && call.as_object().is_some_and(|fields| fields.keys().all(is_known))
}
