//! A model that can be asked: live with a cache in front and fallbacks behind it, or played back from a record.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use assize_core::replay::{ModelFacts, Transcript};
use assize_core::{Redacted, say};
use assize_host::Host;
use assize_model::{Completion, Ledger, Model, ModelError};

use crate::budget::window;
use crate::cache::Slot;
use crate::conversation::{Conversation, ConversationSettings, Effort};
use crate::failure::Failure;
use crate::parsed_reply::ParsedReply;
use crate::repair::{self, Lost, Task};
use crate::replies::{Cached, Ending, Live, Recorded, Replies};
use crate::tools::Toolbox;
use crate::transcript;

enum Origin<'a> {
    Model { model: &'a dyn Model, ledger: &'a Ledger, cache: Option<&'a Path> },
    Record(&'a [Transcript]),
}

pub struct ModelClient<'a> {
    pub facts: ModelFacts,
    origin: Origin<'a>,
    transcripts: Mutex<Vec<Transcript>>,
    /// By the place of each fallback that was asked.
    used_fallbacks: Mutex<BTreeMap<usize, UsedFallback>>,
}

/// A fallback that was asked.
#[derive(Clone)]
pub struct UsedFallback {
    pub model: String,
    /// Tells a reader so, and why.
    pub note: String,
}

/// How a conversation opens.
pub struct FirstPrompt {
    /// Its name in the record.
    pub id: String,
    pub toolbox: Toolbox,
    pub system: Redacted,
    pub question: Redacted,
}

/// How a conversation went. It may have both an answer and a failure, or neither.
pub struct ConversationResult<A> {
    pub answer: Option<A>,
    pub failure: Option<Failure>,
    /// What the model held against the matter on the way, and the answer does not.
    pub lost: Option<Lost>,
    /// Every reply: also those that broke off, and those of a model whose provider then failed.
    pub said: Vec<ParsedReply>,
    pub offered: Vec<String>,
    pub effort: Effort,
    pub was_cached: bool,
}

impl<A> ConversationResult<A> {
    fn unheld(failure: Failure) -> Self {
        let (said, offered, effort) = Default::default();
        Self { answer: None, failure: Some(failure), lost: None, said, offered, effort, was_cached: false }
    }

    /// Only then may another model start afresh: it must never overrule an objection.
    fn is_outage(&self, host: &Host) -> bool {
        let has_failed = match &self.failure {
            Some(Failure::Model(ModelError::Provider(_))) => true,
            // The provider asked for a longer wait than there is time.
            Some(Failure::Model(ModelError::Deadline)) => !host.is_out_of_time(),
            _ => false,
        };
        has_failed && self.answer.is_none() && self.lost.is_none()
    }
}

impl<'a> ModelClient<'a> {
    pub fn live(model: &'a dyn Model, ledger: &'a Ledger, cache: Option<&'a Path>) -> Self {
        let facts =
            ModelFacts { name: model.name().to_owned(), window: window(model), can_call_tools: model.can_call_tools() };
        let cache = cache.filter(|_| !model.is_scripted());
        Self::new(facts, Origin::Model { model, ledger, cache })
    }

    pub fn recorded(facts: ModelFacts, transcripts: &'a [Transcript]) -> Self {
        Self::new(facts, Origin::Record(transcripts))
    }

    fn new(facts: ModelFacts, origin: Origin<'a>) -> Self {
        Self { facts, origin, transcripts: Mutex::default(), used_fallbacks: Mutex::default() }
    }

    /// Holds a conversation, and holds it afresh with each fallback for as long as a provider fails.
    ///
    /// `open` is told whether to offer tools.
    pub fn ask<T: Task>(
        &self,
        setting: ConversationSettings<'_>,
        task: &T,
        with_tools: bool,
        mut open: impl FnMut(bool) -> Result<FirstPrompt, Failure>,
    ) -> ConversationResult<T::Answer> {
        let with_tools = with_tools && self.facts.can_call_tools;
        let (mut talk, id) = self.ask_one(setting, task, with_tools, &mut open, None);
        for place in 0.. {
            let Some(failure) = talk.failure.clone().filter(|_| talk.is_outage(setting.host)) else { break };
            let Some(model) = self.fallback_name(place, &id) else { break };
            let cause = failure.into_problem(setting.locale).detail;
            let note = say!(setting.locale, "fallback-asked", model = model, cause = cause.as_str());
            lock(&self.used_fallbacks).entry(place).or_insert(UsedFallback { model: model.to_owned(), note });

            let setting = ConversationSettings { speaker: model, ..setting };
            let (mut next, _) = self.ask_one(setting, task, with_tools, &mut open, Some(place));
            // What was said before the failure still binds: a confirmation, or a low vote.
            next.lost = next.lost.max(repair::lost(task, &talk.said, next.answer.as_ref()));
            next.said.splice(..0, talk.said);
            next.effort.rounds += talk.effort.rounds;
            next.effort.calls.splice(..0, talk.effort.calls);
            talk = next;
        }
        talk
    }

    /// One model's conversation, and the id that it opened with. It starts again if the server refuses tools.
    ///
    /// That happens only while the model has said nothing, so starting again can lose nothing.
    fn ask_one<T: Task>(
        &self,
        setting: ConversationSettings<'_>,
        task: &T,
        with_tools: bool,
        open: &mut impl FnMut(bool) -> Result<FirstPrompt, Failure>,
        fallback: Option<usize>,
    ) -> (ConversationResult<T::Answer>, String) {
        let first = match open(with_tools) {
            Ok(opening) => opening,
            Err(failure) => return (ConversationResult::unheld(failure), String::new()),
        };
        let talk = self.talk(setting, task, &first, fallback);
        let is_refused = matches!(talk.failure, Some(Failure::Model(ModelError::ToolsUnsupported)));
        if !is_refused || !talk.said.is_empty() || talk.offered.is_empty() {
            return (talk, first.id);
        }
        let again = open(false).map_or_else(ConversationResult::unheld, |mut second| {
            second.id.extend((second.id == first.id).then_some(" without tools"));
            self.talk(setting, task, &second, fallback)
        });
        (again, first.id)
    }

    /// A record knows a fallback by the transcript that it left for the conversation `id`.
    fn fallback_name(&self, place: usize, id: &str) -> Option<&'a str> {
        match self.origin {
            Origin::Model { model, .. } => Some(model.fallbacks().get(place)?.name()),
            Origin::Record(transcripts) => {
                let start = fallback_id(id, place, "");
                transcripts.iter().find_map(|transcript| transcript.id.strip_prefix(&start))
            }
        }
    }

    /// The fallbacks that have been asked so far, in the operator's order.
    pub fn used_fallbacks(&self) -> Vec<UsedFallback> {
        lock(&self.used_fallbacks).values().cloned().collect()
    }

    /// Every conversation so far. With `withhold`, without anything that the model wrote.
    pub fn transcripts(&self, withhold: bool) -> Vec<Transcript> {
        let mut transcripts = lock(&self.transcripts).clone();
        transcripts.sort_by(|a, b| a.id.cmp(&b.id));
        for transcript in transcripts.iter_mut().filter(|_| withhold) {
            transcript.turns.retain(|turn| turn.get("Err").is_some());
            transcript.withheld = true;
        }
        transcripts
    }

    fn talk<T: Task>(
        &self,
        setting: ConversationSettings<'_>,
        task: &T,
        opening: &FirstPrompt,
        fallback: Option<usize>,
    ) -> ConversationResult<T::Answer> {
        let id = fallback.map_or_else(|| opening.id.clone(), |place| fallback_id(&opening.id, place, setting.speaker));
        let hold = |replies: &mut dyn Replies| self.hold(setting, task, opening, replies);
        let (talk, turns) = match self.origin {
            Origin::Record(transcripts) => {
                let transcript = transcripts.iter().find(|transcript| transcript.id == id);
                hold(&mut Recorded::new(transcript.cloned().unwrap_or_default()))
            }
            Origin::Model { model, ledger, cache } => {
                let model = fallback.map_or(model, |place| model.fallbacks()[place].as_ref());
                let slot =
                    cache.map(|cache| Slot::new(cache, &[&model.identity(), &opening.system, &opening.question]));
                let cached = slot.as_ref().and_then(Slot::get).map(|exchanges| hold(&mut Cached::new(exchanges)));
                let fresh = || hold(&mut Live { model, ledger, slot, exchanges: Vec::new() });
                cached.filter(|(talk, _)| talk.was_cached).unwrap_or_else(fresh)
            }
        };
        let problem = talk.failure.clone().map(|failure| failure.into_problem(setting.locale));
        let turns = turns.into_iter().flat_map(|turn| transcript::entries(turn, talk.was_cached)).collect();
        lock(&self.transcripts).push(Transcript { id, turns, problem, withheld: false });
        talk
    }

    fn hold<T: Task>(
        &self,
        setting: ConversationSettings<'_>,
        task: &T,
        opening: &FirstPrompt,
        replies: &mut dyn Replies,
    ) -> (ConversationResult<T::Answer>, Vec<Completion>) {
        let mut conversation = Conversation::new(setting, &opening.toolbox, self.facts.window, replies);
        conversation.begin(opening.system.clone(), opening.question.clone());
        let (answer, mut failure) = repair::answer(&mut conversation, task);
        let broken_off = conversation.broken_off();
        let Conversation { turns, mut said, effort, .. } = conversation;
        said.extend(broken_off);

        let lost = repair::lost(task, &said, answer.as_ref());
        let is_sound = answer.as_ref().is_some_and(|answer| task.flaw(answer).is_none());
        let mut was_cached = false;
        match replies.end(is_sound && failure.is_none() && lost.is_none()) {
            Ending::Held { was_cached: cached } => was_cached = cached,
            Ending::RanOut(problem) => failure = problem.map(Failure::Problem),
        }
        (
            ConversationResult { answer, failure, lost, said, offered: opening.toolbox.names(), effort, was_cached },
            turns,
        )
    }
}

fn fallback_id(id: &str, place: usize, model: &str) -> String {
    format!("{id} by fallback {}: {model}", place + 1)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
