//! OpenAI's chat completions, as most servers speak them.

use serde_json::{Value, json};

use super::{
    NOTHING, Options, Wire, copy_fields, count, filled, function_tools, items, join, raw, read_call,
    sendable_arguments_text, sendable_name, string,
};
use crate::{Message, Reply, Request, Stop, ToolCall, Usage};

/// Where hosts put reasoning that they want back. Other fields are dropped: strict servers reject their own extras.
const REASONING_FIELDS: &[&str] = &["reasoning_content", "reasoning_details", "thinking_blocks", "extra_content"];

pub(crate) struct Chat {
    /// The limit is `max_completion_tokens`, which OpenAI's reasoning models demand and many other servers ignore.
    pub counts_completion_tokens: bool,
    pub rejects_user_after_tool: bool,
}

impl Wire for Chat {
    fn url(&self, base: &str, _model: &str) -> String {
        join(base, "/chat/completions")
    }

    fn body(&self, request: &Request<'_>, options: &Options, is_fallback: bool) -> Value {
        let mut messages = vec![json!({"role": "system", "content": filled(request.system)})];
        for message in request.messages {
            match message {
                Message::User(text) => {
                    if self.rejects_user_after_tool && messages.last().is_some_and(|last| last["role"] == "tool") {
                        messages.push(json!({"role": "assistant", "content": NOTHING}));
                    }
                    messages.push(json!({"role": "user", "content": filled(text)}));
                }
                Message::Assistant(reply) => messages.push(assistant_turn(reply)),
                Message::ToolResults(results) => messages.extend(results.iter().map(
                    |result| json!({"role": "tool", "tool_call_id": result.call.id, "content": filled(&result.text)}),
                )),
            }
        }
        let mut body = json!({"model": options.model, "messages": messages});
        let limit = if self.counts_completion_tokens == is_fallback { "max_tokens" } else { "max_completion_tokens" };
        body[limit] = options.max_output_tokens.into();
        if !request.tools.is_empty() {
            body["tools"] = function_tools(request);
            if !request.may_call_tools {
                body["tool_choice"] = "none".into();
            }
        }
        if let Some(temperature) = options.temperature {
            body["temperature"] = temperature.into();
        }
        body
    }

    fn calls_for_fallback(&self, rejection: &str) -> bool {
        rejection.contains("max_completion_tokens")
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let choice = &body["choices"][0];
        let message = &choice["message"];
        let reason = string(&choice["finish_reason"]).to_ascii_lowercase();
        if !message.is_object() || !choice["error"].is_null() || reason == "error" {
            return None;
        }
        let stop = match reason.as_str() {
            _ if !string(&message["refusal"]).is_empty() => Stop::Filtered,
            "stop" | "tool_calls" | "function_call" | "eos" | "eos_token" | "end_turn" | "stop_sequence" => {
                Stop::Complete
            }
            "content_filter" => Stop::Filtered,
            _ => Stop::CutOff,
        };
        let text = match &message["content"] {
            Value::Array(parts) => {
                parts.iter().filter(|part| part["type"] == "text").map(|part| string(&part["text"])).collect()
            }
            content => string(content).into(),
        };
        let call = |call: &Value| read_call(&call["id"], &call["function"]["name"], &call["function"]["arguments"]);
        let calls = items(&message["tool_calls"]).iter().map(call).collect();
        Some(Reply { text, calls, stop, usage: usage(&body["usage"]), raw: Some(message.clone()) })
    }
}

fn usage(usage: &Value) -> Usage {
    let cached = count(&usage["prompt_tokens_details"]["cached_tokens"]).max(count(&usage["prompt_cache_hit_tokens"]));
    let prompt = count(&usage["prompt_tokens"]);
    let completion = count(&usage["completion_tokens"]);
    // Some hosts count reasoning only in the total, and some gateways leave the cached tokens out of the prompt's.
    let reasoning = count(&usage["completion_tokens_details"]["reasoning_tokens"]);
    let uncounted = count(&usage["total_tokens"]).saturating_sub(prompt).saturating_sub(completion);
    Usage {
        input_tokens: if cached > prompt { prompt.saturating_add(cached) } else { prompt },
        cached_tokens: cached,
        output_tokens: completion.saturating_add(reasoning.min(uncounted)),
    }
}

fn assistant_turn(reply: &Reply) -> Value {
    let raw = raw(reply);
    let content = match &raw["content"] {
        Value::Array(parts) if !parts.is_empty() => json!(parts),
        _ if reply.calls.is_empty() => json!(filled(&reply.text)),
        _ if reply.text.trim().is_empty() => Value::Null,
        _ => json!(reply.text),
    };
    let mut turn = json!({"role": "assistant", "content": content});
    copy_fields(raw, &mut turn, REASONING_FIELDS);
    let sent = |(index, call): (usize, &ToolCall)| {
        let function = json!({"name": sendable_name(call), "arguments": sendable_arguments_text(call)});
        let mut sent = json!({"id": call.id, "type": "function", "function": function});
        copy_fields(&raw["tool_calls"][index], &mut sent, &["extra_content"]);
        sent
    };
    if !reply.calls.is_empty() {
        turn["tool_calls"] = reply.calls.iter().enumerate().map(sent).collect();
    }
    turn
}
