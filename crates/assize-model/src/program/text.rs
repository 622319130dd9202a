//! A conversation as plain text, and the tool calls in a reply to it.

use assize_core::json::{Piece, pieces};
use assize_core::short_hash;
use serde_json::{Value, json};

use crate::wire::arguments_text;
use crate::{Message, Reply, Request, Stop, ToolCall};

const CALLS_KEY: &str = "tool_calls";

pub(super) struct Conversation {
    /// The system prompt, with the tools and the form of the rest.
    pub instructions: String,
    pub turns: String,
    /// Marks where each turn begins. It is a hash of them all, so no text in a turn can hold it.
    mark: String,
}

impl Conversation {
    pub fn new(request: &Request<'_>) -> Self {
        let turns: Vec<(String, String)> = request.messages.iter().flat_map(turns_of).collect();
        let mark = short_hash(json!([request.system, turns]).to_string());
        let mut instructions = format!("{}\n", request.system.trim_end());
        if request.offers_tools() {
            let tools: String = request.tools.iter().map(|tool| format!("{}\n", json!(tool))).collect();
            instructions.push_str(&format!(include_str!("../../prompts/tools.md"), tools = tools));
        }
        instructions.push_str(&format!(include_str!("../../prompts/turns.md"), mark = mark));
        let turns: String =
            turns.iter().map(|(role, text)| format!("=== {mark} {role}\n{}\n", text.trim_end())).collect();
        Self { instructions, turns: format!("{turns}=== {mark} assistant\n"), mark }
    }

    /// An echo would offer the instructions' example, or one in the code under review, as the answer.
    pub fn is_repeated_in(&self, printed: &str) -> bool {
        printed.contains(&format!("=== {} user", self.mark))
    }
}

fn turns_of(message: &Message) -> Vec<(String, String)> {
    match message {
        Message::User(text) => vec![("user".to_owned(), text.to_string())],
        Message::Assistant(reply) => {
            let arguments =
                |call: &ToolCall| serde_json::from_str(&call.arguments).unwrap_or_else(|_| json!(call.arguments));
            let calls: Vec<Value> =
                reply.calls.iter().map(|call| json!({"name": call.name, "arguments": arguments(call)})).collect();
            let calls = if calls.is_empty() { String::new() } else { json!({CALLS_KEY: calls}).to_string() };
            vec![("assistant".to_owned(), format!("{}\n{calls}", reply.text.trim()).trim().to_owned())]
        }
        Message::ToolResults(results) => (1..)
            .zip(results)
            .map(|(number, result)| {
                let kind = if result.is_error { "error" } else { "result" };
                (format!("{kind} of call {number}"), result.text.to_string())
            })
            .collect(),
    }
}

/// Whatever stands beside the calls stays in the reply's text, where an objection is still heard.
pub(super) fn reply(request: &Request<'_>, printed: &str) -> Reply {
    let mut reply = Reply::of_text("", Stop::Complete);
    for piece in pieces(printed) {
        let (Piece::Object(source) | Piece::Text(source)) = piece;
        let object = serde_json::from_str::<serde_json::Map<String, Value>>(source).ok();
        let has_calls = |object: &serde_json::Map<String, Value>| {
            let calls = object.get(CALLS_KEY).and_then(Value::as_array);
            calls.is_some_and(|calls| !calls.is_empty() && calls.iter().all(is_call))
        };
        let Some(mut object) = object.filter(|object| !request.tools.is_empty() && has_calls(object)) else {
            reply.text.push_str(source);
            continue;
        };
        let calls = object.shift_remove(CALLS_KEY).unwrap_or_default();
        for call in calls.as_array().into_iter().flatten() {
            let name = call["name"].as_str().unwrap_or_default().to_owned();
            reply.calls.push(ToolCall {
                id: request.call_id(reply.calls.len()),
                name,
                arguments: arguments_text(&call["arguments"]),
            });
        }
        reply.text.extend((!object.is_empty()).then(|| Value::Object(object).to_string()));
    }
    reply
}

/// Any other field could hold something that would be lost.
fn is_call(call: &Value) -> bool {
    let is_known = |key: &String| ["name", "arguments", "id"].contains(&key.as_str());
    call["name"].is_string() && call.as_object().is_some_and(|fields| fields.keys().all(is_known))
}
