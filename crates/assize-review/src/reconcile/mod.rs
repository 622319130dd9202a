//! Stage 5: makes one list of the model's findings, from all of its answers and from the earlier review.

mod earlier;
mod merge;
mod places;
mod tracked;

use assize_core::Finding;
use assize_core::audit::Advice;
use earlier::Matcher;
pub(crate) use tracked::{GoneFinding, NeededCheck, TrackedFinding};

use crate::ask::Answers;
use crate::load::{GateRules, LoadedChange};
use crate::memory::Carryover;
use crate::notes::Notes;

/// The result of this stage: all that the model has to say about the change.
pub(crate) struct Reconciled<'a> {
    pub(crate) tracked: Vec<TrackedFinding<'a>>,
    /// The earlier findings that were severe enough to block, and whose code is gone.
    pub(crate) gone: Vec<GoneFinding<'a>>,
    pub(crate) advice: Advice,
}

impl Reconciled<'_> {
    pub(crate) fn findings(&self) -> Vec<Finding> {
        self.tracked.iter().map(|tracked| tracked.finding.clone()).collect()
    }
}

pub(crate) fn reconcile<'a>(
    answers: &Answers<'_>,
    carryover: &Carryover<'a>,
    change: &LoadedChange,
    gate: &GateRules,
    notes: &Notes,
) -> Reconciled<'a> {
    let workspace = &change.workspace;
    let opinions = answers.opinions();
    let issues = merge::without_repeats(opinions.iter().flat_map(|opinion| opinion.placed.clone()).collect());
    let new = places::into_findings(issues, workspace, &gate.without_waivers());
    let (tracked, gone) = Matcher { carryover, workspace, gate, notes }.join(new, answers.is_complete());
    Reconciled { tracked, gone, advice: merge::advice(opinions.iter().map(|opinion| opinion.advice.clone())) }
}
