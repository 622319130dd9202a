//! A model on a server: retries, the meaning of its errors, and the check for a silently cut prompt.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use assize_core::Redacted;
use assize_core::text::{clip, decode, one_line, printable_line};
use serde_json::Value;

use crate::http::{Client, Fault, Response};
use crate::provider::Provider;
use crate::wire::Options;
use crate::{Model, ModelError, Reply, Request, Stop};

const MAX_ATTEMPTS: u32 = 4;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);
const QUOTED_BYTES: usize = 400;

/// Servers have no common code for these two conditions, only words.
const NO_TOOLS: &[&str] = &[
    "not support tool",
    "not support function",
    "n't support tool",
    "tools are not supported",
    "tools is not supported",
    "tool use is not supported",
    "calling is not supported",
    "calling is not enabled",
    "that support tool use",
    "enable-auto-tool-choice",
    "requires --jinja",
    "unsupported parameter: 'tools'",
    "unsupported param: tools",
];
const TOO_LONG: &[&str] = &[
    "context length",
    "context window",
    "context size",
    "context limit",
    "context_length_exceeded",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "maximum prompt length",
    "input token count",
    "reduce the length",
];

pub(crate) struct Remote {
    provider: &'static Provider,
    client: Client,
    options: Options,
    key: Option<String>,
    /// Set once the server has rejected the wire's usual form of a request.
    uses_fallback: AtomicBool,
}

impl Remote {
    pub fn new(provider: &'static Provider, client: Client, options: Options, key: Option<String>) -> Self {
        Self { provider, client, options, key, uses_fallback: AtomicBool::new(false) }
    }

    fn accept(&self, body: &[u8], request: &Request<'_>) -> Result<Reply, ModelError> {
        let text = decode(body);
        let json = serde_json::from_str::<Value>(&text).ok().filter(|json| json["error"].is_null());
        let Some(mut reply) = json.and_then(|json| self.provider.wire.reply(&json)) else {
            return Err(self.failure(&format!(
                "answered 200 without a model's reply ({}); check ASSIZE_PROVIDER and ASSIZE_BASE_URL",
                self.quote(&text)
            )));
        };
        let used_all_output = reply.usage.output_tokens >= self.options.max_output_tokens;
        if reply.stop == Stop::Complete && used_all_output && self.provider.wire.may_hide_cut_off() {
            reply.stop = Stop::CutOff;
        }
        let mut seen = HashSet::new();
        for (index, call) in reply.calls.iter_mut().enumerate() {
            if call.id.is_empty() || !seen.insert(call.id.clone()) {
                call.id = request.call_id(index);
            }
        }
        let reported = reply.usage.input_tokens;
        let estimated = tokens_to_expect(request);
        reply.estimate_missing_usage(request);
        if is_truncated(reported, estimated) {
            return Err(ModelError::PromptTruncated { reported, estimated, usage: reply.usage });
        }
        Ok(reply)
    }

    /// The cause of a rejection that is worth another attempt, else the error.
    fn judge(&self, response: &Response, request: &Request<'_>) -> Result<String, ModelError> {
        let (status, text) = (response.status, decode(&response.body));
        let words = text.to_lowercase();
        // A rate limit also speaks of tokens and lengths.
        let says = |phrases: &[&str]| {
            matches!(status, 400 | 404 | 422 | 500 | 501) && phrases.iter().any(|phrase| words.contains(phrase))
        };
        if !request.tools.is_empty() && says(NO_TOOLS) {
            return Err(ModelError::ToolsUnsupported);
        }
        let cause = format!("answered {status} ({})", self.quote(&text));
        if status == 413 || says(TOO_LONG) {
            let way_out = "set ASSIZE_CONTEXT_TOKENS to the model's window, or lower review.max_prompt_tokens";
            return Err(ModelError::ContextTooLong(format!("{} {cause}; {way_out}", self.client.endpoint.shown)));
        }
        let way_out = match status {
            408 | 429 | 500..=599 => return Ok(format!("{cause}; try again later")),
            300..=399 => "redirects are not followed, so set ASSIZE_BASE_URL to the final address",
            401 | 403 if self.key.is_none() => "no key was sent, so set ASSIZE_API_KEY",
            401 | 403 => "check that the key is valid and may use this model",
            402 => "check the account's balance",
            404 | 405 => "check ASSIZE_MODEL and ASSIZE_BASE_URL, which often ends in /v1",
            _ => "check ASSIZE_MODEL, ASSIZE_PROVIDER and ASSIZE_MAX_OUTPUT_TOKENS",
        };
        Err(self.failure(&format!("{cause}; {way_out}")))
    }

    /// The server's own explanation: short, on one line, and without the key, which some servers repeat.
    fn quote(&self, body: &str) -> String {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
        let message = places.iter().find_map(|place| json.pointer(place)?.as_str()).unwrap_or(body);
        let message = self.key.as_ref().map_or_else(|| message.into(), |key| without_key(message, key));
        let message = one_line(&Redacted::new(&clip(&message, 16 * QUOTED_BYTES)));
        if message.is_empty() { "no message".into() } else { printable_line(&clip(&message, QUOTED_BYTES)) }
    }

    fn failure(&self, cause: &str) -> ModelError {
        ModelError::Provider(format!("{} {cause}", self.client.endpoint.shown))
    }
}

impl Model for Remote {
    fn name(&self) -> &str {
        &self.options.model
    }

    fn identity(&self) -> String {
        format!("{} {} {:?}", self.provider.name, self.client.endpoint.shown, self.options)
    }

    fn is_scripted(&self) -> bool {
        false
    }

    fn can_call_tools(&self) -> bool {
        true
    }

    fn context_tokens(&self) -> Option<u64> {
        self.options.context_tokens
    }

    fn max_output_tokens(&self) -> u64 {
        self.options.max_output_tokens
    }

    fn complete(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        let wire = self.provider.wire;
        let mut attempts = 0;
        loop {
            attempts += 1;
            let is_fallback = self.uses_fallback.load(Ordering::Relaxed);
            let body = wire.body(&request, &self.options, is_fallback).to_string();
            let (cause, retry_after) = match self.client.post(&body, request.deadline) {
                Ok(response) if (200..300).contains(&response.status) => return self.accept(&response.body, &request),
                Ok(response) => match self.judge(&response, &request) {
                    Err(ModelError::Provider(_))
                        if !is_fallback
                            && attempts < MAX_ATTEMPTS
                            && matches!(response.status, 400 | 422)
                            && wire.calls_for_fallback(&decode(&response.body).to_lowercase()) =>
                    {
                        self.uses_fallback.store(true, Ordering::Relaxed);
                        continue;
                    }
                    judged => (judged?, response.retry_after),
                },
                Err(Fault::Passing(cause)) => (cause, None),
                Err(Fault::Lasting(cause)) => return Err(self.failure(&cause)),
                Err(Fault::Deadline) => return Err(ModelError::Deadline),
            };
            if attempts == MAX_ATTEMPTS {
                return Err(self.failure(&format!("{cause} ({attempts} attempts)")));
            }
            let wait = retry_after.unwrap_or_else(|| backoff(attempts));
            if wait > MAX_RETRY_AFTER {
                let (asked, most) = (wait.as_secs(), MAX_RETRY_AFTER.as_secs());
                return Err(self.failure(&format!("{cause} (it asks for a wait of {asked} s; the limit is {most} s)")));
            }
            if request.deadline.is_some_and(|deadline| Instant::now() + wait >= deadline) {
                return Err(ModelError::Deadline);
            }
            std::thread::sleep(wait);
        }
    }
}

/// Doubles each time, plus up to a quarter, so that batches that failed together do not return together.
fn backoff(attempts: u32) -> Duration {
    let jitter = (RandomState::new().hash_one(attempts) % 250) as f64 / 1000.0;
    (FIRST_BACKOFF * 2u32.pow(attempts - 1)).mul_f64(1.0 + jitter)
}

fn without_key(message: &str, key: &str) -> String {
    // A placeholder such as "x" is no secret, and replacing it would garble every word.
    if key.len() < 4 { message.into() } else { message.replace(key, "[key]") }
}

/// The estimate, less what a server may rightly leave out: tools that cannot be called, and earlier `<think>` blocks.
fn tokens_to_expect(request: &Request<'_>) -> u64 {
    let tools = if request.may_call_tools { request.tools } else { &[] };
    let thought_bytes: usize = request.earlier_replies().filter_map(|reply| reply.text.rfind("</think>")).sum();
    Request { tools, ..*request }.estimated_tokens().saturating_sub(thought_bytes as u64 / 4)
}

/// A count of zero means that the server did not count.
fn is_truncated(reported: u64, estimated: u64) -> bool {
    let is_window_size = reported >= 2048 && reported.is_power_of_two();
    let is_a_tenth_under = reported.saturating_mul(10) <= estimated.saturating_mul(9);
    reported > 0 && (reported.saturating_mul(2) < estimated || (is_window_size && is_a_tenth_under))
}

#[cfg(test)]
mod tests {
    use super::is_truncated;

    #[test]
    fn truncation_is_under_half_or_a_window_size_a_tenth_under() {
        for (reported, estimated) in [(499, 1000), (2048, 2276), (4096, 5000)] {
            assert!(is_truncated(reported, estimated), "{reported} of {estimated}");
        }
        for (reported, estimated) in [(500, 1000), (2048, 2275), (4095, 5000), (1024, 1500), (0, 9), (1 << 63, 9)] {
            assert!(!is_truncated(reported, estimated), "{reported} of {estimated}");
        }
    }
}
