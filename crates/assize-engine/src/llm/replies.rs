//! Where one conversation's replies come from: a model, the cache or a record.

use assize_core::replay::Transcript;
use assize_core::{Problem, Redacted};
use assize_model::{Ledger, Model, ModelError, Reply, Request, Usage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::cache::{self, Exchange, Slot};

pub(super) type Turn = Result<Reply, ModelError>;

/// Marks a recorded turn that was not paid for.
const CACHED: &str = "cached";

pub(super) trait Replies {
    fn next(&mut self, request: Request<'_>) -> Turn;

    /// Hears that the conversation is over, and whether its answer was conclusive.
    fn end(&mut self, is_conclusive: bool) -> Ending;
}

pub(super) enum Ending {
    Held {
        was_cached: bool,
    },
    /// The record has no more replies. This is how it says that the conversation ended.
    RanOut(Option<Problem>),
}

pub(super) struct Live<'a> {
    pub(super) model: &'a dyn Model,
    pub(super) ledger: &'a Ledger,
    /// Where a conclusive conversation is kept.
    pub(super) slot: Option<Slot>,
    pub(super) exchanges: Vec<Exchange>,
}

impl Replies for Live<'_> {
    fn next(&mut self, request: Request<'_>) -> Turn {
        let reply = self.ledger.complete(self.model, request).inspect_err(|_| self.slot = None)?;
        self.exchanges.extend(self.slot.as_ref().map(|_| (cache::digest(&request), reply.clone())));
        Ok(reply)
    }

    fn end(&mut self, is_conclusive: bool) -> Ending {
        self.slot.iter().filter(|_| is_conclusive).for_each(|slot| slot.put(&self.exchanges));
        Ending::Held { was_cached: false }
    }
}

/// The tools run again, and if any gives another result the replies are stale.
pub(super) struct Cached {
    exchanges: std::vec::IntoIter<Exchange>,
    is_stale: bool,
}

impl Cached {
    pub(super) fn new(exchanges: Vec<Exchange>) -> Self {
        Self { exchanges: exchanges.into_iter(), is_stale: false }
    }
}

impl Replies for Cached {
    fn next(&mut self, request: Request<'_>) -> Turn {
        let found = self.exchanges.next().filter(|(digest, _)| *digest == cache::digest(&request));
        self.is_stale |= found.is_none();
        found.map(|(_, reply)| reply).ok_or_else(exhausted)
    }

    fn end(&mut self, _: bool) -> Ending {
        Ending::Held { was_cached: !self.is_stale }
    }
}

pub(super) struct Recorded {
    transcript: Transcript,
    played: usize,
}

impl Recorded {
    pub(super) fn new(transcript: Transcript) -> Self {
        Self { transcript, played: 0 }
    }
}

impl Replies for Recorded {
    fn next(&mut self, _: Request<'_>) -> Turn {
        let turn = self.transcript.turns.get(self.played).and_then(|turn| Turn::deserialize(turn).ok());
        self.played += 1;
        turn.unwrap_or_else(|| Err(exhausted()))
    }

    fn end(&mut self, _: bool) -> Ending {
        let Transcript { turns, problem, withheld, .. } = &self.transcript;
        // A failure may have come from the clock, so it is taken as recorded. With no answer, nothing counts as read.
        if self.played > turns.len() && (problem.is_some() || *withheld) {
            return Ending::RanOut(problem.clone());
        }
        Ending::Held { was_cached: turns.iter().any(is_cached) }
    }
}

fn exhausted() -> ModelError {
    ModelError::Provider("the record holds no further answer".to_owned())
}

fn is_cached(turn: &Value) -> bool {
    turn["Ok"][CACHED] == true
}

/// A turn as a record keeps it.
pub(super) fn to_record(mut turn: Turn, was_cached: bool) -> Value {
    let clean = |text: &mut String| *text = Redacted::new(text).into_string();
    match &mut turn {
        Ok(reply) => {
            clean(&mut reply.text);
            reply.calls.iter_mut().flat_map(|call| [&mut call.id, &mut call.name, &mut call.arguments]).for_each(clean);
        }
        Err(ModelError::Provider(message) | ModelError::ContextTooLong(message)) => clean(message),
        Err(_) => {}
    }
    let mut recorded = json!(turn);
    if let Some(reply) = recorded.get_mut("Ok").filter(|_| was_cached) {
        reply[CACHED] = true.into();
    }
    recorded
}

/// The replies that a transcript holds.
pub(crate) fn recorded_replies(transcript: &Transcript) -> Vec<Reply> {
    transcript.turns.iter().filter_map(|turn| Turn::deserialize(turn).ok()?.ok()).collect()
}

/// The tokens of the turns that were paid for.
pub(crate) fn paid_usage(transcripts: &[Transcript]) -> Usage {
    let mut total = Usage::default();
    for turn in transcripts.iter().flat_map(|transcript| &transcript.turns).filter(|turn| !is_cached(turn)) {
        if let Ok(Ok(Reply { usage, .. }) | Err(ModelError::PromptTruncated { usage, .. })) = Turn::deserialize(turn) {
            total += usage;
        }
    }
    total
}
