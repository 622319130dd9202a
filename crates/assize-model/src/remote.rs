//! A model on a server, and the attempts of one call to it.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use assize_core::sha256_hex;
use assize_core::text::estimate_tokens;
use serde_json::Value;

use crate::form::Form;
use crate::http::Fault;
use crate::patience::Patience;
use crate::provider::{Provider, SAFE_OUTPUT_TOKENS};
use crate::rejection::{Meaning, Rejection};
use crate::server::Server;
use crate::stream::Ending;
use crate::wire::{Options, as_text};
use crate::{Call, Completion, Event, Model, ModelError, Reply, Request, SettingsError, Stop, lock, truncation};

/// Each is paid for, and a cost cap has reserved only one.
const MAX_DISCARDED: usize = 3;
/// The size of a reply that holds only its frame.
const EMPTY_REPLY_TOKENS: u64 = 32;

pub(crate) struct Remote {
    identity: String,
    server: Server,
    options: Options,
    fallbacks: Vec<Arc<dyn Model>>,
    /// The form that the server last took.
    form: Mutex<Form>,
    /// Whether a call has waited out its retries in vain. Until one succeeds, the others do not wait again.
    is_down: AtomicBool,
}

impl Remote {
    pub fn new(
        provider: &Provider,
        server: Server,
        options: Options,
        fallbacks: Vec<Arc<dyn Model>>,
    ) -> Result<Self, SettingsError> {
        let form = Form::new(provider.wire(&options.model), &options);
        let address = server.endpoint(&form, &options.model)?.shown;
        // A gateway may choose the model by a header.
        let headers = sha256_hex(format!("{:?}", server.credentials.headers));
        let identity = format!("{} {address} {options:?} {headers}", provider.name);
        Ok(Self { identity, server, options, fallbacks, form: Mutex::new(form), is_down: AtomicBool::new(false) })
    }
}

impl Model for Remote {
    fn name(&self) -> &str {
        &self.options.model
    }

    fn identity(&self) -> String {
        self.identity.clone()
    }

    fn is_scripted(&self) -> bool {
        false
    }

    fn can_call_tools(&self) -> bool {
        true
    }

    fn context_tokens(&self) -> Option<u64> {
        self.options.context_tokens
    }

    fn max_output_tokens(&self) -> u64 {
        self.options.max_output_tokens
    }

    fn least_output_tokens(&self) -> u64 {
        let Options { max_output_tokens, is_limit_chosen, .. } = self.options;
        if is_limit_chosen { max_output_tokens } else { max_output_tokens.min(SAFE_OUTPUT_TOKENS) }
    }

    fn fallbacks(&self) -> &[Arc<dyn Model>] {
        &self.fallbacks
    }

    fn complete(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        self.call(Call { request, max_output_tokens: self.max_output_tokens(), on_event: &|_| {} }).outcome
    }

    fn call(&self, call: Call<'_>) -> Completion {
        let form = *lock(&self.form);
        let retry_time = if self.is_down.load(Ordering::Relaxed) { Duration::ZERO } else { self.server.retry_time };
        let mut attempts = Attempts {
            remote: self,
            call,
            form: Form { max_output_tokens: form.max_output_tokens.min(call.max_output_tokens), ..form },
            address: String::new(),
            rejected_key: None,
            patience: Patience::new(retry_time),
            discarded: Vec::new(),
            refusal: None,
            cache_write_tokens: 0,
        };
        let outcome = loop {
            if let Some(outcome) = attempts.next().transpose() {
                break outcome;
            }
        };
        let Attempts { discarded, refusal, cache_write_tokens, .. } = attempts;
        Completion { outcome, discarded, refusal, cache_write_tokens }
    }
}

/// The reply, or `None` if another attempt is due.
type Step = Result<Option<Reply>, ModelError>;

struct Attempts<'a> {
    remote: &'a Remote,
    call: Call<'a>,
    form: Form,
    /// Where the last one went.
    address: String,
    /// The key that the command has been asked to replace.
    rejected_key: Option<String>,
    patience: Patience,
    discarded: Vec<Reply>,
    refusal: Option<String>,
    cache_write_tokens: u64,
}

impl Attempts<'_> {
    fn next(&mut self) -> Step {
        let Remote { server, options, .. } = self.remote;
        let endpoint = server.endpoint(&self.form, &options.model).map_err(|error| ModelError::Provider(error.0))?;
        self.address.clone_from(&endpoint.shown);
        let key = server.credentials.key(self.rejected_key.as_deref(), self.call.request.deadline);
        let key =
            key.map_err(|cause| ModelError::Provider(format!("ASSIZE_API_KEY_COMMAND {}", server.quote(&cause))))?;

        let (ending, body) = server.attempt(&endpoint, &self.call, &self.form, options, key.as_deref());
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(self.form.wire.cache_write_tokens(&body));
        if !matches!(ending, Ok(Ending::Whole)) {
            self.form.wire.reply(&body).into_iter().for_each(|begun| self.discard_if_begun(begun));
        }
        match ending {
            Ok(Ending::Whole) => self.accept(&body),
            Ok(Ending::Rejected(rejection)) => self.give_way(&rejection, key),
            Ok(Ending::Cut) => self.wait("broke off its reply; check any proxy on the way", None),
            Ok(Ending::Unexplained) => self.try_plain("did not say why its reply ended; check ASSIZE_PROVIDER"),
            Err(Fault::Passing(cause)) => self.wait(&cause, None),
            Err(Fault::Lasting(cause)) => Err(self.failure(&cause)),
            Err(Fault::Deadline) => Err(ModelError::Deadline),
        }
    }

    fn accept(&mut self, body: &Value) -> Step {
        let (wire, request) = (self.form.wire, self.call.request);
        let Some(mut reply) = wire.reply(body) else {
            let text = as_text(body);
            // It may be a damaged reply, and hold an objection.
            if text.trim_start().starts_with(['{', '[']) {
                self.discard(Reply::of_text(&self.remote.server.credentials.hide_in(&text), Stop::CutOff));
            }
            let said = self.remote.server.quote(&text);
            return self.try_plain(&format!(
                "answered 200 without a model's reply ({said}); check ASSIZE_PROVIDER and ASSIZE_BASE_URL"
            ));
        };
        let was_left_free = wire.caches_by_tool_choice() && !self.form.enforces_last_round && !request.tools.is_empty();
        if was_left_free && !request.may_call_tools && !reply.calls.is_empty() {
            self.form.enforces_last_round = true;
            self.discard(reply);
            return Ok(None);
        }
        self.remember_form();
        self.refusal = wire.refusal(body).map(|words| self.remote.server.quote(&words));
        let used_all_output = reply.usage.output_tokens >= self.form.max_output_tokens;
        if reply.stop == Stop::Complete && used_all_output && wire.may_hide_cut_off() {
            reply.stop = Stop::CutOff;
        }
        let mut seen = HashSet::new();
        for (index, call) in reply.calls.iter_mut().enumerate() {
            if call.id.is_empty() || !seen.insert(call.id.clone()) {
                call.id = request.call_id(index);
            }
        }
        truncation::check(reply, &request).map(Some)
    }

    fn remember_form(&self) {
        self.remote.is_down.store(false, Ordering::Relaxed);
        let mut kept = lock(&self.remote.form);
        // A limit that only this call's share of a cost cap lowered says nothing of the server.
        let is_capped = self.form.max_output_tokens == self.call.max_output_tokens;
        let max_output_tokens = if is_capped { kept.max_output_tokens } else { self.form.max_output_tokens };
        *kept = Form { max_output_tokens, ..self.form };
    }

    fn give_way(&mut self, rejection: &Rejection, key: Option<String>) -> Step {
        let Remote { server, options, .. } = self.remote;
        if rejection.status == 401 && server.credentials.command.is_some() && self.rejected_key.is_none() {
            self.rejected_key = key;
            return Ok(None);
        }
        let meaning = rejection.meaning(!self.call.request.tools.is_empty());
        if rejection.failed_generation.is_some() || matches!(meaning, Meaning::BadCall) {
            self.discard(Reply::of_text(rejection.failed_generation.as_deref().unwrap_or_default(), Stop::CutOff));
        }
        let is_models_doing = matches!(meaning, Meaning::Filtered | Meaning::BadCall);
        if let Some(form) = self.form.avoiding(rejection, options).filter(|_| !is_models_doing) {
            self.form = form;
            return Ok(None);
        }
        let cause = format!("answered {} ({})", rejection.status, server.quote(&rejection.message));
        match meaning {
            Meaning::NoTools => Err(ModelError::ToolsUnsupported),
            Meaning::TooLong => Err(ModelError::ContextTooLong(format!(
                "{} {cause}; set ASSIZE_CONTEXT_TOKENS to the model's window, or lower review.max_prompt_tokens",
                self.address
            ))),
            Meaning::Filtered => {
                self.refusal = Some(server.quote(&rejection.message));
                Ok(Some(Reply::of_text("", Stop::Filtered)))
            }
            Meaning::BadCall => {
                let way_out = "if the model cannot call tools, set deliberation.enabled: false";
                self.wait(&format!("{cause}; {way_out}"), Some(Duration::ZERO))
            }
            Meaning::Passing => match self.wait(&cause, rejection.wait) {
                // Some servers crash on a field that they do not know.
                Err(ModelError::Provider(_)) if rejection.status == 500 && !self.form.is_plain => {
                    self.try_plain(&cause)
                }
                step => step,
            },
            Meaning::Lasting => {
                let cause = format!("{cause}; {}", rejection.way_out(key.is_some()));
                if matches!(rejection.status, 400 | 422) { self.try_plain(&cause) } else { Err(self.failure(&cause)) }
            }
        }
    }

    /// Not every server says what it does not understand.
    fn try_plain(&mut self, cause: &str) -> Step {
        self.form = self.form.plain(&self.remote.options).ok_or_else(|| self.failure(cause))?;
        Ok(None)
    }

    fn wait(&mut self, cause: &str, hint: Option<Duration>) -> Step {
        if self.discarded.len() >= MAX_DISCARDED {
            return Err(self.failure(&format!("{cause} ({MAX_DISCARDED} replies were lost)")));
        }
        let wait = self.patience.after_failure(hint, Instant::now()).map_err(|why| {
            self.remote.is_down.store(true, Ordering::Relaxed);
            self.failure(&format!("{cause} ({why})"))
        })?;
        (self.call.on_event)(Event::Retrying { cause: &format!("{} {cause}", self.address), wait });
        if self.call.request.deadline.is_some_and(|deadline| Instant::now() + wait >= deadline) {
            return Err(ModelError::Deadline);
        }
        std::thread::sleep(wait);
        Ok(None)
    }

    /// A server counts a reply at its end, so one that broke off is booked by its size, with its reasoning.
    fn discard_if_begun(&mut self, mut reply: Reply) {
        let tokens = estimate_tokens(reply.raw.as_ref().map_or(0, |raw| raw.to_string().len()));
        if !reply.text.is_empty() || !reply.calls.is_empty() || tokens > EMPTY_REPLY_TOKENS {
            reply.usage.output_tokens = reply.usage.output_tokens.max(tokens);
            self.discard(reply);
        }
    }

    fn discard(&mut self, mut reply: Reply) {
        reply.estimate_missing_usage(&self.call.request);
        self.discarded.push(reply);
    }

    fn failure(&self, cause: &str) -> ModelError {
        ModelError::Provider(format!("{} {cause}", self.address))
    }
}
