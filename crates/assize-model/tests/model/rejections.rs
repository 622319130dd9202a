//! Tests the handling of error responses, in the shapes and wording that the providers document.

use assize_model::{ModelError, Stop};
use serde_json::{Value, json};

use crate::support::{Answer, Mock, answer, completion, greet, model_at};

fn error(status: u16, message: &str) -> Answer {
    answer(status, json!({"error": {"message": message, "type": "invalid_request_error"}}))
}

fn ok() -> Answer {
    answer(200, completion("ok"))
}

fn limits(mock: &Mock) -> Vec<u64> {
    let limit = |body: &Value| body["max_tokens"].as_u64().or(body["max_completion_tokens"].as_u64()).unwrap();
    mock.seen().iter().map(|seen| limit(&seen.body)).collect()
}

#[test]
fn a_model_that_needs_the_responses_api_gets_it_from_then_on() {
    let needs = "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. \
                 To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
    let output = json!([{"type": "message", "content": [{"type": "output_text", "text": "ok"}]}]);
    for provider in ["openai", "azure", "openai-compatible"] {
        let mock = Mock::new(&[error(400, needs), answer(200, json!({"status": "completed", "output": output}))]);
        let model = model_at(&format!("{}/v1/chat/completions", mock.url), &[("ASSIZE_PROVIDER", provider)]);
        assert!((0..2).all(|_| greet(&*model).outcome.unwrap().text == "ok"));
        let paths: Vec<_> = mock.seen().into_iter().map(|seen| seen.path).collect();
        assert_eq!(paths, ["/v1/chat/completions", "/v1/responses", "/v1/responses"]);
        assert!(mock.seen()[1].body["tools"].is_array() && mock.seen()[1].body["reasoning"].is_null());
    }
}

#[test]
fn the_output_limit_comes_down_for_older_models_unless_it_was_chosen() {
    let too_high = || error(400, "max_tokens is too large. This model supports at most 4096 completion tokens.");
    let mock = Mock::new(&[too_high(), too_high(), ok()]);
    let model = mock.model("openai");
    assert!((0..2).all(|_| greet(&*model).outcome.is_ok()));
    assert_eq!(limits(&mock), [25_000, 8192, 4096, 4096]);

    let mock = Mock::new(&[too_high()]);
    let message =
        greet(&*model_at(&mock.url, &[("ASSIZE_MAX_OUTPUT_TOKENS", "9000")])).outcome.unwrap_err().to_string();
    assert!(message.contains("at most 4096") && message.contains("ASSIZE_MAX_OUTPUT_TOKENS"), "{message}");
    assert!(limits(&mock).iter().all(|limit| *limit == 9000));
}

#[test]
fn a_request_above_the_whole_rate_is_too_long_and_not_waited_for() {
    let words = "Request too large for gpt-4.1 on tokens per min (TPM): Limit 30000, Requested 37313.";
    for (provider, status, expected) in [("openai", 429, &[25_000, 8192][..]), ("groq", 413, &[8192])] {
        let mock = Mock::new(&[error(status, words)]);
        assert!(matches!(greet(&*mock.model(provider)).outcome, Err(ModelError::ContextTooLong(_))));
        assert_eq!(limits(&mock), expected);
    }
}

#[test]
fn a_server_that_takes_only_a_plain_request_gets_one() {
    for refusal in
        [error(400, "Bad request"), error(500, "Cannot use tools with stream"), answer(200, "data: {}\n\ndata: [DONE]")]
    {
        let mock = Mock::new(&[refusal, ok()]);
        let model = mock.model("openai");
        assert!((0..2).all(|_| greet(&*model).outcome.is_ok()));
        let body = mock.seen().pop().unwrap().body;
        let fields: Vec<_> = body.as_object().unwrap().keys().collect();
        assert_eq!(fields, ["model", "messages", "max_completion_tokens", "tools"]);
        assert_eq!(limits(&mock), [25_000, 8192, 8192]);
    }
}

#[test]
fn every_kind_of_hint_is_followed() {
    let with = |name, value: &str, status| Answer { header: (name, value.into()), ..error(status, "busy") };
    let retry_info = json!({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37.5s"});
    let gemini =
        json!({"error": {"code": 429, "message": "busy", "status": "RESOURCE_EXHAUSTED", "details": [{}, retry_info]}});
    for (answer, expected) in [
        (with("retry-after-ms", "37000", 429), "a wait of 37 s"),
        (Answer { body: gemini.to_string(), ..with("any", "", 429) }, "a wait of 37 s"),
        (with("x-should-retry", "false", 503), "will not help"),
        (answer(429, json!({"error": {"message": "busy", "code": "insufficient_quota"}})), "balance"),
    ] {
        let mock = Mock::new(&[answer]);
        let message = greet(&*mock.model("openai")).outcome.unwrap_err().to_string();
        assert!(message.contains("(busy)") && message.contains(expected) && mock.seen().len() == 1, "{message}");
    }
    assert!(greet(&*Mock::new(&[with("x-should-retry", "true", 423), ok()]).model("openai")).outcome.is_ok());
}

#[test]
fn an_error_inside_a_200_counts_as_its_own_status() {
    let inside = |code: u16, raw: &str| {
        answer(200, json!({"error": {"code": code, "message": "Provider returned error", "metadata": {"raw": raw}}}))
    };
    let outcome = |answers: &[Answer]| greet(&*Mock::new(answers).model("openrouter")).outcome;
    assert!(outcome(&[inside(429, "rate-limited upstream"), ok()]).is_ok());
    assert!(matches!(outcome(&[inside(400, "prompt is too long")]), Err(ModelError::ContextTooLong(_))));
    assert!(outcome(&[inside(402, "out of coins")]).unwrap_err().to_string().contains("error: out of coins"));
}

#[test]
fn a_malformed_call_is_asked_for_again_and_its_words_are_kept() {
    let said = "prompt is too long";
    let groq = json!({"error": {"message": "Failed to call a function.", "code": "tool_use_failed", "failed_generation": said}});
    let gemini = |candidate| answer(200, json!({"candidates": [candidate]}));
    for (provider, bad, good) in [
        ("groq", answer(400, groq), ok()),
        (
            "gemini",
            gemini(json!({"finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": said})),
            gemini(json!({"finishReason": "STOP", "content": {"parts": [{"text": "ok"}]}})),
        ),
    ] {
        let completion = greet(&*Mock::new(&[bad.clone(), good]).model(provider));
        assert_eq!((completion.outcome.unwrap().text.as_str(), completion.discarded[0].text.as_str()), ("ok", said));
        let mock = Mock::new(&[bad]);
        assert!(matches!(greet(&*mock.model(provider)).outcome, Err(ModelError::Provider(_))));
        assert_eq!(mock.seen().len(), 3);
    }
}

#[test]
fn a_refusal_is_no_outage_and_keeps_the_providers_reason() {
    let details = json!({"type": "refusal", "category": "cyber", "explanation": "Declined."});
    let claude = answer(200, json!({"content": [], "stop_reason": "refusal", "stop_details": details}));
    let azure = answer(400, json!({"error": {"message": "Declined.", "code": "content_filter"}}));
    for (provider, answer, words) in [("anthropic", claude, "cyber: Declined."), ("azure", azure, "Declined.")] {
        let completion = greet(&*Mock::new(&[answer]).model(provider));
        assert_eq!((completion.outcome.unwrap().stop, completion.refusal.as_deref()), (Stop::Filtered, Some(words)));
    }
}

#[test]
fn a_failure_names_the_setting_that_mends_it() {
    for (words, setting) in [
        ("This key needs the anthropic-workspace-id header.", "ASSIZE_HEADERS"),
        ("This model does not support the effort parameter.", "ASSIZE_REASONING_EFFORT"),
        ("`temperature` is deprecated for this model.", "ASSIZE_TEMPERATURE"),
    ] {
        let message = greet(&*Mock::new(&[error(400, words)]).model("anthropic")).outcome.unwrap_err().to_string();
        assert!(message.contains(words) && message.contains(setting), "{message}");
    }
}

#[test]
fn the_default_limit_gives_way_to_a_small_window_or_balance() {
    for (status, words) in [(400, "exceeds the context window"), (402, "You requested up to 25000 tokens")] {
        let mock = Mock::new(&[error(status, words), ok()]);
        assert!(greet(&*mock.model("openrouter")).outcome.is_ok());
        assert_eq!(limits(&mock), [25_000, 8192]);
    }
}

#[test]
fn a_damaged_reply_is_kept_when_it_is_asked_for_again() {
    let whole = completion("an objection").to_string();
    let completion = greet(&*Mock::new(&[answer(200, &whole[..whole.len() - 3]), ok()]).model("openai"));
    assert!(completion.outcome.is_ok() && completion.discarded[0].text.contains("an objection"));
}
