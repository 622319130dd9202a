//! The record of a mission: the board's decision, and what became of each step.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Redacted;
use crate::audit::Audit;
use crate::council::{Council, Decision, DecisionBasis};
use crate::subject::Subject;

/// The value of [`Run::format`].
pub const FORMAT: &str = "assize.run/1";

crate::named_enum! {
    /// How far the effects of a step reach, from least to most risky.
    pub enum Tier as "tier" {
        Reads = "T1",
        Local = "T2",
        Shared = "T3",
        Irreversible = "T4",
    }
}

crate::named_enum! {
    /// How far a step has got.
    pub enum StepStatus as "status" {
        Pending = "pending",
        /// In a saved record, this means that the step was interrupted.
        Running = "running",
        Done = "done",
        Failed = "failed",
        /// The step is waiting for a person's approval.
        Parked = "parked",
    }
}

crate::named_enum! {
    /// How a mission ended.
    pub enum RunOutcome as "outcome" {
        /// The board did not say GO.
        Refused = "refused",
        /// The board said GO, but the operator did not confirm the run.
        Unconfirmed = "unconfirmed",
        /// The mission was stopped, or its record could not be saved.
        Interrupted = "interrupted",
        /// A step is waiting for a person's approval.
        Parked = "parked",
        Failed = "failed",
        ValidationFailed = "validation_failed",
        /// The board said GO, and there were no steps to run.
        Decided = "decided",
        Completed = "completed",
    }
}

/// A file that the board judged, with the hash of the content that it saw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JudgedFile {
    pub path: String,
    pub sha256: String,
}

/// One step of a mission, and its result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepRecord {
    pub name: String,
    /// The step's command.
    pub run: Redacted,
    /// The step's tier. `None` for the command given after `--`.
    pub tier: Option<Tier>,
    pub status: StepStatus,
    /// Whether `--approve` allowed the step to run.
    pub approved: bool,
    /// Why the step was parked, or how it failed.
    pub note: Option<Redacted>,
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
}

/// The state of the repository before the first step, so that validation judges only what the mission did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Start {
    pub commit: Option<String>,
    /// The object id of each file that already differed from the commit. `None` for a deleted file.
    pub uncommitted: BTreeMap<String, Option<String>>,
    /// The length of HEAD's reflog, if it has one. Later entries tell the mission's commits from those that it pulled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moves: Option<usize>,
}

/// The settings that a mission started with. A resumed mission continues with the same settings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StartSettings {
    /// The operator's `--config` and `--policy`, as they were given.
    pub config: Option<String>,
    pub policy: Option<String>,
    pub require_model: bool,
    /// A hash of the configuration, the rules, the skills and the profiles in force.
    pub gate_sha256: String,
    /// The operator's `--check` commands.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Redacted>,
    /// A hash of the `--check` commands before redaction.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks_sha256: Option<String>,
    /// The hash of each file that the goal names. `None` for a file that did not exist at the start.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub goal_files: BTreeMap<String, Option<String>>,
}

/// What happened while the steps ran.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    /// The last part of each step's output from its latest run, by the step's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub outputs: BTreeMap<String, Redacted>,
    /// The feedback that the agent got after each failed attempt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub feedback: Vec<Redacted>,
    /// The object id of each file that only the checks changed, such as a test report. `None` if they deleted the file.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub left_by_checks: BTreeMap<String, Option<String>>,
}

/// The record of one mission.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub format: String,
    /// The board's decision. This field and `reason` repeat those in `council`.
    pub decision: Decision,
    pub reason: DecisionBasis,
    pub outcome: RunOutcome,
    pub goal: JudgedFile,
    pub plan: JudgedFile,
    pub command: Vec<Redacted>,
    /// A hash of the command before redaction.
    pub command_sha256: String,
    pub steps: Vec<StepRecord>,
    /// The board's vote on the plan.
    pub council: Council,
    /// Whether `--validate` was given.
    pub validate: bool,
    /// The board's vote on the mission's result.
    pub validation: Option<Council>,
    pub start: Option<Start>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Subject>,
    /// The review of the mission's result, if `--validate` was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Audit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<StartSettings>,
    #[serde(flatten)]
    pub trace: Trace,
}

impl Run {
    /// Works out how the mission ended from the votes and the steps, rather than trusting the stated `outcome`.
    pub fn computed_outcome(&self) -> RunOutcome {
        if !says_go(&self.council) {
            return RunOutcome::Refused;
        }
        if self.outcome == RunOutcome::Unconfirmed {
            return RunOutcome::Unconfirmed;
        }
        if self.has_step(StepStatus::Failed) {
            return RunOutcome::Failed;
        }
        if self.has_step(StepStatus::Parked) {
            return RunOutcome::Parked;
        }
        if self.has_step(StepStatus::Running) || self.has_step(StepStatus::Pending) {
            return RunOutcome::Interrupted;
        }
        match &self.validation {
            Some(validation) if !says_go(validation) => return RunOutcome::ValidationFailed,
            None if self.validate => return RunOutcome::Interrupted,
            _ => {}
        }
        if self.steps.is_empty() { RunOutcome::Decided } else { RunOutcome::Completed }
    }

    fn has_step(&self, status: StepStatus) -> bool {
        self.steps.iter().any(|step| step.status == status)
    }

    pub fn exit_code(&self) -> u8 {
        match self.computed_outcome() {
            RunOutcome::Refused => self.council.consensus().exit_code(),
            RunOutcome::Unconfirmed | RunOutcome::Interrupted => 1,
            RunOutcome::Parked => 5,
            RunOutcome::Failed | RunOutcome::ValidationFailed => 6,
            RunOutcome::Decided | RunOutcome::Completed => 0,
        }
    }

    /// Names the fields whose stated value does not follow from the votes and the steps.
    pub fn misstated(&self) -> Vec<&'static str> {
        let has_succeeded = self.exit_code() == 0;
        let has_failed_review = self.review.as_ref().is_some_and(|review| review.gate.exit_code != 0);
        let has_misstated_vote = self.validation.as_ref().is_some_and(|board| !board.misstated().is_empty());
        // The vote on the plan must not be copied in as the vote on the result.
        let plan_question = &self.council.matter.question;
        let is_copied_vote = self.validation.as_ref().is_some_and(|board| board.matter.question == *plan_question);
        let lacks_review = has_succeeded && self.validate && self.settings.is_some() && self.review.is_none();

        let mut fields = self.council.misstated();
        let checks = [
            ("decision", self.decision != self.council.decision || self.reason != self.council.reason),
            ("outcome", self.outcome != self.computed_outcome() || has_succeeded && has_failed_review),
            ("steps", !self.has_consistent_steps()),
            ("validation", has_misstated_vote || is_copied_vote || lacks_review),
            ("review", self.has_review_of_other_work()),
        ];
        for (field, is_misstated) in checks {
            if is_misstated && !fields.contains(&field) {
                fields.push(field);
            }
        }
        fields
    }

    /// Whether the review starts from another commit than the mission did.
    fn has_review_of_other_work(&self) -> bool {
        let (Some(start), Some(review)) = (&self.start, &self.review) else { return false };
        review.change.base != start.commit
    }

    /// Whether the steps ran only after a GO, finished in order, and exited with 0 if they count as done.
    fn has_consistent_steps(&self) -> bool {
        let has_started = self.steps.iter().any(|step| step.status != StepStatus::Pending);
        if has_started && !says_go(&self.council) {
            return false;
        }
        let is_done = |step: &&StepRecord| step.status == StepStatus::Done;
        let mut after_the_done_steps = self.steps.iter().skip_while(is_done);
        if after_the_done_steps.any(|step| is_done(&step)) {
            return false;
        }
        self.steps.iter().filter(is_done).all(|step| step.exit_code == Some(0))
    }
}

/// Whether the votes of `council` give a GO.
fn says_go(council: &Council) -> bool {
    council.consensus().decision == Decision::Go
}
