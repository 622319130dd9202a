//! A conversation with a model under the four limits. Reviews and councils share it.

use std::collections::BTreeSet;

use assize_config::Limits;
use assize_core::audit::{CallRecord, CallStatus};
use assize_core::text::{clip, estimate_tokens};
use assize_core::{Locale, Problem, Reason, Redacted, say};
use assize_host::Host;
use assize_model::{Completion, Event, Message, ModelError, Reply, Request, Stop, ToolResult};

use crate::failure::Failure;
use crate::parsed_reply::{ParsedReply, is_only_thinking};
use crate::replies::Replies;
use crate::tools::{Allowance, Called, PAGE_BYTES, Toolbox};

/// What an answer is expected to take when deciding whether one more round of tools can be paid for.
const ANSWER_TOKENS: u64 = 1500;
const MIN_PAGE_BYTES: usize = 512;
const LAST_ROUND: &str = "This is the last round, and no tool can be called. Answer now with what you have.";
/// The progress line changes after this many pieces of a reply.
const PIECES_PER_STATUS: u64 = 16;

/// What a conversation runs under.
#[derive(Clone, Copy)]
pub struct ConversationSettings<'a> {
    pub host: &'a Host,
    pub locale: Locale,
    pub limits: &'a Limits,
    /// Who is asked, for the progress line.
    pub speaker: &'a str,
    pub changed_lines: usize,
}

impl ConversationSettings<'_> {
    fn report(&self, round: u32, event: Event<'_>) {
        let Self { host, locale, speaker, .. } = *self;
        match event {
            Event::Receiving { pieces } if pieces % PIECES_PER_STATUS == 1 => {
                host.progress.status(&say!(locale, "receiving", speaker = speaker, round = round, pieces = pieces));
            }
            Event::Retrying { cause, wait } => {
                let seconds = format!("{:.1}", wait.as_secs_f64());
                host.progress.log(&say!(locale, "log-retry", cause = cause, seconds = seconds));
            }
            _ => {}
        }
    }
}

/// What a conversation took, for the record.
#[derive(Clone, Debug, Default)]
pub struct Effort {
    pub rounds: u32,
    pub spent_tokens: u64,
    pub read_bytes: u64,
    pub calls: Vec<CallRecord>,
    /// The files that the tools showed lines of.
    pub paths: BTreeSet<String>,
}

pub(crate) struct Conversation<'a> {
    setting: ConversationSettings<'a>,
    toolbox: &'a Toolbox,
    /// The most input that the model's window takes, if it is known.
    window: Option<u64>,
    replies: &'a mut dyn Replies,
    system: Redacted,
    messages: Vec<Message>,
    /// The first round's input, as the server counted it and as we estimate it.
    base: Option<(u64, u64)>,
    /// The tokens by which the server counted the conversation above our estimate: mostly reasoning that it keeps.
    unseen_tokens: u64,
    longest_reply_tokens: u64,
    pub(crate) turns: Vec<Completion>,
    /// One for each turn that is a reply.
    pub(crate) said: Vec<ParsedReply>,
    pub(crate) effort: Effort,
}

/// The part of a system prompt that offers the tools. Empty if there are none.
pub fn offer(toolbox: &Toolbox, limits: &Limits) -> String {
    if toolbox.specs().is_empty() {
        return String::new();
    }
    format!(
        include_str!("../prompts/tools.md"),
        manifest = toolbox.manifest(),
        rounds = limits.max_rounds,
        tokens = limits.max_cost_tokens,
        bytes = limits.max_read_bytes,
    )
}

impl<'a> Conversation<'a> {
    pub(crate) fn new(
        setting: ConversationSettings<'a>,
        toolbox: &'a Toolbox,
        window: Option<u64>,
        replies: &'a mut dyn Replies,
    ) -> Self {
        let (system, messages, turns, said, effort) = Default::default();
        let (base, unseen_tokens, longest_reply_tokens) = (None, 0, 0);
        Self {
            setting,
            toolbox,
            window,
            replies,
            system,
            messages,
            base,
            unseen_tokens,
            longest_reply_tokens,
            turns,
            said,
            effort,
        }
    }

    pub(crate) fn begin(&mut self, system: Redacted, question: Redacted) {
        self.system = system;
        self.messages = vec![Message::User(question)];
    }

    /// Runs rounds until the model stops asking for tools.
    pub(crate) fn deliberate(&mut self) -> Result<Reply, Failure> {
        let (limits, toolbox) = (self.setting.limits, self.toolbox);
        let max_rounds = limits.max_rounds.get();
        let mut closing = None;
        loop {
            let reply = self.round_with_words(closing.is_none())?;
            if reply.calls.is_empty() || reply.stop != Stop::Complete || toolbox.specs().is_empty() {
                return Ok(reply);
            }
            if let Some(limit) = closing {
                let cause = say!(self.setting.locale, "call-too-late");
                let refused = |_| Called::refused(&self.allowance(1), &cause);
                self.note_calls(&reply, &reply.calls.iter().map(refused).collect::<Vec<_>>());
                return Err(self.breach(limit));
            }
            self.use_tools(reply)?;
            if self.effort.rounds >= max_rounds {
                return Err(self.breach(Reason::MaxRounds));
            }
            closing = if self.effort.rounds + 1 == max_rounds {
                Some(Reason::MaxRounds)
            } else {
                (self.room_for_results() < MIN_PAGE_BYTES as u64).then_some(Reason::MaxCostTokens)
            };
            self.messages.extend(closing.map(|_| Message::User(Redacted::instructions(LAST_ROUND))));
        }
    }

    /// The one request to mend an unusable answer.
    pub(crate) fn repair(&mut self, unusable: &Reply, fault: &str) -> Result<Reply, Failure> {
        // A turn that holds calls would need their results, and a cut-off one may hold half a block.
        let is_plain = unusable.calls.is_empty() && unusable.stop == Stop::Complete;
        let raw = unusable.raw.clone().filter(|_| is_plain);
        self.messages.push(Message::Assistant(Reply { calls: Vec::new(), raw, ..unusable.clone() }));
        self.messages
            .push(Message::User(Redacted::instructions(&format!(include_str!("../prompts/repair.md"), fault = fault))));
        self.round(false)
    }

    /// The estimated size of the next prompt.
    fn next_tokens(&self) -> u64 {
        request(&self.system, &self.messages, self.toolbox, self.setting, true).estimated_tokens()
    }

    /// A round in which the model said nothing is run once more as it was: a repair would take its tools away.
    fn round_with_words(&mut self, may_call_tools: bool) -> Result<Reply, Failure> {
        let is_silent =
            |reply: &Reply| is_only_thinking(&reply.text) && (reply.calls.is_empty() || reply.stop != Stop::Complete);
        let first = self.round(may_call_tools)?;
        if !is_silent(&first) {
            return Ok(first);
        }
        self.effort.rounds -= 1;
        let second = self.round(may_call_tools)?;
        let fault = match second.stop {
            _ if !is_silent(&second) => return Ok(second),
            Stop::Complete => "it is empty".to_owned(),
            Stop::CutOff => {
                "it ended before its first word; raise ASSIZE_MAX_OUTPUT_TOKENS or lower ASSIZE_REASONING_EFFORT"
                    .to_owned()
            }
            Stop::Filtered => self.why_filtered(),
        };
        Err(Failure::Unusable(fault))
    }

    pub(crate) fn why_filtered(&self) -> String {
        let words = self.turns.last().and_then(|turn| turn.refusal.as_ref()).map(|words| format!(" ({words})"));
        format!("the provider filtered or refused it{}", words.unwrap_or_default())
    }

    /// What the model said in replies that were discarded, unless a whole reply began with the same words.
    pub(crate) fn broken_off(&self) -> Vec<ParsedReply> {
        let bare = |reply: &Reply| reply.text.split_whitespace().collect::<String>();
        let whole: Vec<String> = self.turns.iter().flat_map(|turn| &turn.outcome).map(bare).collect();
        let tools = self.toolbox.names();
        let is_heard = |reply: &&Reply| {
            let start = bare(reply);
            reply.calls.iter().all(|call| tools.contains(&call.name))
                && (start.is_empty() || whole.iter().any(|text| text.starts_with(&start)))
        };
        let discarded = self.turns.iter().flat_map(|turn| &turn.discarded);
        discarded.filter(|reply| !is_heard(reply)).map(|reply| ParsedReply::new(reply, &tools).unusable()).collect()
    }

    fn round(&mut self, may_call_tools: bool) -> Result<Reply, Failure> {
        let limits = self.setting.limits;
        if self.growth() > self.tokens_left() {
            return Err(self.breach(Reason::MaxCostTokens));
        }
        let (setting, round) = (self.setting, self.effort.rounds + 1);
        setting.host.progress.status(&say!(setting.locale, "waiting", speaker = setting.speaker, round = round));
        let request = request(&self.system, &self.messages, self.toolbox, self.setting, may_call_tools);
        let estimated = request.estimated_tokens();
        let turn = self.replies.next(request, &|event| setting.report(round, event));
        let outcome = turn.outcome.clone();
        self.turns.push(turn);
        let reply = outcome.map_err(Failure::Model)?;
        self.said.push(ParsedReply::new(&reply, &self.toolbox.names()));
        self.effort.rounds += 1;
        let (base_input, base_estimate) = *self.base.get_or_insert((reply.usage.input_tokens, estimated));
        let cost = reply.usage.output_tokens.saturating_add(reply.usage.input_tokens.saturating_sub(base_input));
        let seen = estimated.saturating_sub(base_estimate) + estimate_tokens(reply.text.len());
        self.unseen_tokens = cost.saturating_sub(seen * 4 / 3);
        self.longest_reply_tokens = self.longest_reply_tokens.max(reply.usage.output_tokens);
        self.effort.spent_tokens = self.effort.spent_tokens.saturating_add(cost);
        if self.effort.spent_tokens > limits.max_cost_tokens.get() {
            return Err(self.breach(Reason::MaxCostTokens));
        }
        Ok(reply)
    }

    fn use_tools(&mut self, reply: Reply) -> Result<(), Failure> {
        let ConversationSettings { host, locale, limits, .. } = self.setting;
        host.progress.status(&say!(locale, "running-tools", count = reply.calls.len()));
        let mut called = self.toolbox.call(&reply.calls, self.allowance(reply.calls.len()));
        self.note_calls(&reply, &called);
        self.effort.read_bytes += called.iter().map(|call| call.read_bytes).sum::<u64>();
        called.iter_mut().for_each(|call| self.effort.paths.append(&mut call.output.paths));
        if host.is_out_of_time() {
            return Err(Failure::Model(ModelError::Deadline));
        } else if called.iter().any(|call| call.timed_out) {
            return Err(self.breach(Reason::ToolTimeout));
        } else if self.effort.read_bytes > limits.max_read_bytes.get() {
            return Err(self.breach(Reason::MaxReadBytes));
        } else if let Some(problem) = called.iter_mut().find_map(|call| call.problem.take()) {
            return Err(Failure::Problem(problem));
        }
        let results = reply.calls.iter().zip(called).map(|(call, called)| ToolResult {
            call: call.clone(),
            text: Redacted::new(&called.output.text),
            is_error: called.status != CallStatus::Executed,
        });
        let results = Message::ToolResults(results.collect());
        self.messages.extend([Message::Assistant(reply), results]);
        Ok(())
    }

    fn note_calls(&mut self, reply: &Reply, called: &[Called]) {
        // Redacting comes before clipping, which could leave a secret too short to be recognised.
        let brief = |text: &str, most| Redacted::new(&clip(&Redacted::new(text), most));
        for (call, called) in reply.calls.iter().zip(called) {
            let record = CallRecord {
                batch: None,
                profile: None,
                round: self.effort.rounds,
                tool: brief(&call.name, 64),
                arguments: brief(&call.arguments, 400),
                status: called.status,
                result: brief(&called.output.summary, 400),
                duration_ms: called.duration.as_millis() as u64,
            };
            let call = format!("{}({}) {}: {}", record.tool, record.arguments, record.status, record.result);
            self.setting.host.progress.log(&say!(self.setting.locale, "log-call", round = record.round, call = call));
            self.effort.calls.push(record);
        }
    }

    fn allowance(&self, calls: usize) -> Allowance {
        let share = usize::try_from(self.room_for_results()).unwrap_or(usize::MAX) / calls.max(1);
        let deadline = self.setting.host.within(self.setting.limits.per_tool_timeout_seconds.get());
        Allowance { locale: self.setting.locale, bytes: share.clamp(MIN_PAGE_BYTES, PAGE_BYTES), deadline }
    }

    /// The bytes of new results that leave enough, of the budget and of the window, for a round and then an answer.
    fn room_for_results(&self) -> u64 {
        // Real tokenizers often count code a third higher than the estimate, so a token is taken as three bytes here.
        let growth = (self.growth() * 4 / 3).saturating_add(self.unseen_tokens);
        let whole = (self.next_tokens() * 4 / 3).saturating_add(self.unseen_tokens);
        // The next round's reasoning is paid for as output, and again as the input of the round after it.
        let replies = self.longest_reply_tokens.saturating_mul(3).max(ANSWER_TOKENS);
        let in_budget = self.tokens_left().saturating_sub(growth.saturating_mul(2)).saturating_sub(replies);
        let in_window = self.window.map_or(u64::MAX, |window| window.saturating_sub(whole));
        in_budget.min(in_window).saturating_mul(3)
    }

    /// How much longer the next prompt is than the first.
    fn growth(&self) -> u64 {
        self.base.map_or(0, |(_, estimated)| self.next_tokens().saturating_sub(estimated))
    }

    fn tokens_left(&self) -> u64 {
        self.setting.limits.max_cost_tokens.get().saturating_sub(self.effort.spent_tokens)
    }

    fn breach(&self, reason: Reason) -> Failure {
        let limits = self.setting.limits;
        let value = match reason {
            Reason::MaxRounds => limits.max_rounds.get().into(),
            Reason::ToolTimeout => limits.per_tool_timeout_seconds.get().into(),
            Reason::MaxReadBytes => limits.max_read_bytes.get(),
            _ => limits.max_cost_tokens.get(),
        };
        let limit = reason.limit().unwrap_or_default();
        Failure::Problem(Problem::new(
            reason,
            say!(self.setting.locale, "limit-breached", limit = limit, value = value),
        ))
    }
}

fn request<'r>(
    system: &'r Redacted,
    messages: &'r [Message],
    toolbox: &'r Toolbox,
    setting: ConversationSettings<'_>,
    may_call_tools: bool,
) -> Request<'r> {
    let ConversationSettings { changed_lines, host, .. } = setting;
    Request { system, messages, tools: toolbox.specs(), may_call_tools, changed_lines, deadline: host.deadline }
}

/// The instruction that sets the language of the model's prose.
pub fn language(locale: Locale) -> &'static str {
    match locale {
        Locale::English => "",
        Locale::Portuguese => {
            "\nWrite all prose in Brazilian Portuguese. Keys, fixed values and quoted code stay as they are.\n"
        }
    }
}
