//! One conversation about one batch.

use assize_change::redacted_path;
use assize_conversation::{ConversationResult, DroppedObjection, Failure, ModelClient, Task, clean_prose};
use assize_core::audit::BatchRecord;
use assize_core::text::estimate_tokens;
use assize_core::usage::CallRecord;
use assize_core::{Finding, Locale, Problem, Reason, Redacted, say};

use super::opinion::{Opinion, ReviewTask};
use crate::load::GateRules;
use crate::plan::{self, Plan};
use crate::prompt::{MIN_DIFF_BYTES, Part, diff_bytes_in, files_of, size_of};
use crate::scan::Scanners;

/// A batch that the provider finds too long is halved at most this many times.
const MAX_HALVINGS: usize = 5;

/// How one conversation ended. It may have both an opinion and problems: its findings then count, and its silence does not.
pub(crate) struct BatchResult<'a> {
    /// The index of its reading in the plan.
    pub(crate) reading: usize,
    pub(crate) parts: Vec<Part<'a>>,
    pub(crate) opinion: Option<Opinion>,
    pub(crate) problems: Vec<Problem>,
    /// Set if the model objected to the change, and its final answer drops the objection. It is among `problems` too.
    pub(crate) dropped_objection: Option<Problem>,
    /// The words of the replies whose objections, certain or not, the final answer drops.
    pub(crate) dropped_words: Option<Redacted>,
    pub(crate) offered_tools: Vec<String>,
    pub(crate) calls: Vec<CallRecord>,
    pub(crate) record: BatchRecord,
}

impl BatchResult<'_> {
    /// Whether the model has answered for all of the batch.
    pub(crate) fn is_answered(&self) -> bool {
        self.opinion.is_some() && self.problems.is_empty()
    }
}

pub(super) struct BatchAsker<'s, 'a> {
    pub(super) plan: &'s Plan<'a>,
    pub(super) client: &'s ModelClient<'s>,
    pub(super) scanners: &'a Scanners,
    pub(super) gate: &'s GateRules,
    pub(super) on_findings: &'s (dyn Fn(Vec<Finding>) + Sync),
}

/// The pack that a conversation was last opened with.
struct SentPack {
    id: String,
    tokens: u64,
}

impl<'a> BatchAsker<'_, 'a> {
    /// Asks about `parts` in a pack of at most `max_tokens`. If that is too long, asks about each half instead.
    pub(super) fn ask(&self, reading: usize, id: &str, parts: &[Part<'a>], max_tokens: u64) -> Vec<BatchResult<'a>> {
        let settings = self.plan.prompts.settings;
        let (conversation, pack) = self.converse(reading, id, parts, max_tokens);

        let is_too_long = conversation.failure.as_ref().is_some_and(Failure::is_too_long);
        let half_bytes = diff_bytes_in(pack.tokens / 2);
        let can_be_halved = half_bytes >= MIN_DIFF_BYTES && id.matches('.').count() < MAX_HALVINGS;
        // The halves start afresh, so an objection that was made before the split would be lost.
        if is_too_long && can_be_halved && conversation.dropped_objection.is_none() {
            settings.host.progress.log(&say!(settings.locale(), "log-split", batch = id));
            let mut results = Vec::new();
            for (number, half) in (1..).zip(plan::group(parts.to_vec(), half_bytes, 0)) {
                results.extend(self.ask(reading, &format!("{id}.{number}"), &half, pack.tokens / 2 + 1));
            }
            return results;
        }

        if let Some(opinion) = &conversation.answer {
            (self.on_findings)(opinion.placed.iter().map(|issue| issue.finding.clone()).collect());
        }
        vec![self.result(reading, id, parts, conversation, pack.id)]
    }

    fn converse(
        &self,
        reading: usize,
        id: &str,
        parts: &[Part<'a>],
        max_tokens: u64,
    ) -> (ConversationResult<Opinion>, SentPack) {
        let reading = &self.plan.readings[reading];
        let prompts = &self.plan.prompts;
        let workspace = &prompts.change.workspace;
        let task = ReviewTask { workspace, setup: &prompts.settings.setup, is_stopped: &|| self.is_stopped() };
        let settings = prompts.settings.conversation(&self.client.facts, workspace);

        let mut sent = SentPack { id: String::new(), tokens: estimate_tokens(size_of(parts)) };
        let conversation = self.client.ask(settings, &task, reading.offers_tools, |with_tools| {
            let without_tools;
            let template = if with_tools == reading.offers_tools {
                &reading.template
            } else {
                // The server refused tools. The model cannot ask for the optional scanners, so they run now.
                without_tools = self.plan.template_without_tools(&self.scanners.run_where(|_| true));
                &without_tools
            };
            let (prompt, pack) = prompts.prompt(template, id, parts, max_tokens).ok_or(Failure::NoRoom)?;
            sent = SentPack { id: pack.id, tokens: pack.estimated_tokens };
            Ok(prompt)
        });
        (conversation, sent)
    }

    /// Whether the scans so far rule a pass out.
    fn is_stopped(&self) -> bool {
        // Whether another conversation has run an optional scanner yet is chance, and a replay has to go the same way.
        let is_alone = self.plan.batches.len() == 1 && self.plan.readings.len() == 1;
        let runs = self.scanners.finished();
        runs.iter().any(|run| (is_alone || !run.is_optional) && self.gate.is_stopped_by(&run.outcome))
    }

    fn dropped_words(&self, conversation: &ConversationResult<Opinion>) -> Option<Redacted> {
        conversation.dropped_objection?;
        let prompts = &self.plan.prompts;
        let task =
            ReviewTask { workspace: &prompts.change.workspace, setup: &prompts.settings.setup, is_stopped: &|| false };
        let mut words = Vec::new();
        for reply in &conversation.replies {
            if task.dropped_objection(reply, conversation.answer.as_ref()).is_some() {
                words.push(reply.words().trim().to_owned());
            }
        }
        words.dedup();
        Some(clean_prose(&words.join("\n")))
    }

    fn result(
        &self,
        reading: usize,
        id: &str,
        parts: &[Part<'a>],
        conversation: ConversationResult<Opinion>,
        pack_id: String,
    ) -> BatchResult<'a> {
        let dropped_words = self.dropped_words(&conversation);
        let ConversationResult { answer, failure, dropped_objection, offered, effort, was_cached, .. } = conversation;
        let locale = self.plan.prompts.settings.locale();
        let failure = failure.map(|failure| failure.into_problem(locale));
        let of_dropping =
            if dropped_objection.is_some() { problem_of_dropping(failure.as_ref(), locale) } else { None };
        // If it is only unclear whether the model objected, the configuration may tolerate that.
        let is_certain = dropped_objection == Some(DroppedObjection::Objection);
        let dropped_objection = if is_certain { of_dropping.clone() } else { None };
        let problems: Vec<Problem> = failure.into_iter().chain(of_dropping).collect();

        let profile = self.plan.readings[reading].profile.map(|profile| profile.name.clone());
        let mut calls = effort.calls;
        for call in &mut calls {
            call.batch = Some(id.to_owned());
            call.profile.clone_from(&profile);
        }
        let record = BatchRecord {
            id: id.to_owned(),
            profile,
            pack: pack_id,
            files: files_of(parts).iter().map(|file| redacted_path(file.path())).collect(),
            outcome: problems.first().map_or("answered", |problem| problem.reason.as_str()).to_owned(),
            rounds: effort.rounds,
            cached: was_cached,
            spent_tokens: effort.spent_tokens,
            read_bytes: effort.read_bytes,
        };
        let parts = parts.to_vec();
        BatchResult {
            reading,
            parts,
            opinion: answer,
            problems,
            dropped_objection,
            dropped_words,
            offered_tools: offered,
            calls,
            record,
        }
    }
}

/// The problem of a conversation in which the model objected, or may have, and whose answer does not keep that.
///
/// Its reason is `model_parse_failure`, which stands for every answer that cannot be taken at its word.
fn problem_of_dropping(failure: Option<&Problem>, locale: Locale) -> Option<Problem> {
    match failure {
        // After a breach the record holds none of the model's words, so nothing may be derived from them.
        Some(problem) if problem.reason.limit().is_some() => None,
        Some(problem) if problem.reason == Reason::ModelParseFailure => Some(problem.clone()),
        _ => Some(Problem::new(Reason::ModelParseFailure, say!(locale, "answer-withdrawn"))),
    }
}
