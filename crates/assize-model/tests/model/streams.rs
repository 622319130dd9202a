//! Tests each wire format's stream when it is complete, interrupted at any chunk, or garbled.

use assize_model::{Message, Reply, Stop, Usage};
use serde_json::{Value, json};

use crate::support::{Answer, Ask, Mock, answer, events, greet, model_at, request, user};

const USAGE: Usage = Usage { input_tokens: 100, cached_tokens: 60, output_tokens: 20 };
const PROVIDERS: [&str; 5] = ["openai", "openai-responses", "anthropic", "gemini", "ollama"];

/// Returns the chunks of a stream with reasoning, the text "Reading.", a call to `read`, and the finish reason last.
fn pieces(provider: &str) -> Vec<Value> {
    let delta = |delta: Value| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}], "usage": null});
    let block =
        |index: u8, block: Value| json!({"type": "content_block_start", "index": index, "content_block": block});
    let more = |index: u8, delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let part = |part: Value| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]});
    let line = |message: Value| json!({"message": message, "done": false});
    match provider {
        "openai" => vec![
            delta(json!({"role": "assistant", "content": "", "reasoning_content": "h"})),
            delta(json!({"content": null, "reasoning_content": "m"})),
            delta(json!({"content": "Read"})),
            delta(json!({"content": "ing.", "tool_calls": [{"index": 0, "id": "c", "function": {"name": "read"}}]})),
            delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": "{\"a\""}}]})),
            delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": ":1}"}}]})),
            json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}], "usage":
                {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 60}}}),
        ],
        "openai-responses" => vec![
            json!({"type": "response.created", "response": {"status": "in_progress", "output": [], "error": null}}),
            json!({"type": "response.output_text.delta", "delta": "Read"}),
            json!({"type": "response.output_text.delta", "delta": "ing."}),
            json!({"type": "response.completed", "response": {"status": "completed", "output": [
                {"type": "reasoning", "encrypted_content": "hm"},
                {"type": "message", "content": [{"type": "output_text", "text": "Reading."}]},
                {"type": "function_call", "call_id": "c", "name": "read", "arguments": "{\"a\":1}"},
            ], "usage": {"input_tokens": 100, "output_tokens": 20, "input_tokens_details": {"cached_tokens": 60}}}}),
        ],
        "anthropic" => vec![
            json!({"type": "message_start", "message": {"content": [], "stop_reason": null,
                "usage": {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 1}}}),
            block(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
            more(0, json!({"type": "thinking_delta", "thinking": "hm"})),
            more(0, json!({"type": "signature_delta", "signature": "x"})),
            json!({"type": "ping"}),
            block(1, json!({"type": "text", "text": ""})),
            more(1, json!({"type": "text_delta", "text": "Reading."})),
            block(2, json!({"type": "tool_use", "id": "c", "name": "read", "input": {}})),
            more(2, json!({"type": "input_json_delta", "partial_json": "{\"a\""})),
            more(2, json!({"type": "input_json_delta", "partial_json": ":1}"})),
            json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"},
                "usage": {"input_tokens": null, "output_tokens": 20}}),
        ],
        "gemini" => vec![
            part(json!({"text": "hm", "thought": true})),
            part(json!({"text": "Read"})),
            part(json!({"text": "ing."})),
            part(json!({"functionCall": {"name": "read", "args": {"a": 1}}, "thoughtSignature": "x"})),
            json!({"candidates": [{"finishReason": "STOP"}], "usageMetadata":
                {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 20}}),
        ],
        _ => vec![
            line(json!({"content": "", "thinking": "hm"})),
            line(json!({"content": "Read"})),
            line(json!({"content": "ing.", "tool_calls": [{"function": {"name": "read", "arguments": {"a": 1}}}]})),
            json!({"message": {"content": ""}, "done": true, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 20}),
        ],
    }
}

fn streamed(provider: &str, pieces: &[Value]) -> Answer {
    if provider != "ollama" {
        return events(&json!(pieces));
    }
    let body = pieces.iter().map(|piece| format!("{piece}\n")).collect();
    Answer { status: 200, header: ("content-type", "application/x-ndjson".into()), body }
}

#[test]
fn a_stream_gives_the_reply_and_its_reasoning_goes_back() {
    for provider in PROVIDERS {
        let mock = Mock::new(&[streamed(provider, &pieces(provider))]);
        let model = mock.model(provider);
        let reply = greet(&*model).outcome.unwrap();
        let usage = if provider == "ollama" { Usage { cached_tokens: 0, ..USAGE } } else { USAGE };
        assert_eq!((reply.text.as_str(), reply.stop, reply.usage), ("Reading.", Stop::Complete, usage), "{provider}");
        let calls: Vec<_> = reply.calls.iter().map(|call| (call.name.as_str(), call.arguments.as_str())).collect();
        assert_eq!(calls, [("read", r#"{"a":1}"#)], "{provider}");

        model.ask(request(&[user("Hi"), Message::Assistant(reply)])).unwrap();
        let sent = mock.seen().pop().unwrap();
        assert!(sent.body["stream"] == true || sent.path.ends_with("alt=sse"), "{provider}");
        assert!(
            sent.body.to_string().contains(r#""hm""#) && !sent.body.to_string().contains("partial_json"),
            "{provider}"
        );
    }
}

#[test]
fn a_stream_that_is_cut_anywhere_is_no_reply_and_what_it_said_is_kept() {
    for provider in PROVIDERS {
        let pieces = pieces(provider);
        let whole = streamed(provider, &pieces);
        let in_mid_piece = Answer { body: whole.body[..whole.body.len() - 9].to_owned(), ..whole.clone() };
        let cuts = (0..pieces.len()).map(|count| streamed(provider, &pieces[..count])).chain([in_mid_piece]);
        let variables = [("ASSIZE_PROVIDER", provider), ("ASSIZE_RETRY_SECONDS", "0")];
        let mut said = String::new();
        for cut in cuts {
            let completion = greet(&*model_at(&Mock::new(&[cut]).url, &variables));
            assert!(completion.outcome.unwrap_err().to_string().contains("broke off"), "{provider}");
            said = completion.discarded.into_iter().map(|reply| reply.text).collect();
        }
        assert_eq!(said, "Reading.", "{provider}");
    }
}

#[test]
fn a_cut_or_failing_stream_is_asked_for_again() {
    let pieces = pieces("anthropic");
    let overloaded = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    for broken in [pieces[..7].to_vec(), [&pieces[..7], &[overloaded]].concat()] {
        let mock = Mock::new(&[events(&json!(broken)), events(&json!(pieces))]);
        let completion = greet(&*mock.model("anthropic"));
        assert!(matches!(completion.outcome, Ok(Reply { stop: Stop::Complete, .. })));
        assert!(completion.discarded.len() == 1 && completion.discarded[0].usage.input_tokens == 100);
    }
}

#[test]
fn a_stream_that_lost_a_piece_or_ran_out_of_tokens_is_not_complete() {
    let mut garbled = events(&json!(pieces("openai")));
    garbled.body = garbled.body.replacen("\"Read\"", "\"Read", 1);
    assert!(greet(&*model_at(&Mock::new(&[garbled]).url, &[("ASSIZE_RETRY_SECONDS", "0")])).outcome.is_err());

    let ending = |reason| json!({"choices": [{"delta": {"content": "{}"}, "finish_reason": reason}]});
    for reasons in [["length", "stop"], ["stop", "length"]] {
        let mock = Mock::new(&[events(&json!(reasons.map(ending)))]);
        assert_eq!(greet(&*mock.model("openai")).outcome.unwrap().stop, Stop::CutOff);
    }
}

#[test]
fn a_stream_may_be_mislabelled_and_kept_alive_with_words() {
    let body = format!("data: ping\n\n{}", events(&json!(pieces("openai"))).body);
    let mock = Mock::new(&[answer(200, body)]);
    assert_eq!((greet(&*mock.model("openai")).outcome.unwrap().text.as_str(), mock.seen().len()), ("Reading.", 1));
}

#[test]
fn thinking_that_broke_off_is_charged() {
    let mut thinking = pieces("anthropic")[..3].to_vec();
    thinking[2]["delta"]["thinking"] = "word ".repeat(800).into();
    let mock = Mock::new(&[events(&json!(thinking)), events(&json!(pieces("anthropic")))]);
    assert!(greet(&*mock.model("anthropic")).discarded[0].usage.output_tokens > 1000);
}

/// Replaces the value at a seeded place in `value`.
fn garble(value: &mut Value, chance: &mut fastrand::Rng) {
    let inner: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(inner) = chance.choice(inner)
        && chance.u8(..4) > 0
    {
        return garble(inner, chance);
    }
    *value = chance.choice([json!(null), json!(-1), json!(u64::MAX), json!("x"), json!([[]]), json!({})]).unwrap();
}

#[test]
fn no_shape_of_a_piece_is_a_crash() {
    let mut chance = fastrand::Rng::with_seed(1);
    for provider in PROVIDERS {
        let garbled = |_| {
            let mut pieces = pieces(provider);
            for _ in 0..3 {
                garble(chance.choice(&mut pieces).unwrap(), &mut chance);
            }
            streamed(provider, &pieces)
        };
        let mock = Mock::new(&(0..60).map(garbled).collect::<Vec<_>>());
        let model = model_at(&mock.url, &[("ASSIZE_PROVIDER", provider), ("ASSIZE_RETRY_SECONDS", "0")]);
        let replies = (0..60).filter(|_| greet(&*model).outcome.is_ok()).count();
        assert!((1..60).contains(&replies), "{provider}: {replies}");
    }
}
