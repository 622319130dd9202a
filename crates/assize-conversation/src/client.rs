//! The entry point for asking a model: a live one with a cache and fallbacks, or one that is replayed from a record.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use assize_core::replay::{ModelFacts, Transcript};
use assize_core::{Redacted, say};
use assize_host::Host;
use assize_model::{Completion, Ledger, Model, ModelError};

use crate::budget::input_window;
use crate::cache::CacheEntry;
use crate::conversation::{Conversation, Effort};
use crate::failure::Failure;
use crate::instructions::without_day;
use crate::parsed_reply::ParsedReply;
use crate::reply_source::{CachedReplies, LiveReplies, RecordedReplies, ReplySource, SourceEnding};
use crate::settings::ConversationSettings;
use crate::task::{DroppedObjection, Task, worst_dropped_objection};
use crate::tools::Toolbox;
use crate::{repair, transcript};

enum Backend<'a> {
    Live { model: &'a dyn Model, ledger: &'a Ledger, cache_dir: Option<&'a Path> },
    Recorded(&'a [Transcript]),
}

/// Asks one model any number of questions, from any thread, and keeps a transcript of each conversation.
pub struct ModelClient<'a> {
    pub facts: ModelFacts,
    backend: Backend<'a>,
    transcripts: Mutex<Vec<Transcript>>,
    /// The fallbacks that were used, keyed by their index in the configured list.
    used_fallbacks: Mutex<BTreeMap<usize, UsedFallback>>,
}

/// A fallback model that was asked because a provider failed.
#[derive(Clone)]
pub struct UsedFallback {
    pub model: String,
    /// A sentence for the report that says that the fallback was used, and why.
    pub note: String,
}

/// Everything that a conversation starts with.
pub struct FirstPrompt {
    /// The id of the conversation's transcript in the record.
    pub id: String,
    pub toolbox: Toolbox,
    pub system: Redacted,
    pub question: Redacted,
}

/// The outcome of a conversation. It may have both an answer and a failure, or neither.
pub struct ConversationResult<A> {
    pub answer: Option<A>,
    pub failure: Option<Failure>,
    /// Set if the model objected during the conversation, or may have, and the answer leaves that out.
    pub dropped_objection: Option<DroppedObjection>,
    /// Every reply, including replies that broke off and replies of a model whose provider then failed.
    pub replies: Vec<ParsedReply>,
    /// The names of the tools that the model was offered.
    pub offered: Vec<String>,
    pub effort: Effort,
    pub was_cached: bool,
}

impl<A> ConversationResult<A> {
    /// Builds the result of a conversation that failed before the model was called.
    fn not_started(failure: Failure) -> Self {
        Self {
            answer: None,
            failure: Some(failure),
            dropped_objection: None,
            replies: Vec::new(),
            offered: Vec::new(),
            effort: Effort::default(),
            was_cached: false,
        }
    }

    /// Returns the failure if it is a provider outage after which a fallback model may start over.
    fn outage(&self, host: &Host) -> Option<&Failure> {
        // A fallback must never overrule an answer or an objection.
        if self.answer.is_some() || self.dropped_objection.is_some() {
            return None;
        }
        let failure = self.failure.as_ref()?;
        match failure {
            Failure::Model(ModelError::Provider(_)) => Some(failure),
            // There is time left, but less than the wait that the provider asked for.
            Failure::Model(ModelError::Deadline) if !host.is_out_of_time() => Some(failure),
            _ => None,
        }
    }

    /// Whether the server rejected the request because it offered tools, before the model had said anything.
    fn tools_were_rejected(&self) -> bool {
        matches!(self.failure, Some(Failure::Model(ModelError::ToolsUnsupported)))
            && self.replies.is_empty()
            && !self.offered.is_empty()
    }

    /// Adds the replies and tool calls of the conversation that failed before this one.
    fn prepend(&mut self, failed: Self, task: &impl Task<Answer = A>) {
        // What the failed model said still counts, such as a confirmed finding or a low score.
        self.dropped_objection =
            self.dropped_objection.max(worst_dropped_objection(task, &failed.replies, self.answer.as_ref()));
        self.replies.splice(..0, failed.replies);
        self.effort.rounds += failed.effort.rounds;
        self.effort.calls.splice(..0, failed.effort.calls);
    }
}

impl<'a> ModelClient<'a> {
    /// Creates a client that calls `model` and charges `ledger`. A scripted model is never cached.
    pub fn live(model: &'a dyn Model, ledger: &'a Ledger, cache_dir: Option<&'a Path>) -> Self {
        let facts = ModelFacts {
            name: model.name().to_owned(),
            window: input_window(model),
            can_call_tools: model.can_call_tools(),
        };
        let cache_dir = if model.is_scripted() { None } else { cache_dir };
        Self::new(facts, Backend::Live { model, ledger, cache_dir })
    }

    /// Creates a client that replays `transcripts` and calls no model.
    pub fn recorded(facts: ModelFacts, transcripts: &'a [Transcript]) -> Self {
        Self::new(facts, Backend::Recorded(transcripts))
    }

    fn new(facts: ModelFacts, backend: Backend<'a>) -> Self {
        Self { facts, backend, transcripts: Mutex::default(), used_fallbacks: Mutex::default() }
    }

    /// Runs a conversation. While providers fail, it starts over with each fallback model in turn.
    ///
    /// `build_prompt` is called for every start. Its argument says whether the prompt should offer tools.
    pub fn ask<T: Task>(
        &self,
        settings: ConversationSettings<'_>,
        task: &T,
        with_tools: bool,
        mut build_prompt: impl FnMut(bool) -> Result<FirstPrompt, Failure>,
    ) -> ConversationResult<T::Answer> {
        let with_tools = with_tools && self.facts.can_call_tools;
        let (mut result, id) = self.ask_one_model(settings, task, with_tools, &mut build_prompt, None);
        for index in 0.. {
            let Some(outage) = result.outage(settings.host) else { break };
            let Some(model) = self.fallback_name(index, &id) else { break };
            let cause = outage.clone().into_problem(settings.locale).detail;
            let note = say!(settings.locale, "fallback-asked", model = model, cause = cause.as_str());
            lock(&self.used_fallbacks).entry(index).or_insert(UsedFallback { model: model.to_owned(), note });

            let settings = ConversationSettings { display_name: model, ..settings };
            let (mut next, _) = self.ask_one_model(settings, task, with_tools, &mut build_prompt, Some(index));
            next.prepend(result, task);
            result = next;
        }
        result
    }

    /// Returns the fallbacks that have been used so far, in their configured order.
    pub fn used_fallbacks(&self) -> Vec<UsedFallback> {
        lock(&self.used_fallbacks).values().cloned().collect()
    }

    /// Returns the transcripts so far, sorted by id. With `withhold`, they keep errors but nothing that a model wrote.
    pub fn transcripts(&self, withhold: bool) -> Vec<Transcript> {
        let mut transcripts = lock(&self.transcripts).clone();
        transcripts.sort_by(|a, b| a.id.cmp(&b.id));
        if withhold {
            for transcript in &mut transcripts {
                transcript.turns.retain(|turn| turn.get("Err").is_some());
                transcript.withheld = true;
            }
        }
        transcripts
    }

    /// Asks the main model, or the fallback at index `fallback`. Returns the result and the id of the first prompt.
    ///
    /// If the server rejects tools, the conversation starts over without them. The model has said nothing by then, so
    /// no objection can be lost.
    fn ask_one_model<T: Task>(
        &self,
        settings: ConversationSettings<'_>,
        task: &T,
        with_tools: bool,
        build_prompt: &mut impl FnMut(bool) -> Result<FirstPrompt, Failure>,
        fallback: Option<usize>,
    ) -> (ConversationResult<T::Answer>, String) {
        let prompt = match build_prompt(with_tools) {
            Ok(prompt) => prompt,
            Err(failure) => return (ConversationResult::not_started(failure), String::new()),
        };
        let result = self.run_and_record(settings, task, &prompt, fallback);
        if !result.tools_were_rejected() {
            return (result, prompt.id);
        }
        let mut plain_prompt = match build_prompt(false) {
            Ok(plain_prompt) => plain_prompt,
            Err(failure) => return (ConversationResult::not_started(failure), prompt.id),
        };
        if plain_prompt.id == prompt.id {
            plain_prompt.id.push_str(" without tools");
        }
        (self.run_and_record(settings, task, &plain_prompt, fallback), prompt.id)
    }

    /// Returns the name of the fallback model at `index`, if there is one.
    ///
    /// In a replay, the name comes from the id of the transcript that the fallback left for the conversation `id`.
    fn fallback_name(&self, index: usize, id: &str) -> Option<&'a str> {
        match self.backend {
            Backend::Live { model, .. } => Some(model.fallbacks().get(index)?.name()),
            Backend::Recorded(transcripts) => {
                let prefix = fallback_transcript_id(id, index, "");
                transcripts.iter().find_map(|transcript| transcript.id.strip_prefix(&prefix))
            }
        }
    }

    /// Runs one conversation against the record, the cache or the model, and keeps its transcript.
    fn run_and_record<T: Task>(
        &self,
        settings: ConversationSettings<'_>,
        task: &T,
        prompt: &FirstPrompt,
        fallback: Option<usize>,
    ) -> ConversationResult<T::Answer> {
        let id = match fallback {
            Some(index) => fallback_transcript_id(&prompt.id, index, settings.display_name),
            None => prompt.id.clone(),
        };
        let run = |source: &mut dyn ReplySource| self.run_conversation(settings, task, prompt, source);
        let (result, completions) = match self.backend {
            Backend::Recorded(transcripts) => {
                let transcript = transcripts.iter().find(|transcript| transcript.id == id);
                run(&mut RecordedReplies::new(transcript.cloned().unwrap_or_default()))
            }
            Backend::Live { model, ledger, cache_dir } => {
                let model = fallback.map_or(model, |index| model.fallbacks()[index].as_ref());
                let cache_entry = cache_dir.map(|dir| {
                    CacheEntry::new(dir, &[&model.identity(), &without_day(&prompt.system), &prompt.question])
                });
                let exchanges = cache_entry.as_ref().and_then(CacheEntry::load);
                match exchanges.map(|exchanges| run(&mut CachedReplies::new(exchanges))) {
                    Some((result, completions)) if result.was_cached => (result, completions),
                    _ => run(&mut LiveReplies::new(model, ledger, cache_entry)),
                }
            }
        };
        let problem = result.failure.clone().map(|failure| failure.into_problem(settings.locale));
        let turns = completions.into_iter().flat_map(|call| transcript::entries(call, result.was_cached)).collect();
        lock(&self.transcripts).push(Transcript { id, turns, problem, withheld: false });
        result
    }

    /// Runs one conversation against `source`. Returns its result and the outcome of each call to the model.
    fn run_conversation<T: Task>(
        &self,
        settings: ConversationSettings<'_>,
        task: &T,
        prompt: &FirstPrompt,
        source: &mut dyn ReplySource,
    ) -> (ConversationResult<T::Answer>, Vec<Completion>) {
        let FirstPrompt { toolbox, system, question, .. } = prompt;
        let mut conversation =
            Conversation::new(settings, toolbox, self.facts.window, source, system.clone(), question.clone());
        let (answer, failure) = match repair::get_answer(&mut conversation, task) {
            Ok(answer) => (Some(answer), None),
            Err(failure) => (None, Some(failure)),
        };
        let discarded = conversation.discarded_replies();
        let Conversation { completions, mut replies, effort, .. } = conversation;
        replies.extend(discarded);

        let dropped_objection = worst_dropped_objection(task, &replies, answer.as_ref());
        let is_flawless = answer.as_ref().is_some_and(|answer| task.flaw(answer).is_none());
        let mut result = ConversationResult {
            answer,
            failure,
            dropped_objection,
            replies,
            offered: toolbox.names(),
            effort,
            was_cached: false,
        };
        match source.finish(is_flawless && dropped_objection.is_none()) {
            SourceEnding::Finished { was_cached } => result.was_cached = was_cached,
            SourceEnding::RecordExhausted(problem) => result.failure = problem.map(Failure::Problem),
        }
        (result, completions)
    }
}

fn fallback_transcript_id(id: &str, index: usize, model: &str) -> String {
    format!("{id} by fallback {}: {model}", index + 1)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
