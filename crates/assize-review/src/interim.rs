//! What a review has found so far, for when it runs out of time or crashes. A finding that blocks still wins then.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use assize_core::gate::{Outcome, Rules};
use assize_core::{Finding, Locale, Problem, Reason, say};

use crate::checks::{self, Checklist};
use crate::input::Input;
use crate::memory::remember_unfinished;
use crate::record::{self, Report};

/// A view of a running review, which another thread can turn into a report.
#[derive(Clone, Default)]
pub struct Interim(Arc<OnceLock<Arc<Input>>>);

impl Interim {
    pub(crate) fn watch(&self, input: &Arc<Input>) {
        self.0.get_or_init(|| Arc::clone(input));
    }

    /// The report of the review as far as it came. It is never a pass.
    pub fn report(&self, reason: Reason) -> Report {
        let locale = self.0.get().map_or(Locale::default(), |input| input.locale());
        let problem =
            Problem::new(reason, say!(locale, if reason == Reason::Timeout { "out-of-time" } else { "crashed" }));
        // Whatever crashed the review may crash this too.
        let with_findings = |input: &Arc<Input>| {
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| with_findings(input, &problem))).ok()
        };
        let without =
            || Report::of(Checklist::aborted(problem.clone(), Vec::new(), &Rules::default()), &Rules::default());
        self.0.get().and_then(with_findings).unwrap_or_else(without)
    }
}

fn with_findings(input: &Input, problem: &Problem) -> Report {
    let mut of_model: Vec<Finding> = input.model_findings().clone();
    checks::identify(&mut of_model, &input.workspace);
    let mut seen = HashSet::new();
    of_model.retain(|finding| seen.insert(finding.fingerprint.clone()));
    let mut outcomes = input.scans.outcomes_so_far();
    outcomes.push(Outcome::Finished(of_model));

    let rules = input.rules_for(outcomes.iter().flat_map(Outcome::findings));
    let mut report = Report::of(Checklist::aborted(problem.clone(), outcomes, &rules), &rules);
    report.audit.language = input.locale();
    report.audit.change = record::change(input);
    report.audit.config = input.setup.loaded.record.clone();
    let earlier = input.since.as_ref().and_then(|since| since.memory.clone());
    report.audit.memory = remember_unfinished(earlier, &report.audit);
    report
}
