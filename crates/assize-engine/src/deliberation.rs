//! A conversation with a model under the four limits. Reviews and councils share it.

use std::collections::BTreeSet;

use assize_core::audit::{CallRecord, CallStatus, UsageRecord};
use assize_core::text::{clip, estimate_tokens};
use assize_core::{Locale, Problem, Reason, Redacted, say};
use assize_model::{Ledger, Message, Model, ModelError, Reply, Request, Stop, ToolResult, Usage};

use crate::Host;
use crate::config::{Config, Limits};
use crate::tools::{Allowance, Called, PAGE_BYTES, Toolbox};

/// What an answer is expected to take when deciding whether one more round of tools can be paid for.
const ANSWER_TOKENS: u64 = 1500;
const MIN_PAGE_BYTES: usize = 512;

/// Sends one request: to a model through the ledger, or to a recording.
pub(crate) type Ask<'a> = &'a (dyn Fn(Request<'_>) -> Result<Reply, ModelError> + Sync);

/// All that a conversation runs under.
#[derive(Clone, Copy)]
pub(crate) struct Terms<'a> {
    pub(crate) host: &'a Host,
    pub(crate) locale: Locale,
    pub(crate) limits: &'a Limits,
    pub(crate) toolbox: &'a Toolbox,
    pub(crate) ask: Ask<'a>,
    /// Who is asked, for the progress line.
    pub(crate) speaker: &'a str,
    /// The most input that the model's window takes, if it is known.
    pub(crate) window: Option<u64>,
    pub(crate) changed_lines: usize,
}

/// Why a conversation gave no reply.
#[derive(Clone, Debug)]
pub(crate) enum Halt {
    Model(ModelError),
    Problem(Problem),
}

impl Halt {
    pub(crate) fn into_problem(self, locale: Locale) -> Problem {
        let error = match self {
            Self::Problem(problem) => return problem,
            Self::Model(error) => error,
        };
        match error {
            ModelError::Deadline => Problem::new(Reason::Timeout, say!(locale, "out-of-time")),
            ModelError::PromptTruncated { reported, estimated, .. } => {
                let detail = say!(locale, "prompt-truncated", reported = reported, estimated = estimated);
                Problem::new(Reason::PromptTruncated, detail)
            }
            ModelError::CostLimit { needed_usd, left_usd } => {
                let (needed, left) = (format!("{needed_usd:.4}"), format!("{left_usd:.4}"));
                Problem::new(Reason::CostLimit, say!(locale, "cost-limit", needed = needed, left = left))
            }
            other => Problem::new(Reason::ProviderFailure, other.to_string()),
        }
    }
}

/// What happened in a conversation, for the record.
#[derive(Clone, Debug, Default)]
pub(crate) struct Minutes {
    pub(crate) rounds: u32,
    pub(crate) spent_tokens: u64,
    pub(crate) read_bytes: u64,
    pub(crate) calls: Vec<CallRecord>,
}

pub(crate) struct Conversation<'a> {
    terms: Terms<'a>,
    system: Redacted,
    messages: Vec<Message>,
    /// The first round's input, as the server counted it and as we estimate it.
    base: Option<(u64, u64)>,
    pub(crate) minutes: Minutes,
}

/// The part of a system prompt that offers the tools. Empty if there are none.
pub(crate) fn offer(toolbox: &Toolbox, limits: &Limits) -> String {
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

/// The text of a reply that may be read as an answer, or what is wrong with it.
pub(crate) fn usable_text(reply: &Reply) -> Result<&str, String> {
    match reply.stop {
        Stop::Complete if reply.calls.is_empty() => Ok(&reply.text),
        Stop::Complete => Err("it calls a tool where an answer was due".to_owned()),
        Stop::CutOff => Err("it was cut off before its end (ASSIZE_MAX_OUTPUT_TOKENS sets the length)".to_owned()),
        Stop::Filtered => Err("the provider filtered or refused it".to_owned()),
    }
}

impl<'a> Conversation<'a> {
    pub(crate) fn new(terms: Terms<'a>, system: Redacted, question: Redacted) -> Self {
        let messages = vec![Message::User(question)];
        Self { terms, system, messages, base: None, minutes: Minutes::default() }
    }

    /// Runs rounds until the model stops asking for tools.
    pub(crate) fn deliberate(&mut self) -> Result<Reply, Halt> {
        let Terms { limits, toolbox, .. } = self.terms;
        let max_rounds = limits.max_rounds.get();
        let mut closing = None;
        loop {
            let reply = self.round(closing.is_none())?;
            if reply.calls.is_empty() || reply.stop != Stop::Complete || toolbox.specs().is_empty() {
                return Ok(reply);
            }
            if let Some(limit) = closing {
                let cause = say!(self.terms.locale, "call-too-late");
                let refused = |_| Called::refused(&self.allowance(1), &cause);
                self.note_calls(&reply, &reply.calls.iter().map(refused).collect::<Vec<_>>());
                return Err(self.breach(limit));
            }
            self.use_tools(reply)?;
            if self.minutes.rounds >= max_rounds {
                return Err(self.breach(Reason::MaxRounds));
            }
            closing = if self.minutes.rounds + 1 == max_rounds {
                Some(Reason::MaxRounds)
            } else {
                (self.room_for_results() < MIN_PAGE_BYTES as u64).then_some(Reason::MaxCostTokens)
            };
            self.messages.push(Message::User(Redacted::new(&self.reminder(closing.is_some()))));
        }
    }

    /// The one request to mend an unusable answer.
    pub(crate) fn repair(&mut self, unusable: &Reply, fault: &str) -> Result<Reply, Halt> {
        // A turn that holds calls would need their results, and a cut-off one may hold half a block.
        let is_plain = unusable.calls.is_empty() && unusable.stop == Stop::Complete;
        let raw = unusable.raw.clone().filter(|_| is_plain);
        self.messages.push(Message::Assistant(Reply { calls: Vec::new(), raw, ..unusable.clone() }));
        self.messages.push(Message::User(Redacted::new(&format!(include_str!("../prompts/repair.md"), fault = fault))));
        self.round(false)
    }

    fn request(&self, may_call_tools: bool) -> Request<'_> {
        Request {
            system: &self.system,
            messages: &self.messages,
            tools: self.terms.toolbox.specs(),
            may_call_tools,
            changed_lines: self.terms.changed_lines,
            deadline: self.terms.host.deadline,
        }
    }

    fn round(&mut self, may_call_tools: bool) -> Result<Reply, Halt> {
        let Terms { host, locale, limits, speaker, ask, .. } = self.terms;
        if self.growth() > self.tokens_left() {
            return Err(self.breach(Reason::MaxCostTokens));
        }
        host.progress.status(&say!(locale, "waiting", speaker = speaker, round = self.minutes.rounds + 1));
        let request = self.request(may_call_tools);
        let estimated = request.estimated_tokens();
        let reply = ask(request).map_err(Halt::Model)?;
        self.minutes.rounds += 1;
        let (base_input, _) = *self.base.get_or_insert((reply.usage.input_tokens, estimated));
        let cost = reply.usage.output_tokens.saturating_add(reply.usage.input_tokens.saturating_sub(base_input));
        self.minutes.spent_tokens = self.minutes.spent_tokens.saturating_add(cost);
        if self.minutes.spent_tokens > limits.max_cost_tokens.get() {
            return Err(self.breach(Reason::MaxCostTokens));
        }
        Ok(reply)
    }

    fn use_tools(&mut self, reply: Reply) -> Result<(), Halt> {
        let Terms { host, locale, limits, toolbox, .. } = self.terms;
        host.progress.status(&say!(locale, "running-tools", count = reply.calls.len()));
        let mut called = toolbox.call(&reply.calls, self.allowance(reply.calls.len()));
        self.note_calls(&reply, &called);
        self.minutes.read_bytes += called.iter().map(|call| call.read_bytes).sum::<u64>();
        if host.is_out_of_time() {
            return Err(Halt::Model(ModelError::Deadline));
        } else if called.iter().any(|call| call.timed_out) {
            return Err(self.breach(Reason::ToolTimeout));
        } else if self.minutes.read_bytes > limits.max_read_bytes.get() {
            return Err(self.breach(Reason::MaxReadBytes));
        } else if let Some(problem) = called.iter_mut().find_map(|call| call.problem.take()) {
            return Err(Halt::Problem(problem));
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
                round: self.minutes.rounds,
                tool: brief(&call.name, 64),
                arguments: brief(&call.arguments, 400),
                status: called.status,
                result: brief(&called.output.summary, 400),
                duration_ms: called.duration.as_millis() as u64,
            };
            let call = format!("{}({}) {}: {}", record.tool, record.arguments, record.status, record.result);
            self.terms.host.progress.log(&say!(self.terms.locale, "log-call", round = record.round, call = call));
            self.minutes.calls.push(record);
        }
    }

    fn allowance(&self, calls: usize) -> Allowance {
        let share = usize::try_from(self.room_for_results()).unwrap_or(usize::MAX) / calls.max(1);
        let deadline = self.terms.host.within(self.terms.limits.per_tool_timeout_seconds.get());
        Allowance { locale: self.terms.locale, bytes: share.clamp(MIN_PAGE_BYTES, PAGE_BYTES), deadline }
    }

    /// The bytes of new results that leave enough, of the budget and of the window, for a round and then an answer.
    fn room_for_results(&self) -> u64 {
        // Real tokenizers often count code a third higher than the estimate, so a token is taken as three bytes here.
        let (growth, whole) = (self.growth() * 4 / 3, self.request(true).estimated_tokens() * 4 / 3);
        let in_budget = self.tokens_left().saturating_sub(2 * growth + ANSWER_TOKENS);
        let in_window = self.terms.window.map_or(u64::MAX, |window| window.saturating_sub(whole));
        in_budget.min(in_window).saturating_mul(3)
    }

    /// How much longer the next prompt is than the first.
    fn growth(&self) -> u64 {
        self.base.map_or(0, |(_, estimated)| self.request(true).estimated_tokens().saturating_sub(estimated))
    }

    fn tokens_left(&self) -> u64 {
        self.terms.limits.max_cost_tokens.get().saturating_sub(self.minutes.spent_tokens)
    }

    fn reminder(&self, is_last: bool) -> String {
        let limits = self.terms.limits;
        if is_last {
            return "This is the last round, and no tool can be called. Answer now with what you have.".to_owned();
        }
        let (rounds, bytes) =
            (limits.max_rounds.get() - self.minutes.rounds, limits.max_read_bytes.get() - self.minutes.read_bytes);
        format!("Left: {rounds} rounds, {} tokens, {bytes} bytes of reading.", self.tokens_left())
    }

    fn breach(&self, reason: Reason) -> Halt {
        let limits = self.terms.limits;
        let value = match reason {
            Reason::MaxRounds => limits.max_rounds.get().into(),
            Reason::ToolTimeout => limits.per_tool_timeout_seconds.get().into(),
            Reason::MaxReadBytes => limits.max_read_bytes.get(),
            _ => limits.max_cost_tokens.get(),
        };
        let limit = reason.limit().unwrap_or_default();
        Halt::Problem(Problem::new(reason, say!(self.terms.locale, "limit-breached", limit = limit, value = value)))
    }
}

/// The tokens that the tools' declarations add to every request.
pub(crate) fn declaration_tokens(toolbox: &Toolbox) -> u64 {
    estimate_tokens(serde_json::to_string(toolbox.specs()).map_or(0, |json| json.len()))
}

/// The instruction that sets the language of the model's prose.
pub(crate) fn language(locale: Locale) -> &'static str {
    match locale {
        Locale::English => "",
        Locale::Portuguese => {
            "\nWrite all prose in Brazilian Portuguese. Keys, fixed values and quoted code stay as they are.\n"
        }
    }
}

/// The input that a model's window takes beside its answer, if the window is known.
pub(crate) fn window(model: &dyn Model) -> Option<u64> {
    model.context_tokens().map(|tokens| tokens - model.max_output_tokens().min(tokens / 4))
}

/// The most tokens in a first prompt.
pub(crate) fn prompt_budget(config: &Config, model: Option<&dyn Model>) -> u64 {
    config.review.max_prompt_tokens.get().min(model.and_then(window).unwrap_or(u64::MAX))
}

/// What `models` have used since the ledger stood at `before`: its usage and its number of calls.
pub(crate) fn usage_record(models: &[&dyn Model], ledger: &Ledger, before: (Usage, u64)) -> UsageRecord {
    let (now, (then, calls)) = (ledger.usage(), before);
    let used = Usage {
        input_tokens: now.input_tokens - then.input_tokens,
        cached_tokens: now.cached_tokens - then.cached_tokens,
        output_tokens: now.output_tokens - then.output_tokens,
    };
    let names: BTreeSet<&str> = models.iter().map(|model| model.name()).collect();
    UsageRecord {
        model: Vec::from_iter(names).join(", "),
        scripted: models.iter().any(|model| model.is_scripted()),
        calls: ledger.calls() - calls,
        input_tokens: used.input_tokens,
        cached_tokens: used.cached_tokens,
        output_tokens: used.output_tokens,
        cost_usd: ledger.price(used).filter(|_| !models.is_empty()),
    }
}
