//! Works out what each round costs in tokens, and how much tool output the next round can afford.
//!
//! The first prompt does not count towards `max_cost_tokens`. A round is charged for its output, and for the amount by
//! which its input exceeds the first round's.

use assize_core::text::estimate_tokens;
use assize_model::Reply;

/// The least number of tokens that is reserved for the final answer when tool results are sized.
const ANSWER_TOKENS: u64 = 1500;
/// Real tokenizers often count code a third higher than our estimate of four bytes a token.
const BYTES_PER_REAL_TOKEN: u64 = 3;

/// The input size of the first round, in tokens.
#[derive(Clone, Copy)]
struct Baseline {
    /// The server's count.
    reported: u64,
    /// Our estimate.
    estimated: u64,
}

/// What the rounds so far have shown about a conversation's token use.
#[derive(Default)]
pub(crate) struct TokenMeter {
    baseline: Option<Baseline>,
    /// How far the server's count of the conversation exceeds our estimate. This is mostly reasoning that it keeps.
    hidden_tokens: u64,
    longest_reply_tokens: u64,
}

impl TokenMeter {
    /// Records a finished round and returns its cost in tokens. `prompt_tokens` is our estimate of the round's input.
    pub(crate) fn record_round(&mut self, prompt_tokens: u64, reply: &Reply) -> u64 {
        let usage = reply.usage;
        let baseline =
            *self.baseline.get_or_insert(Baseline { reported: usage.input_tokens, estimated: prompt_tokens });
        let cost = usage.output_tokens.saturating_add(usage.input_tokens.saturating_sub(baseline.reported));
        let visible_tokens = self.growth(prompt_tokens) + estimate_tokens(reply.text.len());
        self.hidden_tokens = cost.saturating_sub(with_margin(visible_tokens));
        self.longest_reply_tokens = self.longest_reply_tokens.max(usage.output_tokens);
        cost
    }

    /// Returns how many tokens longer than the first prompt a prompt of `prompt_tokens` is.
    pub(crate) fn growth(&self, prompt_tokens: u64) -> u64 {
        self.baseline.map_or(0, |baseline| prompt_tokens.saturating_sub(baseline.estimated))
    }

    /// Returns how many bytes of tool results can be added to a prompt of `prompt_tokens`, so that both the remaining
    /// budget and the model's context window still allow one more round and then an answer.
    pub(crate) fn max_result_bytes(&self, prompt_tokens: u64, tokens_left: u64, window: Option<u64>) -> u64 {
        let growth = with_margin(self.growth(prompt_tokens)).saturating_add(self.hidden_tokens);
        let whole_prompt = with_margin(prompt_tokens).saturating_add(self.hidden_tokens);
        // The next round's reasoning is paid for as output, and again as the input of the round after it.
        let reply_tokens = self.longest_reply_tokens.saturating_mul(3).max(ANSWER_TOKENS);
        let free_in_budget = tokens_left.saturating_sub(growth.saturating_mul(2)).saturating_sub(reply_tokens);
        let free_in_window = window.map_or(u64::MAX, |window| window.saturating_sub(whole_prompt));
        free_in_budget.min(free_in_window).saturating_mul(BYTES_PER_REAL_TOKEN)
    }
}

/// Raises an estimate to what a real tokenizer may count.
fn with_margin(estimated_tokens: u64) -> u64 {
    estimated_tokens * 4 / BYTES_PER_REAL_TOKEN
}
