//! Parses a server's error response, and classifies it.

use std::time::{Duration, SystemTime};

use assize_system::retry::{parse_seconds, retry_after};
use serde_json::{Value, json};
use ureq::http::StatusCode;
use ureq::http::response::Parts;

use crate::json::{as_text, items, string};

// Servers share no error codes for these conditions, so they are recognised by phrases.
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
const BAD_CALL: &[&str] = &["tool_use_failed", "output_parse_failed", "malformed_function_call"];
const FILTERED: &[&str] = &["content_filter", "content management policy", "content_policy_violation", "was flagged"];
const NO_CREDIT: &[&str] = &["insufficient_quota", "credit balance"];
/// The advice for a bad request, by a word that the server mentions.
const ADVICE_BY_WORD: [(&str, &str); 5] = [
    ("workspace", "set ASSIZE_HEADERS to `anthropic-workspace-id: ID`"),
    ("temperature", "change or unset ASSIZE_TEMPERATURE"),
    ("effort", "change or unset ASSIZE_REASONING_EFFORT"),
    ("think", "change or unset ASSIZE_REASONING_EFFORT"),
    ("tokens", "check ASSIZE_MAX_OUTPUT_TOKENS"),
];
/// The HTTP status that an error inside a successful response stands for, by a word in the error's type or code.
const STATUS_BY_WORD: [(&str, u16); 9] = [
    ("overloaded", 529),
    ("rate_limit", 429),
    ("quota", 429),
    ("server_error", 500),
    ("api_error", 500),
    ("authentication", 401),
    ("permission", 403),
    ("context_length", 400),
    ("invalid", 400),
];

/// An error that a server returned instead of a reply.
pub(crate) struct Rejection {
    /// The HTTP status. For an error inside a successful response, the status that the error stands for.
    pub status: u16,
    /// The server's own explanation.
    pub message: String,
    /// The whole error in lower case, without the model's own output, for matching phrases.
    searchable_text: String,
    /// How long the server asks the client to wait before a retry.
    pub retry_after: Option<Duration>,
    /// The value of the `X-Should-Retry` header.
    should_retry: Option<bool>,
    /// The model's output, if the server could not parse it as a tool call.
    pub failed_generation: Option<String>,
}

/// The classes of rejection that are handled differently.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RejectionKind {
    /// The model cannot call tools.
    NoTools,
    /// The request is too large for the context window or for the rate limit.
    TooLong,
    /// The provider's content filter blocked the request.
    Filtered,
    /// The model wrote a tool call that the server could not parse.
    BadCall,
    /// A retry may succeed.
    Transient,
    /// A retry would fail in the same way.
    Permanent,
}

impl Rejection {
    /// Parses a response whose status is not a success.
    pub fn from_response(head: &Parts, body: &str) -> Self {
        let json = serde_json::from_str(body).unwrap_or_else(|_| Value::from(body));
        let rejection = Self::new(head.status.as_u16(), json);
        Self {
            retry_after: retry_after(&head.headers, SystemTime::now()).or(rejection.retry_after),
            should_retry: head.headers.get("x-should-retry").and_then(|value| value.to_str().ok()?.parse().ok()),
            ..rejection
        }
    }

    /// Finds an error in a successful response's body or in a chunk of a stream.
    ///
    /// The rejection gets `default_status` unless the error implies another status.
    pub fn find_in_body(body: &Value, default_status: StatusCode) -> Option<Self> {
        let error = embedded_error(body)?;
        Some(Self::new(implied_status(&error).unwrap_or(default_status.as_u16()), error))
    }

    fn new(status: u16, mut body: Value) -> Self {
        // The error is the whole body, its `error` field, or the `error` field of an array's first item.
        let pointer =
            ["/error", "/0/error"].into_iter().find(|pointer| body.pointer(pointer).is_some()).unwrap_or_default();
        // The model's output is taken out of the body, so that its words cannot affect the classification.
        let generation = body.pointer_mut(&format!("{pointer}/failed_generation")).map(Value::take);
        let error = body.pointer(pointer).unwrap_or(&body);
        let explanation =
            [&error["message"], &error["detail"], &body["message"]].into_iter().find(|field| field.is_string());
        let mut message = as_text(explanation.unwrap_or(error));
        // OpenRouter's own message only says that the provider behind it failed.
        if let Some(raw) = error.pointer("/metadata/raw").filter(|raw| !raw.is_null()) {
            message = format!("{message}: {}", as_text(raw));
        }
        let retry_delay = |detail: &Value| parse_seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?);
        Self {
            status,
            message,
            searchable_text: as_text(&body).to_lowercase(),
            retry_after: items(&error["details"]).iter().find_map(retry_delay),
            should_retry: None,
            failed_generation: generation.filter(|output| !output.is_null()).map(|output| as_text(&output)),
        }
    }

    /// Whether the error contains any of these lower-case phrases.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.searchable_text.contains(phrase))
    }

    /// Whether the request itself may be at fault.
    /// Check this first, because a rate limit also mentions tokens and lengths.
    pub fn is_about_request(&self) -> bool {
        matches!(self.status, 400 | 404 | 413 | 422 | 500 | 501) || self.exceeds_whole_rate_limit()
    }

    /// Whether the request is larger than all that the account may send in a minute, so that waiting cannot help.
    fn exceeds_whole_rate_limit(&self) -> bool {
        matches!(self.status, 413 | 429) && self.mentions(&["request too large"])
    }

    fn blames_request_for(&self, phrases: &[&str]) -> bool {
        self.is_about_request() && self.mentions(phrases)
    }

    pub fn is_too_long(&self) -> bool {
        self.status == 413 || self.exceeds_whole_rate_limit() || self.blames_request_for(TOO_LONG)
    }

    /// Classifies the rejection. `has_tools` says whether the request declared any tools.
    pub fn kind(&self, has_tools: bool) -> RejectionKind {
        let looks_transient = matches!(self.status, 408 | 409 | 429 | 500..=599) && !self.mentions(NO_CREDIT);
        if self.blames_request_for(BAD_CALL) {
            RejectionKind::BadCall
        } else if has_tools && self.blames_request_for(NO_TOOLS) {
            RejectionKind::NoTools
        } else if self.is_too_long() {
            RejectionKind::TooLong
        } else if matches!(self.status, 400 | 403) && self.mentions(FILTERED) {
            RejectionKind::Filtered
        } else if self.should_retry.unwrap_or(looks_transient) {
            RejectionKind::Transient
        } else {
            RejectionKind::Permanent
        }
    }

    /// Says what the operator can do about a permanent rejection.
    pub fn advice(&self, has_key: bool) -> &'static str {
        if self.status == 402 || self.mentions(NO_CREDIT) {
            return "check the account's balance";
        }
        if matches!(self.status, 400 | 422)
            && let Some((_, advice)) = ADVICE_BY_WORD.iter().find(|(word, _)| self.mentions(&[word]))
        {
            return advice;
        }
        match self.status {
            200..=299 => "check ASSIZE_PROVIDER and ASSIZE_BASE_URL",
            300..=399 => "redirects are not followed, so set ASSIZE_BASE_URL to the final address",
            401 | 403 if !has_key => "no key was sent, so set ASSIZE_API_KEY",
            401 | 403 => "check that the key is valid and may use this model",
            404 | 405 => "check ASSIZE_MODEL and ASSIZE_BASE_URL, which often ends in /v1",
            408 | 429 | 500.. => "the server says that another attempt will not help",
            _ => "check ASSIZE_MODEL, ASSIZE_PROVIDER and ASSIZE_MAX_OUTPUT_TOKENS",
        }
    }
}

/// Returns the error in a body, from any of the places where the wire formats put one.
fn embedded_error(body: &Value) -> Option<Value> {
    let choice = &body["choices"][0];
    let candidate = &body["candidates"][0];
    let error_fields = [&body["error"], &choice["error"], &body["response"]["error"]];
    if let Some(error) = error_fields.into_iter().find(|error| !error.is_null()) {
        Some(error.clone())
    } else if body["type"] == "error" {
        Some(body.clone())
    } else if choice["finish_reason"] == "error" {
        Some("the reply ended in an error".into())
    } else if candidate["finishReason"] == "MALFORMED_FUNCTION_CALL" {
        Some(
            json!({"code": 400, "message": "MALFORMED_FUNCTION_CALL", "failed_generation": candidate["finishMessage"]}),
        )
    } else {
        None
    }
}

/// Returns the HTTP status that an embedded error gives as a number, or that its code or type implies.
fn implied_status(error: &Value) -> Option<u16> {
    for field in ["code", "status_code"] {
        if let Ok(status @ 400..600) = as_text(&error[field]).parse() {
            return Some(status);
        }
    }
    let code_and_type = format!("{} {}", string(&error["code"]), string(&error["type"]));
    STATUS_BY_WORD.iter().find(|(word, _)| code_and_type.contains(word)).map(|(_, status)| *status)
}
