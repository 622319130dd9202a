//! A program as the model: the conversation goes to its stdin as text, and its stdout is the reply.

mod notices;
mod presets;
mod text;

use std::ffi::OsString;
use std::sync::Arc;
use std::time::{Duration, Instant};

use assize_core::Redacted;
use assize_core::text::{clip, decode};
use assize_system::{Limits, Output, RunError, Scratch};

use crate::{Call, Completion, Model, ModelError, Reply, Request, Stop};
pub(crate) use presets::Launcher;
use text::Conversation;

const MAX_REPLY_BYTES: u64 = 8 << 20;
const MAX_CAUSE_BYTES: usize = 400;

pub(crate) struct Program {
    pub launcher: Launcher,
    /// The operator's shell command, for [`Launcher::Shell`].
    pub script: String,
    pub model: Option<String>,
    /// The name to show.
    pub name: String,
    /// All of it: the program inherits nothing.
    pub environment: Vec<(OsString, OsString)>,
    /// The keys in that environment, which no message may repeat.
    pub keys: Vec<String>,
    pub timeout: Duration,
    pub context_tokens: Option<u64>,
    pub max_output_tokens: u64,
    pub fallbacks: Vec<Arc<dyn Model>>,
}

impl Program {
    fn run(&self, conversation: &Conversation, deadline: Option<Instant>) -> Result<Output, ModelError> {
        let prepared = Scratch::new().and_then(|scratch| Ok((self.command(scratch.path(), conversation)?, scratch)));
        let ((command, input), _scratch) =
            prepared.map_err(|error| self.failure(&format!("has no folder to run in: {error}")))?;
        let own_deadline = Instant::now() + self.timeout;
        let limits = Limits { deadline: deadline.into_iter().chain([own_deadline]).min(), max_output: MAX_REPLY_BYTES };
        assize_system::run(command, input.as_bytes(), limits).map_err(|error| match error {
            RunError::TimedOut if deadline.is_some_and(|deadline| deadline <= own_deadline) => ModelError::Deadline,
            RunError::TimedOut => self.failure("ran out of time; ASSIZE_REQUEST_TIMEOUT sets how long it may take"),
            other => self.failure(&other.to_string()),
        })
    }

    fn failure(&self, cause: &str) -> ModelError {
        let cause = assize_secrets::hide_values(self.keys.iter().map(String::as_str))(cause);
        let message = format!("the program of {} {}", self.name, clip(&Redacted::prose(&cause), MAX_CAUSE_BYTES));
        if notices::is_too_long(&cause) { ModelError::ContextTooLong(message) } else { ModelError::Provider(message) }
    }
}

impl Model for Program {
    fn name(&self) -> &str {
        &self.name
    }

    fn identity(&self) -> String {
        format!("program {} {:?} {}", self.name, self.context_tokens, assize_core::sha256_hex(&self.script))
    }

    fn is_scripted(&self) -> bool {
        false
    }

    fn can_call_tools(&self) -> bool {
        true
    }

    fn context_tokens(&self) -> Option<u64> {
        self.context_tokens
    }

    fn max_output_tokens(&self) -> u64 {
        self.max_output_tokens
    }

    fn complete(&self, request: Request<'_>) -> Result<Reply, ModelError> {
        self.call(Call { request, max_output_tokens: self.max_output_tokens, on_event: &|_| {} }).outcome
    }

    fn call(&self, Call { request, .. }: Call<'_>) -> Completion {
        let conversation = Conversation::new(&request);
        let output = match self.run(&conversation, request.deadline) {
            Ok(output) => output,
            Err(error) => return Completion::of(Err(error)),
        };
        let printed = self.launcher.restore(&decode(&output.stdout));
        if conversation.is_repeated_in(&printed) {
            return Completion::of(Err(self.failure("printed its input back, so its own answer cannot be told apart")));
        }
        let (notice, words) = notices::split(&printed);
        let cause = match notice {
            None if output.status.success() && words.contains('\0') => "printed bytes that are not text".to_owned(),
            None if output.status.success() => {
                let mut reply = text::reply(&request, &words);
                reply.estimate_missing_usage(&request);
                return Completion::of(Ok(reply));
            }
            Some(notice) => format!("said: {notice}"),
            None => format!("ended with {}: {}", output.status, notices::complaint(&decode(&output.stderr))),
        };
        // What it said before it failed may be an objection.
        let discarded = (!words.trim().is_empty()).then(|| Reply::of_text(&words, Stop::CutOff));
        Completion { discarded: discarded.into_iter().collect(), ..Completion::of(Err(self.failure(&cause))) }
    }

    fn fallbacks(&self) -> &[Arc<dyn Model>] {
        &self.fallbacks
    }
}
