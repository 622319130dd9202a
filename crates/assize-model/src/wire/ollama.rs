//! Implements Ollama's native chat format.
//! Only this endpoint accepts a context size and can refuse to truncate a prompt.

use serde_json::{Value, json};

use super::common::{
    copy_fields, function_tools, merged_turns, non_empty, raw, read_function_call, sendable_arguments,
};
use super::delta::{append, field, overwrite, push};
use super::{Options, RequestShape, WireFormat};
use crate::json::{count, items, string};
use crate::{Message, Reply, Request, Stop, Usage};

pub(crate) struct Ollama;

impl WireFormat for Ollama {
    fn url(&self, base: &str, _model: &str, _shape: &RequestShape) -> String {
        // The operator may have given any of Ollama's endpoints as the base URL.
        // In `http://api`, the suffix is the host.
        let root = ["/api/chat", "/api", "/v1"].iter().find_map(|suffix| base.strip_suffix(suffix));
        format!("{}/api/chat", root.filter(|root| !root.ends_with('/')).unwrap_or(base))
    }

    fn body(&self, request: &Request<'_>, options: &Options, shape: &RequestShape) -> Value {
        let mut messages = vec![json!({"role": "system", "content": request.system})];
        for message in &merged_turns(request) {
            match message {
                Message::User(text) => messages.push(json!({"role": "user", "content": text})),
                Message::Assistant(reply) => messages.push(assistant_turn(reply)),
                Message::ToolResults(results) => messages.extend(results.iter().map(|result| {
                    let call = &result.call;
                    json!({"role": "tool", "tool_name": call.name, "tool_call_id": call.id, "content": result.text})
                })),
            }
        }
        let mut body = json!({
            "model": options.model,
            "messages": messages,
            "stream": !shape.is_minimal,
            "truncate": false,
            // With shifting on, Ollama drops the start of the prompt to make room for a long reply.
            "shift": false,
            "options": {"num_predict": shape.max_output_tokens},
        });
        // This API has no `tool_choice`, so the tools are left out when they may not be called.
        if request.offers_tools() {
            body["tools"] = function_tools(request);
        }
        overwrite(
            &mut body["options"],
            &json!({"num_ctx": options.context_tokens, "temperature": options.temperature}),
        );
        match options.effort.as_deref() {
            None => {}
            Some("none") => body["think"] = false.into(),
            Some("minimal") => body["think"] = "low".into(),
            Some("xhigh" | "max") => body["think"] = "high".into(),
            Some(level) => body["think"] = level.into(),
        }
        body
    }

    /// Text arrives in fragments, but each tool call arrives complete.
    fn add_chunk(&self, body: &mut Value, chunk: &Value) {
        let mut message = field(body, "message").take();
        for name in ["content", "thinking"] {
            append(field(&mut message, name), &chunk["message"][name]);
        }
        for call in items(&chunk["message"]["tool_calls"]) {
            push(field(&mut message, "tool_calls"), call.clone());
        }
        overwrite(body, chunk);
        body["message"] = message;
    }

    fn has_ended(&self, body: &Value) -> bool {
        body["done"] == true
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let message = body.get("message").filter(|message| message.is_object())?;
        Some(Reply {
            text: string(&message["content"]).into(),
            calls: items(&message["tool_calls"]).iter().map(read_function_call).collect(),
            stop: if body["done"] != false && body["done_reason"] == "stop" { Stop::Complete } else { Stop::CutOff },
            usage: Usage {
                input_tokens: count(&body["prompt_eval_count"]),
                cached_tokens: 0,
                output_tokens: count(&body["eval_count"]),
            },
            raw: Some(message.clone()),
        })
    }
}

/// Rebuilds an earlier reply for sending back, with its thinking.
fn assistant_turn(reply: &Reply) -> Value {
    let content = if reply.calls.is_empty() { non_empty(&reply.text) } else { &reply.text };
    let mut turn = json!({"role": "assistant", "content": content});
    copy_fields(raw(reply), &mut turn, &["thinking"]);
    for call in &reply.calls {
        let function = json!({"name": call.name, "arguments": sendable_arguments(call)});
        push(&mut turn["tool_calls"], json!({"id": call.id, "function": function}));
    }
    turn
}
