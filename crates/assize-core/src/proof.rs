//! A test that a verifier wrote for a finding, its runs, and what those runs show.

use serde::{Deserialize, Serialize};

use crate::Redacted;

crate::named_enum! {
    /// The code that a test was run on.
    pub enum TestedCode as "tested code" {
        Change = "change",
        Base = "base",
        /// The change, with the finding's suggested fix.
        Fix = "fix",
        /// The change, without the test. This shows whether a command that runs other tests too fails anyway.
        WithoutTest = "change_without_test",
    }
}

crate::named_enum! {
    /// How one run of a test ended.
    pub enum TestOutcome as "outcome" {
        Passed = "passed",
        Failed = "failed",
        /// The command could not start, or a limit stopped it. Such a run shows nothing.
        Unfinished = "unfinished",
    }
}

crate::named_enum! {
    /// What the runs of a test show.
    pub enum ProofStatus as "status" {
        /// The test failed twice on the change, and passed on the base or with the suggested fix.
        Proved = "proved",
        NotProved = "not_proved",
    }
}

/// A new file of the project's tests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Test {
    /// The path from the repository's root.
    pub path: String,
    pub content: Redacted,
}

/// One run of a test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRun {
    pub on: TestedCode,
    pub outcome: TestOutcome,
    /// The start and the end of what the command printed, or why it did not finish. Empty if the test passed.
    pub output: Redacted,
    pub duration_ms: u64,
}

/// A test with its runs. Only [`ProofStatus::Proved`] makes it evidence for its finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    pub status: ProofStatus,
    pub test: Test,
    /// The command that ran the test from the repository's root.
    pub command: Vec<Redacted>,
    /// The runs that gave the status, in order.
    pub runs: Vec<TestRun>,
    /// If an earlier review proved the finding: the runs of this review.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reruns: Vec<TestRun>,
}

impl Proof {
    pub fn new(test: Test, command: Vec<Redacted>, runs: Vec<TestRun>) -> Self {
        let fails_every_time = count(&runs, TestedCode::Change, TestOutcome::Failed) >= 2
            && runs.iter().all(|run| run.on != TestedCode::Change || run.outcome == TestOutcome::Failed);
        let has_control = has_passed(&runs, TestedCode::Base) || has_passed(&runs, TestedCode::Fix);
        let fails_anyway =
            runs.iter().any(|run| run.on == TestedCode::WithoutTest && run.outcome != TestOutcome::Passed);
        let is_proved = fails_every_time && has_control && !fails_anyway;
        let status = if is_proved { ProofStatus::Proved } else { ProofStatus::NotProved };
        Self { status, test, command, runs, reruns: Vec::new() }
    }

    pub fn is_proved(&self) -> bool {
        self.status == ProofStatus::Proved
    }

    /// Whether the test passed on the base, so that the change broke something that worked.
    pub fn passed_on_base(&self) -> bool {
        has_passed(&self.runs, TestedCode::Base)
    }

    /// Whether the finding's suggested fix makes the test pass on the code of this review.
    pub fn is_fix_tested(&self) -> bool {
        self.is_proved() && has_passed(self.latest_runs(), TestedCode::Fix)
    }

    /// Whether the test that proved a finding in an earlier review has now passed twice.
    pub fn passes_now(&self) -> bool {
        count(&self.reruns, TestedCode::Change, TestOutcome::Passed) >= 2
    }

    /// The last run on the code of this review that did not pass.
    pub fn failure(&self) -> Option<&TestRun> {
        self.latest_runs().iter().rfind(|run| run.on == TestedCode::Change && run.outcome != TestOutcome::Passed)
    }

    fn latest_runs(&self) -> &[TestRun] {
        if self.reruns.is_empty() { &self.runs } else { &self.reruns }
    }
}

fn has_passed(runs: &[TestRun], on: TestedCode) -> bool {
    count(runs, on, TestOutcome::Passed) > 0
}

fn count(runs: &[TestRun], on: TestedCode, outcome: TestOutcome) -> usize {
    runs.iter().filter(|run| run.on == on && run.outcome == outcome).count()
}
