//! Where one conversation's replies come from: a model, the cache or a record.

use assize_core::Problem;
use assize_core::replay::Transcript;
use assize_model::{Completion, Event, Ledger, Model, ModelError, Request};

use crate::cache::{self, Exchange, Slot};
use crate::transcript;

pub(crate) type Watch<'w> = &'w dyn Fn(Event<'_>);

pub(crate) trait Replies {
    fn next(&mut self, request: Request<'_>, watch: Watch<'_>) -> Completion;

    /// Hears that the conversation is over, and whether its answer was conclusive.
    fn end(&mut self, is_conclusive: bool) -> Ending;
}

pub(crate) enum Ending {
    Held {
        was_cached: bool,
    },
    /// The record has no more replies. This is how it says that the conversation ended.
    RanOut(Option<Problem>),
}

pub(crate) struct Live<'a> {
    pub(crate) model: &'a dyn Model,
    pub(crate) ledger: &'a Ledger,
    /// Where a conclusive conversation is kept.
    pub(crate) slot: Option<Slot>,
    pub(crate) exchanges: Vec<Exchange>,
}

impl Replies for Live<'_> {
    fn next(&mut self, request: Request<'_>, watch: Watch<'_>) -> Completion {
        let completion = self.ledger.call(self.model, request, watch);
        match completion.outcome.as_ref().ok().filter(|_| self.slot.is_some() && completion.discarded.is_empty()) {
            Some(reply) => self.exchanges.push((cache::digest(&request), reply.clone())),
            None => self.slot = None,
        }
        completion
    }

    fn end(&mut self, is_conclusive: bool) -> Ending {
        self.slot.iter().filter(|_| is_conclusive).for_each(|slot| slot.put(&self.exchanges));
        Ending::Held { was_cached: false }
    }
}

/// The tools run again, and if any gives another result the replies are stale.
pub(crate) struct Cached {
    exchanges: std::vec::IntoIter<Exchange>,
    is_stale: bool,
}

impl Cached {
    pub(crate) fn new(exchanges: Vec<Exchange>) -> Self {
        Self { exchanges: exchanges.into_iter(), is_stale: false }
    }
}

impl Replies for Cached {
    fn next(&mut self, request: Request<'_>, _: Watch<'_>) -> Completion {
        let found = self.exchanges.next().filter(|(digest, _)| *digest == cache::digest(&request));
        self.is_stale |= found.is_none();
        Completion::of(found.map(|(_, reply)| reply).ok_or_else(exhausted))
    }

    fn end(&mut self, _: bool) -> Ending {
        Ending::Held { was_cached: !self.is_stale }
    }
}

pub(crate) struct Recorded {
    transcript: Transcript,
    played: usize,
}

impl Recorded {
    pub(crate) fn new(transcript: Transcript) -> Self {
        Self { transcript, played: 0 }
    }
}

impl Replies for Recorded {
    fn next(&mut self, _: Request<'_>, _: Watch<'_>) -> Completion {
        let mut completion = Completion::of(Err(exhausted()));
        loop {
            let entry = self.transcript.turns.get(self.played);
            self.played += 1;
            if !entry.is_some_and(|entry| transcript::read_into(&mut completion, entry)) {
                return completion;
            }
        }
    }

    fn end(&mut self, _: bool) -> Ending {
        let Transcript { turns, problem, withheld, .. } = &self.transcript;
        // A failure may have come from the clock, so it is taken as recorded. With no answer, nothing counts as read.
        if self.played > turns.len() && (problem.is_some() || *withheld) {
            return Ending::RanOut(problem.clone());
        }
        Ending::Held { was_cached: turns.iter().any(transcript::is_cached) }
    }
}

fn exhausted() -> ModelError {
    ModelError::Provider("the record holds no further answer".to_owned())
}
