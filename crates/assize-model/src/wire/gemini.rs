//! Google's `generateContent`.

use serde_json::{Value, json};

use super::{Options, Wire, count, filled, items, raw, read_call, schema, sendable_arguments, string};
use crate::http::Headers;
use crate::{Message, Reply, Request, Stop, ToolResult, ToolSpec, Usage};

/// The signature that Google accepts on a call whose own is not at hand.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub(crate) struct Gemini;

impl Wire for Gemini {
    fn url(&self, base: &str, model: &str) -> String {
        let has_version = ["/v1", "/v1beta", "/v1alpha", "/publishers/google"].iter().any(|end| base.ends_with(end));
        // A board file can name the model, and must not be able to name another path.
        let escape = |byte: u8| match byte {
            b'-' | b'.' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let model: String = model.trim_start_matches("models/").bytes().map(escape).collect();
        format!("{base}{}/models/{model}:generateContent", if has_version { "" } else { "/v1beta" })
    }

    fn headers(&self, key: Option<&str>) -> Headers {
        key.map(|key| ("x-goog-api-key", key.into())).into_iter().collect()
    }

    fn body(&self, request: &Request<'_>, options: &Options, _is_fallback: bool) -> Value {
        let mut contents: Vec<Value> = Vec::new();
        for message in request.messages {
            let (role, parts): (_, Vec<_>) = match message {
                Message::User(text) => ("user", vec![json!({"text": filled(text)})]),
                Message::Assistant(reply) => ("model", model_parts(reply)),
                Message::ToolResults(results) => {
                    let asked = contents.last().map_or(&[][..], |turn| items(&turn["parts"]));
                    ("user", results.iter().map(|result| result_part(result, asked)).collect())
                }
            };
            contents.push(json!({"role": role, "parts": parts}));
        }
        let mut body = json!({
            "systemInstruction": {"parts": [{"text": filled(request.system)}]},
            "contents": contents,
            "generationConfig": {"maxOutputTokens": options.max_output_tokens},
        });
        if !request.tools.is_empty() {
            let declarations: Value = request.tools.iter().map(declaration).collect();
            body["tools"] = json!([{"functionDeclarations": declarations}]);
            if !request.may_call_tools {
                body["toolConfig"] = json!({"functionCallingConfig": {"mode": "NONE"}});
            }
        }
        if let Some(temperature) = options.temperature {
            body["generationConfig"]["temperature"] = temperature.into();
        }
        body
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let candidate = &body["candidates"][0];
        let stop = match string(&candidate["finishReason"]) {
            _ if body["promptFeedback"]["blockReason"].is_string() => Stop::Filtered,
            _ if !candidate.is_object() => return None,
            "STOP" => Stop::Complete,
            "SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "LANGUAGE" => Stop::Filtered,
            _ => Stop::CutOff,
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

/// `parameters` takes only a subset of OpenAPI, without `additionalProperties`; this field takes JSON Schema.
fn declaration(tool: &ToolSpec) -> Value {
    json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": schema(tool)})
}

fn model_parts(reply: &Reply) -> Vec<Value> {
    let is_blank = |part: &&Value| part["text"] == "" && part["thoughtSignature"].is_null();
    let mut parts: Vec<Value> = items(raw(reply)).iter().filter(|part| !is_blank(part)).cloned().collect();
    let has_text = !reply.text.trim().is_empty();
    if parts.is_empty() {
        parts.extend(has_text.then(|| json!({"text": reply.text})));
        parts.extend(reply.calls.iter().map(|call| {
            json!({"functionCall": {"name": call.name, "args": sendable_arguments(call)}, "thoughtSignature": NO_SIGNATURE})
        }));
    }
    if !has_text && reply.calls.is_empty() {
        parts.push(json!({"text": filled("")}));
    }
    parts
}

fn result_part(result: &ToolResult, asked: &[Value]) -> Value {
    let outcome = if result.is_error { "error" } else { "output" };
    let mut response = json!({"name": result.call.name, "response": {outcome: result.text}});
    // Only an id that the server made goes back to it.
    if asked.iter().any(|part| part["functionCall"]["id"] == result.call.id) {
        response["id"] = result.call.id.as_str().into();
    }
    json!({"functionResponse": response})
}
