//! One call: the caller's arguments, under the operator's settings and limits.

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
use crate::exit;

/// What the operator decided when starting the server. No caller can change any of it.
#[derive(Clone)]
pub struct Operator {
    pub host: Host,
    pub timeout: Option<Duration>,
    pub policy: Option<PathBuf>,
    pub require_model: bool,
    pub max_cost_usd: Option<f64>,
    pub max_result_bytes: usize,
    /// What the review of one call has found so far.
    pub interim: Interim,
}

/// Hears what a call is doing.
pub type Status = tokio::sync::watch::Sender<String>;

/// The arguments of a tool, and what it does with them.
pub trait Request: serde::de::DeserializeOwned + schemars::JsonSchema + Send + 'static {
    const NAME: &'static str;
    const TITLE: &'static str;
    const DESCRIPTION: &'static str;
    /// Whether it may ask a model, which is the only way out of the machine.
    const ASKS_A_MODEL: bool = true;
    /// The parts of its record that go first if that is too large.
    const EXPENDABLE: &'static [&'static str] = &[];

    /// Does the work. An error is a refusal.
    fn answer(self, operator: &Operator) -> anyhow::Result<Answer>;

    /// The answer when the work ran out of time or panicked.
    fn cut_short(reason: Reason, _: &Interim) -> anyhow::Result<Answer> {
        Err(answer::unfinished(reason))
    }
}

impl Operator {
    pub fn council_options(&self) -> assize_council::Options {
        let mut options = assize_council::Options::default();
        options.policy.clone_from(&self.policy);
        options.require_model = self.require_model;
        options.max_cost_usd = self.max_cost_usd;
        options
    }

    /// Answers one call, and blocks until then.
    pub fn call<R: Request>(mut self, arguments: JsonObject, status: Status) -> anyhow::Result<Answer> {
        let request: R = serde_path_to_error::deserialize(Value::Object(arguments))
            .with_context(|| format!("bad arguments for {}", R::NAME))?;
        let (sender, warnings) = mpsc::channel();
        self.host.progress = Arc::new(Relay { log: self.host.progress, warnings: sender, status });
        let most = self.max_result_bytes;
        self.host.deadline = self.timeout.map(|timeout| Instant::now() + timeout);
        // A server can outlive the day on which an exception expires.
        self.host.today = Some(jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date());
        let interim = Interim::default();
        self.interim = interim.clone();
        let answered = exit::bounded(self.host.deadline, move || request.answer(&self));
        let answer = answered.unwrap_or_else(|reason| R::cut_short(reason, &interim))?;
        Ok(answer.with_warnings(warnings.try_iter()).fitted(R::EXPENDABLE, most))
    }
}

/// Keeps warnings for the caller too, who does not see stderr.
struct Relay {
    log: Arc<dyn Progress>,
    warnings: mpsc::Sender<String>,
    status: Status,
}

impl Progress for Relay {
    /// A spinner would draw over the client's own screen.
    fn status(&self, text: &str) {
        self.status.send_replace(Redacted::new(text).into_string());
    }

    fn log(&self, text: &str) {
        self.log.log(text);
    }

    fn warn(&self, text: &str) {
        self.log.warn(text);
        // The receiver is gone if the call was given up.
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
            let result =
                serde_json::to_value(operator.call::<Faulty>(JsonObject::new(), Status::default())?.into_result())?;
            assert_eq!(result["structuredContent"]["gate"]["decision"], "inconclusive");
            assert_eq!(result["structuredContent"]["gate"]["reasons"][0], "internal_error");
        }
        Ok(())
    }
}
