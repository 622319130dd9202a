//! Changes the shape of a request after a server has rejected it, so that the next attempt may be accepted.
//!
//! Each change can be made only once, so the attempts always come to an end.

use crate::provider::SAFE_OUTPUT_TOKENS;
use crate::rejection::Rejection;
use crate::wire::{Options, RequestShape};

/// The highest output limit that the oldest models accept.
const OLDEST_OUTPUT_TOKENS: u64 = 4096;
/// The names of the output limit in the wire formats, in lower case.
const OUTPUT_LIMIT_FIELDS: &[&str] = &["max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens"];
/// The ways in which a server names the `stream` field. The first character rules out words such as "upstream".
const STREAM_FIELD: &[&str] = &[" stream", "'stream", "\"stream", "`stream", ":stream"];

/// Returns a shape that avoids what the rejection complains about, or `None` if there is none left to try.
pub(crate) fn after_rejection(shape: RequestShape, rejection: &Rejection, options: &Options) -> Option<RequestShape> {
    // The output limit counts against the context window, the rate limit and, on OpenRouter, the account's balance.
    let may_blame_limit = rejection.is_too_long() || rejection.mentions(&[&shape.max_output_tokens.to_string()]);
    let with_safe_limit = with_lower_limit(shape, SAFE_OUTPUT_TOKENS, options);
    if !rejection.is_about_request() {
        return if rejection.status == 402 && may_blame_limit { with_safe_limit } else { None };
    }
    if let Some(format) = shape.format.replacement_format(rejection) {
        return Some(RequestShape { format, uses_alternate_fields: false, ..shape });
    }
    if may_blame_limit && with_safe_limit.is_some() {
        return with_safe_limit;
    }
    if !shape.uses_alternate_fields && shape.format.needs_alternate_fields(rejection) {
        return Some(RequestShape { uses_alternate_fields: true, ..shape });
    }
    if rejection.mentions(OUTPUT_LIMIT_FIELDS) && !rejection.is_too_long() {
        return with_safe_limit.or_else(|| with_lower_limit(shape, OLDEST_OUTPUT_TOKENS, options));
    }
    if rejection.mentions(STREAM_FIELD) {
        return to_minimal(shape, options);
    }
    None
}

/// Returns the shape that the most servers accept, or `None` if `shape` is already that shape.
pub(crate) fn to_minimal(shape: RequestShape, options: &Options) -> Option<RequestShape> {
    if shape.is_minimal {
        return None;
    }
    let shape = with_lower_limit(shape, SAFE_OUTPUT_TOKENS, options).unwrap_or(shape);
    Some(RequestShape { is_minimal: true, ..shape })
}

/// Lowers the output limit to `tokens`. Returns `None` if the operator chose the limit, or if it is already that low.
fn with_lower_limit(shape: RequestShape, tokens: u64, options: &Options) -> Option<RequestShape> {
    if options.is_limit_chosen || tokens >= shape.max_output_tokens {
        return None;
    }
    Some(RequestShape { max_output_tokens: tokens, ..shape })
}
