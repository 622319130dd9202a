//! The providers' formats. Each is a pure translation, so the same turns always give the same bytes.
//!
//! Replies are read by indexing a shared `Value`, which gives null for whatever is missing.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod responses;

use serde_json::{Value, json};

pub(crate) use self::{anthropic::Anthropic, chat::Chat, gemini::Gemini, ollama::Ollama, responses::Responses};
use crate::http::Headers;
use crate::{Reply, Request, ToolCall, ToolSpec};

/// Stands in for an empty text, which several servers reject.
const NOTHING: &str = "(empty)";

/// What the operator chose for every request.
#[derive(Debug)]
pub(crate) struct Options {
    pub model: String,
    pub max_output_tokens: u64,
    pub context_tokens: Option<u64>,
    pub temperature: Option<f64>,
}

pub(crate) trait Wire: Sync {
    /// The endpoint under a base URL that has no last slash.
    fn url(&self, base: &str, model: &str) -> String;

    fn headers(&self, key: Option<&str>) -> Headers {
        key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
    }

    /// The request, in its usual form or in that for servers which reject it.
    fn body(&self, request: &Request<'_>, options: &Options, is_fallback: bool) -> Value;

    /// Whether a rejection, in lower case, is one that the fallback form avoids.
    fn calls_for_fallback(&self, _rejection: &str) -> bool {
        false
    }

    /// Whether some servers call a reply complete although it ran into the output limit.
    fn may_hide_cut_off(&self) -> bool {
        false
    }

    /// `None` if this is not a reply. Counts and ids that the server left out are zero and empty.
    fn reply(&self, body: &Value) -> Option<Reply>;
}

/// A string as it is, and any other value as JSON.
pub(crate) fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Servers send arguments as text or as an object, and send none in several ways.
pub(crate) fn arguments_text(arguments: &Value) -> String {
    if arguments.is_null() || string(arguments).trim().is_empty() && arguments.is_string() {
        "{}".into()
    } else {
        as_text(arguments)
    }
}

fn read_call(id: &Value, name: &Value, arguments: &Value) -> ToolCall {
    ToolCall { id: string(id).into(), name: string(name).into(), arguments: arguments_text(arguments) }
}

/// Servers parse the calls in a history, so malformed arguments go back as none.
fn sendable_arguments(call: &ToolCall) -> Value {
    serde_json::from_str(&call.arguments).ok().filter(Value::is_object).unwrap_or_else(|| json!({}))
}

/// As [`sendable_arguments`], but sound arguments keep their bytes, which a server's prompt cache depends on.
fn sendable_arguments_text(call: &ToolCall) -> &str {
    if serde_json::from_str(&call.arguments).is_ok_and(|value: Value| value.is_object()) {
        &call.arguments
    } else {
        "{}"
    }
}

/// Servers also check the names in a history, which a model may have made up.
fn sendable_name(call: &ToolCall) -> String {
    let allowed = |character: char| if character.is_ascii_alphanumeric() || character == '-' { character } else { '_' };
    if call.name.is_empty() { "unnamed".into() } else { call.name.chars().take(64).map(allowed).collect() }
}

/// The tool's schema without `$schema`, which some servers reject, and with the `properties` that others demand.
fn schema(tool: &ToolSpec) -> Value {
    let mut schema = tool.parameters.as_object().cloned().unwrap_or_default();
    schema.shift_remove("$schema");
    schema.entry("type").or_insert_with(|| json!("object"));
    schema.entry("properties").or_insert_with(|| json!({}));
    schema.into()
}

fn function_tools(request: &Request<'_>) -> Value {
    let function =
        |tool: &ToolSpec| json!({"name": tool.name, "description": tool.description, "parameters": schema(tool)});
    request.tools.iter().map(|tool| json!({"type": "function", "function": function(tool)})).collect()
}

/// `base` with `path` at its end, once: people often give the whole endpoint as the base.
fn join(base: &str, path: &str) -> String {
    format!("{}{path}", base.strip_suffix(path).unwrap_or(base))
}

fn filled(text: &str) -> &str {
    if text.trim().is_empty() { NOTHING } else { text }
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn count(value: &Value) -> u64 {
    value.as_u64().or_else(|| value.as_f64().map(|count| count as u64)).unwrap_or_default()
}

fn raw(reply: &Reply) -> &Value {
    reply.raw.as_ref().unwrap_or(&Value::Null)
}

/// Copies the fields that `from` has into the object `to`.
fn copy_fields(from: &Value, to: &mut Value, names: &[&str]) {
    for &name in names.iter().filter(|name| !from[**name].is_null()) {
        to[name] = from[name].clone();
    }
}
