//! One prompt's review: deliberation, the answer, and its one repair.

use assize_core::audit::Advice;
use assize_core::finding::Status;
use assize_core::{Finding, Problem, Reason, say};
use assize_model::Reply;

use super::answer::{Answer, Objections};
use super::reviewer::Purpose;
use super::{Case, placement};
use crate::deliberation::{Conversation, Halt, usable_text};

/// What the model said of one prompt.
#[derive(Default)]
pub(super) struct Opinion {
    pub(super) findings: Vec<Finding>,
    pub(super) advice: Advice,
    has_unplaced_objection: bool,
}

impl Purpose for Opinion {
    fn is_conclusive(&self) -> bool {
        !self.has_unplaced_objection
    }
}

struct Parsed {
    answer: Answer,
    findings: Vec<Finding>,
}

impl Parsed {
    fn new(case: &Case<'_>, reply: &Reply) -> Result<Self, String> {
        let answer = Answer::parse(usable_text(reply)?)?;
        let findings = answer.issues.iter().map(|issue| placement::place(issue, case)).collect();
        Ok(Self { answer, findings })
    }

    /// Names the issues that would block but have no place, if there are any.
    fn unplaced(&self, case: &Case<'_>) -> Option<String> {
        let lost =
            |finding: &Finding| finding.status == Status::Unverified && finding.severity >= case.config.gate.fail_on;
        let numbers: Vec<String> =
            (1..).zip(&self.findings).filter(|(_, f)| lost(f)).map(|(n, _)| format!("#{n}")).collect();
        (!numbers.is_empty()).then(|| {
            format!("the `quote` of issue {} is not in the `file` named; copy the code exactly", numbers.join(", "))
        })
    }

    fn into_opinion(self, case: &Case<'_>) -> Opinion {
        Opinion {
            has_unplaced_objection: self.unplaced(case).is_some(),
            advice: self.answer.advice(),
            findings: self.findings,
        }
    }
}

pub(super) fn consult(case: &Case<'_>, conversation: &mut Conversation<'_>) -> Result<Opinion, Halt> {
    let (fail_on, locale) = (case.config.gate.fail_on, case.config.review.language);
    let reply = conversation.deliberate()?;
    match Parsed::new(case, &reply) {
        Ok(first) => {
            let Some(fault) = first.unplaced(case) else { return Ok(first.into_opinion(case)) };
            let repaired = match conversation.repair(&reply, &fault) {
                Err(Halt::Problem(breach)) => return Err(Halt::Problem(breach)),
                Err(Halt::Model(_)) => None,
                Ok(reply) => Parsed::new(case, &reply).ok(),
            };
            // If the repair fails or withdraws, the first answer stands, and its unplaced finding keeps the gate shut.
            let objections = Objections::of(&first.answer, &first.findings, fail_on);
            Ok(repaired
                .filter(|second| objections.are_kept_by(&second.answer, &second.findings, fail_on))
                .unwrap_or(first)
                .into_opinion(case))
        }
        Err(fault) => {
            let unusable = |detail| Halt::Problem(Problem::new(Reason::ModelParseFailure, detail));
            let second = Parsed::new(case, &conversation.repair(&reply, &fault)?)
                .map_err(|fault| unusable(say!(locale, "answer-unusable", fault = fault)))?;
            let still_blocks = |found: &Finding| found.status == Status::Standing && found.severity >= fail_on;
            if Objections::in_text(&reply.text, fail_on).are_kept_by(&second.answer, &second.findings, fail_on)
                || second.findings.iter().any(still_blocks)
            {
                Ok(second.into_opinion(case))
            } else {
                Err(unusable(say!(locale, "answer-withdrawn", fault = fault)))
            }
        }
    }
}
