//! Implements the format of OpenAI's chat completions, which most servers accept.

use serde_json::{Value, json};

use super::common::{
    CHAT_PATH, copy_fields, function_tools, merged_turns, needs_text, non_empty, raw, read_function_call,
    sendable_arguments_text, sendable_name, with_suffix,
};
use super::delta::{append, field, merge_finish_reason, overwrite, push};
use super::{Options, RequestShape, Responses, WireFormat};
use crate::json::{count, items, non_empty_string, string};
use crate::rejection::Rejection;
use crate::{Message, Reply, Request, Stop, Usage};

/// The finish reasons with which servers report a complete reply.
const COMPLETE: &[&str] = &["stop", "tool_calls", "function_call", "eos", "eos_token", "end_turn", "stop_sequence"];
/// The fields with reasoning that must be sent back.
/// Other extra fields are dropped, because strict servers reject even their own.
const REASONING_FIELDS: &[&str] = &["reasoning_content", "reasoning_details", "thinking_blocks", "extra_content"];
/// The phrases with which OpenAI and Azure say that a model, or its use of tools, needs the Responses API.
const NEEDS_RESPONSES: &[&str] = &["/responses", "responses api", "chatcompletion operation does not work"];

/// The chat completions format, with the differences between the servers that accept it.
pub(crate) struct Chat {
    /// Whether the output limit is `max_completion_tokens`, which OpenAI's reasoning models require and
    /// many servers ignore.
    pub uses_max_completion_tokens: bool,
    /// Whether the server stores the conversation unless it is told not to.
    pub stores_by_default: bool,
    /// Whether a stream reports usage without `stream_options`.
    pub streams_usage_by_default: bool,
    /// Whether the prompt is cached only if the request asks for it, as with Claude on OpenRouter.
    pub needs_cache_control: bool,
}

impl WireFormat for Chat {
    fn url(&self, base: &str, _model: &str, _shape: &RequestShape) -> String {
        with_suffix(base, CHAT_PATH)
    }

    fn body(&self, request: &Request<'_>, options: &Options, shape: &RequestShape) -> Value {
        let mut messages = vec![json!({"role": "system", "content": non_empty(request.system)})];
        for message in &merged_turns(request) {
            match message {
                Message::User(text) => messages.push(json!({"role": "user", "content": non_empty(text)})),
                Message::Assistant(reply) => messages.push(assistant_turn(reply, shape)),
                Message::ToolResults(results) => messages.extend(results.iter().map(
                    |result| json!({"role": "tool", "tool_call_id": result.call.id, "content": non_empty(&result.text)}),
                )),
            }
        }
        let mut body = json!({"model": options.model, "messages": messages});
        // The alternative is whichever name of the limit this server does not normally use.
        let uses_newer_name = self.uses_max_completion_tokens != shape.uses_alternate_fields;
        let limit = if uses_newer_name { "max_completion_tokens" } else { "max_tokens" };
        body[limit] = shape.max_output_tokens.into();
        if !request.tools.is_empty() {
            body["tools"] = function_tools(request);
            if shape.forbids_calls(request) {
                body["tool_choice"] = "none".into();
            }
        }
        overwrite(&mut body, &json!({"temperature": options.temperature, "reasoning_effort": options.effort}));
        if !shape.is_minimal {
            body["stream"] = true.into();
            if !self.streams_usage_by_default {
                body["stream_options"] = json!({"include_usage": true});
            }
            if self.stores_by_default {
                body["store"] = false.into();
            }
            if self.needs_cache_control && !request.tools.is_empty() {
                body["cache_control"] = json!({"type": "ephemeral"});
            }
        }
        body
    }

    fn needs_alternate_fields(&self, rejection: &Rejection) -> bool {
        rejection.mentions(&["max_completion_tokens"])
    }

    fn replacement_format(&self, rejection: &Rejection) -> Option<&'static dyn WireFormat> {
        rejection.mentions(NEEDS_RESPONSES).then_some(&Responses)
    }

    fn tool_choice_invalidates_cache(&self) -> bool {
        self.needs_cache_control
    }

    fn add_chunk(&self, body: &mut Value, chunk: &Value) {
        // Groq reports usage in a field of its own.
        for usage in [&chunk["x_groq"]["usage"], &chunk["usage"]] {
            overwrite(field(body, "usage"), usage);
        }
        let Some(choice) = items(&chunk["choices"]).first() else { return };
        if body["choices"].is_null() {
            push(field(body, "choices"), json!({"message": {}}));
        }
        let merged = &mut body["choices"][0];
        append(field(merged, "message"), &choice["delta"]);
        merge_finish_reason(field(merged, "finish_reason"), &choice["finish_reason"], COMPLETE);
    }

    fn has_ended(&self, body: &Value) -> bool {
        !body["choices"][0]["finish_reason"].is_null()
    }

    fn refusal(&self, body: &Value) -> Option<String> {
        non_empty_string(&body["choices"][0]["message"]["refusal"])
    }

    fn cache_write_tokens(&self, body: &Value) -> u64 {
        let usage = &body["usage"];
        count(&usage["prompt_tokens_details"]["cache_write_tokens"]).max(count(&usage["cache_creation_input_tokens"]))
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let choice = &body["choices"][0];
        let message = &choice["message"];
        if !message.is_object() {
            return None;
        }
        let text = match &message["content"] {
            Value::Array(parts) => {
                parts.iter().filter(|part| part["type"] == "text").map(|part| string(&part["text"])).collect()
            }
            content => string(content).into(),
        };
        let calls = items(&message["tool_calls"]).iter().map(read_function_call).collect();
        Some(Reply {
            text,
            calls,
            stop: stop_reason(choice),
            usage: read_usage(&body["usage"]),
            raw: Some(message.clone()),
        })
    }
}

fn stop_reason(choice: &Value) -> Stop {
    if !string(&choice["message"]["refusal"]).is_empty() {
        return Stop::Filtered;
    }
    match string(&choice["finish_reason"]).to_ascii_lowercase().as_str() {
        reason if COMPLETE.contains(&reason) => Stop::Complete,
        "content_filter" => Stop::Filtered,
        _ => Stop::CutOff,
    }
}

fn read_usage(usage: &Value) -> Usage {
    let cached = count(&usage["prompt_tokens_details"]["cached_tokens"]).max(count(&usage["prompt_cache_hit_tokens"]));
    let prompt = count(&usage["prompt_tokens"]);
    let completion = count(&usage["completion_tokens"]);
    // Some hosts count reasoning only in the total, and some gateways leave the cached tokens out of the
    // prompt's count.
    let reasoning = count(&usage["completion_tokens_details"]["reasoning_tokens"]);
    let uncounted = count(&usage["total_tokens"]).saturating_sub(prompt).saturating_sub(completion);
    Usage {
        input_tokens: if cached > prompt { prompt.saturating_add(cached) } else { prompt },
        cached_tokens: cached,
        output_tokens: completion.saturating_add(reasoning.min(uncounted)),
    }
}

/// Returns the `content` of an earlier reply. It is null if the reply only called tools.
fn assistant_content(reply: &Reply) -> Value {
    let parts = items(&raw(reply)["content"]);
    if !parts.is_empty() {
        json!(parts)
    } else if needs_text(reply) {
        json!(non_empty(&reply.text))
    } else {
        Value::Null
    }
}

/// Rebuilds an earlier reply for sending back, with its reasoning.
fn assistant_turn(reply: &Reply, shape: &RequestShape) -> Value {
    let raw = raw(reply);
    let mut turn = json!({"role": "assistant", "content": assistant_content(reply)});
    // Some hosts that send `reasoning` reject it in a request.
    if !shape.is_minimal {
        copy_fields(raw, &mut turn, &["reasoning"]);
    }
    copy_fields(raw, &mut turn, REASONING_FIELDS);
    for (index, call) in reply.calls.iter().enumerate() {
        let function = json!({"name": sendable_name(call), "arguments": sendable_arguments_text(call)});
        let mut sent = json!({"id": call.id, "type": "function", "function": function});
        copy_fields(&raw["tool_calls"][index], &mut sent, &["extra_content"]);
        push(&mut turn["tool_calls"], sent);
    }
    turn
}
