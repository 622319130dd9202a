//! The set of tools that a conversation offers, and the parallel execution of a round's calls.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use assize_core::text::{clip, estimate_tokens};
use assize_core::usage::CallStatus;
use assize_core::{Locale, Problem, Reason, say};
use assize_model::{ToolCall, ToolSpec};

use super::tool::{CallLimits, Output, Tool, ToolFailure};

const MAX_CALLS_PER_ROUND: usize = 32;
/// Extra time after the deadline, in which a tool that watches the deadline can kill its processes and report.
const GRACE_PERIOD: Duration = Duration::from_secs(2);

/// The outcome of one tool call.
pub struct CallResult {
    pub status: CallStatus,
    pub output: Output,
    /// The bytes that count towards `max_read_bytes`.
    pub read_bytes: u64,
    pub timed_out: bool,
    /// Set if git failed or the tool crashed, so that the model could not check what it wanted to check.
    pub problem: Option<Problem>,
    pub duration: Duration,
}

impl CallResult {
    fn new(status: CallStatus, output: Output) -> Self {
        Self { status, output, read_bytes: 0, timed_out: false, problem: None, duration: Duration::ZERO }
    }

    fn with_message(status: CallStatus, text: String) -> Self {
        Self::new(status, Output { summary: text.clone(), text, paths: BTreeSet::new() })
    }

    /// Builds the result of a call that was not run. It tells the model the `cause`.
    pub fn refused(locale: Locale, cause: &str) -> Self {
        Self::with_message(CallStatus::Refused, say!(locale, "call-refused", cause = clip(cause, 400)))
    }

    /// Leaves out each read of a round that does not fit in `room` bytes after the earlier ones, and tells the model so.
    pub fn cut_round(results: &mut [Self], mut room: u64, locale: Locale) {
        for result in results {
            if result.read_bytes > room {
                let left_out = Self::refused(locale, &say!(locale, "call-no-room"));
                *result = Self { timed_out: result.timed_out, duration: result.duration, ..left_out };
            }
            room -= result.read_bytes;
        }
    }

    /// Builds the result of a call whose failure ends the conversation.
    fn fatal(locale: Locale, cause: &str) -> Self {
        let text = say!(locale, "call-failed", cause = cause);
        let problem = Problem::new(Reason::RepositoryFailure, &text);
        Self { problem: Some(problem), ..Self::with_message(CallStatus::Failed, text) }
    }
}

/// The tools that one conversation offers. It may be empty.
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

    /// Estimates the tokens that the tools' declarations add to every request.
    pub fn declaration_tokens(&self) -> u64 {
        estimate_tokens(serde_json::to_string(&self.specs).map_or(0, |json| json.len()))
    }

    /// Lists the tools for the system prompt, one per line, each with its estimated time and size.
    pub fn manifest(&self) -> String {
        self.tools.iter().map(|tool| format!("- {}: {}\n", tool.spec.name, tool.estimate)).collect()
    }

    /// Runs each call on its own thread, and returns the results in order. A call that misses the deadline is abandoned.
    pub fn call(&self, calls: &[ToolCall], limits: CallLimits) -> Vec<CallResult> {
        let started = Instant::now();
        let running: Vec<_> = calls.iter().enumerate().map(|(index, call)| self.start(index, call, limits)).collect();
        running
            .into_iter()
            .map(|call| match call {
                Ok(call) => call.wait(&limits, started),
                Err(cause) => CallResult::refused(limits.locale, &cause),
            })
            .collect()
    }

    /// Starts the call at `index` of its round on a new thread, or says why it is refused.
    fn start(&self, index: usize, call: &ToolCall, limits: CallLimits) -> Result<RunningCall, String> {
        let Some(tool) = self.tools.iter().find(|tool| tool.spec.name == call.name).cloned() else {
            return Err(say!(limits.locale, "unknown-tool", tools = self.names().join(", ")));
        };
        if index >= MAX_CALLS_PER_ROUND {
            return Err(say!(limits.locale, "too-many-calls", most = MAX_CALLS_PER_ROUND));
        }
        let (sender, receiver) = mpsc::channel();
        let running = RunningCall { receiver, has_own_time_limit: tool.has_own_time_limit };
        let arguments = call.arguments.clone();
        // If the thread cannot be started, the sender is dropped and the call is reported as crashed.
        let _ = std::thread::Builder::new().spawn(move || {
            let result = run(&tool, &arguments, &limits);
            // Release the tool's share of the workspace before the caller can go on.
            drop(tool);
            sender.send(result).is_ok()
        });
        Ok(running)
    }
}

struct RunningCall {
    receiver: Receiver<CallResult>,
    has_own_time_limit: bool,
}

impl RunningCall {
    fn wait(&self, limits: &CallLimits, started: Instant) -> CallResult {
        let locale = limits.locale;
        let time_left = (limits.deadline + GRACE_PERIOD).saturating_duration_since(Instant::now());
        let timeout = if self.has_own_time_limit { Duration::MAX } else { time_left };
        match self.receiver.recv_timeout(timeout) {
            Ok(result) => result,
            Err(RecvTimeoutError::Disconnected) => CallResult::fatal(locale, &say!(locale, "call-crashed")),
            Err(RecvTimeoutError::Timeout) => {
                let text = say!(locale, "call-failed", cause = say!(locale, "call-timed-out"));
                let failed = CallResult::with_message(CallStatus::Failed, text);
                CallResult { timed_out: true, duration: started.elapsed(), ..failed }
            }
        }
    }
}

fn run(tool: &Tool, arguments: &str, limits: &CallLimits) -> CallResult {
    let started = Instant::now();
    let result = match (tool.run)(arguments, limits) {
        Ok(output) => {
            let read_bytes = if tool.reads_repository { output.text.len() as u64 } else { 0 };
            CallResult { read_bytes, ..CallResult::new(CallStatus::Executed, output) }
        }
        Err(ToolFailure::Failed(output)) => CallResult::new(CallStatus::Failed, output),
        Err(ToolFailure::Refused(cause)) => CallResult::refused(limits.locale, &cause),
        Err(ToolFailure::Git(error)) => CallResult::fatal(limits.locale, &error.to_string()),
    };
    let timed_out = !tool.has_own_time_limit && Instant::now() >= limits.deadline;
    CallResult { duration: started.elapsed(), timed_out, ..result }
}
