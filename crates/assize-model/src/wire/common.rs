//! Helpers for building requests and parsing replies that several wire formats share.

use assize_core::Redacted;
use serde_json::{Value, json};

use crate::json::{arguments_text, string};
use crate::{Message, Reply, Request, ToolCall, ToolSpec};

/// The path of OpenAI's chat completions endpoint.
pub(super) const CHAT_PATH: &str = "/chat/completions";
/// Replaces an empty text, which several servers reject.
pub(super) const EMPTY_PLACEHOLDER: &str = "(empty)";
/// The prefixes of access tokens, as opposed to API keys: a JWT (as from Entra), Google's token and
/// Anthropic's OAuth token.
const TOKEN_PREFIXES: [&str; 3] = ["eyJ", "ya29.", "sk-ant-oat"];
const MAX_TOOL_NAME_CHARS: usize = 64;

pub(super) fn bearer(key: &str) -> (&'static str, String) {
    ("authorization", format!("Bearer {key}"))
}

/// Puts an API key in the provider's own `header`, and an access token in the `Authorization` header.
pub(super) fn key_or_token(header: &'static str, key: &str) -> (&'static str, String) {
    let is_token = TOKEN_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
    if is_token { bearer(key) } else { (header, key.to_owned()) }
}

/// Appends `path` unless `base` already ends with it, because people often give the whole endpoint as the base URL.
pub(super) fn with_suffix(base: &str, path: &str) -> String {
    format!("{}{path}", base.strip_suffix(path).unwrap_or(base))
}

/// Percent-encodes a model's name as one path segment.
/// A board file can name the model, and must not reach another path.
pub(super) fn encode_segment(model: &str) -> String {
    let escape = |byte: u8| match byte {
        b'-' | b'.' | b'_' | b'@' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    model.bytes().map(escape).collect()
}

/// Returns the URL of one publisher's models on Vertex, given the URL of a project's location.
pub(super) fn vertex_models(base: &str, publisher: &str) -> String {
    let location = base.rsplit_once("/publishers/").map_or(base, |(location, _)| location);
    format!("{location}/publishers/{publisher}/models")
}

/// Returns the conversation with each user message that follows tool results appended to the last of those results.
///
/// Mistral's models reject such a message as a separate turn, and other models then forget their earlier reasoning.
pub(super) fn merged_turns(request: &Request<'_>) -> Vec<Message> {
    let mut turns: Vec<Message> = Vec::new();
    for message in request.messages {
        if let Message::User(text) = message
            && let Some(Message::ToolResults(results)) = turns.last_mut()
            && let Some(result) = results.last_mut()
        {
            result.text.push(&Redacted::new("\n\n"));
            result.text.push(text);
        } else {
            turns.push(message.clone());
        }
    }
    turns
}

/// Returns `text`, or a placeholder if it is blank.
pub(super) fn non_empty(text: &str) -> &str {
    if text.trim().is_empty() { EMPTY_PLACEHOLDER } else { text }
}

/// Whether an earlier reply must be sent back with a text part: it has text, or it would otherwise be empty.
pub(super) fn needs_text(reply: &Reply) -> bool {
    reply.calls.is_empty() || !reply.text.trim().is_empty()
}

/// Returns an earlier reply in the server's own format, or null if that was not kept.
pub(super) fn raw(reply: &Reply) -> &Value {
    reply.raw.as_ref().unwrap_or(&Value::Null)
}

/// Copies the named fields from `from` into the object `to`, except those that are null or missing.
pub(super) fn copy_fields(from: &Value, to: &mut Value, names: &[&str]) {
    for &name in names {
        if !from[name].is_null() {
            to[name] = from[name].clone();
        }
    }
}

pub(super) fn read_call(id: &Value, name: &Value, arguments: &Value) -> ToolCall {
    ToolCall { id: string(id).into(), name: string(name).into(), arguments: arguments_text(arguments) }
}

/// Reads a tool call in the format of OpenAI's chat completions.
pub(super) fn read_function_call(call: &Value) -> ToolCall {
    read_call(&call["id"], &call["function"]["name"], &call["function"]["arguments"])
}

/// Returns a call's arguments for sending back.
/// Servers parse the calls in a history, so malformed arguments become `{}`.
pub(super) fn sendable_arguments(call: &ToolCall) -> Value {
    serde_json::from_str(&call.arguments).ok().filter(Value::is_object).unwrap_or_else(|| json!({}))
}

/// Returns a call's arguments as text for sending back, or `{}` if they are malformed.
///
/// Valid arguments keep their exact bytes, because a server's prompt cache depends on them.
pub(super) fn sendable_arguments_text(call: &ToolCall) -> &str {
    if serde_json::from_str(&call.arguments).is_ok_and(|value: Value| value.is_object()) {
        &call.arguments
    } else {
        "{}"
    }
}

/// Returns a valid tool name for sending back. Servers check the names in a history, and a model may have made one up.
pub(super) fn sendable_name(call: &ToolCall) -> String {
    if call.name.is_empty() {
        return "unnamed".into();
    }
    let sanitize = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    call.name.chars().take(MAX_TOOL_NAME_CHARS).map(sanitize).collect()
}

/// Returns the tool's schema without `$schema`, which some servers reject, and with the fields that others require.
pub(super) fn schema(tool: &ToolSpec) -> Value {
    let mut schema = tool.parameters.as_object().cloned().unwrap_or_default();
    schema.shift_remove("$schema");
    schema.entry("type").or_insert_with(|| json!("object"));
    schema.entry("properties").or_insert_with(|| json!({}));
    schema.into()
}

/// Declares the request's tools in the format of OpenAI's chat completions.
pub(super) fn function_tools(request: &Request<'_>) -> Value {
    let function =
        |tool: &ToolSpec| json!({"name": tool.name, "description": tool.description, "parameters": schema(tool)});
    request.tools.iter().map(|tool| json!({"type": "function", "function": function(tool)})).collect()
}
