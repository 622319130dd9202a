//! Reads a response as it arrives.
//! The chunks of a stream are merged into the body that an unstreamed response would have.

use std::io::{BufRead, BufReader};
use std::num::NonZeroUsize;

use assize_core::text::decode;
use serde_json::Value;
use sse_core::{SseDecoder, SseEvent};
use ureq::http::response::Parts;
use ureq::http::{Response, StatusCode};
use ureq::{Body, Error};

use crate::Event;
use crate::json::string;
use crate::rejection::Rejection;
use crate::wire::WireFormat;

const MAX_BODY_BYTES: u64 = 16 << 20;
/// The limit for a stream is higher, because each token comes in a chunk of a few hundred bytes.
const MAX_STREAM_BYTES: u64 = 64 << 20;
/// The types of the events that end a stream.
const LAST_EVENTS: [&str; 3] = ["message_stop", "response.completed", "response.incomplete"];

/// How a response ended.
pub(crate) enum StreamEnding {
    Complete,
    /// The stream stopped early, or a chunk was corrupt.
    Interrupted,
    /// The stream ended normally, but never said why the reply ended.
    NoFinishReason,
    Rejected(Rejection),
}

/// Reads one response.
pub(crate) struct ResponseReader<'a> {
    format: &'a dyn WireFormat,
    on_event: &'a dyn Fn(Event<'_>),
    chunk_count: u64,
    /// As much of the body as has arrived. It remains available after an error.
    pub body: Value,
}

impl<'a> ResponseReader<'a> {
    pub fn new(format: &'a dyn WireFormat, on_event: &'a dyn Fn(Event<'_>)) -> Self {
        Self { format, on_event, chunk_count: 0, body: Value::Null }
    }

    /// Reads the response according to its content type, because a server may ignore the request to stream.
    pub fn read(&mut self, response: Response<Body>) -> Result<StreamEnding, Error> {
        let (head, body) = response.into_parts();
        if !head.status.is_success() {
            return Ok(StreamEnding::Rejected(Rejection::from_response(&head, &decode(&read_all(body)?))));
        }
        let ending = match body.mime_type().unwrap_or_default().to_ascii_lowercase().as_str() {
            "text/event-stream" => self.read_events(stream_of(body))?,
            "application/x-ndjson" => self.read_lines(stream_of(body))?,
            _ => self.read_text(&head, &decode(&read_all(body)?))?,
        };
        Ok(ending.unwrap_or_else(|| self.complete_or(StreamEnding::Interrupted)))
    }

    /// Returns [`StreamEnding::Complete`] if the body says why the reply ended, and `otherwise` if it does not.
    fn complete_or(&self, otherwise: StreamEnding) -> StreamEnding {
        if self.format.has_ended(&self.body) { StreamEnding::Complete } else { otherwise }
    }

    /// Reads a body that is not labelled as a stream.
    fn read_text(&mut self, head: &Parts, text: &str) -> Result<Option<StreamEnding>, Error> {
        // Some servers label an event stream as plain text.
        if ["data:", "event:"].iter().any(|field| text.trim_start().starts_with(field)) {
            return self.read_events(text.as_bytes());
        }
        self.body = serde_json::from_str(text).unwrap_or_else(|_| text.into());
        Ok(Some(
            Rejection::find_in_body(&self.body, head.status).map_or(StreamEnding::Complete, StreamEnding::Rejected),
        ))
    }

    /// Reads server-sent events. Returns `None` if the input ends without a final event.
    fn read_events(&mut self, mut stream: impl BufRead) -> Result<Option<StreamEnding>, Error> {
        let mut decoder = SseDecoder::with_limit(NonZeroUsize::MAX);
        loop {
            let arrived = stream.fill_buf()?;
            let count = arrived.len();
            // Some servers leave out the blank line after the last event.
            let mut bytes = if count == 0 { b"\n\n" } else { arrived };
            while let Some(event) = decoder.next(&mut bytes) {
                let ending = match event {
                    Ok(SseEvent::Message(message)) => self.add_chunk(&message.data),
                    Ok(SseEvent::Retry(_)) => None,
                    Err(_) => Some(StreamEnding::Interrupted),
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

    /// Reads one JSON chunk from each line. Returns `None` if the input ends without a final chunk.
    fn read_lines(&mut self, stream: impl BufRead) -> Result<Option<StreamEnding>, Error> {
        for line in stream.split(b'\n') {
            if let Some(ending) = self.add_chunk(&decode(&line?)) {
                return Ok(Some(ending));
            }
        }
        Ok(None)
    }

    /// Adds one chunk to the body.
    /// Returns the ending if it is the final chunk, because a server may leave the connection open.
    fn add_chunk(&mut self, text: &str) -> Option<StreamEnding> {
        if text.trim() == "[DONE]" {
            return Some(self.complete_or(StreamEnding::NoFinishReason));
        }
        if is_keep_alive(text.trim()) {
            return None;
        }
        let Ok(chunk) = serde_json::from_str::<Value>(text) else { return Some(StreamEnding::Interrupted) };
        self.format.add_chunk(&mut self.body, &chunk);
        self.chunk_count += 1;
        (self.on_event)(Event::Receiving { pieces: self.chunk_count });
        // The server had accepted the request, so an error that names no cause counts as the server's own failure.
        if let Some(rejection) = Rejection::find_in_body(&chunk, StatusCode::BAD_GATEWAY) {
            return Some(StreamEnding::Rejected(rejection));
        }
        if LAST_EVENTS.contains(&string(&chunk["type"])) || chunk["done"] == true {
            return Some(self.complete_or(StreamEnding::NoFinishReason));
        }
        None
    }
}

fn read_all(body: Body) -> Result<Vec<u8>, Error> {
    body.into_with_config().limit(MAX_BODY_BYTES).read_to_vec()
}

fn stream_of(body: Body) -> impl BufRead {
    BufReader::new(body.into_with_config().limit(MAX_STREAM_BYTES).reader())
}

/// Gateways keep a connection alive by sending blank lines or plain words, such as "ping".
fn is_keep_alive(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "-_ ".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stop;

    const PROVIDERS: [&str; 5] = ["openai", "openai-responses", "anthropic", "gemini", "ollama"];
    /// A stream for each of these providers, with one chunk on each line.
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
        let format = crate::provider::find("ollama").expect("it is listed").format_for("model");
        let after = |line: &[u8]| {
            let stream = [line, b"\n", SEEDS[4].as_bytes()].concat();
            ResponseReader::new(format, &|_| {}).read_lines(&stream[..]).expect("bytes can be read")
        };
        assert!(matches!(after(b"ping"), Some(StreamEnding::Complete)));
        assert!(matches!(after(b"\xff\xfeno"), Some(StreamEnding::Interrupted)));
    }

    #[test]
    fn fuzz_a_reply_is_complete_only_if_its_stream_says_so() {
        let formats = PROVIDERS.map(|name| crate::provider::find(name).expect("it is listed").format_for("model"));
        assize_fuzz::run("stream", &SEEDS, |bytes| {
            let is_complete = |format: &&&dyn WireFormat| {
                let mut reader = ResponseReader::new(**format, &|_| {});
                let ending = reader.read_lines(bytes).expect("bytes can be read");
                let is_whole = matches!(
                    ending.unwrap_or_else(|| reader.complete_or(StreamEnding::Interrupted)),
                    StreamEnding::Complete
                );
                format.reply(&reader.body).is_some_and(|reply| reply.stop == Stop::Complete) && is_whole
            };
            let is_accepted = formats.iter().filter(is_complete).count() > 0;
            let text = bytes.split(|byte| *byte == b'\n').map(decode).collect::<String>().to_lowercase();
            // A backslash may spell any word.
            assert!(
                !is_accepted || ["reason", "status", "done", "completed", "\\"].iter().any(|word| text.contains(word))
            );
            is_accepted
        });
    }
}
