//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Options, Wire, count, filled, items, raw, read_call, schema, sendable_arguments, sendable_name, string};
use crate::http::Headers;
use crate::{Message, Reply, Request, Stop, ToolCall, ToolResult, ToolSpec, Usage};

pub(crate) struct Anthropic;

impl Wire for Anthropic {
    fn url(&self, base: &str, _model: &str) -> String {
        format!("{}/v1/messages", base.trim_end_matches("/v1/messages").trim_end_matches("/v1"))
    }

    fn headers(&self, key: Option<&str>) -> Headers {
        let mut headers = vec![("anthropic-version", "2023-06-01".into())];
        headers.extend(key.map(|key| ("x-api-key", key.into())));
        headers
    }

    fn body(&self, request: &Request<'_>, options: &Options, _is_fallback: bool) -> Value {
        let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
        for (index, message) in request.messages.iter().enumerate() {
            let (role, mut blocks) = match message {
                Message::User(text) => ("user", vec![text_block(text)]),
                Message::Assistant(reply) => ("assistant", assistant_blocks(reply)),
                Message::ToolResults(results) => ("user", results.iter().map(result_block).collect()),
            };
            // Writing to the cache costs extra, so the newest turn is marked only if another round may read it.
            let is_opening = index == 0 && !request.tools.is_empty();
            let is_newest = index + 1 == request.messages.len() && request.offers_tools();
            if let Some(block) = blocks.last_mut().filter(|_| role == "user" && (is_opening || is_newest)) {
                mark_for_cache(block);
            }
            match turns.last_mut() {
                Some((last_role, last_blocks)) if *last_role == role => last_blocks.extend(blocks),
                _ => turns.push((role, blocks)),
            }
        }
        let mut system = text_block(request.system);
        mark_for_cache(&mut system);
        let messages: Value =
            turns.into_iter().map(|(role, blocks)| json!({"role": role, "content": blocks})).collect();
        let mut body = json!({
            "model": options.model,
            "max_tokens": options.max_output_tokens,
            "system": [system],
            "messages": messages,
        });
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(declaration).collect();
            if !request.may_call_tools {
                body["tool_choice"] = json!({"type": "none"});
            }
        }
        if let Some(temperature) = options.temperature {
            body["temperature"] = temperature.into();
        }
        body
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let blocks = body["content"].as_array()?;
        let of_type = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
        let usage = &body["usage"];
        let cached_tokens = count(&usage["cache_read_input_tokens"]);
        let fresh_tokens = count(&usage["input_tokens"]).saturating_add(count(&usage["cache_creation_input_tokens"]));
        Some(Reply {
            text: of_type("text").map(|block| string(&block["text"])).collect(),
            calls: of_type("tool_use").map(|call| read_call(&call["id"], &call["name"], &call["input"])).collect(),
            stop: match string(&body["stop_reason"]) {
                "end_turn" | "tool_use" | "stop_sequence" => Stop::Complete,
                "refusal" => Stop::Filtered,
                _ => Stop::CutOff,
            },
            usage: Usage {
                input_tokens: fresh_tokens.saturating_add(cached_tokens),
                cached_tokens,
                output_tokens: count(&usage["output_tokens"]),
            },
            raw: Some(body["content"].clone()),
        })
    }
}

fn declaration(tool: &ToolSpec) -> Value {
    json!({"name": tool.name, "description": tool.description, "input_schema": schema(tool)})
}

fn mark_for_cache(block: &mut Value) {
    block["cache_control"] = json!({"type": "ephemeral"});
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": filled(text)})
}

fn result_block(result: &ToolResult) -> Value {
    json!({
        "type": "tool_result",
        "tool_use_id": result.call.id,
        "content": filled(&result.text),
        "is_error": result.is_error,
    })
}

fn call_block(call: &ToolCall) -> Value {
    json!({"type": "tool_use", "id": call.id, "name": sendable_name(call), "input": sendable_arguments(call)})
}

fn assistant_blocks(reply: &Reply) -> Vec<Value> {
    let mut calls = reply.calls.iter();
    let mut blocks = Vec::new();
    for block in items(raw(reply)) {
        match string(&block["type"]) {
            "tool_use" => blocks.extend(calls.next().map(call_block)),
            "text" if string(&block["text"]).trim().is_empty() => {}
            _ => blocks.push(block.clone()),
        }
    }
    let has_text = blocks.iter().any(|block| block["type"] == "text");
    if !has_text && (reply.calls.is_empty() || !reply.text.trim().is_empty()) {
        blocks.push(text_block(&reply.text));
    }
    blocks.extend(calls.map(call_block));
    blocks
}
