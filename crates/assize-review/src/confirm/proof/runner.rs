//! Runs one test in the sandbox, on as many versions of the code as it takes to tell what it shows.

use std::io;
use std::time::Instant;

use assize_change::{SandboxedCopy, Workspace};
use assize_config::Tests;
use assize_core::finding::Side;
use assize_core::proof::{Proof, Test, TestOutcome, TestRun, TestedCode};
use assize_core::text::{Replacement, decode, printable};
use assize_core::{Finding, Locale, Redacted, say};
use assize_host::Host;
use assize_sandbox::{Error, Limits, Output};
use assize_secrets::has_mark;
use assize_syntax::{folder, stem};

use crate::load::{LoadedChange, Settings};

const MAX_OUTPUT_BYTES: u64 = 8 << 20;
/// How much of each stream is kept. Runners print the cause of a failure near the end.
const KEPT_START_BYTES: usize = 800;
const KEPT_END_BYTES: usize = 2400;
/// A shell's exit codes for a program that cannot be started, or is missing.
const NOT_STARTED_CODES: [i32; 2] = [126, 127];
/// A line that no programming language accepts.
const SYNTAX_ERROR: &str = ")]} not code";

pub(super) struct TestRunner {
    host: Host,
    workspace: Workspace,
    settings: Tests,
    locale: Locale,
    /// Made for the first run.
    copy: Option<SandboxedCopy>,
}

/// The code that a run is on.
#[derive(Clone, Copy)]
enum Code<'a> {
    Change,
    Base,
    Fixed { path: &'a str, text: &'a str },
    WithoutTest,
    BrokenTest,
}

impl TestRunner {
    pub(super) fn new(change: &LoadedChange, settings: &Settings) -> Self {
        Self {
            host: settings.host.clone(),
            workspace: change.workspace.clone(),
            settings: settings.config().review.tests.clone(),
            locale: settings.locale(),
            copy: None,
        }
    }

    /// Stops at the first run after which the test can prove nothing.
    pub(super) fn prove(&mut self, test: Test, finding: &Finding) -> Proof {
        let mut runs = vec![self.run(&test, Code::Change)];
        if runs[0].outcome == TestOutcome::Failed {
            if self.is_base_a_control() {
                runs.push(self.run(&test, Code::Base));
            }
            runs.extend(self.run_with_fix(&test, finding));
            if runs.iter().any(has_passed) {
                runs.push(self.run(&test, Code::Change));
                if self.runs_other_tests(&test) {
                    runs.push(self.run(&test, Code::WithoutTest));
                }
            }
        }
        let command = self.shown_command(&test);
        Proof::new(test, command, runs)
    }

    /// If the change needs a file or a package that the copy lacks, any test fails on it and passes on the base.
    fn is_base_a_control(&self) -> bool {
        self.workspace.uninstalled_dependencies().is_none() && !self.workspace.adds_withheld_file()
    }

    /// Runs the test of an earlier review. `has_new_base` says whether the base has moved since.
    pub(super) fn rerun(&mut self, earlier: &Proof, finding: Option<&Finding>, has_new_base: bool) -> Proof {
        let test = &earlier.test;
        let mut reruns = vec![self.run(test, Code::Change)];
        match reruns[0].outcome {
            // Neither luck nor a command that leaves the test out may close a finding.
            TestOutcome::Passed => reruns.extend([self.run(test, Code::Change), self.run(test, Code::BrokenTest)]),
            TestOutcome::Failed => {
                reruns.extend(finding.and_then(|finding| self.run_with_fix(test, finding)));
                // Someone else may have renamed what the test calls. No fix could then make it pass.
                if has_new_base && earlier.passed_on_base() && !reruns.iter().any(has_passed) {
                    reruns.push(self.run(test, Code::Base));
                }
            }
            TestOutcome::Unfinished => {}
        }
        Proof { command: self.shown_command(test), reruns, ..earlier.clone() }
    }

    /// None if the finding has no fix that can be applied.
    fn run_with_fix(&mut self, test: &Test, finding: &Finding) -> Option<TestRun> {
        let fix = finding.fix.as_deref().filter(|fix| !has_mark(fix) && finding.side == Side::New)?;
        let lines = self.workspace.snapshot.read_raw(&finding.file).ok()?;
        let text = lines.replacing(&[Replacement { first: finding.line, last: finding.end_line, text: fix }]);
        Some(self.run(test, Code::Fixed { path: &finding.file, text: &text }))
    }

    /// Whether the command may run more than this test, so that its failure could be another test's.
    fn runs_other_tests(&self, test: &Test) -> bool {
        let names = |placeholder| self.settings.command.iter().any(|word| word.contains(placeholder));
        if names("{file}") || names("{name}") {
            return false;
        }
        let snapshot = &self.workspace.snapshot;
        let is_new_folder =
            snapshot.repository.files(snapshot.tree, folder(&test.path)).is_ok_and(|files| files.is_empty());
        !(names("{dir}") && is_new_folder)
    }

    fn command(&self, test: &Test) -> Vec<String> {
        let folder = match folder(&test.path).trim_end_matches('/') {
            "" => ".",
            folder => folder,
        };
        let fill_in = |word: &String| {
            word.replace("{file}", &test.path).replace("{dir}", folder).replace("{name}", stem(&test.path))
        };
        self.settings.command.iter().map(fill_in).collect()
    }

    fn shown_command(&self, test: &Test) -> Vec<Redacted> {
        self.command(test).iter().map(|word| Redacted::new(word)).collect()
    }

    fn run(&mut self, test: &Test, code: Code<'_>) -> TestRun {
        self.host.progress.status(&say!(self.locale, "running-test"));
        let started = Instant::now();
        let (outcome, output) = match self.execute(test, code) {
            Ok((output, _)) if output.status.success() => (TestOutcome::Passed, String::new()),
            Ok((output, root)) => {
                let has_started = !output.status.code().is_some_and(|code| NOT_STARTED_CODES.contains(&code));
                (if has_started { TestOutcome::Failed } else { TestOutcome::Unfinished }, describe(&output, &root))
            }
            Err(error) => (TestOutcome::Unfinished, printable(&error.to_string())),
        };
        let on = match code {
            Code::Change => TestedCode::Change,
            Code::Base => TestedCode::Base,
            Code::Fixed { .. } => TestedCode::Fix,
            Code::WithoutTest => TestedCode::WithoutTest,
            Code::BrokenTest => TestedCode::BrokenTest,
        };
        TestRun { on, outcome, output: Redacted::new(&output), duration_ms: started.elapsed().as_millis() as u64 }
    }

    /// Also returns the folder that the command ran in. Each run has a fresh copy, so none can leave a trace for the next.
    fn execute(&mut self, test: &Test, code: Code<'_>) -> Result<(Output, String), Error> {
        // A test from an earlier review has not been through the tool's checks.
        if !Test::is_plain_path(&test.path) {
            return Err(io::Error::other(say!(self.locale, "test-bad-path")).into());
        }
        let command = self.command(test);
        let copy = match &mut self.copy {
            Some(copy) => copy,
            empty => empty.insert(SandboxedCopy::new(&self.host, &self.workspace)?),
        };
        copy.check_out_for_model(if matches!(code, Code::Base) { Side::Old } else { Side::New })?;
        if let Code::Fixed { path, text } = code {
            copy.write(path, text.as_bytes())?;
        }
        // The change may have taken in the test of an earlier review, and then weakened it. So its copy is replaced.
        match code {
            Code::WithoutTest => {}
            Code::BrokenTest => {
                // A shell may stop before the end, and PHP starts with plain text. So the error is at both ends.
                let broken = format!("{SYNTAX_ERROR}\n{}\n{SYNTAX_ERROR}\n", test.content);
                copy.write(&test.path, broken.as_bytes())?;
            }
            _ => copy.write(&test.path, test.content.as_bytes())?,
        }
        let deadline = self.host.deadline_in(self.settings.timeout_seconds.get());
        let output = copy.run(&command, Limits { deadline, max_output: MAX_OUTPUT_BYTES, network: false })?;
        Ok((output, format!("{}/", copy.root().display())))
    }
}

fn has_passed(run: &TestRun) -> bool {
    run.outcome == TestOutcome::Passed
}

/// What a failed command printed, with paths from the project's root.
fn describe(output: &Output, root: &str) -> String {
    let mut streams = Vec::new();
    for bytes in [&output.stdout, &output.stderr] {
        // Redacting comes before shortening, which could leave a secret too short to be recognised.
        let text = Redacted::prose(&decode(bytes).replace(root, ""));
        if !text.trim().is_empty() {
            streams.push(printable(&start_and_end(text.trim_end())));
        }
    }
    if streams.is_empty() { output.status.to_string() } else { streams.join("\n") }
}

fn start_and_end(text: &str) -> String {
    if text.len() <= KEPT_START_BYTES + KEPT_END_BYTES {
        return text.to_owned();
    }
    let start = &text[..text.floor_char_boundary(KEPT_START_BYTES)];
    let end = &text[text.ceil_char_boundary(text.len() - KEPT_END_BYTES)..];
    format!("{start}\n…\n{end}")
}
