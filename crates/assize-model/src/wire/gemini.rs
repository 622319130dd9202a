//! Implements the format of Google's `generateContent` API.

use serde_json::{Value, json};

use super::common::{
    EMPTY_PLACEHOLDER, bearer, encode_segment, key_or_token, merged_turns, non_empty, raw, read_call, schema,
    sendable_arguments, vertex_models,
};
use super::delta::{append, field, merge_finish_reason, overwrite, push};
use super::{Headers, Options, RequestShape, WireFormat};
use crate::json::{count, items, non_empty_string, string};
use crate::{Message, Reply, Request, Stop, ToolResult, ToolSpec, Usage};

/// The placeholder that Google accepts when a tool call's real thought signature is not available.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";
/// The finish reasons that mean that a content filter stopped the reply.
const FILTERS: [&str; 7] =
    ["SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "LANGUAGE", "MODEL_ARMOR"];

/// The `generateContent` API, by the service that hosts it.
#[derive(PartialEq)]
pub(crate) enum Gemini {
    Direct,
    Vertex,
}

impl WireFormat for Gemini {
    fn url(&self, base: &str, model: &str, shape: &RequestShape) -> String {
        let has_version =
            ["/v1", "/v1beta", "/v1alpha", "/publishers/google"].iter().any(|suffix| base.ends_with(suffix));
        let models = match self {
            Self::Vertex => vertex_models(base, "google"),
            Self::Direct if has_version => format!("{base}/models"),
            Self::Direct => format!("{base}/v1beta/models"),
        };
        let method = if shape.is_minimal { "generateContent" } else { "streamGenerateContent?alt=sse" };
        format!("{models}/{}:{method}", encode_segment(model.trim_start_matches("models/")))
    }

    fn headers(&self, key: Option<&str>) -> Headers {
        let header = |key| if *self == Self::Direct { key_or_token("x-goog-api-key", key) } else { bearer(key) };
        key.map(header).into_iter().collect()
    }

    fn body(&self, request: &Request<'_>, options: &Options, shape: &RequestShape) -> Value {
        let mut contents: Vec<Value> = Vec::new();
        for message in &merged_turns(request) {
            let (role, parts): (_, Vec<_>) = match message {
                Message::User(text) => ("user", vec![json!({"text": non_empty(text)})]),
                Message::Assistant(reply) => ("model", model_parts(reply)),
                Message::ToolResults(results) => {
                    let previous_parts = contents.last().map_or(&[][..], |turn| items(&turn["parts"]));
                    ("user", results.iter().map(|result| result_part(result, previous_parts)).collect())
                }
            };
            contents.push(json!({"role": role, "parts": parts}));
        }
        let mut body = json!({
            "systemInstruction": {"parts": [{"text": non_empty(request.system)}]},
            "contents": contents,
            "generationConfig": {"maxOutputTokens": shape.max_output_tokens},
        });
        if !request.tools.is_empty() {
            let declarations: Value = request.tools.iter().map(declaration).collect();
            body["tools"] = json!([{"functionDeclarations": declarations}]);
            if shape.forbids_calls(request) {
                body["toolConfig"] = json!({"functionCallingConfig": {"mode": "NONE"}});
            }
        }
        let thinking = options.effort.as_deref().map(|effort| match effort {
            "none" => json!({"thinkingBudget": 0}),
            "max" => json!({"thinkingLevel": "high"}),
            level => json!({"thinkingLevel": level}),
        });
        let optional = json!({"temperature": options.temperature, "thinkingConfig": thinking});
        overwrite(&mut body["generationConfig"], &optional);
        body
    }

    fn add_chunk(&self, body: &mut Value, chunk: &Value) {
        for name in ["usageMetadata", "promptFeedback"] {
            overwrite(field(body, name), &chunk[name]);
        }
        let Some(candidate) = items(&chunk["candidates"]).first() else { return };
        if body["candidates"].is_null() {
            push(field(body, "candidates"), json!({"content": {"parts": []}}));
        }
        let merged = &mut body["candidates"][0];
        merge_finish_reason(field(merged, "finishReason"), &candidate["finishReason"], &["stop"]);
        let parts = &mut merged["content"]["parts"];
        for part in items(&candidate["content"]["parts"]) {
            add_part(parts, part);
        }
    }

    fn has_ended(&self, body: &Value) -> bool {
        !body["candidates"][0]["finishReason"].is_null() || self.refusal(body).is_some()
    }

    fn refusal(&self, body: &Value) -> Option<String> {
        let filter = non_empty_string(&body["candidates"][0]["finishReason"])
            .filter(|reason| FILTERS.contains(&reason.as_str()));
        non_empty_string(&body["promptFeedback"]["blockReason"]).or(filter)
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let candidate = &body["candidates"][0];
        let stop = if self.refusal(body).is_some() {
            Stop::Filtered
        } else if !candidate.is_object() {
            return None;
        } else if candidate["finishReason"] == "STOP" {
            Stop::Complete
        } else {
            Stop::CutOff
        };
        let parts = items(&candidate["content"]["parts"]);
        let calls = parts.iter().filter_map(|part| part.get("functionCall"));
        let usage = &body["usageMetadata"];
        Some(Reply {
            text: parts.iter().filter(|part| part["thought"] != true).map(|part| string(&part["text"])).collect(),
            calls: calls.map(|call| read_call(&call["id"], &call["name"], &call["args"])).collect(),
            stop,
            usage: Usage {
                input_tokens: count(&usage["promptTokenCount"]),
                cached_tokens: count(&usage["cachedContentTokenCount"]),
                output_tokens: count(&usage["candidatesTokenCount"])
                    .saturating_add(count(&usage["thoughtsTokenCount"])),
            },
            raw: Some(parts.into()),
        })
    }
}

/// Adds a streamed part to `parts`. Consecutive text parts of the same kind are joined.
fn add_part(parts: &mut Value, part: &Value) {
    // A part with a signature has to be sent back exactly as it arrived, so it is never joined.
    let is_unsigned_text = |part: &Value| part["text"].is_string() && part["thoughtSignature"].is_null();
    if let Some(last) = parts.as_array_mut().and_then(|parts| parts.last_mut())
        && is_unsigned_text(last)
        && is_unsigned_text(part)
        && last["thought"] == part["thought"]
    {
        append(last, part);
    } else {
        push(parts, part.clone());
    }
}

/// Declares a tool with `parametersJsonSchema`, because `parameters` accepts only a subset of OpenAPI
/// without `additionalProperties`.
fn declaration(tool: &ToolSpec) -> Value {
    json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": schema(tool)})
}

/// Rebuilds an earlier reply for sending back.
/// The original parts are used if they were kept, because they carry signatures.
fn model_parts(reply: &Reply) -> Vec<Value> {
    let is_blank = |part: &&Value| part["text"] == "" && part["thoughtSignature"].is_null();
    let mut parts: Vec<Value> = items(raw(reply)).iter().filter(|part| !is_blank(part)).cloned().collect();
    let has_text = !reply.text.trim().is_empty();
    if parts.is_empty() {
        if has_text {
            parts.push(json!({"text": reply.text}));
        }
        for call in &reply.calls {
            let function_call = json!({"name": call.name, "args": sendable_arguments(call)});
            parts.push(json!({"functionCall": function_call, "thoughtSignature": NO_SIGNATURE}));
        }
    }
    if !has_text && reply.calls.is_empty() {
        parts.push(json!({"text": EMPTY_PLACEHOLDER}));
    }
    parts
}

fn result_part(result: &ToolResult, previous_parts: &[Value]) -> Value {
    let outcome = if result.is_error { "error" } else { "output" };
    let mut response = json!({"name": result.call.name, "response": {outcome: result.text}});
    // The id is sent back only if the server issued it. Assize generates ids for calls that have none.
    if previous_parts.iter().any(|part| part["functionCall"]["id"] == result.call.id) {
        response["id"] = result.call.id.as_str().into();
    }
    json!({"functionResponse": response})
}
