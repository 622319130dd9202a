//! A test that a verifier wrote for a finding, its runs, and what those runs show.

use serde::{Deserialize, Serialize};

use crate::Redacted;

const MAX_PATH_BYTES: usize = 250;

crate::named_enum! {
    /// The code that a test was run on.
    pub enum TestedCode as "tested code" {
        Change = "change",
        Base = "base",
        /// The change, with the finding's suggested fix.
        Fix = "fix",
        /// The change, without the test. This shows whether a command that runs other tests too fails anyway.
        WithoutTest = "change_without_test",
        /// The change, with a syntax error in the test. This shows whether the command still runs the test at all.
        BrokenTest = "change_with_broken_test",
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

impl Test {
    /// Whether `path` stays inside a project, and means nothing to a shell or to a program's options.
    pub fn is_plain_path(path: &str) -> bool {
        let is_plain_name = |name: &str| {
            !matches!(name, "" | "." | "..")
                && !name.eq_ignore_ascii_case(".git")
                && name.chars().all(|letter| letter.is_alphanumeric() || "._-@+".contains(letter))
                && !name.starts_with('-')
        };
        path.len() <= MAX_PATH_BYTES && !path.starts_with(['@', '+']) && path.split('/').all(is_plain_name)
    }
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
        Self { status: Self::status_of(&runs), test, command, runs, reruns: Vec::new() }
    }

    pub fn status_of(runs: &[TestRun]) -> ProofStatus {
        let has_run_otherwise = |on, outcome| runs.iter().any(|run| run.on == on && run.outcome != outcome);
        let fails_every_time = count(runs, TestedCode::Change, TestOutcome::Failed) >= 2
            && !has_run_otherwise(TestedCode::Change, TestOutcome::Failed);
        let has_control = has_passed(runs, TestedCode::Base) || has_passed(runs, TestedCode::Fix);
        let fails_anyway = has_run_otherwise(TestedCode::WithoutTest, TestOutcome::Passed);
        if fails_every_time && has_control && !fails_anyway { ProofStatus::Proved } else { ProofStatus::NotProved }
    }

    /// A copy for the next review, which needs the test and not what it printed.
    #[must_use]
    pub fn for_memory(&self) -> Self {
        let runs = self.runs.iter().map(|run| TestRun { output: Redacted::default(), ..run.clone() });
        Self { runs: runs.collect(), reruns: Vec::new(), ..self.clone() }
    }

    /// Whether an earlier review wrote the test.
    pub fn is_rerun(&self) -> bool {
        !self.reruns.is_empty()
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
            && !has_passed(&self.reruns, TestedCode::BrokenTest)
    }

    /// Whether the test of an earlier review tells nothing any more: the command does not run it, or it fails on a
    /// newer base too.
    pub fn is_outdated(&self) -> bool {
        has_passed(&self.reruns, TestedCode::BrokenTest)
            || count(&self.reruns, TestedCode::Base, TestOutcome::Failed) > 0
    }

    /// The last run on the code of this review that did not pass.
    pub fn failure(&self) -> Option<&TestRun> {
        self.latest_runs().iter().rfind(|run| run.on == TestedCode::Change && run.outcome != TestOutcome::Passed)
    }

    /// The runs of this review.
    pub fn latest_runs(&self) -> &[TestRun] {
        if self.is_rerun() { &self.reruns } else { &self.runs }
    }
}

fn has_passed(runs: &[TestRun], on: TestedCode) -> bool {
    count(runs, on, TestOutcome::Passed) > 0
}

fn count(runs: &[TestRun], on: TestedCode, outcome: TestOutcome) -> usize {
    runs.iter().filter(|run| run.on == on && run.outcome == outcome).count()
}
