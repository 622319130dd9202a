//! The three sources of a conversation's replies: a live model, the cache and a saved record.

use assize_core::Problem;
use assize_core::replay::Transcript;
use assize_model::{Completion, Event, Ledger, Model, ModelError, Request};

use crate::cache::{self, CacheEntry, Exchange};
use crate::transcript;

/// A callback that receives the progress events of a model call.
pub(crate) type OnEvent<'a> = &'a dyn Fn(Event<'_>);

/// Supplies the model's side of one conversation.
pub(crate) trait ReplySource {
    /// Returns the outcome of the next call to the model.
    fn complete(&mut self, request: Request<'_>, on_event: OnEvent<'_>) -> Completion;

    /// Ends the conversation. `is_conclusive` says that it gave a flawless answer, which may be cached.
    fn finish(&mut self, is_conclusive: bool) -> SourceEnding;
}

/// What a source reports when its conversation is over.
pub(crate) enum SourceEnding {
    Finished {
        was_cached: bool,
    },
    /// The record ran out of replies. The value is the problem that ended the original conversation, if it had one.
    RecordExhausted(Option<Problem>),
}

/// Calls a real model, and caches the conversation if it is conclusive.
pub(crate) struct LiveReplies<'a> {
    model: &'a dyn Model,
    ledger: &'a Ledger,
    /// Where the conversation will be cached. It is `None` if there is no cache, or once a call has gone wrong.
    cache_entry: Option<CacheEntry>,
    exchanges: Vec<Exchange>,
}

impl<'a> LiveReplies<'a> {
    pub(crate) fn new(model: &'a dyn Model, ledger: &'a Ledger, cache_entry: Option<CacheEntry>) -> Self {
        Self { model, ledger, cache_entry, exchanges: Vec::new() }
    }
}

impl ReplySource for LiveReplies<'_> {
    fn complete(&mut self, request: Request<'_>, on_event: OnEvent<'_>) -> Completion {
        let completion = self.ledger.call(self.model, request, on_event);
        let is_cacheable = self.cache_entry.is_some() && completion.discarded.is_empty();
        match &completion.outcome {
            Ok(reply) if is_cacheable => self.exchanges.push((cache::digest(&request), reply.clone())),
            _ => self.cache_entry = None,
        }
        completion
    }

    fn finish(&mut self, is_conclusive: bool) -> SourceEnding {
        if is_conclusive && let Some(entry) = &self.cache_entry {
            entry.save(&self.exchanges);
        }
        SourceEnding::Finished { was_cached: false }
    }
}

/// Plays back a cached conversation. The tools run again, and if any gives a different result the cache is stale.
pub(crate) struct CachedReplies {
    exchanges: std::vec::IntoIter<Exchange>,
    is_stale: bool,
}

impl CachedReplies {
    pub(crate) fn new(exchanges: Vec<Exchange>) -> Self {
        Self { exchanges: exchanges.into_iter(), is_stale: false }
    }
}

impl ReplySource for CachedReplies {
    fn complete(&mut self, request: Request<'_>, _: OnEvent<'_>) -> Completion {
        match self.exchanges.next() {
            Some((digest, reply)) if digest == cache::digest(&request) => Completion::of(Ok(reply)),
            _ => {
                self.is_stale = true;
                Completion::of(Err(no_more_replies()))
            }
        }
    }

    fn finish(&mut self, _: bool) -> SourceEnding {
        SourceEnding::Finished { was_cached: !self.is_stale }
    }
}

/// Plays back a transcript from a saved record, whatever the requests are.
pub(crate) struct RecordedReplies {
    transcript: Transcript,
    /// The index of the next entry. It exceeds the number of entries once a reply was requested beyond the last.
    position: usize,
}

impl RecordedReplies {
    pub(crate) fn new(transcript: Transcript) -> Self {
        Self { transcript, position: 0 }
    }
}

impl ReplySource for RecordedReplies {
    fn complete(&mut self, _: Request<'_>, _: OnEvent<'_>) -> Completion {
        let mut completion = Completion::of(Err(no_more_replies()));
        loop {
            let entry = self.transcript.turns.get(self.position);
            self.position += 1;
            let Some(entry) = entry else { return completion };
            let has_more_entries = transcript::read_into(&mut completion, entry);
            if !has_more_entries {
                return completion;
            }
        }
    }

    fn finish(&mut self, _: bool) -> SourceEnding {
        let Transcript { turns, problem, withheld, .. } = &self.transcript;
        // A replay cannot reproduce a failure such as a timeout, so it accepts the recorded one. That is safe, because
        // nothing counts as reviewed without an answer.
        if self.position > turns.len() && (problem.is_some() || *withheld) {
            return SourceEnding::RecordExhausted(problem.clone());
        }
        SourceEnding::Finished { was_cached: turns.iter().any(transcript::is_cached) }
    }
}

fn no_more_replies() -> ModelError {
    ModelError::Provider("the record holds no further answer".to_owned())
}
