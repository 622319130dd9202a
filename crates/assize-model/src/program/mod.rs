//! Implements a model that is a local program. The conversation goes to its stdin as text, and its stdout is the reply.

mod notices;
mod presets;
mod text;

use std::ffi::OsString;
use std::sync::Arc;
use std::time::{Duration, Instant};

use assize_core::Redacted;
use assize_core::text::{clip, decode};
use assize_system::{Limits, Output, RunError, Scratch};

use crate::{Call, Completion, Model, ModelError, Reply, Stop};
pub(crate) use presets::ProgramKind;
use text::TextPrompt;

const MAX_REPLY_BYTES: u64 = 8 << 20;
const MAX_CAUSE_BYTES: usize = 400;

/// A program that acts as the model. It is started once for each call.
pub(crate) struct Program {
    pub kind: ProgramKind,
    /// The operator's shell command, for [`ProgramKind::Shell`].
    pub script: String,
    pub model: Option<String>,
    /// The name to display, such as `opus@claude-code`.
    pub name: String,
    /// The program's complete environment. It inherits nothing else.
    pub environment: Vec<(OsString, OsString)>,
    /// The keys in that environment, which must be redacted from error messages.
    pub keys: Vec<String>,
    pub timeout: Duration,
    pub context_tokens: Option<u64>,
    pub max_output_tokens: u64,
    pub fallbacks: Vec<Arc<dyn Model>>,
}

impl Program {
    fn run(&self, prompt: &TextPrompt, deadline: Option<Instant>) -> Result<Output, ModelError> {
        let setup_failure = |error: std::io::Error| self.failure(&format!("has no folder to run in: {error}"));
        let scratch = Scratch::new().map_err(setup_failure)?;
        let (command, input) =
            self.command(scratch.path(), prompt).map_err(assize_system::in_temp_folder).map_err(setup_failure)?;
        let own_deadline = Instant::now() + self.timeout;
        let earliest_deadline = deadline.map_or(own_deadline, |deadline| deadline.min(own_deadline));
        let limits = Limits { deadline: Some(earliest_deadline), max_output: MAX_REPLY_BYTES };
        assize_system::run(command, input.as_bytes(), limits).map_err(|error| match error {
            RunError::TimedOut if deadline.is_some_and(|deadline| deadline <= own_deadline) => ModelError::Deadline,
            RunError::TimedOut => self.failure("ran out of time; ASSIZE_REQUEST_TIMEOUT sets how long it may take"),
            other => self.failure(&other.to_string()),
        })
    }

    fn failure(&self, cause: &str) -> ModelError {
        let cause = assize_secrets::hide_values(self.keys.iter().map(String::as_str))(cause);
        let message = format!("the program of {} {}", self.name, clip(&Redacted::prose(&cause), MAX_CAUSE_BYTES));
        if notices::says_too_long(&cause) { ModelError::ContextTooLong(message) } else { ModelError::Provider(message) }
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

    fn call(&self, Call { request, .. }: Call<'_>) -> Completion {
        let prompt = TextPrompt::new(&request);
        let output = match self.run(&prompt, request.deadline) {
            Ok(output) => output,
            Err(error) => return Completion::of(Err(error)),
        };
        let stdout = self.kind.unescape_mentions(&decode(&output.stdout));
        if prompt.is_echoed_in(&stdout) {
            return Completion::of(Err(self.failure("printed its input back, so its own answer cannot be told apart")));
        }
        let (notice, model_text) = notices::split(&stdout);
        let cause = if let Some(notice) = notice {
            format!("said: {notice}")
        } else if !output.status.success() {
            format!("ended with {}: {}", output.status, notices::error_line(&decode(&output.stderr)))
        } else if model_text.contains('\0') {
            "printed bytes that are not text".to_owned()
        } else {
            let mut reply = text::parse_reply(&request, &model_text);
            reply.estimate_missing_usage(&request);
            return Completion::of(Ok(reply));
        };
        let mut completion = Completion::of(Err(self.failure(&cause)));
        // What the model wrote before the failure may contain an objection, so it is kept.
        if !model_text.trim().is_empty() {
            completion.discarded.push(Reply::from_text(&model_text, Stop::CutOff));
        }
        completion
    }

    fn fallbacks(&self) -> &[Arc<dyn Model>] {
        &self.fallbacks
    }
}
