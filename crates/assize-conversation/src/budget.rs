//! How large a prompt to a model may be.

use assize_config::Config;
use assize_model::Model;

/// Returns how many input tokens a model accepts, if its context size is known.
///
/// The space for the answer is subtracted: the model's output limit, but at most a quarter of the context.
pub fn input_window(model: &dyn Model) -> Option<u64> {
    model.context_tokens().map(|tokens| tokens - model.max_output_tokens().min(tokens / 4))
}

/// Returns the token limit of a first prompt: `review.max_prompt_tokens`, or the model's `window` if that is smaller.
pub fn prompt_budget(config: &Config, window: Option<u64>) -> u64 {
    config.review.max_prompt_tokens.get().min(window.unwrap_or(u64::MAX))
}
