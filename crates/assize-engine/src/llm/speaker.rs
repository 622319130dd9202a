//! A model that can be asked: live with a cache in front of it, or played back from a record.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use assize_core::Redacted;
use assize_core::replay::{ModelFacts, Transcript};
use assize_model::{Ledger, Model, ModelError};

use super::budget::window;
use super::cache::Slot;
use super::conversation::{Conversation, Effort, Setting};
use super::failure::Failure;
use super::repair::{self, Lost, Task};
use super::replies::{self, Cached, Ending, Live, Recorded, Replies, Turn};
use super::said::Said;
use super::tools::Toolbox;

enum Origin<'a> {
    Model { model: &'a dyn Model, ledger: &'a Ledger, cache: Option<&'a Path> },
    Record(&'a [Transcript]),
}

pub(crate) struct Speaker<'a> {
    pub(crate) facts: ModelFacts,
    origin: Origin<'a>,
    transcripts: Mutex<Vec<Transcript>>,
}

/// How a conversation opens.
pub(crate) struct Opening {
    /// Its name in the record.
    pub(crate) id: String,
    pub(crate) toolbox: Toolbox,
    pub(crate) system: Redacted,
    pub(crate) question: Redacted,
}

/// How a conversation went. It may have both an answer and a failure, or neither.
pub(crate) struct Talk<A> {
    pub(crate) answer: Option<A>,
    pub(crate) failure: Option<Failure>,
    /// What the model held against the matter on the way, and the answer does not.
    pub(crate) lost: Option<Lost>,
    /// Every reply, in order.
    pub(crate) said: Vec<Said>,
    pub(crate) offered: Vec<String>,
    pub(crate) effort: Effort,
    pub(crate) was_cached: bool,
}

impl<A> Talk<A> {
    fn unheld(failure: Failure) -> Self {
        let (said, offered, effort) = Default::default();
        Self { answer: None, failure: Some(failure), lost: None, said, offered, effort, was_cached: false }
    }
}

impl<'a> Speaker<'a> {
    pub(crate) fn live(model: &'a dyn Model, ledger: &'a Ledger, cache: Option<&'a Path>) -> Self {
        let facts =
            ModelFacts { name: model.name().to_owned(), window: window(model), can_call_tools: model.can_call_tools() };
        let cache = cache.filter(|_| !model.is_scripted());
        Self { facts, origin: Origin::Model { model, ledger, cache }, transcripts: Mutex::default() }
    }

    pub(crate) fn recorded(facts: ModelFacts, transcripts: &'a [Transcript]) -> Self {
        Self { facts, origin: Origin::Record(transcripts), transcripts: Mutex::default() }
    }

    /// Holds a conversation. `open` is told whether to offer tools, and is asked again if the server refuses them.
    ///
    /// That happens only while the model has said nothing, so starting again can lose nothing.
    pub(crate) fn ask<T: Task>(
        &self,
        setting: Setting<'_>,
        task: &T,
        with_tools: bool,
        mut open: impl FnMut(bool) -> Result<Opening, Failure>,
    ) -> Talk<T::Answer> {
        let mut attempt =
            |with_tools| open(with_tools).map_or_else(Talk::unheld, |opening| self.talk(setting, task, &opening));
        let talk = attempt(with_tools && self.facts.can_call_tools);
        let is_refused = matches!(talk.failure, Some(Failure::Model(ModelError::ToolsUnsupported)));
        if is_refused && talk.said.is_empty() && !talk.offered.is_empty() { attempt(false) } else { talk }
    }

    /// Every conversation so far. With `withhold`, without anything that the model wrote.
    pub(crate) fn transcripts(&self, withhold: bool) -> Vec<Transcript> {
        let mut transcripts = self.kept().clone();
        transcripts.sort_by(|a, b| a.id.cmp(&b.id));
        for transcript in transcripts.iter_mut().filter(|_| withhold) {
            transcript.turns.retain(|turn| turn.get("Err").is_some());
            transcript.withheld = true;
        }
        transcripts
    }

    fn kept(&self) -> MutexGuard<'_, Vec<Transcript>> {
        self.transcripts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn talk<T: Task>(&self, setting: Setting<'_>, task: &T, opening: &Opening) -> Talk<T::Answer> {
        let hold = |replies: &mut dyn Replies| self.hold(setting, task, opening, replies);
        let (talk, turns) = match self.origin {
            Origin::Record(transcripts) => {
                let transcript = transcripts.iter().find(|transcript| transcript.id == opening.id);
                hold(&mut Recorded::new(transcript.cloned().unwrap_or_default()))
            }
            Origin::Model { model, ledger, cache } => {
                let slot =
                    cache.map(|cache| Slot::new(cache, &[&model.identity(), &opening.system, &opening.question]));
                let cached = slot.as_ref().and_then(Slot::get).map(|exchanges| hold(&mut Cached::new(exchanges)));
                let fresh = || hold(&mut Live { model, ledger, slot, exchanges: Vec::new() });
                cached.filter(|(talk, _)| talk.was_cached).unwrap_or_else(fresh)
            }
        };
        let problem = talk.failure.clone().map(|failure| failure.into_problem(setting.locale));
        let turns = turns.into_iter().map(|turn| replies::to_record(turn, talk.was_cached)).collect();
        self.kept().push(Transcript { id: opening.id.clone(), turns, problem, withheld: false });
        talk
    }

    fn hold<T: Task>(
        &self,
        setting: Setting<'_>,
        task: &T,
        opening: &Opening,
        replies: &mut dyn Replies,
    ) -> (Talk<T::Answer>, Vec<Turn>) {
        let mut conversation = Conversation::new(setting, &opening.toolbox, self.facts.window, replies);
        conversation.begin(opening.system.clone(), opening.question.clone());
        let (answer, mut failure) = repair::answer(&mut conversation, task);
        let Conversation { turns, said, effort, .. } = conversation;

        let lost = repair::lost(task, &said, answer.as_ref());
        let is_sound = answer.as_ref().is_some_and(|answer| task.flaw(answer).is_none());
        let mut was_cached = false;
        match replies.end(is_sound && failure.is_none() && lost.is_none()) {
            Ending::Held { was_cached: cached } => was_cached = cached,
            Ending::RanOut(problem) => failure = problem.map(Failure::Problem),
        }
        (Talk { answer, failure, lost, said, offered: opening.toolbox.names(), effort, was_cached }, turns)
    }
}
