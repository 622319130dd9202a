//! The tools on offer, and running a round's calls side by side.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use assize_core::audit::CallStatus;
use assize_core::text::{clip, estimate_tokens};
use assize_core::{Problem, Reason, say};
use assize_model::{ToolCall, ToolSpec};

use super::tool::{Allowance, Output, Tool, ToolFailure};

const MAX_CALLS_PER_ROUND: usize = 32;
/// A tool that watches its own deadline needs a moment to kill its processes and report.
const WIND_DOWN: Duration = Duration::from_secs(2);

/// How one call ended.
pub struct Called {
    pub status: CallStatus,
    pub output: Output,
    /// What counts towards `max_read_bytes`.
    pub read_bytes: u64,
    pub timed_out: bool,
    /// Set when git failed: the model wanted to check something and could not.
    pub problem: Option<Problem>,
    pub duration: Duration,
}

impl Called {
    fn saying(status: CallStatus, text: String) -> Self {
        let output = Output { summary: text.clone(), text, paths: BTreeSet::new() };
        Self { status, output, read_bytes: 0, timed_out: false, problem: None, duration: Duration::ZERO }
    }

    /// A call that was not run, with the reason for the model.
    pub fn refused(allowance: &Allowance, cause: &str) -> Self {
        Self::saying(CallStatus::Refused, say!(allowance.locale, "call-refused", cause = clip(cause, 400)))
    }

    fn lost(allowance: &Allowance, cause: &str) -> Self {
        let text = say!(allowance.locale, "call-failed", cause = cause);
        Self { problem: Some(Problem::new(Reason::RepositoryFailure, &text)), ..Self::saying(CallStatus::Failed, text) }
    }
}

/// The tools offered in one conversation. It may be empty.
#[derive(Clone, Default)]
pub struct Toolbox {
    tools: Vec<Tool>,
    specs: Vec<ToolSpec>,
}

impl Toolbox {
    pub fn new(tools: Vec<Tool>) -> Self {
        Self { specs: tools.iter().map(|tool| tool.spec.clone()).collect(), tools }
    }

    pub fn specs(&self) -> &[ToolSpec] {
        &self.specs
    }

    pub fn names(&self) -> Vec<String> {
        self.specs.iter().map(|spec| spec.name.clone()).collect()
    }

    /// The tokens that the tools' declarations add to every request.
    pub fn declaration_tokens(&self) -> u64 {
        estimate_tokens(serde_json::to_string(&self.specs).map_or(0, |json| json.len()))
    }

    /// Each tool with its estimated cost and size, a line each.
    pub fn manifest(&self) -> String {
        self.tools.iter().map(|tool| format!("- {}: {}\n", tool.spec.name, tool.estimate)).collect()
    }

    /// Runs the calls on threads of their own, and stops waiting for any that outlasts the allowance.
    pub fn call(&self, calls: &[ToolCall], allowance: Allowance) -> Vec<Called> {
        let started = Instant::now();
        let start = |(position, call): (usize, &ToolCall)| {
            let Some(tool) = self.tools.iter().find(|tool| tool.spec.name == call.name).cloned() else {
                return Err(say!(allowance.locale, "unknown-tool", tools = self.names().join(", ")));
            };
            if position >= MAX_CALLS_PER_ROUND {
                return Err(say!(allowance.locale, "too-many-calls", most = MAX_CALLS_PER_ROUND));
            }
            let (sender, receiver) = mpsc::channel();
            let arguments = call.arguments.clone();
            // If no thread can be had, the sender is dropped and the call is reported as lost.
            let _ = std::thread::Builder::new().spawn(move || {
                let called = run(&tool, &arguments, &allowance);
                drop(tool);
                sender.send(called).is_ok()
            });
            Ok(receiver)
        };
        let running: Vec<_> = calls.iter().enumerate().map(start).collect();
        let finish = |running: Result<mpsc::Receiver<Called>, String>| {
            let patience = (allowance.deadline + WIND_DOWN).saturating_duration_since(Instant::now());
            match running.map(|receiver| receiver.recv_timeout(patience)) {
                Err(cause) => Called::refused(&allowance, &cause),
                Ok(Ok(called)) => called,
                Ok(Err(RecvTimeoutError::Disconnected)) => {
                    Called::lost(&allowance, &say!(allowance.locale, "call-crashed"))
                }
                Ok(Err(RecvTimeoutError::Timeout)) => {
                    let text = say!(allowance.locale, "call-failed", cause = say!(allowance.locale, "call-timed-out"));
                    Called { timed_out: true, duration: started.elapsed(), ..Called::saying(CallStatus::Failed, text) }
                }
            }
        };
        running.into_iter().map(finish).collect()
    }
}

fn run(tool: &Tool, arguments: &str, allowance: &Allowance) -> Called {
    let started = Instant::now();
    let blank = |status| Called::saying(status, String::new());
    let called = match (tool.run)(arguments, allowance) {
        Ok(output) => {
            let read_bytes = if tool.reads_repository { output.text.len() as u64 } else { 0 };
            Called { output, read_bytes, ..blank(CallStatus::Executed) }
        }
        Err(ToolFailure::Failed(output)) => Called { output, ..blank(CallStatus::Failed) },
        Err(ToolFailure::Refused(cause)) => Called::refused(allowance, &cause),
        Err(ToolFailure::Git(error)) => Called::lost(allowance, &error.to_string()),
    };
    Called { duration: started.elapsed(), timed_out: Instant::now() >= allowance.deadline, ..called }
}
