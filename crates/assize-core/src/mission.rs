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
    /// How far a step's effects reach.
    pub enum Tier as "tier" {
        Reads = "T1",
        Local = "T2",
        Shared = "T3",
        Irreversible = "T4",
    }
}

crate::named_enum! {
    pub enum StepStatus as "status" {
        Pending = "pending",
        /// In a saved record, a step that was interrupted.
        Running = "running",
        Done = "done",
        Failed = "failed",
        Parked = "parked",
    }
}

crate::named_enum! {
    /// How a mission ended.
    pub enum RunOutcome as "outcome" {
        /// The board did not say GO.
        Refused = "refused",
        Unconfirmed = "unconfirmed",
        /// It was stopped, or its record could not be kept.
        Interrupted = "interrupted",
        Parked = "parked",
        Failed = "failed",
        ValidationFailed = "validation_failed",
        /// GO, and there was nothing to run.
        Decided = "decided",
        Completed = "completed",
    }
}

/// A file that the board judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JudgedFile {
    pub path: String,
    pub sha256: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepRecord {
    pub name: String,
    pub run: Redacted,
    /// None for the command given after `--`.
    pub tier: Option<Tier>,
    pub status: StepStatus,
    /// Whether `--approve` let it run.
    pub approved: bool,
    /// Why it was parked, or how it failed.
    pub note: Option<Redacted>,
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
}

/// The state of the repository before the first step, so that validation judges only what the mission did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Start {
    pub commit: Option<String>,
    /// The object id of each file that already differed from the commit; none for a deleted one.
    pub uncommitted: BTreeMap<String, Option<String>>,
}

/// What a mission began under. A resumed one goes on under the same.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StartSettings {
    /// The operator's `--config` and `--policy`, as they were given.
    pub config: Option<String>,
    pub policy: Option<String>,
    pub require_model: bool,
    /// Of the configuration, the rules, the skills and the profiles in force.
    pub gate_sha256: String,
    /// The operator's `--check` commands, and their hash before redaction.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Redacted>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks_sha256: Option<String>,
    /// The hash of each file that the goal asks for; none for one that was not there.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub goal_files: BTreeMap<String, Option<String>>,
}

/// What happened while the steps ran.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    /// By name, the end of what each step printed the last time that it ran.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub outputs: BTreeMap<String, Redacted>,
    /// What the agent was told of each attempt that was given back to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub feedback: Vec<Redacted>,
    /// The object id of each file that only the checks changed; none for one that they deleted.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub left_by_checks: BTreeMap<String, Option<String>>,
}

/// The record of one mission.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    pub format: String,
    /// The board's, as in `council`.
    pub decision: Decision,
    pub reason: DecisionBasis,
    pub outcome: RunOutcome,
    pub goal: JudgedFile,
    pub plan: JudgedFile,
    pub command: Vec<Redacted>,
    /// Of the command as it was given, before redaction.
    pub command_sha256: String,
    pub steps: Vec<StepRecord>,
    pub council: Council,
    /// Whether `--validate` was asked for.
    pub validate: bool,
    pub validation: Option<Council>,
    pub start: Option<Start>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Subject>,
    /// The review of the mission's result, with `--validate`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Audit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<StartSettings>,
    #[serde(flatten)]
    pub trace: Trace,
}

impl Run {
    /// How the mission ended, going by the votes and the steps rather than by what the record states.
    pub fn ending(&self) -> RunOutcome {
        let any = |status| self.steps.iter().any(|step| step.status == status);
        let is_go = |council: &Council| council.consensus().decision == Decision::Go;
        match &self.validation {
            _ if !is_go(&self.council) => RunOutcome::Refused,
            _ if self.outcome == RunOutcome::Unconfirmed => RunOutcome::Unconfirmed,
            _ if any(StepStatus::Failed) => RunOutcome::Failed,
            _ if any(StepStatus::Parked) => RunOutcome::Parked,
            _ if any(StepStatus::Running) || any(StepStatus::Pending) => RunOutcome::Interrupted,
            Some(validation) if !is_go(validation) => RunOutcome::ValidationFailed,
            None if self.validate => RunOutcome::Interrupted,
            _ if self.steps.is_empty() => RunOutcome::Decided,
            _ => RunOutcome::Completed,
        }
    }

    pub fn exit_code(&self) -> u8 {
        match self.ending() {
            RunOutcome::Refused => self.council.consensus().exit_code(),
            RunOutcome::Unconfirmed | RunOutcome::Interrupted => 1,
            RunOutcome::Parked => 5,
            RunOutcome::Failed | RunOutcome::ValidationFailed => 6,
            RunOutcome::Decided | RunOutcome::Completed => 0,
        }
    }

    /// The fields whose stated value is not what the votes and the steps give.
    pub fn misstated(&self) -> Vec<&'static str> {
        let is_done = |step: &StepRecord| step.status == StepStatus::Done;
        let in_order = !self.steps.iter().skip_while(|step| is_done(step)).any(is_done);
        let ran_without_go =
            self.ending() == RunOutcome::Refused && self.steps.iter().any(|step| step.status != StepStatus::Pending);
        let checks = [
            ("decision", (self.decision, self.reason) == (self.council.decision, self.council.reason)),
            ("outcome", self.outcome == self.ending()),
            (
                "steps",
                in_order
                    && !ran_without_go
                    && self.steps.iter().all(|step| !is_done(step) || step.exit_code == Some(0)),
            ),
            ("validation", self.validation.iter().all(|validation| validation.misstated().is_empty())),
        ];
        let own = checks.into_iter().filter(|(_, agrees)| !agrees).map(|(field, _)| field);
        let mut fields: Vec<&str> = own.chain(self.council.misstated()).collect();

        let is_refused = self.review.as_ref().is_some_and(|review| review.gate.exit_code != 0);
        if is_refused && self.exit_code() == 0 {
            fields.push("outcome");
        }
        let question = &self.council.matter.question;
        let is_a_copy = self.validation.as_ref().is_some_and(|board| board.matter.question == *question);
        let is_review_due = self.settings.is_some() && self.validate && self.exit_code() == 0;
        if is_a_copy || is_review_due && self.review.is_none() {
            fields.push("validation");
        }
        fields
    }
}
