//! Translates requests and replies to and from each provider's JSON format.
//!
//! Each translation is a pure function, so the same conversation always gives the same bytes. Replies are read by
//! indexing a `Value`, which gives null for anything missing. A stream is first merged into the body that the server
//! would have sent without streaming, so each format has only one parser for replies.

mod anthropic;
mod chat;
mod common;
mod delta;
mod gemini;
mod ollama;
mod responses;

use serde_json::Value;

pub(crate) use self::anthropic::Anthropic;
pub(crate) use self::chat::Chat;
pub(crate) use self::gemini::Gemini;
pub(crate) use self::ollama::Ollama;
pub(crate) use self::responses::Responses;
use crate::rejection::Rejection;
use crate::{Reply, Request};

type Headers = Vec<(&'static str, String)>;

/// The operator's settings that apply to every request.
///
/// The `Debug` output is part of a model's identity, so renaming this type or a field invalidates cached replies.
#[derive(Debug)]
pub(crate) struct Options {
    pub model: String,
    pub max_output_tokens: u64,
    /// Whether the operator set `max_output_tokens`. If so, the limit is never lowered.
    pub is_limit_chosen: bool,
    pub context_tokens: Option<u64>,
    pub temperature: Option<f64>,
    pub effort: Option<String>,
}

/// The choices about a request that may change after a server rejects it. The `downgrade` module changes them.
#[derive(Clone, Copy)]
pub(crate) struct RequestShape {
    pub format: &'static dyn WireFormat,
    pub max_output_tokens: u64,
    /// Whether to use the format's alternative fields, such as `max_completion_tokens` in place of `max_tokens`.
    pub uses_alternate_fields: bool,
    /// Whether to turn off streaming and leave out every optional field.
    pub is_minimal: bool,
    /// Whether to forbid tool calls in the last round even if that invalidates the provider's prompt cache.
    pub always_forbids_calls: bool,
}

impl RequestShape {
    /// Returns the shape to try first.
    pub fn new(format: &'static dyn WireFormat, options: &Options) -> Self {
        let max_output_tokens = options.max_output_tokens;
        Self { format, max_output_tokens, uses_alternate_fields: false, is_minimal: false, always_forbids_calls: false }
    }

    /// Whether the request must tell the server that no tool may be called.
    pub fn forbids_calls(&self, request: &Request<'_>) -> bool {
        if request.may_call_tools {
            return false;
        }
        self.always_forbids_calls || !self.format.tool_choice_invalidates_cache()
    }
}

/// One provider's API format.
pub(crate) trait WireFormat: Sync {
    /// Returns the endpoint's URL, given a base URL without a trailing slash.
    fn url(&self, base: &str, model: &str, shape: &RequestShape) -> String;

    /// Returns the headers to send. By default, the key is sent as a bearer token.
    fn headers(&self, key: Option<&str>) -> Headers {
        key.map(common::bearer).into_iter().collect()
    }

    /// Builds the request's body.
    fn body(&self, request: &Request<'_>, options: &Options, shape: &RequestShape) -> Value;

    /// Whether [`RequestShape::uses_alternate_fields`] would avoid this rejection.
    fn needs_alternate_fields(&self, _rejection: &Rejection) -> bool {
        false
    }

    /// Returns the format to switch to, if the rejection says that the model needs another API.
    fn replacement_format(&self, _rejection: &Rejection) -> Option<&'static dyn WireFormat> {
        None
    }

    /// Whether forbidding tool calls in the last round would invalidate the provider's prompt cache.
    fn tool_choice_invalidates_cache(&self) -> bool {
        false
    }

    /// Whether some servers report a reply as complete although it reached the output limit.
    fn may_hide_cut_off(&self) -> bool {
        false
    }

    /// Merges one chunk of a stream into `body`, which starts as null.
    fn add_chunk(&self, body: &mut Value, chunk: &Value);

    /// Whether `body` says why the reply ended.
    fn has_ended(&self, body: &Value) -> bool;

    /// Parses the reply, or returns `None` if `body` is not one. Missing counts are zero, and missing ids are empty.
    fn reply(&self, body: &Value) -> Option<Reply>;

    /// Returns the provider's explanation for filtering the reply.
    fn refusal(&self, _body: &Value) -> Option<String> {
        None
    }

    /// Returns the number of input tokens that were written to the provider's prompt cache.
    fn cache_write_tokens(&self, _body: &Value) -> u64 {
        0
    }
}
