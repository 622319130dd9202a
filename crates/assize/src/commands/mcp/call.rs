//! Runs one tool call: it parses the arguments, and applies the server's settings and limits.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::Context;
use assize_core::{Reason, Redacted};
use assize_host::{Host, Progress};
use assize_review::Interim;
use rmcp::model::JsonObject;
use serde_json::Value;

use super::answer::{self, Answer};
use crate::{environment, exit};

/// The settings that the server was started with. A client cannot change them. Each call works on its own clone.
#[derive(Clone)]
pub struct Operator {
    pub host: Host,
    /// The time limit for each call.
    pub timeout: Option<Duration>,
    pub policy: Option<PathBuf>,
    pub require_model: bool,
    pub max_cost_usd: Option<f64>,
    pub max_result_bytes: usize,
    /// What the current call's review has found so far. It is reported if the review times out or panics.
    pub interim: Interim,
}

/// The channel on which a call reports what it is doing now.
pub type StatusSender = tokio::sync::watch::Sender<String>;

/// A tool. The implementing type holds the arguments of one call, and its JSON Schema is the tool's input schema.
pub trait Request: serde::de::DeserializeOwned + schemars::JsonSchema + Send + 'static {
    const NAME: &'static str;
    const TITLE: &'static str;
    const DESCRIPTION: &'static str;
    /// Whether the tool may call a model. No tool uses the network for anything else.
    const ASKS_A_MODEL: bool = true;
    /// JSON pointers to the parts of the tool's record that are truncated first, in order, if the record is too large.
    const EXPENDABLE: &'static [&'static str] = &[];

    /// Runs the tool. An error means that the call was refused, and is sent to the client as a tool error.
    fn answer(self, operator: &Operator) -> anyhow::Result<Answer>;

    /// Returns the answer to a call that timed out or panicked.
    fn cut_short(reason: Reason, _: &Interim) -> anyhow::Result<Answer> {
        Err(answer::unfinished(reason))
    }
}

impl Operator {
    /// Returns the options for a tool that asks a board.
    pub fn council_options(&self) -> assize_council::Options {
        assize_council::Options {
            policy: self.policy.clone(),
            require_model: self.require_model,
            max_cost_usd: self.max_cost_usd,
            ..assize_council::Options::default()
        }
    }

    /// Runs one call of the tool `R`, and blocks until the call ends or times out.
    pub fn call<R: Request>(mut self, arguments: JsonObject, status: StatusSender) -> anyhow::Result<Answer> {
        let request: R = serde_path_to_error::deserialize(Value::Object(arguments))
            .with_context(|| format!("bad arguments for {}", R::NAME))?;
        let (warning_sender, warnings) = mpsc::channel();
        self.host.progress = Arc::new(CallProgress { stderr: self.host.progress, warnings: warning_sender, status });
        self.host.deadline = self.timeout.map(|timeout| Instant::now() + timeout);
        // The date is read again for each call, because an exception can expire while the server is running.
        self.host.today = Some(environment::today());
        let interim = Interim::default();
        self.interim = interim.clone();

        let max_bytes = self.max_result_bytes;
        let answer = match exit::run_with_deadline(self.host.deadline, move || request.answer(&self)) {
            Ok(result) => result?,
            Err(reason) => R::cut_short(reason, &interim)?,
        };
        Ok(answer.with_warnings(warnings.try_iter()).truncated(R::EXPENDABLE, max_bytes))
    }
}

/// Reports the progress of one call. Warnings are also collected for the answer, because the client cannot see stderr.
struct CallProgress {
    stderr: Arc<dyn Progress>,
    warnings: mpsc::Sender<String>,
    status: StatusSender,
}

impl Progress for CallProgress {
    /// Sends the status to the client. A spinner on stderr would draw over the client's own screen.
    fn status(&self, text: &str) {
        self.status.send_replace(Redacted::new(text).into_string());
    }

    fn log(&self, text: &str) {
        self.stderr.log(text);
    }

    fn warn(&self, text: &str) {
        self.stderr.warn(text);
        // Sending fails if the call has timed out and was answered already.
        let _ = self.warnings.send(text.to_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::super::review::Review;
    use super::*;

    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Faulty {}

    impl Request for Faulty {
        const NAME: &'static str = "faulty";
        const TITLE: &'static str = "Faulty";
        const DESCRIPTION: &'static str = "A review that panics.";

        fn answer(self, _: &Operator) -> anyhow::Result<Answer> {
            panic!("a defect")
        }

        fn cut_short(reason: Reason, interim: &Interim) -> anyhow::Result<Answer> {
            Review::cut_short(reason, interim)
        }
    }

    #[test]
    fn a_panic_is_an_inconclusive_result() -> anyhow::Result<()> {
        for timeout in [None, Some(Duration::from_secs(300))] {
            let operator = Operator {
                host: Host::new("."),
                timeout,
                policy: None,
                require_model: false,
                max_cost_usd: None,
                max_result_bytes: 64_000,
                interim: Interim::default(),
            };
            let result = serde_json::to_value(
                operator.call::<Faulty>(JsonObject::new(), StatusSender::default())?.into_result(),
            )?;
            assert_eq!(result["structuredContent"]["gate"]["decision"], "inconclusive");
            assert_eq!(result["structuredContent"]["gate"]["reasons"][0], "internal_error");
        }
        Ok(())
    }
}
