//! The conversation loop: call the model, run the tools that it asks for, and repeat until it answers.
//!
//! The loop enforces four limits: rounds, tokens, bytes read by tools, and the time that one tool call may take.

use std::collections::BTreeSet;

use assize_core::text::clip;
use assize_core::usage::{CallRecord, CallStatus};
use assize_core::{Reason, Redacted, say};
use assize_model::{Completion, Message, ModelError, Reply, Request, Stop, ToolResult};

use crate::failure::Failure;
use crate::parsed_reply::{ParsedReply, is_only_thinking};
use crate::reply_source::ReplySource;
use crate::settings::ConversationSettings;
use crate::token_meter::TokenMeter;
use crate::tools::{CallLimits, CallResult, MAX_PAGE_BYTES, Toolbox};

/// A round's tool results may always take this many bytes. When a limit allows less, the next round is the last.
const MIN_ROUND_BYTES: u64 = 512;
/// The room that each result needs besides its lines: for its summary, and to say how to get the rest.
const FRAME_BYTES: usize = 256;
const MIN_PAGE_BYTES: usize = MIN_ROUND_BYTES as usize - FRAME_BYTES;
const LAST_ROUND_NOTICE: &str = "This is the last round, and no tool can be called. Answer now with what you have.";

/// The resources that a conversation used, for the record.
#[derive(Clone, Debug, Default)]
pub struct Effort {
    pub rounds: u32,
    pub spent_tokens: u64,
    pub read_bytes: u64,
    pub calls: Vec<CallRecord>,
    /// The files whose lines the tools showed to the model.
    pub paths: BTreeSet<String>,
}

/// One conversation with one model.
pub(crate) struct Conversation<'a> {
    settings: ConversationSettings<'a>,
    toolbox: &'a Toolbox,
    /// The most input tokens that the model accepts, if that is known.
    window: Option<u64>,
    source: &'a mut dyn ReplySource,
    system: Redacted,
    messages: Vec<Message>,
    meter: TokenMeter,
    /// The outcome of every call to the model, including failed calls.
    pub(crate) completions: Vec<Completion>,
    /// The parsed reply of every successful call.
    pub(crate) replies: Vec<ParsedReply>,
    pub(crate) effort: Effort,
}

impl<'a> Conversation<'a> {
    pub(crate) fn new(
        settings: ConversationSettings<'a>,
        toolbox: &'a Toolbox,
        window: Option<u64>,
        source: &'a mut dyn ReplySource,
        system: Redacted,
        question: Redacted,
    ) -> Self {
        Self {
            settings,
            toolbox,
            window,
            source,
            system,
            messages: vec![Message::User(question)],
            meter: TokenMeter::default(),
            completions: Vec::new(),
            replies: Vec::new(),
            effort: Effort::default(),
        }
    }

    /// Runs rounds until the model stops asking for tools, and returns its final reply.
    pub(crate) fn run(&mut self) -> Result<Reply, Failure> {
        // Once this is set, the model has been told that it must answer without calling more tools.
        let mut reached_limit = None;
        loop {
            let reply = self.run_round_retrying_if_empty(reached_limit.is_none())?;
            if !asks_for_tools(&reply) || self.toolbox.specs().is_empty() {
                return Ok(reply);
            }
            if let Some(limit) = reached_limit {
                self.refuse_late_calls(&reply);
                return Err(self.settings.limit_exceeded(limit));
            }
            self.run_tools(reply)?;
            if self.effort.rounds >= self.settings.limits.max_rounds.get() {
                return Err(self.settings.limit_exceeded(Reason::MaxRounds));
            }
            reached_limit = self.limit_that_forces_an_answer();
            if reached_limit.is_some() {
                self.messages.push(Message::User(Redacted::instructions(LAST_ROUND_NOTICE)));
            }
        }
    }

    /// Tells the model what is wrong with its answer, and returns the corrected reply. No tool may be called.
    pub(crate) fn request_repair(&mut self, unusable: &Reply, fault: &str) -> Result<Reply, Failure> {
        // The provider's raw message cannot be sent back if it has tool calls, which would need their results, or if it
        // was cut off, because it may then hold half a block.
        let can_resend_raw = unusable.calls.is_empty() && unusable.stop == Stop::Complete;
        let raw = if can_resend_raw { unusable.raw.clone() } else { None };
        self.messages.push(Message::Assistant(Reply { calls: Vec::new(), raw, ..unusable.clone() }));
        let request = format!(include_str!("../prompts/repair.md"), fault = fault);
        self.messages.push(Message::User(Redacted::instructions(&request)));
        self.run_round(false)
    }

    /// Describes the last reply as filtered, with the provider's reason if it gave one.
    pub(crate) fn describe_filtered_reply(&self) -> String {
        let refusal = self.completions.last().and_then(|completion| completion.refusal.as_ref());
        let reason = refusal.map(|words| format!(" ({words})")).unwrap_or_default();
        format!("the provider filtered or refused it{reason}")
    }

    /// Parses the replies that broke off and were requested again, because they may hold an objection.
    ///
    /// A discarded reply is left out if it adds nothing: a complete reply starts with the same text, and it calls no
    /// unknown tool.
    pub(crate) fn discarded_replies(&self) -> Vec<ParsedReply> {
        let without_spaces = |reply: &Reply| reply.text.split_whitespace().collect::<String>();
        let complete_replies = self.completions.iter().filter_map(|completion| completion.outcome.as_ref().ok());
        let complete_texts: Vec<String> = complete_replies.map(without_spaces).collect();
        let tool_names = self.toolbox.names();

        let mut parsed = Vec::new();
        for reply in self.completions.iter().flat_map(|completion| &completion.discarded) {
            let text = without_spaces(reply);
            let is_repeated = text.is_empty() || complete_texts.iter().any(|complete| complete.starts_with(&text));
            let calls_unknown_tool = reply.calls.iter().any(|call| !tool_names.contains(&call.name));
            if calls_unknown_tool || !is_repeated {
                parsed.push(ParsedReply::new(reply, &tool_names).unusable());
            }
        }
        parsed
    }

    /// Returns the limit, if any, that makes the next round the last one.
    fn limit_that_forces_an_answer(&self) -> Option<Reason> {
        if self.effort.rounds + 1 == self.settings.limits.max_rounds.get() {
            Some(Reason::MaxRounds)
        } else if self.max_result_bytes() < MIN_ROUND_BYTES {
            Some(Reason::MaxCostTokens)
        } else if self.read_bytes_left() < MIN_ROUND_BYTES {
            Some(Reason::MaxReadBytes)
        } else {
            None
        }
    }

    /// Runs a round, and repeats it once if the reply is empty. A repair request would take the model's tools away.
    fn run_round_retrying_if_empty(&mut self, may_call_tools: bool) -> Result<Reply, Failure> {
        let first = self.run_round(may_call_tools)?;
        if !is_empty(&first) {
            return Ok(first);
        }
        self.effort.rounds -= 1;
        let second = self.run_round(may_call_tools)?;
        if !is_empty(&second) {
            return Ok(second);
        }
        let fault = match second.stop {
            Stop::Complete => "it is empty".to_owned(),
            Stop::CutOff => {
                "it ended before its first word; raise ASSIZE_MAX_OUTPUT_TOKENS or lower ASSIZE_REASONING_EFFORT"
                    .to_owned()
            }
            Stop::Filtered => self.describe_filtered_reply(),
        };
        Err(Failure::Unusable(fault))
    }

    /// Calls the model once, and charges the call to the token budget.
    fn run_round(&mut self, may_call_tools: bool) -> Result<Reply, Failure> {
        let settings = self.settings;
        if self.meter.growth(self.next_prompt_tokens()) > self.tokens_left() {
            return Err(settings.limit_exceeded(Reason::MaxCostTokens));
        }
        let round = self.effort.rounds + 1;
        settings.host.progress.status(&say!(
            settings.locale,
            "waiting",
            speaker = settings.display_name,
            round = round
        ));

        let request = build_request(&self.system, &self.messages, self.toolbox, settings, may_call_tools);
        let prompt_tokens = request.estimated_tokens();
        let completion = self.source.complete(request, &|event| settings.show_progress(round, event));
        let outcome = completion.outcome.clone();
        self.completions.push(completion);
        let reply = outcome.map_err(Failure::Model)?;
        self.replies.push(ParsedReply::new(&reply, &self.toolbox.names()));

        self.effort.rounds += 1;
        let cost = self.meter.record_round(prompt_tokens, &reply);
        self.effort.spent_tokens = self.effort.spent_tokens.saturating_add(cost);
        if self.effort.spent_tokens > settings.limits.max_cost_tokens.get() {
            return Err(settings.limit_exceeded(Reason::MaxCostTokens));
        }
        Ok(reply)
    }

    /// Runs the tool calls of `reply`, and appends the reply and their results to the conversation.
    fn run_tools(&mut self, reply: Reply) -> Result<(), Failure> {
        let ConversationSettings { host, locale, limits, .. } = self.settings;
        host.progress.status(&say!(locale, "running-tools", count = reply.calls.len()));
        let room = self.max_result_bytes().min(self.read_bytes_left()).max(MIN_ROUND_BYTES);
        let mut results = self.toolbox.call(&reply.calls, self.call_limits(room, reply.calls.len()));
        CallResult::cut_round(&mut results, room, locale);
        self.record_calls(&reply, &results);
        for result in &mut results {
            self.effort.read_bytes += result.read_bytes;
            self.effort.paths.append(&mut result.output.paths);
        }

        if host.is_out_of_time() {
            return Err(Failure::Model(ModelError::Deadline));
        }
        if results.iter().any(|result| result.timed_out) {
            return Err(self.settings.limit_exceeded(Reason::ToolTimeout));
        }
        if self.effort.read_bytes > limits.max_read_bytes.get() {
            return Err(self.settings.limit_exceeded(Reason::MaxReadBytes));
        }
        if let Some(problem) = results.iter_mut().find_map(|result| result.problem.take()) {
            return Err(Failure::Problem(problem));
        }

        let for_model = reply.calls.iter().zip(results).map(|(call, result)| ToolResult {
            call: call.clone(),
            text: Redacted::new(&result.output.text),
            is_error: result.status != CallStatus::Executed,
        });
        let results_message = Message::ToolResults(for_model.collect());
        self.messages.push(Message::Assistant(reply));
        self.messages.push(results_message);
        Ok(())
    }

    /// Records as refused the tool calls that the model made in the last round.
    fn refuse_late_calls(&mut self, reply: &Reply) {
        let locale = self.settings.locale;
        let cause = say!(locale, "call-too-late");
        let results: Vec<CallResult> = reply.calls.iter().map(|_| CallResult::refused(locale, &cause)).collect();
        self.record_calls(reply, &results);
    }

    /// Adds each tool call to the log and to the record.
    fn record_calls(&mut self, reply: &Reply, results: &[CallResult]) {
        // Redacting comes before clipping, which could leave a secret too short to be recognised.
        let shorten = |text: &str, max_bytes| Redacted::new(&clip(&Redacted::new(text), max_bytes));
        for (call, result) in reply.calls.iter().zip(results) {
            let record = CallRecord {
                batch: None,
                profile: None,
                round: self.effort.rounds,
                tool: shorten(&call.name, 64),
                arguments: shorten(&call.arguments, 400),
                status: result.status,
                result: shorten(&result.output.summary, 400),
                duration_ms: result.duration.as_millis() as u64,
            };
            let call = format!("{}({}) {}: {}", record.tool, record.arguments, record.status, record.result);
            self.settings.host.progress.log(&say!(self.settings.locale, "log-call", round = record.round, call = call));
            self.effort.calls.push(record);
        }
    }

    /// Returns the limits for each of a round's tool calls. The calls share the `room` equally.
    fn call_limits(&self, room: u64, call_count: usize) -> CallLimits {
        let share = usize::try_from(room).unwrap_or(usize::MAX) / call_count.max(1);
        CallLimits {
            locale: self.settings.locale,
            max_bytes: share.saturating_sub(FRAME_BYTES).clamp(MIN_PAGE_BYTES, MAX_PAGE_BYTES),
            deadline: self.settings.host.deadline_in(self.settings.limits.per_tool_timeout_seconds.get()),
        }
    }

    fn max_result_bytes(&self) -> u64 {
        self.meter.max_result_bytes(self.next_prompt_tokens(), self.tokens_left(), self.window)
    }

    fn next_prompt_tokens(&self) -> u64 {
        build_request(&self.system, &self.messages, self.toolbox, self.settings, true).estimated_tokens()
    }

    fn read_bytes_left(&self) -> u64 {
        self.settings.limits.max_read_bytes.get().saturating_sub(self.effort.read_bytes)
    }

    fn tokens_left(&self) -> u64 {
        self.settings.limits.max_cost_tokens.get().saturating_sub(self.effort.spent_tokens)
    }
}

/// Tool calls count only in a reply that was neither cut off nor filtered.
fn asks_for_tools(reply: &Reply) -> bool {
    !reply.calls.is_empty() && reply.stop == Stop::Complete
}

fn is_empty(reply: &Reply) -> bool {
    is_only_thinking(&reply.text) && !asks_for_tools(reply)
}

/// This is not a method, so that the request can be passed to the conversation's mutably borrowed reply source.
fn build_request<'r>(
    system: &'r Redacted,
    messages: &'r [Message],
    toolbox: &'r Toolbox,
    settings: ConversationSettings<'_>,
    may_call_tools: bool,
) -> Request<'r> {
    let ConversationSettings { changed_lines, host, .. } = settings;
    Request { system, messages, tools: toolbox.specs(), may_call_tools, changed_lines, deadline: host.deadline }
}
