//! The little that an overview keeps of each record.

use assize_core::audit::{Audit, UsageRecord};
use assize_core::finding::Status;
use assize_core::gate::Decision;
use assize_core::memory::{CarriedFinding, CarriedOutcome};
use assize_core::mission::StepStatus;
use assize_core::overrule::Waiver;
use assize_core::subject::Subject;
use assize_core::{Finding, Reason, Record, sha256_hex};

#[derive(Default)]
pub struct Digest {
    /// The same for every copy of the record, however it was saved.
    pub hash: String,
    pub subject: Subject,
    /// Its place among the records of its change or its mission, which orders those of one second.
    pub turn: u64,
    /// What the records of one mission share, and the cost of its board, which each of them repeats.
    pub mission: Option<(String, UsageRecord)>,
    pub review: Option<Review>,
    /// A council's decision, or a mission's outcome, as the key of its kind and its name.
    pub ending: Option<(&'static str, &'static str)>,
    /// One for each model.
    pub usage: Vec<UsageRecord>,
}

pub struct Review {
    pub decision: Decision,
    pub is_let_through: bool,
    pub head: Option<String>,
    pub causes: Vec<Reason>,
    pub caught: Vec<Caught>,
    pub fixed: Vec<CarriedFinding>,
    /// Each with the rule and place of its finding, or with its reason.
    pub waivers: Vec<(String, Waiver)>,
}

pub struct Caught {
    pub fingerprint: String,
    pub rule: String,
    /// Whether it blocked, or would have without a waiver.
    pub is_grave: bool,
}

impl Digest {
    /// None for a record that decides nothing.
    pub fn of(record: Record) -> Option<Self> {
        let mut digest = Self::default();
        match record {
            Record::Audit(audit) => {
                digest.subject = audit.subject.clone().unwrap_or_default();
                digest.hash = hash_of(&audit);
                digest.turn = audit.memory.as_ref().map_or(0, |memory| memory.spent.reviews);
                digest.add_review(*audit);
            }
            Record::Council(council) => {
                digest.subject = council.subject.clone().unwrap_or_default();
                digest.hash = hash_of(&council);
                digest.ending = Some(("report-council", council.decision.as_str()));
                digest.usage.push(council.usage);
            }
            Record::Run(run) => {
                digest.subject = run.subject.clone().unwrap_or_default();
                digest.hash = hash_of(&run);
                digest.turn = run.steps.iter().filter(|step| step.status == StepStatus::Done).count() as u64;
                digest.ending = Some(("report-mission", run.outcome.as_str()));
                let mission = hash_of((&digest.subject.repository, &run.goal, &run.plan, &run.council));
                digest.mission = Some((mission, run.council.usage));
                digest.usage.extend(run.validation.map(|council| council.usage));
                if let Some(review) = run.review {
                    digest.add_review(review);
                }
            }
            Record::Pack(_) => return None,
        }
        Some(digest)
    }

    /// What real models were paid for.
    pub fn paid(&self) -> impl Iterator<Item = &UsageRecord> {
        let all = self.usage.iter().chain(self.mission.iter().map(|(_, board)| board));
        all.filter(|usage| usage.calls > 0 && !usage.scripted)
    }

    fn add_review(&mut self, audit: Audit) {
        let counts =
            |finding: &&Finding| matches!(finding.status, Status::Standing | Status::Waived) && !finding.is_remark();
        let caught = audit.findings.iter().filter(counts).map(|finding| Caught {
            fingerprint: finding.fingerprint.clone(),
            rule: finding.rule.clone(),
            is_grave: finding.severity >= audit.gate.fail_on,
        });
        let what = |waiver: &Waiver| match audit.findings.iter().find(|finding| finding.fingerprint == waiver.target) {
            Some(finding) => format!("{} · {}", finding.rule, finding.file),
            None => waiver.target.clone(),
        };
        self.review = Some(Review {
            decision: audit.gate.decision,
            is_let_through: audit.gate.exit_code == 0,
            head: audit.change.head,
            causes: audit.gate.reasons,
            caught: caught.collect(),
            fixed: audit.carried.into_iter().filter(|carried| carried.outcome == CarriedOutcome::Fixed).collect(),
            waivers: audit.gate.waivers.into_iter().map(|waiver| (what(&waiver), waiver)).collect(),
        });
        self.usage.extend(if audit.usage_by_model.is_empty() { vec![audit.usage] } else { audit.usage_by_model });
    }
}

fn hash_of(value: impl serde::Serialize) -> String {
    sha256_hex(serde_json::to_vec(&value).unwrap_or_default())
}
