//! Defines the input, the progress events and the result of one call to a model.

use std::time::Duration;

use crate::{ModelError, Reply, Request};

/// A request, together with the options for one call.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub request: Request<'a>,
    /// The output limit for this call. It must not exceed the model's own limit.
    pub max_output_tokens: u64,
    /// Receives progress events while the call runs.
    pub on_event: &'a dyn Fn(Event<'_>),
}

/// A progress event of a running call.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// This many chunks of the streamed reply have arrived.
    Receiving { pieces: u64 },
    /// An attempt failed, and the next follows after `wait`.
    Retrying { cause: &'a str, wait: Duration },
}

/// The result of a call, including what its failed attempts produced.
#[derive(Clone, Debug)]
pub struct Completion {
    pub outcome: Result<Reply, ModelError>,
    /// Replies that were interrupted or unusable.
    /// They still cost money, and they may contain an objection to the change.
    pub discarded: Vec<Reply>,
    /// The provider's reason for a filtered reply.
    pub refusal: Option<String>,
    /// The number of input tokens that were written to the provider's prompt cache, at a higher price.
    pub cache_write_tokens: u64,
}

impl Completion {
    /// Creates a completion that has only an outcome.
    pub fn of(outcome: Result<Reply, ModelError>) -> Self {
        Self { outcome, discarded: Vec::new(), refusal: None, cache_write_tokens: 0 }
    }
}
