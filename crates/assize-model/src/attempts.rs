//! Runs one call to a model server: sends the request, and after each failure adapts it, retries it or gives up.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use assize_core::text::estimate_tokens;
use assize_system::retry::{GiveUp, RetryBudget, RetryPolicy, sleep_within};
use serde_json::Value;

use crate::client::TransportError;
use crate::json::as_text;
use crate::rejection::{Rejection, RejectionKind};
use crate::server::Server;
use crate::stream::StreamEnding;
use crate::wire::{Options, RequestShape};
use crate::{Call, Completion, Event, ModelError, Reply, Request, Stop, downgrade, lock, truncation};

/// A call gives up after discarding this many replies.
/// Each costs money, and the ledger has reserved enough for only one.
const MAX_DISCARDED: usize = 3;
/// The size of a reply that has the JSON structure but no content.
const EMPTY_REPLY_TOKENS: u64 = 32;

/// What earlier calls have learned about a server. All the calls to one model share it.
pub(crate) struct ServerState {
    /// The shape of the last request that the server accepted.
    shape: Mutex<RequestShape>,
    /// Whether a call has used up its retries.
    /// Until a call succeeds, later calls fail at once instead of waiting again.
    is_down: AtomicBool,
}

impl ServerState {
    pub fn new(shape: RequestShape) -> Self {
        Self { shape: Mutex::new(shape), is_down: AtomicBool::new(false) }
    }
}

/// Makes attempts until one gives a reply, or the call has to fail.
pub(crate) fn run(server: &Server, state: &ServerState, options: &Options, call: Call<'_>) -> Completion {
    let mut shape = *lock(&state.shape);
    shape.max_output_tokens = shape.max_output_tokens.min(call.max_output_tokens);
    let retry_time = if state.is_down.load(Ordering::Relaxed) { Duration::ZERO } else { server.retry_time };
    let mut attempts = Attempts {
        server,
        state,
        options,
        call,
        shape,
        address: String::new(),
        rejected_key: None,
        retries: RetryBudget::new(retry_policy(retry_time)),
        discarded: Vec::new(),
        refusal: None,
        cache_write_tokens: 0,
    };
    let outcome = loop {
        match attempts.attempt() {
            Ok(Step::TryAgain) => {}
            Ok(Step::Done(reply)) => break Ok(reply),
            Err(error) => break Err(error),
        }
    };
    let Attempts { discarded, refusal, cache_write_tokens, .. } = attempts;
    Completion { outcome, discarded, refusal, cache_write_tokens }
}

/// Retries of a model call are limited by time alone.
fn retry_policy(retry_time: Duration) -> RetryPolicy {
    RetryPolicy {
        first_backoff: Duration::from_millis(500),
        max_backoff: Duration::from_secs(8),
        jitter: 0.25,
        max_attempts: u32::MAX,
        max_wait: Duration::MAX,
        max_elapsed: retry_time,
    }
}

/// The result of an attempt that did not make the call fail.
enum Step {
    Done(Reply),
    TryAgain,
}

/// The state of one call, carried from attempt to attempt.
struct Attempts<'a> {
    server: &'a Server,
    state: &'a ServerState,
    options: &'a Options,
    call: Call<'a>,
    /// The shape of the next request.
    shape: RequestShape,
    /// The URL of the latest attempt, for messages.
    address: String,
    /// The key that the server answered with 401. The key command is asked for a new key once in each call.
    rejected_key: Option<String>,
    retries: RetryBudget,
    discarded: Vec<Reply>,
    refusal: Option<String>,
    cache_write_tokens: u64,
}

impl Attempts<'_> {
    fn attempt(&mut self) -> Result<Step, ModelError> {
        let server = self.server;
        let endpoint =
            server.endpoint(&self.shape, &self.options.model).map_err(|error| ModelError::Provider(error.0))?;
        self.address.clone_from(&endpoint.shown);
        let key = server
            .credentials
            .key(self.rejected_key.as_deref(), self.call.request.deadline)
            .map_err(|cause| ModelError::Provider(format!("ASSIZE_API_KEY_COMMAND {}", server.quote(&cause))))?;

        let (ending, body) = server.send(&endpoint, &self.call, &self.shape, self.options, key.as_deref());
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(self.shape.format.cache_write_tokens(&body));
        if !matches!(ending, Ok(StreamEnding::Complete))
            && let Some(partial) = self.shape.format.reply(&body)
        {
            self.discard_partial(partial);
        }
        match ending {
            Ok(StreamEnding::Complete) => self.handle_response(&body),
            Ok(StreamEnding::Rejected(rejection)) => self.handle_rejection(&rejection, key),
            Ok(StreamEnding::Interrupted) => self.retry_later("broke off its reply; check any proxy on the way", None),
            Ok(StreamEnding::NoFinishReason) => {
                self.retry_minimal("did not say why its reply ended; check ASSIZE_PROVIDER")
            }
            Err(TransportError::Transient(cause)) => self.retry_later(&cause, None),
            Err(TransportError::Permanent(cause)) => Err(self.failure(&cause)),
            Err(TransportError::Deadline) => Err(ModelError::Deadline),
        }
    }

    fn handle_response(&mut self, body: &Value) -> Result<Step, ModelError> {
        let format = self.shape.format;
        let Some(mut reply) = format.reply(body) else { return self.handle_missing_reply(body) };
        if self.made_unwanted_calls(&reply) {
            self.shape.always_forbids_calls = true;
            self.discard(reply);
            return Ok(Step::TryAgain);
        }
        self.remember_success();
        self.refusal = format.refusal(body).map(|reason| self.server.quote(&reason));
        let used_all_output = reply.usage.output_tokens >= self.shape.max_output_tokens;
        if reply.stop == Stop::Complete && used_all_output && format.may_hide_cut_off() {
            reply.stop = Stop::CutOff;
        }
        make_call_ids_unique(&mut reply, &self.call.request);
        truncation::check(reply, &self.call.request).map(Step::Done)
    }

    /// Handles a successful response whose body is not a model's reply.
    fn handle_missing_reply(&mut self, body: &Value) -> Result<Step, ModelError> {
        let text = as_text(body);
        // Something that looks like JSON may be a damaged reply that contains an objection, so it is kept.
        if text.trim_start().starts_with(['{', '[']) {
            self.discard(Reply::from_text(&self.server.credentials.redact(&text), Stop::CutOff));
        }
        let quote = self.server.quote(&text);
        self.retry_minimal(&format!(
            "answered 200 without a model's reply ({quote}); check ASSIZE_PROVIDER and ASSIZE_BASE_URL"
        ))
    }

    /// Whether the model called tools in the last round, where the request did not forbid them so as to
    /// keep the prompt cache.
    fn made_unwanted_calls(&self, reply: &Reply) -> bool {
        let request = &self.call.request;
        if request.may_call_tools || request.tools.is_empty() {
            return false;
        }
        !reply.calls.is_empty() && !self.shape.forbids_calls(request)
    }

    /// Records that the server is up, and which shape it accepted, so that later calls start with that shape.
    fn remember_success(&self) {
        self.state.is_down.store(false, Ordering::Relaxed);
        let mut remembered = lock(&self.state.shape);
        // If the limit is the one that this call asked for, perhaps to save money, it says nothing about the server.
        let is_callers_limit = self.shape.max_output_tokens == self.call.max_output_tokens;
        let max_output_tokens =
            if is_callers_limit { remembered.max_output_tokens } else { self.shape.max_output_tokens };
        *remembered = RequestShape { max_output_tokens, ..self.shape };
    }

    fn handle_rejection(&mut self, rejection: &Rejection, key: Option<String>) -> Result<Step, ModelError> {
        // A key from the key command may have expired.
        if rejection.status == 401 && self.server.credentials.command.is_some() && self.rejected_key.is_none() {
            self.rejected_key = key;
            return Ok(Step::TryAgain);
        }
        let kind = rejection.kind(!self.call.request.tools.is_empty());
        if rejection.failed_generation.is_some() || kind == RejectionKind::BadCall {
            self.discard(Reply::from_text(rejection.failed_generation.as_deref().unwrap_or_default(), Stop::CutOff));
        }
        // Another shape cannot help if the problem is in the content.
        let is_about_content = matches!(kind, RejectionKind::Filtered | RejectionKind::BadCall);
        if !is_about_content && let Some(shape) = downgrade::after_rejection(self.shape, rejection, self.options) {
            self.shape = shape;
            return Ok(Step::TryAgain);
        }

        let quote = self.server.quote(&rejection.message);
        let cause = format!("answered {} ({quote})", rejection.status);
        match kind {
            RejectionKind::NoTools => Err(ModelError::ToolsUnsupported),
            RejectionKind::TooLong => Err(ModelError::ContextTooLong(format!(
                "{} {cause}; set ASSIZE_CONTEXT_TOKENS to the model's window, or lower review.max_prompt_tokens",
                self.address
            ))),
            RejectionKind::Filtered => {
                self.refusal = Some(quote);
                Ok(Step::Done(Reply::from_text("", Stop::Filtered)))
            }
            RejectionKind::BadCall => {
                let advice = "if the model cannot call tools, set deliberation.enabled: false";
                self.retry_later(&format!("{cause}; {advice}"), Some(Duration::ZERO))
            }
            RejectionKind::Transient => match self.retry_later(&cause, rejection.retry_after) {
                // Some servers crash on a field that they do not know, so a lasting 500 gets one more attempt.
                Err(ModelError::Provider(_)) if rejection.status == 500 && !self.shape.is_minimal => {
                    self.retry_minimal(&cause)
                }
                result => result,
            },
            RejectionKind::Permanent => {
                let cause = format!("{cause}; {}", rejection.advice(key.is_some()));
                if matches!(rejection.status, 400 | 422) {
                    self.retry_minimal(&cause)
                } else {
                    Err(self.failure(&cause))
                }
            }
        }
    }

    /// Switches to the minimal shape, because not every server names the field that it rejects.
    /// Fails if that was already tried.
    fn retry_minimal(&mut self, cause: &str) -> Result<Step, ModelError> {
        self.shape = downgrade::to_minimal(self.shape, self.options).ok_or_else(|| self.failure(cause))?;
        Ok(Step::TryAgain)
    }

    /// Sleeps until the next attempt is due. Fails if the retries are used up, or if the wait would reach the deadline.
    fn retry_later(&mut self, cause: &str, requested_wait: Option<Duration>) -> Result<Step, ModelError> {
        if self.discarded.len() >= MAX_DISCARDED {
            return Err(self.failure(&format!("{cause} ({MAX_DISCARDED} replies were lost)")));
        }
        let wait = match self.retries.after_failure(requested_wait, Instant::now()) {
            Ok(wait) => wait,
            Err(reason) => {
                self.state.is_down.store(true, Ordering::Relaxed);
                return Err(self.failure(&format!("{cause} ({})", explain(reason))));
            }
        };
        (self.call.on_event)(Event::Retrying { cause: &format!("{} {cause}", self.address), wait });
        if !sleep_within(self.call.request.deadline, wait) {
            return Err(ModelError::Deadline);
        }
        Ok(Step::TryAgain)
    }

    /// Discards an interrupted reply, unless it is empty.
    ///
    /// Servers report usage at the end of a reply, so the usage is estimated from the size, including the reasoning.
    fn discard_partial(&mut self, mut reply: Reply) {
        let tokens = estimate_tokens(reply.raw.as_ref().map_or(0, |raw| raw.to_string().len()));
        if !reply.text.is_empty() || !reply.calls.is_empty() || tokens > EMPTY_REPLY_TOKENS {
            reply.usage.output_tokens = reply.usage.output_tokens.max(tokens);
            self.discard(reply);
        }
    }

    /// Adds an unusable reply to [`Completion::discarded`].
    fn discard(&mut self, mut reply: Reply) {
        reply.estimate_missing_usage(&self.call.request);
        self.discarded.push(reply);
    }

    fn failure(&self, cause: &str) -> ModelError {
        ModelError::Provider(format!("{} {cause}", self.address))
    }
}

/// Replaces the tool calls' ids that are missing or repeated.
fn make_call_ids_unique(reply: &mut Reply, request: &Request<'_>) {
    let mut seen = HashSet::new();
    for (index, call) in reply.calls.iter_mut().enumerate() {
        if call.id.is_empty() || !seen.insert(call.id.clone()) {
            call.id = request.call_id(index);
        }
    }
}

fn explain(reason: GiveUp) -> String {
    match reason {
        GiveUp::Exhausted { attempts, elapsed } => {
            format!("{attempts} attempt(s) in {} s; ASSIZE_RETRY_SECONDS sets how long they go on", elapsed.as_secs())
        }
        GiveUp::WaitTooLong { requested, allowed } => format!(
            "it asks for a wait of {} s, and ASSIZE_RETRY_SECONDS leaves {} s",
            requested.as_secs(),
            allowed.as_secs()
        ),
    }
}
