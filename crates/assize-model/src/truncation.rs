//! Detects that a server silently truncated a prompt and still replied.

use crate::{ModelError, Reply, Request};

/// Rejects the reply if its token count shows that the prompt was truncated. Also estimates the missing counts.
pub(crate) fn check(mut reply: Reply, request: &Request<'_>) -> Result<Reply, ModelError> {
    let reported = reply.usage.input_tokens;
    let estimated = tokens_to_expect(request);
    reply.estimate_missing_usage(request);
    if is_truncated(reported, estimated) {
        return Err(ModelError::PromptTruncated { reported, estimated, usage: reply.usage });
    }
    Ok(reply)
}

/// Estimates the prompt without what a server may legitimately drop: tools that may not be called, and
/// earlier `<think>` blocks.
fn tokens_to_expect(request: &Request<'_>) -> u64 {
    let tools = if request.may_call_tools { request.tools } else { &[] };
    let thought_bytes: usize = request.earlier_replies().filter_map(|reply| reply.text.rfind("</think>")).sum();
    Request { tools, ..*request }.estimated_tokens().saturating_sub(thought_bytes as u64 / 4)
}

/// Whether the server reports so few input tokens that it must have truncated the prompt.
fn is_truncated(reported: u64, estimated: u64) -> bool {
    // A count of zero means that the server did not count.
    if reported == 0 {
        return false;
    }
    if reported.saturating_mul(2) < estimated {
        return true;
    }
    // A smaller gap is suspicious only if the count is exactly the size of a typical context window.
    let is_window_size = reported >= 2048 && reported.is_power_of_two();
    let is_a_tenth_under = reported.saturating_mul(10) <= estimated.saturating_mul(9);
    is_window_size && is_a_tenth_under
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
