//! Implements the format of OpenAI's Responses API, without storing anything on the server.

use serde_json::{Value, json};

use super::common::{
    CHAT_PATH, merged_turns, needs_text, non_empty, raw, read_call, schema, sendable_arguments_text, sendable_name,
    with_suffix,
};
use super::delta::{append, field, overwrite, push};
use super::{Options, RequestShape, WireFormat};
use crate::json::{count, items, non_empty_string, string};
use crate::rejection::Rejection;
use crate::{Message, Reply, Request, Stop, ToolCall, ToolSpec, Usage};

pub(crate) struct Responses;

impl WireFormat for Responses {
    fn url(&self, base: &str, _model: &str, _shape: &RequestShape) -> String {
        with_suffix(base.strip_suffix(CHAT_PATH).unwrap_or(base), "/responses")
    }

    fn body(&self, request: &Request<'_>, options: &Options, shape: &RequestShape) -> Value {
        let mut input = Vec::new();
        for message in &merged_turns(request) {
            match message {
                Message::User(text) => input.push(json!({"role": "user", "content": non_empty(text)})),
                Message::Assistant(reply) => input.extend(assistant_items(reply)),
                Message::ToolResults(results) => input.extend(results.iter().map(|result| {
                    json!({"type": "function_call_output", "call_id": result.call.id, "output": non_empty(&result.text)})
                })),
            }
        }
        let mut body = json!({
            "model": options.model,
            "instructions": request.system,
            "input": input,
            "max_output_tokens": shape.max_output_tokens,
            "store": false,
        });
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(declaration).collect();
            if shape.forbids_calls(request) {
                body["tool_choice"] = "none".into();
            }
        }
        if !shape.uses_alternate_fields {
            body["include"] = json!(["reasoning.encrypted_content"]);
        }
        if let Some(temperature) = options.temperature {
            body["temperature"] = temperature.into();
        }
        if let Some(effort) = &options.effort {
            body["reasoning"] = json!({"effort": effort});
        }
        if !shape.is_minimal {
            body["stream"] = true.into();
        }
        body
    }

    /// A model without reasoning may reject the `include` field, which the alternative leaves out.
    fn needs_alternate_fields(&self, rejection: &Rejection) -> bool {
        rejection.mentions(&["encrypted content is not supported", "reasoning.encrypted_content"])
    }

    /// The last chunk holds the whole response.
    /// Until then, a `draft` field keeps the unfinished text in case the stream breaks off.
    fn add_chunk(&self, body: &mut Value, chunk: &Value) {
        match string(&chunk["type"]) {
            "response.output_text.delta" => {
                append(field(body, "output"), &json!([]));
                append(field(body, "draft"), &chunk["delta"]);
            }
            "response.output_item.done" => {
                push(field(body, "output"), chunk["item"].clone());
                if chunk["item"]["type"] == "message" {
                    field(body, "draft").take();
                }
            }
            "response.completed" | "response.incomplete" | "response.failed" => {
                let mut response = chunk["response"].clone();
                // Some servers do not repeat the output that they have already streamed.
                if items(&response["output"]).is_empty() {
                    field(&mut response, "output").take();
                    append(field(body, "output"), &json!([]));
                } else {
                    field(body, "draft").take();
                }
                overwrite(body, &response);
            }
            _ => {}
        }
    }

    fn has_ended(&self, body: &Value) -> bool {
        !body["status"].is_null()
    }

    fn refusal(&self, body: &Value) -> Option<String> {
        items(&body["output"])
            .iter()
            .flat_map(|item| items(&item["content"]))
            .find_map(|part| non_empty_string(&part["refusal"]))
    }

    fn cache_write_tokens(&self, body: &Value) -> u64 {
        count(&body["usage"]["input_tokens_details"]["cache_write_tokens"])
    }

    /// llama.cpp reports a reply as completed even if it reached the output limit.
    fn may_hide_cut_off(&self) -> bool {
        true
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let output = body["output"].as_array()?;
        let parts = || output.iter().filter(|item| item["type"] == "message").flat_map(|item| items(&item["content"]));
        let is_refused = parts().any(|part| part["type"] == "refusal");
        let has_incomplete_item = output.iter().any(|item| item["status"] == "incomplete");
        let stop = if is_refused || body["incomplete_details"]["reason"] == "content_filter" {
            Stop::Filtered
        } else if body["status"] == "completed" && !has_incomplete_item {
            Stop::Complete
        } else {
            Stop::CutOff
        };
        let texts = parts().filter(|part| part["type"] == "output_text").map(|part| &part["text"]);
        let calls = output.iter().filter(|item| item["type"] == "function_call");
        let usage = &body["usage"];
        Some(Reply {
            text: texts.chain([&body["draft"]]).map(string).collect(),
            calls: calls.map(|call| read_call(&call["call_id"], &call["name"], &call["arguments"])).collect(),
            stop,
            usage: Usage {
                input_tokens: count(&usage["input_tokens"]),
                cached_tokens: count(&usage["input_tokens_details"]["cached_tokens"]),
                output_tokens: count(&usage["output_tokens"]),
            },
            raw: Some(body["output"].clone()),
        })
    }
}

/// Declares a tool with strict mode off.
/// That mode is this API's default, and would make every optional argument required.
fn declaration(tool: &ToolSpec) -> Value {
    json!({
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": schema(tool),
        "strict": false,
    })
}

/// Rebuilds an earlier reply for sending back, with its reasoning and with its tool calls made valid.
fn assistant_items(reply: &Reply) -> Vec<Value> {
    let mut calls = reply.calls.iter();
    let mut sent = Vec::new();
    for item in items(raw(reply)) {
        match string(&item["type"]) {
            "function_call" => sent.extend(calls.next().map(|call| call_item(call, item.clone()))),
            // With nothing stored, the server cannot look up reasoning that is only an id.
            "reasoning" if item["encrypted_content"].is_null() && items(&item["content"]).is_empty() => {}
            _ => sent.push(item.clone()),
        }
    }
    let has_message = sent.iter().any(|item| item["type"] == "message");
    if !has_message && needs_text(reply) {
        // Reasoning is only accepted together with the item that it led to.
        sent.retain(|item| item["type"] == "function_call");
        let content = json!([{"type": "output_text", "text": non_empty(&reply.text)}]);
        sent.insert(0, json!({"type": "message", "role": "assistant", "content": content}));
    }
    sent.extend(calls.map(|call| call_item(call, json!({"type": "function_call"}))));
    sent
}

fn call_item(call: &ToolCall, mut item: Value) -> Value {
    item["call_id"] = call.id.as_str().into();
    item["name"] = sendable_name(call).into();
    item["arguments"] = sendable_arguments_text(call).into();
    item
}
