//! The verifier's tool `run_test`.

use std::sync::Arc;

use assize_conversation::tools::{CallLimits, Output, Page, Tool, ToolFailure};
use assize_core::proof::{Proof, Test, TestOutcome, TestedCode};
use assize_core::{Finding, Redacted, say};
use assize_secrets::has_mark;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{MAX_ATTEMPTS, Prover};

/// A test is kept in a pull request's comment, which has little room.
const MAX_TEST_BYTES: usize = 16 << 10;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Arguments {
    path: String,
    content: String,
}

impl Prover {
    pub(crate) fn tool(self: &Arc<Self>, finding: &Finding) -> Tool {
        let prover = Arc::clone(self);
        let finding = finding.clone();
        let description =
            "Adds a new test file at `path`, and runs it on the change, before the change, and with the suggested fix.";
        let run = move |arguments: Arguments, limits: &CallLimits| {
            let refusal = |key| ToolFailure::Refused(say!(limits.locale, key, kib = MAX_TEST_BYTES >> 10));
            let test = prover.accept(arguments).map_err(refusal)?;
            let proof = prover.try_test(&finding, test).ok_or_else(|| refusal("test-no-more-tries"))?;
            Ok(report(&proof, limits))
        };
        Tool::new("run_test", description, "seconds to minutes, under 2k tokens", run).with_own_time_limit()
    }

    /// The part of the verifier's instructions that explains the tool.
    pub(crate) fn instructions(&self) -> String {
        format!(include_str!("../../../prompts/prove.md"), command = self.command.join(" "), attempts = MAX_ATTEMPTS)
    }

    /// The error is the key of the message that says why the test is not run.
    fn accept(&self, Arguments { path, content }: Arguments) -> Result<Test, &'static str> {
        let path = path.trim_start_matches("./");
        if !Test::is_plain_path(path) || Redacted::new(path).as_str() != path {
            return Err("test-bad-path");
        }
        if self.has_file(path) {
            return Err("test-exists");
        }
        if content.trim().is_empty() || content.len() > MAX_TEST_BYTES {
            return Err("test-bad-size");
        }
        // The record has to hold the very test that ran, and it holds no secret.
        let content = Redacted::new(&content);
        if has_mark(&content) {
            return Err("test-has-secret");
        }
        Ok(Test { path: path.to_owned(), content })
    }

    /// Whether the base or the change has a file at `path`.
    fn has_file(&self, path: &str) -> bool {
        let snapshot = &self.workspace.snapshot;
        !matches!(snapshot.repository.entry(snapshot.tree, path), Ok(None))
            || self.workspace.files.iter().any(|file| file.path() == path || file.old_path() == path)
    }
}

/// Tells the verifier how each run ended. It is made from the proof alone, so that a replay says the same.
fn report(proof: &Proof, limits: &CallLimits) -> Output {
    let mut page = Page::new(limits);
    for (index, run) in proof.runs.iter().enumerate() {
        page.push(&format!("## {}: {}", run.on, run.outcome));
        let adds_nothing = index > 0 && (proof.is_proved() || run.on == TestedCode::Change);
        if !adds_nothing {
            for line in run.output.lines() {
                page.push(&format!("> {line}"));
            }
        }
    }
    let summary = match proof.runs.first().map(|run| run.outcome) {
        Some(TestOutcome::Failed) if proof.is_proved() => "test-proves",
        Some(TestOutcome::Failed) => "test-tells-nothing",
        Some(TestOutcome::Passed) => "test-passes",
        Some(TestOutcome::Unfinished) | None => "test-unfinished",
    };
    page.finish(say!(limits.locale, summary), Some("…".to_owned()))
}
