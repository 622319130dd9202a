//! Tests the requests and replies of each wire format.

use assize_core::Redacted;
use assize_model::{Message, Reply, Request, Stop, ToolCall, ToolResult, Usage};
use serde_json::{Value, json};

use crate::support::{Ask, KEY, Mock, Seen, answer, completion, greet, model_at, request, user};

const USAGE: Usage = Usage { input_tokens: 100, cached_tokens: 60, output_tokens: 20 };
/// A user message that follows a tool result is appended to that result.
const LAST_RESULT: &str = "found\n\nAnswer.";

fn results(reply: &Reply) -> Message {
    let result = |call: &ToolCall| ToolResult { call: call.clone(), text: Redacted::new("found"), is_error: false };
    Message::ToolResults(reply.calls.iter().map(result).collect())
}

/// Plays a round with a call and then a last round, and returns the second request.
fn two_rounds(provider: &str, calling: &Value, usage: Usage) -> Seen {
    let mock = Mock::new(&[answer(200, calling)]);
    let model = mock.model(provider);
    let reply = model.ask(request(&[user("Look.")])).unwrap();
    assert_eq!((reply.text.as_str(), reply.stop, reply.usage), ("Reading.", Stop::Complete, usage));
    assert_eq!((reply.calls[0].name.as_str(), reply.calls[0].arguments.as_str()), ("read", r#"{"a":1}"#));
    let messages = [user("Look."), Message::Assistant(reply.clone()), results(&reply), user("Answer.")];
    model.ask(Request { may_call_tools: false, ..request(&messages) }).unwrap();
    let (first, second) = (mock.seen().remove(0), mock.seen().pop().unwrap());
    for unwanted in ["temperature", "tool_choice", "toolConfig", "$schema"] {
        assert!(!first.body.to_string().contains(unwanted), "{unwanted}");
    }
    for turns in ["messages", "input", "contents"] {
        assert_eq!(first.body[turns][0], second.body[turns][0]);
    }
    assert!(provider == "ollama" || (first.body["tools"].is_array() && first.body["tools"] == second.body["tools"]));
    second
}

#[test]
fn chat_returns_reasoning_and_drops_other_extras() {
    let call = json!({"id": "c", "type": "function", "function": {"name": "read", "arguments": "{\"a\":1}"}, "extra_content": {"s": 1}});
    let turn = json!({"role": "assistant", "content": "Reading.", "reasoning": "hm", "reasoning_details": [{"data": "x"}], "tool_calls": [call]});
    let mut message = turn.clone();
    message["annotations"] = json!([]);
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 60}});
    let body = json!({"choices": [{"message": message, "finish_reason": "tool_calls"}], "usage": usage});
    let Seen { path, headers, body } = two_rounds("openai", &body, USAGE);
    assert!(path == "/chat/completions" && headers.contains(&format!("authorization: bearer {KEY}")));
    assert_eq!(body["messages"][2], turn);
    assert_eq!(body["messages"][3], json!({"role": "tool", "tool_call_id": "c", "content": LAST_RESULT}));
    assert!(body["messages"][4].is_null() && body["store"] == false);
    assert!(body["tool_choice"] == "none" && body["max_completion_tokens"] == 25_000 && body["max_tokens"].is_null());
}

#[test]
fn responses_returns_encrypted_reasoning() {
    let output = json!([
        {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "x"},
        {"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": "Reading."}]},
        {"type": "function_call", "id": "f", "call_id": "c", "name": "read", "arguments": "{\"a\":1}"},
    ]);
    let usage = json!({"input_tokens": 100, "output_tokens": 20, "input_tokens_details": {"cached_tokens": 60}});
    let body = json!({"status": "completed", "error": null, "output": output, "usage": usage});
    let Seen { path, body, .. } = two_rounds("openai-responses", &body, USAGE);
    assert_eq!(json!(body["input"].as_array().unwrap()[1..4]), output);
    assert_eq!(body["input"][4], json!({"type": "function_call_output", "call_id": "c", "output": LAST_RESULT}));
    assert!(path == "/responses" && body["store"] == false && body["tool_choice"] == "none");
}

#[test]
fn anthropic_returns_thinking_and_counts_the_cache() {
    let content = json!([
        {"type": "thinking", "thinking": "hm", "signature": "x"},
        {"type": "text", "text": "Reading."},
        {"type": "tool_use", "id": "c", "name": "read", "input": {"a": 1}},
    ]);
    let usage = json!({"input_tokens": 1, "cache_creation_input_tokens": 39, "cache_read_input_tokens": 60, "output_tokens": 20});
    let body = json!({"content": content, "stop_reason": "tool_use", "usage": usage});
    let Seen { path, headers, body } = two_rounds("anthropic", &body, USAGE);
    assert!(path == "/v1/messages" && headers.contains(&format!("x-api-key: {KEY}")));
    assert_eq!(body["messages"][1]["content"], content);
    let last = &body["messages"][2]["content"];
    assert!(last[0]["tool_use_id"] == "c" && last[1]["text"] == "Answer." && body["tool_choice"]["type"] == "none");
    assert_eq!(body.to_string().matches("cache_control").count(), 2);
}

#[test]
fn gemini_returns_thought_signatures() {
    let parts = json!([
        {"text": "hm", "thought": true},
        {"text": "Reading."},
        {"functionCall": {"name": "read", "args": {"a": 1}}, "thoughtSignature": "x"},
    ]);
    let usage = json!({"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 5, "thoughtsTokenCount": 15});
    let body = json!({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}], "usageMetadata": usage});
    let Seen { path, headers, body } = two_rounds("gemini", &body, USAGE);
    assert!(
        path == "/v1beta/models/m:streamGenerateContent?alt=sse" && headers.contains(&format!("x-goog-api-key: {KEY}"))
    );
    assert_eq!(body["contents"][1], json!({"role": "model", "parts": parts}));
    assert_eq!(
        body["contents"][2]["parts"][0]["functionResponse"],
        json!({"name": "read", "response": {"output": LAST_RESULT}})
    );
    assert_eq!(body["toolConfig"]["functionCallingConfig"]["mode"], "NONE");
}

#[test]
fn ollama_forbids_truncation_and_has_no_tools_in_the_last_round() {
    let calls = json!([{"function": {"name": "read", "arguments": {"a": 1}}}]);
    let message = json!({"content": "Reading.", "thinking": "hm", "tool_calls": calls});
    let reply =
        json!({"message": message, "done": true, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 20});
    let Seen { path, body, .. } = two_rounds("ollama", &reply, Usage { cached_tokens: 0, ..USAGE });
    assert!(path == "/api/chat" && body["truncate"] == false && body["tools"].is_null());
    assert!(body["messages"][2]["thinking"] == "hm" && body["messages"][3]["tool_name"] == "read");

    let mock = Mock::new(&[answer(200, reply)]);
    let variables = [("ASSIZE_PROVIDER", "ollama"), ("ASSIZE_CONTEXT_TOKENS", "4096"), ("ASSIZE_TEMPERATURE", "0.5")];
    model_at(&format!("{}/v1/", mock.url), &variables).ask(request(&[user("Hi")])).unwrap();
    assert_eq!(mock.seen()[0].path, "/api/chat");
    assert_eq!(mock.seen()[0].body["options"], json!({"num_predict": 1024, "num_ctx": 4096, "temperature": 0.5}));
}

#[test]
fn only_a_known_ending_is_complete() {
    let chat = |reason: Value| json!({"choices": [{"message": {"content": "{}"}, "finish_reason": reason}]});
    let incomplete = |reason| json!({"output": [], "status": "incomplete", "incomplete_details": {"reason": reason}});
    for (provider, body, stop) in [
        ("openai", chat(json!("length")), Stop::CutOff),
        ("openai", chat(json!("novel")), Stop::CutOff),
        ("openai", chat(Value::Null), Stop::CutOff),
        ("openai", chat(json!("content_filter")), Stop::Filtered),
        ("openai-responses", incomplete("max_output_tokens"), Stop::CutOff),
        (
            "openai-responses",
            json!({"output": [], "status": "completed", "usage": {"output_tokens": 25_000}}),
            Stop::CutOff,
        ),
        ("openai-responses", incomplete("content_filter"), Stop::Filtered),
        ("anthropic", json!({"content": [], "stop_reason": "model_context_window_exceeded"}), Stop::CutOff),
        ("anthropic", json!({"content": [], "stop_reason": "refusal"}), Stop::Filtered),
        ("gemini", json!({"candidates": [{"finishReason": "MAX_TOKENS"}]}), Stop::CutOff),
        ("gemini", json!({"promptFeedback": {"blockReason": "OTHER"}}), Stop::Filtered),
        ("ollama", json!({"message": {"content": ""}, "done": true, "done_reason": "length"}), Stop::CutOff),
    ] {
        let mock = Mock::new(&[answer(200, &body)]);
        assert_eq!(mock.model(provider).ask(request(&[user("Hi")])).unwrap().stop, stop, "{body}");
    }
}

#[test]
fn malformed_calls_and_empty_turns_do_not_spoil_the_next_request() {
    let call = json!({"id": "same", "function": {"name": "read", "arguments": "{\"broken"}});
    let mut body = completion("");
    body["choices"][0]["message"]["tool_calls"] = json!([call, call]);
    let mock = Mock::new(&[answer(200, body)]);
    let reply = mock.model("openai").ask(request(&[user("Hi")])).unwrap();
    assert!(reply.calls[0].arguments == "{\"broken" && reply.calls[0].id != reply.calls[1].id);

    let recorded = Reply { raw: None, ..reply };
    let silent = Reply { calls: Vec::new(), ..recorded.clone() };
    let messages = [
        user("Hi"),
        Message::Assistant(recorded.clone()),
        results(&recorded),
        Message::Assistant(silent),
        user("Again"),
    ];
    for provider in ["openai", "openai-responses", "anthropic", "gemini", "ollama"] {
        let _ = mock.model(provider).ask(request(&messages));
        let sent = mock.seen().pop().unwrap().body.to_string();
        assert!(sent.contains("(empty)") && !sent.contains("broken") && !sent.contains(r#""text":"""#), "{sent}");
    }
}

#[test]
fn claudes_cache_is_voided_only_if_it_ignores_the_last_round() {
    let calling = json!({"content": [{"type": "tool_use", "id": "c", "name": "read"}], "stop_reason": "tool_use"});
    let answering = json!({"content": [{"type": "text", "text": "ok"}], "stop_reason": "end_turn"});
    let (obeying, ignoring) = ([answer(200, &answering)], [answer(200, calling), answer(200, &answering)]);
    for (answers, choices) in [(&obeying[..], json!([null])), (&ignoring, json!([null, {"type": "none"}]))] {
        let mock = Mock::new(answers);
        let reply = mock.model("anthropic").ask(Request { may_call_tools: false, ..request(&[user("Hi")]) });
        assert_eq!(reply.unwrap().text, "ok");
        assert_eq!(Value::from_iter(mock.seen().iter().map(|seen| seen.body["tool_choice"].clone())), choices);
    }
}

fn first_request(base_path: &str, variables: &[(&str, &str)]) -> Seen {
    let mock = Mock::new(&[answer(401, "")]);
    greet(&*model_at(&format!("{}{base_path}", mock.url), variables));
    mock.seen().remove(0)
}

#[test]
fn effort_has_a_place_on_every_wire() {
    for (provider, place) in [
        ("openai", "/reasoning_effort"),
        ("openai-responses", "/reasoning/effort"),
        ("anthropic", "/output_config/effort"),
        ("gemini", "/generationConfig/thinkingConfig/thinkingLevel"),
        ("ollama", "/think"),
    ] {
        let asked = first_request("", &[("ASSIZE_PROVIDER", provider), ("ASSIZE_REASONING_EFFORT", "High")]);
        assert_eq!(asked.body.pointer(place), Some(&json!("high")), "{provider}");
        assert_eq!(first_request("", &[("ASSIZE_PROVIDER", provider)]).body.pointer(place), None);
    }
}

#[test]
fn the_clouds_take_a_bearer_token_and_vertex_names_the_model_in_the_path() {
    const LOCATION: &str = "/v1/projects/p/locations/l";
    let at = |path, provider, model| first_request(path, &[("ASSIZE_PROVIDER", provider), ("ASSIZE_MODEL", model)]);
    let (claude, gemini) = (at(LOCATION, "vertex", "claude-x@1"), at(LOCATION, "vertex", "gemini/../x"));
    let bedrock = at("/anthropic", "bedrock", "anthropic.claude-x");
    assert_eq!(claude.path, format!("{LOCATION}/publishers/anthropic/models/claude-x@1:streamRawPredict"));
    assert!(claude.body["anthropic_version"] == "vertex-2023-10-16" && claude.body["model"].is_null());
    assert_eq!(
        gemini.path,
        format!("{LOCATION}/publishers/google/models/gemini%2F..%2Fx:streamGenerateContent?alt=sse")
    );
    assert!(bedrock.path == "/anthropic/v1/messages" && bedrock.body["model"] == "anthropic.claude-x");
    for Seen { headers, .. } in [claude, gemini, bedrock] {
        assert!(headers.contains(&format!("authorization: bearer {KEY}")) && !headers.contains("api-key"), "{headers}");
    }
}

#[test]
fn only_claude_is_asked_to_cache_on_openrouter() {
    let cache = |model| {
        first_request("", &[("ASSIZE_PROVIDER", "openrouter"), ("ASSIZE_MODEL", model)]).body["cache_control"].take()
    };
    assert_eq!((cache("anthropic/claude-x"), cache("openai/gpt")), (json!({"type": "ephemeral"}), Value::Null));
}
