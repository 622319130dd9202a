//! Reading a response as it arrives, into the form that a reply has when it is sent whole.

use std::io::{BufRead, BufReader};
use std::num::NonZeroUsize;

use assize_core::text::decode;
use serde_json::Value;
use sse_core::{SseDecoder, SseEvent};
use ureq::http::{Response, StatusCode};
use ureq::{Body, Error};

use crate::Event;
use crate::rejection::Rejection;
use crate::wire::{Wire, string};

const MAX_REPLY_BYTES: u64 = 16 << 20;
/// Each token of a stream comes in an envelope of some hundred bytes.
const MAX_STREAM_BYTES: u64 = 64 << 20;
const LAST_EVENTS: [&str; 3] = ["message_stop", "response.completed", "response.incomplete"];

/// How a response ended.
pub(crate) enum Ending {
    Whole,
    /// The stream stopped early, or lost a piece.
    Cut,
    /// The stream was closed in good order, but never said why the reply ended.
    Unexplained,
    Rejected(Rejection),
}

/// What has arrived so far.
pub(crate) struct Receiver<'a> {
    wire: &'a dyn Wire,
    on_event: &'a dyn Fn(Event<'_>),
    pieces: u64,
    pub reply: Value,
}

impl<'a> Receiver<'a> {
    pub fn new(wire: &'a dyn Wire, on_event: &'a dyn Fn(Event<'_>)) -> Self {
        Self { wire, on_event, pieces: 0, reply: Value::Null }
    }

    /// A server that cannot stream may answer whole, and one that can may call its stream plain text.
    pub fn read(&mut self, response: Response<Body>) -> Result<Ending, Error> {
        let (head, body) = response.into_parts();
        let kind = body.mime_type().filter(|_| head.status.is_success()).unwrap_or_default().to_ascii_lowercase();
        let stream = |body: Body| BufReader::new(body.into_with_config().limit(MAX_STREAM_BYTES).reader());
        let early = match kind.as_str() {
            "text/event-stream" => self.read_events(stream(body))?,
            "application/x-ndjson" => self.read_lines(stream(body))?,
            _ => {
                let bytes = body.into_with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
                let text = decode(&bytes);
                if !head.status.is_success() {
                    return Ok(Ending::Rejected(Rejection::of_response(&head, &text)));
                }
                if !["data:", "event:"].iter().any(|field| text.trim_start().starts_with(field)) {
                    self.reply = serde_json::from_str(&text).unwrap_or_else(|_| text.into());
                    return Ok(Rejection::in_reply(&self.reply, head.status).map_or(Ending::Whole, Ending::Rejected));
                }
                self.read_events(text.as_bytes())?
            }
        };
        Ok(early.unwrap_or_else(|| self.ending_or(Ending::Cut)))
    }

    fn ending_or(&self, otherwise: Ending) -> Ending {
        if self.wire.has_ended(&self.reply) { Ending::Whole } else { otherwise }
    }

    fn read_events(&mut self, mut stream: impl BufRead) -> Result<Option<Ending>, Error> {
        let mut decoder = SseDecoder::with_limit(NonZeroUsize::MAX);
        loop {
            let arrived = stream.fill_buf()?;
            let count = arrived.len();
            // Some servers leave out the blank line after the last event.
            let mut bytes = if count == 0 { b"\n\n" } else { arrived };
            while let Some(event) = decoder.next(&mut bytes) {
                let ending = match event {
                    Ok(SseEvent::Message(message)) => self.take(&message.data),
                    Ok(SseEvent::Retry(_)) => None,
                    Err(_) => Some(Ending::Cut),
                };
                if ending.is_some() {
                    return Ok(ending);
                }
            }
            if count == 0 {
                return Ok(None);
            }
            stream.consume(count);
        }
    }

    fn read_lines(&mut self, stream: impl BufRead) -> Result<Option<Ending>, Error> {
        for line in stream.split(b'\n') {
            if let Some(ending) = self.take(&decode(&line?)) {
                return Ok(Some(ending));
            }
        }
        Ok(None)
    }

    /// Adds one piece to the reply, and says so if that is the end: a server may leave the connection open.
    fn take(&mut self, piece: &str) -> Option<Ending> {
        match piece.trim() {
            "[DONE]" => return Some(self.ending_or(Ending::Unexplained)),
            // Gateways keep a connection alive with words such as "ping".
            word if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_ ".contains(c)) => return None,
            _ => {}
        }
        let Ok(piece) = serde_json::from_str::<Value>(piece) else { return Some(Ending::Cut) };
        self.wire.absorb(&mut self.reply, &piece);
        self.pieces += 1;
        (self.on_event)(Event::Receiving { pieces: self.pieces });
        // The request was accepted, so a failure that names no cause is the server's own.
        let failure = Rejection::in_reply(&piece, StatusCode::BAD_GATEWAY).map(Ending::Rejected);
        let is_last = LAST_EVENTS.contains(&string(&piece["type"])) || piece["done"] == true;
        failure.or_else(|| is_last.then(|| self.ending_or(Ending::Unexplained)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stop;

    const PROVIDERS: [&str; 5] = ["openai", "openai-responses", "anthropic", "gemini", "ollama"];
    /// For each of those, a stream with one piece on a line.
    const SEEDS: [&str; 5] = [
        r#"{"choices":[{"delta":{"content":"a","tool_calls":[{"index":0,"id":"c","function":{"name":"f","arguments":"{}"}}]}}]}
        {"choices":[{"delta":{"content":"b"},"finish_reason":"stop"}],"usage":{"prompt_tokens":3}}"#,
        r#"{"type":"response.output_text.delta","output_index":0,"delta":"a"}
        {"type":"response.completed","response":{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"a"}]}]}}"#,
        r#"{"type":"message_start","message":{"content":[],"usage":{"input_tokens":3}}}
        {"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"c","name":"f","input":{}}}
        {"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{}"}}
        {"type":"content_block_stop","index":0}
        {"type":"message_delta","delta":{"stop_reason":"tool_use"}}
        {"type":"message_stop"}"#,
        r#"{"candidates":[{"content":{"parts":[{"text":"a"},{"functionCall":{"name":"f","args":{}}}]}}]}
        {"candidates":[{"content":{"parts":[{"text":"b"}]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":3}}"#,
        r#"{"message":{"role":"assistant","content":"a"},"done":false}
        {"message":{"content":"b"},"done":true,"done_reason":"stop","prompt_eval_count":3}"#,
    ];

    #[test]
    fn a_garbled_piece_is_no_keep_alive_word() {
        let wire = crate::provider::find("ollama").expect("it is listed").wire("model");
        let after = |line: &[u8]| {
            let stream = [line, b"\n", SEEDS[4].as_bytes()].concat();
            Receiver::new(wire, &|_| {}).read_lines(&stream[..]).expect("bytes can be read")
        };
        assert!(matches!(after(b"ping"), Some(Ending::Whole)));
        assert!(matches!(after(b"\xff\xfeno"), Some(Ending::Cut)));
    }

    #[test]
    fn fuzz_a_reply_is_complete_only_if_its_stream_says_so() {
        let wires = PROVIDERS.map(|name| crate::provider::find(name).expect("it is listed").wire("model"));
        assize_fuzz::run("stream", &SEEDS, |bytes| {
            let is_complete = |wire: &&&dyn Wire| {
                let mut receiver = Receiver::new(**wire, &|_| {});
                let ending = receiver.read_lines(bytes).expect("bytes can be read");
                let is_whole = matches!(ending.unwrap_or_else(|| receiver.ending_or(Ending::Cut)), Ending::Whole);
                wire.reply(&receiver.reply).is_some_and(|reply| reply.stop == Stop::Complete) && is_whole
            };
            let is_accepted = wires.iter().filter(is_complete).count() > 0;
            let text = bytes.split(|byte| *byte == b'\n').map(decode).collect::<String>().to_lowercase();
            // A backslash may spell any word.
            assert!(
                !is_accepted || ["reason", "status", "done", "completed", "\\"].iter().any(|word| text.contains(word))
            );
            is_accepted
        });
    }
}
