//! Reduces a record to the few fields that an overview needs, so that many records fit in memory.

use assize_core::audit::Audit;
use assize_core::council::Council;
use assize_core::finding::Status;
use assize_core::gate::Decision;
use assize_core::memory::{CarriedFinding, CarriedOutcome};
use assize_core::mission::{Run, StepStatus};
use assize_core::overrule::Waiver;
use assize_core::subject::Subject;
use assize_core::usage::UsageRecord;
use assize_core::{Finding, Reason, Record, sha256_hex};

/// What an overview keeps of one record.
#[derive(Default)]
pub struct RecordSummary {
    /// A hash of the parsed record. Copies of a record have the same hash, however their files are formatted.
    pub hash: String,
    pub subject: Subject,
    /// The record's position among the records of its change or mission. It orders records that have the same time.
    pub sequence: u64,
    pub mission: Option<MissionSummary>,
    pub review: Option<ReviewSummary>,
    /// A council's decision or a mission's outcome, such as `GO` or `completed`.
    pub outcome: Option<(OutcomeKind, &'static str)>,
    /// The usage of each model, except for the board that judged a mission's plan.
    pub usage: Vec<UsageRecord>,
}

/// Whether an outcome is that of a council or of a mission.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutcomeKind {
    Council,
    Mission,
}

/// What all the records of one mission have in common. A mission has several records if it was resumed.
pub struct MissionSummary {
    /// A hash of the repository, the goal, the plan and the board's votes.
    pub id: String,
    /// The usage of the board that judged the plan. Every record of the mission repeats it.
    pub board_usage: UsageRecord,
}

/// What an overview keeps of one review.
pub struct ReviewSummary {
    pub decision: Decision,
    /// Whether the exit code was 0, which includes a tolerated inconclusive review.
    pub exited_zero: bool,
    pub head: Option<String>,
    /// The reasons why the review was inconclusive.
    pub reasons: Vec<Reason>,
    /// The findings that stand or were waived, without remarks.
    pub findings: Vec<FindingSummary>,
    /// The findings of earlier reviews that this review found to be fixed.
    pub fixed: Vec<CarriedFinding>,
    /// Each waiver with a label: the rule and file of the waived finding, or else the waived reason.
    pub waivers: Vec<(String, Waiver)>,
}

pub struct FindingSummary {
    pub fingerprint: String,
    pub rule: String,
    /// Whether the finding blocked the change, or would have without a waiver.
    pub is_blocking: bool,
}

impl RecordSummary {
    /// Summarises `record`. Returns `None` for a pack, which holds no decision.
    pub fn of(record: Record) -> Option<Self> {
        match record {
            Record::Audit(audit) => Some(Self::of_review(*audit)),
            Record::Council(council) => Some(Self::of_council(*council)),
            Record::Run(run) => Some(Self::of_mission(*run)),
            Record::Pack(_) => None,
        }
    }

    fn of_review(audit: Audit) -> Self {
        let mut summary = Self {
            hash: hash_of(&audit),
            subject: audit.subject.clone().unwrap_or_default(),
            sequence: audit.memory.as_ref().map_or(0, |memory| memory.spent.reviews),
            ..Self::default()
        };
        summary.add_review(audit);
        summary
    }

    fn of_council(council: Council) -> Self {
        Self {
            hash: hash_of(&council),
            subject: council.subject.unwrap_or_default(),
            outcome: Some((OutcomeKind::Council, council.decision.as_str())),
            usage: vec![council.usage],
            ..Self::default()
        }
    }

    fn of_mission(run: Run) -> Self {
        let hash = hash_of(&run);
        let subject = run.subject.unwrap_or_default();
        let id = hash_of((&subject.repository, &run.goal, &run.plan, &run.council));
        let mut summary = Self {
            hash,
            subject,
            sequence: run.steps.iter().filter(|step| step.status == StepStatus::Done).count() as u64,
            outcome: Some((OutcomeKind::Mission, run.outcome.as_str())),
            mission: Some(MissionSummary { id, board_usage: run.council.usage }),
            ..Self::default()
        };
        if let Some(validation) = run.validation {
            summary.usage.push(validation.usage);
        }
        if let Some(review) = run.review {
            summary.add_review(review);
        }
        summary
    }

    /// Returns the usage of the real models that were called. Scripted models cost nothing, and are left out.
    pub fn paid_usage(&self) -> impl Iterator<Item = &UsageRecord> {
        let board_usage = self.mission.as_ref().map(|mission| &mission.board_usage);
        self.usage.iter().chain(board_usage).filter(|usage| usage.calls > 0 && !usage.scripted)
    }

    fn add_review(&mut self, audit: Audit) {
        let findings = audit
            .findings
            .iter()
            .filter(|finding| matches!(finding.status, Status::Standing | Status::Waived) && !finding.is_remark())
            .map(|finding| FindingSummary {
                fingerprint: finding.fingerprint.clone(),
                rule: finding.rule.clone(),
                is_blocking: finding.severity >= audit.gate.fail_on,
            })
            .collect();
        let waivers = audit.gate.waivers.into_iter().map(|waiver| (waiver_label(&waiver, &audit.findings), waiver));
        self.review = Some(ReviewSummary {
            decision: audit.gate.decision,
            exited_zero: audit.gate.exit_code == 0,
            head: audit.change.head,
            reasons: audit.gate.reasons,
            findings,
            fixed: audit.carried.into_iter().filter(|carried| carried.outcome == CarriedOutcome::Fixed).collect(),
            waivers: waivers.collect(),
        });
        if audit.usage_by_model.is_empty() {
            self.usage.push(audit.usage);
        } else {
            self.usage.extend(audit.usage_by_model);
        }
    }
}

fn waiver_label(waiver: &Waiver, findings: &[Finding]) -> String {
    match findings.iter().find(|finding| finding.fingerprint == waiver.target) {
        Some(finding) => format!("{} · {}", finding.rule, finding.file),
        None => waiver.target.clone(),
    }
}

fn hash_of(value: impl serde::Serialize) -> String {
    sha256_hex(serde_json::to_vec(&value).unwrap_or_default())
}
