//! Implements the format of Anthropic's Messages API.

use serde_json::{Value, json};

use super::common::{
    bearer, encode_segment, key_or_token, needs_text, non_empty, raw, read_call, schema, sendable_arguments,
    sendable_name, vertex_models,
};
use super::delta::{append, field, overwrite, push};
use super::{Headers, Options, RequestShape, WireFormat};
use crate::json::{count, items, non_empty_string, string};
use crate::{Message, Reply, Request, Stop, ToolCall, ToolResult, ToolSpec, Usage};

/// The Messages API, by the service that hosts it.
#[derive(PartialEq)]
pub(crate) enum Anthropic {
    Direct,
    Bedrock,
    Vertex,
}

impl WireFormat for Anthropic {
    fn url(&self, base: &str, model: &str, shape: &RequestShape) -> String {
        if *self != Self::Vertex {
            return format!("{}/v1/messages", base.trim_end_matches("/v1/messages").trim_end_matches("/v1"));
        }
        let method = if shape.is_minimal { "rawPredict" } else { "streamRawPredict" };
        format!("{}/{}:{method}", vertex_models(base, "anthropic"), encode_segment(model))
    }

    fn headers(&self, key: Option<&str>) -> Headers {
        let mut headers = Vec::new();
        if *self != Self::Vertex {
            headers.push(("anthropic-version", "2023-06-01".into()));
        }
        if let Some(key) = key {
            headers.push(if *self == Self::Direct { key_or_token("x-api-key", key) } else { bearer(key) });
        }
        headers
    }

    fn body(&self, request: &Request<'_>, options: &Options, shape: &RequestShape) -> Value {
        let mut system = text_block(request.system);
        mark_for_cache(&mut system);
        let mut body =
            json!({"max_tokens": shape.max_output_tokens, "system": [system], "messages": messages(request)});
        match self {
            Self::Vertex => body["anthropic_version"] = "vertex-2023-10-16".into(),
            Self::Direct | Self::Bedrock => body["model"] = options.model.as_str().into(),
        }
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(declaration).collect();
            if shape.forbids_calls(request) {
                body["tool_choice"] = json!({"type": "none"});
            }
        }
        match options.effort.as_deref() {
            None => {}
            Some("none") => body["thinking"] = json!({"type": "disabled"}),
            Some("minimal") => body["output_config"] = json!({"effort": "low"}),
            Some(effort) => body["output_config"] = json!({"effort": effort}),
        }
        if let Some(temperature) = options.temperature {
            body["temperature"] = temperature.into();
        }
        if !shape.is_minimal {
            body["stream"] = true.into();
        }
        body
    }

    fn tool_choice_invalidates_cache(&self) -> bool {
        true
    }

    fn add_chunk(&self, body: &mut Value, chunk: &Value) {
        match string(&chunk["type"]) {
            "message_start" => overwrite(field(body, "usage"), &chunk["message"]["usage"]),
            "content_block_start" => push(field(body, "content"), chunk["content_block"].clone()),
            "content_block_delta" => append_to_block(body, chunk),
            "message_delta" => {
                // A reply without any block still needs a list of blocks.
                append(field(body, "content"), &json!([]));
                overwrite(field(body, "usage"), &chunk["usage"]);
                overwrite(body, &chunk["delta"]);
            }
            _ => {}
        }
    }

    fn has_ended(&self, body: &Value) -> bool {
        !body["stop_reason"].is_null()
    }

    fn refusal(&self, body: &Value) -> Option<String> {
        let details = &body["stop_details"];
        let parts: Vec<_> =
            [&details["category"], &details["explanation"]].into_iter().filter_map(non_empty_string).collect();
        (!parts.is_empty()).then(|| parts.join(": "))
    }

    fn cache_write_tokens(&self, body: &Value) -> u64 {
        count(&body["usage"]["cache_creation_input_tokens"])
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let blocks = body["content"].as_array()?;
        let of_type = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
        let usage = &body["usage"];
        let cached_tokens = count(&usage["cache_read_input_tokens"]);
        let uncached_tokens = count(&usage["input_tokens"]).saturating_add(self.cache_write_tokens(body));
        Some(Reply {
            text: of_type("text").map(|block| string(&block["text"])).collect(),
            calls: of_type("tool_use").map(read_tool_use).collect(),
            stop: match string(&body["stop_reason"]) {
                "end_turn" | "tool_use" | "stop_sequence" => Stop::Complete,
                "refusal" => Stop::Filtered,
                _ => Stop::CutOff,
            },
            usage: Usage {
                input_tokens: uncached_tokens.saturating_add(cached_tokens),
                cached_tokens,
                output_tokens: count(&usage["output_tokens"]),
            },
            raw: Some(body["content"].clone()),
        })
    }
}

/// Converts the conversation to messages. Consecutive turns with the same role are merged into one message.
fn messages(request: &Request<'_>) -> Value {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for (index, message) in request.messages.iter().enumerate() {
        let (role, mut blocks) = match message {
            Message::User(text) => ("user", vec![text_block(text)]),
            Message::Assistant(reply) => ("assistant", assistant_blocks(reply)),
            Message::ToolResults(results) => ("user", results.iter().map(result_block).collect()),
        };
        if role == "user"
            && is_worth_caching(request, index)
            && let Some(block) = blocks.last_mut()
        {
            mark_for_cache(block);
        }
        match turns.last_mut() {
            Some((last_role, last_blocks)) if *last_role == role => last_blocks.extend(blocks),
            _ => turns.push((role, blocks)),
        }
    }
    turns.into_iter().map(|(role, blocks)| json!({"role": role, "content": blocks})).collect()
}

/// Writing to the cache costs extra, so the first and the newest turn are cached only if another round may read them.
fn is_worth_caching(request: &Request<'_>, index: usize) -> bool {
    if index == 0 && !request.tools.is_empty() {
        return true;
    }
    index + 1 == request.messages.len() && request.offers_tools()
}

/// Appends a `content_block_delta` chunk to the block that it continues.
fn append_to_block(body: &mut Value, chunk: &Value) {
    let Some(blocks) = field(body, "content").as_array_mut() else { return };
    let last = blocks.len().saturating_sub(1);
    let index = chunk["index"].as_u64().map_or(last, |index| last.min(index as usize));
    let Some(block) = blocks.get_mut(index) else { return };
    for name in ["text", "thinking", "signature", "partial_json"] {
        if let Some(more) = chunk["delta"].get(name) {
            append(field(block, name), more);
        }
    }
}

/// Reads a `tool_use` block. Its arguments are in `partial_json` if they were streamed, and otherwise in `input`.
fn read_tool_use(block: &Value) -> ToolCall {
    let arguments = if string(&block["partial_json"]).is_empty() { &block["input"] } else { &block["partial_json"] };
    read_call(&block["id"], &block["name"], arguments)
}

fn declaration(tool: &ToolSpec) -> Value {
    json!({"name": tool.name, "description": tool.description, "input_schema": schema(tool)})
}

fn mark_for_cache(block: &mut Value) {
    block["cache_control"] = json!({"type": "ephemeral"});
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": non_empty(text)})
}

fn result_block(result: &ToolResult) -> Value {
    json!({
        "type": "tool_result",
        "tool_use_id": result.call.id,
        "content": non_empty(&result.text),
        "is_error": result.is_error,
    })
}

fn call_block(call: &ToolCall) -> Value {
    json!({"type": "tool_use", "id": call.id, "name": sendable_name(call), "input": sendable_arguments(call)})
}

/// Rebuilds an earlier reply for sending back, with its thinking blocks unchanged and its tool calls made valid.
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
    if !has_text && needs_text(reply) {
        blocks.push(text_block(&reply.text));
    }
    blocks.extend(calls.map(call_block));
    blocks
}
