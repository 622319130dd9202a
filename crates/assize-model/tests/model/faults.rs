//! Tests retries, timeouts and other failures of a model server.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, Instant};

use assize_model::{ModelError, Reply, Request};
use serde_json::json;

use crate::support::{Answer, Ask, KEY, Mock, answer, completion, greet, model_at, request, user};

/// Calls a server that gives these answers. Returns the outcome and the number of attempts.
fn outcome_of(answers: &[Answer]) -> (Result<Reply, ModelError>, usize) {
    let mock = Mock::new(answers);
    (mock.model("openrouter").ask(request(&[user("Hi")])), mock.seen().len())
}

fn failure(answer: Answer, attempts: usize) -> String {
    match outcome_of(&[answer]) {
        (Err(ModelError::Provider(message)), made) if made == attempts => message,
        other => panic!("{other:?}"),
    }
}

/// Hands each connection, with its serial number, to `serve` once the request has been read.
fn raw_server(connections: usize, serve: fn(usize, TcpStream)) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (serial, mut stream) in listener.incoming().flatten().take(connections).enumerate() {
            let mut head = Vec::new();
            let mut byte = [0];
            while !head.ends_with(b"\r\n\r\n") && stream.read_exact(&mut byte).is_ok() {
                head.push(byte[0]);
            }
            serde_json::Deserializer::from_reader(&stream).into_iter::<serde_json::Value>().next();
            serve(serial, stream);
        }
    });
    url
}

#[test]
fn transient_failures_are_waited_out_but_an_outage_only_once() {
    let (reply, attempts) =
        outcome_of(&[answer(429, ""), answer(529, ""), answer(408, ""), answer(200, completion("ok"))]);
    assert_eq!((reply.unwrap().text.as_str(), attempts), ("ok", 4));

    let mock = Mock::new(&[answer(503, "down")]);
    let model = mock.model("openai");
    let message = greet(&*model).outcome.unwrap_err().to_string();
    assert!(message.contains("503 (down)") && message.contains("ASSIZE_RETRY_SECONDS"), "{message}");
    let attempts = mock.seen().len();
    assert!(greet(&*model).outcome.is_err() && mock.seen().len() == attempts + 1);
}

#[test]
fn a_rejected_key_is_neither_retried_nor_repeated() {
    let message = failure(answer(401, json!({"error": {"message": format!("bad key {KEY}\x1b[2J")}})), 1);
    assert!(message.contains("401") && !message.contains(KEY) && !message.contains('\x1b'), "{message}");
}

#[test]
fn a_wait_beyond_the_limit_or_the_deadline_is_not_begun() {
    let wait = |value: &str| Answer { header: ("retry-after", value.into()), ..answer(429, "") };
    for value in ["3600", "1e300", "Fri, 01 Jan 2100 00:00:00 GMT"] {
        assert!(failure(wait(value), 1).contains("it asks for a wait of"));
    }
    let mock = Mock::new(&[wait("59")]);
    let deadline = Some(Instant::now() + Duration::from_secs(30));
    let outcome =
        model_at(&mock.url, &[("ASSIZE_RETRY_SECONDS", "60")]).ask(Request { deadline, ..request(&[user("Hi")]) });
    assert_eq!(outcome.unwrap_err(), ModelError::Deadline);
}

#[test]
fn a_200_that_is_no_reply_is_a_failure() {
    for body in ["", "<html>", "[]", "7", r#"{"choices": []}"#, r#"{"error": {"message": "x"}}"#, &"[".repeat(9999)] {
        let mock = Mock::new(&[answer(200, body)]);
        for provider in ["openai", "openai-responses", "anthropic", "gemini", "ollama"] {
            let outcome = mock.model(provider).ask(request(&[user("Hi")]));
            assert!(matches!(outcome, Err(ModelError::Provider(_))), "{provider}: {body}");
        }
    }
    assert!(failure(answer(200, " ".repeat(17 << 20)), 1).contains("16 MiB"));
}

#[test]
fn redirects_are_not_followed() {
    let elsewhere = Mock::new(&[answer(200, completion("ok"))]);
    let message = failure(Answer { header: ("location", elsewhere.url.clone()), ..answer(302, "") }, 1);
    assert!(message.contains("302") && elsewhere.seen().is_empty(), "{message}");
}

#[test]
fn rejections_that_the_caller_can_act_on_are_told_apart() {
    assert_eq!(outcome_of(&[answer(400, "smol does not support tools")]).0.unwrap_err(), ModelError::ToolsUnsupported);
    assert!(matches!(
        outcome_of(&[answer(400, "exceeds the available context size")]),
        (Err(ModelError::ContextTooLong(_)), 2)
    ));
    assert!(outcome_of(&[answer(429, "reduce the length"), answer(200, completion("ok"))]).0.is_ok());
}

#[test]
fn the_output_limit_takes_the_name_that_the_server_asks_for() {
    let mock = Mock::new(&[answer(400, "Use 'max_completion_tokens' instead."), answer(200, completion("ok"))]);
    let model = model_at(&mock.url, &[]);
    for _ in 0..2 {
        model.ask(request(&[user("Hi")])).unwrap();
    }
    let renamed: Vec<_> = mock.seen().iter().map(|seen| seen.body["max_completion_tokens"] == 25_000).collect();
    assert_eq!(renamed, [false, true, true]);
}

#[test]
fn a_cut_prompt_is_noticed_and_missing_usage_is_estimated() {
    let mut cut = completion("ok");
    cut["usage"] = json!({"prompt_tokens": 2048});
    let mock = Mock::new(&[answer(200, cut), answer(200, completion("ok"))]);
    let model = mock.model("openai");
    let messages = [user(&"word ".repeat(2000))];
    assert!(matches!(model.ask(request(&messages)), Err(ModelError::PromptTruncated { reported: 2048, .. })));
    assert_eq!(model.ask(request(&messages)).unwrap().usage.input_tokens, request(&messages).estimated_tokens());
}

#[test]
fn a_connection_dropped_in_mid_reply_is_retried() {
    let url = raw_server(2, |serial, mut stream| {
        let body = completion("ok").to_string();
        let sent = if serial == 0 { &body[..9] } else { &body };
        write!(stream, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n{sent}", body.len()).unwrap();
    });
    assert_eq!(model_at(&url, &[]).ask(request(&[user("Hi")])).unwrap().text, "ok");
}

#[test]
fn a_slow_drip_ends_at_the_timeout_or_the_deadline() {
    let drip = || {
        raw_server(1, |_, mut stream| {
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 999999\r\n\r\n");
            while stream.write_all(b" ").is_ok() {
                std::thread::sleep(Duration::from_millis(10));
            }
        })
    };
    let error = model_at(&drip(), &[("ASSIZE_REQUEST_TIMEOUT", "0.2")]).ask(request(&[user("Hi")])).unwrap_err();
    assert!(error.to_string().contains("ASSIZE_REQUEST_TIMEOUT"), "{error}");
    let deadline = Some(Instant::now() + Duration::from_millis(200));
    let outcome = model_at(&drip(), &[]).ask(Request { deadline, ..request(&[user("Hi")]) });
    assert_eq!(outcome.unwrap_err(), ModelError::Deadline);
}
