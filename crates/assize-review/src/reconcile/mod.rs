//! Stage 5: makes one list of the model's findings, from all of its answers and from the earlier review.

mod carry;
mod earlier;
mod merge;
mod places;
mod tracked;

use std::collections::BTreeSet;

use assize_core::Finding;
use assize_core::audit::Advice;
use assize_core::finding::Status;
use earlier::Matcher;
pub(crate) use tracked::{GoneFinding, NeededCheck, Position, TrackedFinding};

use crate::ask::Answers;
use crate::load::{GateRules, LoadedChange};
use crate::memory::Carryover;

/// The result of this stage: all that the model has to say about the change.
pub(crate) struct Reconciled<'a> {
    pub(crate) tracked: Vec<TrackedFinding<'a>>,
    /// The earlier findings that were severe enough to block, and are no longer reported.
    pub(crate) gone: Vec<GoneFinding<'a>>,
    pub(crate) advice: Advice,
}

impl Reconciled<'_> {
    /// The findings that the earlier review's memory has lost, and that this review has not made again.
    pub(crate) fn still_lost(&self, carryover: &Carryover<'_>, gate: &GateRules) -> BTreeSet<String> {
        let mut lost = carryover.memory.map(|memory| memory.lost.clone()).unwrap_or_default();
        for TrackedFinding { finding, .. } in &self.tracked {
            if finding.status != Status::Refuted && gate.is_serious(finding) {
                lost.remove(&finding.fingerprint);
            }
        }
        lost
    }

    pub(crate) fn findings(&self) -> Vec<Finding> {
        self.tracked.iter().map(|tracked| tracked.finding.clone()).collect()
    }
}

pub(crate) fn reconcile<'a>(
    answers: &Answers<'_>,
    carryover: &Carryover<'a>,
    change: &LoadedChange,
    gate: &GateRules,
) -> Reconciled<'a> {
    let workspace = &change.workspace;
    let opinions = answers.opinions();
    let issues = merge::without_repeats(opinions.iter().flat_map(|opinion| opinion.placed.clone()).collect());
    let new = places::into_findings(issues, workspace, &gate.without_waivers());
    let (tracked, gone) = Matcher { carryover, change, gate }.join(new, answers.is_complete());
    Reconciled { tracked, gone, advice: merge::advice(opinions.iter().map(|opinion| opinion.advice.clone())) }
}
