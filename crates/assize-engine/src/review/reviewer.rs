//! The model of a review: asked live, answered from the cache, or played back from a record.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use assize_core::Redacted;
use assize_core::replay::{ModelFacts, Transcript};
use assize_model::{Ledger, Model, ModelError, Reply, Request};

use super::Case;
use crate::cache::{self, Exchange, Slot};
use crate::deliberation::{self, Ask, Conversation, Halt, Minutes, Terms};
use crate::tools::Toolbox;

type Turn = Result<Reply, ModelError>;

enum Voice<'a> {
    Live { model: &'a dyn Model, ledger: &'a Ledger, cache: Option<&'a Path> },
    Recorded(&'a [Transcript]),
}

pub(super) struct Reviewer<'a> {
    pub(super) facts: ModelFacts,
    voice: Voice<'a>,
    transcripts: Mutex<Vec<Transcript>>,
}

/// How a conversation opens.
pub(super) struct Opening<'a> {
    /// Its name in the record.
    pub(super) id: String,
    pub(super) toolbox: &'a Toolbox,
    pub(super) system: Redacted,
    pub(super) question: Redacted,
}

/// What a conversation is held for.
pub(super) trait Purpose: Default {
    /// Whether the answer may be cached.
    fn is_conclusive(&self) -> bool;
}

pub(super) struct Talk<T> {
    pub(super) result: Result<T, Halt>,
    pub(super) minutes: Minutes,
    pub(super) was_cached: bool,
}

fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn facts_of(model: &dyn Model) -> ModelFacts {
    ModelFacts {
        name: model.name().to_owned(),
        window: deliberation::window(model),
        can_call_tools: model.can_call_tools(),
    }
}

impl<'a> Reviewer<'a> {
    pub(super) fn live(model: &'a dyn Model, ledger: &'a Ledger, cache: Option<&'a Path>) -> Self {
        let cache = cache.filter(|_| !model.is_scripted());
        Self { facts: facts_of(model), voice: Voice::Live { model, ledger, cache }, transcripts: Mutex::default() }
    }

    pub(super) fn recorded(facts: ModelFacts, transcripts: &'a [Transcript]) -> Self {
        Self { facts, voice: Voice::Recorded(transcripts), transcripts: Mutex::default() }
    }

    /// Every conversation so far. With `withhold`, without anything that the model wrote.
    pub(super) fn transcripts(&self, withhold: bool) -> Vec<Transcript> {
        let mut transcripts = locked(&self.transcripts).clone();
        transcripts.sort_by(|a, b| a.id.cmp(&b.id));
        for transcript in transcripts.iter_mut().filter(|_| withhold) {
            transcript.turns.retain(|turn| turn.get("Err").is_some());
            transcript.withheld = true;
        }
        transcripts
    }

    pub(super) fn talk<T: Purpose>(
        &self,
        case: &Case<'_>,
        opening: &Opening<'_>,
        hold: impl Fn(&mut Conversation<'_>) -> Result<T, Halt>,
    ) -> Talk<T> {
        let attempt = |ask: Ask<'_>| {
            let heard: Mutex<Vec<(String, Turn)>> = Mutex::default();
            let terms = Terms {
                host: case.host,
                locale: case.config.review.language,
                limits: &case.config.deliberation,
                toolbox: opening.toolbox,
                ask: &|request| {
                    let turn = ask(request);
                    locked(&heard).push((cache::digest(&request), turn.clone()));
                    turn
                },
                speaker: &self.facts.name,
                window: self.facts.window,
                changed_lines: case.changed_lines,
            };
            let mut conversation = Conversation::new(terms, opening.system.clone(), opening.question.clone());
            let talk = Talk { result: hold(&mut conversation), minutes: conversation.minutes, was_cached: false };
            (talk, std::mem::take(&mut *locked(&heard)))
        };
        let exhausted = || Err(ModelError::Provider("the record holds no further answer".to_owned()));

        let (talk, heard) = match self.voice {
            Voice::Recorded(transcripts) => {
                let recorded =
                    transcripts.iter().find(|transcript| transcript.id == opening.id).cloned().unwrap_or_default();
                let silent = |result| Talk { result, minutes: Minutes::default(), was_cached: false };
                // A failure may have come from the clock or the network, so it is taken as recorded. It cannot make a pass.
                match recorded {
                    Transcript { problem: Some(problem), .. } => return silent(Err(Halt::Problem(problem))),
                    Transcript { withheld: true, turns, .. }
                        if turns.is_empty() && transcripts.iter().any(is_breach) =>
                    {
                        return silent(Ok(T::default()));
                    }
                    Transcript { turns, .. } => {
                        let turns = Mutex::new(turns.into_iter());
                        attempt(&|_| {
                            locked(&turns)
                                .next()
                                .and_then(|turn| serde_json::from_value(turn).ok())
                                .unwrap_or_else(exhausted)
                        })
                    }
                }
            }
            Voice::Live { model, ledger, cache } => {
                let slot =
                    cache.map(|cache| Slot::new(cache, &[&model.identity(), &opening.system, &opening.question]));
                let from_cache = slot.as_ref().and_then(Slot::get).and_then(|exchanges| {
                    // The tools run again, and if any gives another result the model is asked afresh.
                    let (exchanges, missed) = (Mutex::new(exchanges.into_iter()), AtomicBool::new(false));
                    let (talk, heard) = attempt(&|request: Request<'_>| match locked(&exchanges).next() {
                        Some((digest, reply)) if digest == cache::digest(&request) => Ok(reply),
                        _ => {
                            missed.store(true, Ordering::Relaxed);
                            exhausted()
                        }
                    });
                    (!missed.into_inner()).then_some((Talk { was_cached: true, ..talk }, heard))
                });
                from_cache.unwrap_or_else(|| {
                    let (talk, heard) = attempt(&|request| ledger.complete(model, request));
                    let exchanges: Option<Vec<Exchange>> =
                        heard.iter().map(|(digest, turn)| Some((digest.clone(), turn.clone().ok()?))).collect();
                    if let (Some(slot), Some(exchanges), true) =
                        (slot, exchanges, talk.result.as_ref().is_ok_and(T::is_conclusive))
                    {
                        slot.put(&exchanges);
                    }
                    (talk, heard)
                })
            }
        };
        let problem = match &talk.result {
            // These two are not the end: the review goes on another way, and a replay has to follow it there.
            Ok(_) | Err(Halt::Model(ModelError::ToolsUnsupported | ModelError::ContextTooLong(_))) => None,
            Err(halt) => Some(halt.clone().into_problem(case.config.review.language)),
        };
        let turns = heard.into_iter().map(|(_, turn)| serde_json::json!(redacted(turn))).collect();
        locked(&self.transcripts).push(Transcript { id: opening.id.clone(), turns, problem, withheld: false });
        talk
    }
}

fn is_breach(transcript: &Transcript) -> bool {
    transcript.problem.as_ref().is_some_and(|problem| problem.reason.limit().is_some())
}

fn redacted(turn: Turn) -> Turn {
    let clean = |text: &mut String| *text = Redacted::new(text).into_string();
    let mut reply = turn.map_err(|mut error| {
        if let ModelError::Provider(message) | ModelError::ContextTooLong(message) = &mut error {
            clean(message);
        }
        error
    })?;
    clean(&mut reply.text);
    reply.calls.iter_mut().flat_map(|call| [&mut call.id, &mut call.name, &mut call.arguments]).for_each(clean);
    Ok(reply)
}
