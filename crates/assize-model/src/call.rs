//! One call to a model: what it is given, what it reports while it runs, and all that comes of it.

use std::time::Duration;

use crate::{ModelError, Reply, Request};

/// A request, with what the caller adds for this one call.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub request: Request<'a>,
    /// At most the model's own limit.
    pub max_output_tokens: u64,
    pub on_event: &'a dyn Fn(Event<'_>),
}

/// What a call is doing.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// This many pieces of the reply have arrived.
    Receiving { pieces: u64 },
    /// An attempt failed, and the next follows after `wait`.
    Retrying { cause: &'a str, wait: Duration },
}

/// The end of a call.
#[derive(Clone, Debug)]
pub struct Completion {
    pub outcome: Result<Reply, ModelError>,
    /// Replies that broke off or could not be used, and were asked for again. They were paid for, and may object.
    pub discarded: Vec<Reply>,
    /// The provider's reason for a filtered reply.
    pub refusal: Option<String>,
    /// The input tokens that went into the provider's cache, which cost more.
    pub cache_write_tokens: u64,
}

impl Completion {
    /// A call in which nothing else happened.
    pub fn of(outcome: Result<Reply, ModelError>) -> Self {
        Self { outcome, discarded: Vec::new(), refusal: None, cache_write_tokens: 0 }
    }
}
