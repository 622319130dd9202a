//! The report of a review that ran out of time or crashed. It is never a pass, and a blocking finding still blocks.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use assize_core::audit::Audit;
use assize_core::coverage::Coverage;
use assize_core::gate::{Outcome, Rules};
use assize_core::memory::Memory;
use assize_core::subject::Subject;
use assize_core::{Finding, Locale, Problem, Reason, say};
use assize_host::Host;

use crate::load::Loaded;
use crate::record::Report;
use crate::{decide, findings, memory};

/// What a running review has found so far. Clones share it, so another thread can make a report of it.
#[derive(Clone, Default)]
pub struct Interim(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// Tells the record's subject. Without it the record has none.
    host: Option<Host>,
    /// The memory of the earlier review, for a review that ends before it has loaded anything.
    earlier: Option<Memory>,
    loaded: OnceLock<Arc<Loaded>>,
    model_findings: Mutex<Vec<Finding>>,
}

impl Interim {
    /// The report may be saved over the earlier review's record, so it has to keep the `earlier` memory.
    pub fn new(host: &Host, earlier: Option<Memory>) -> Self {
        Self(Arc::new(Shared { host: Some(host.clone()), earlier, ..Shared::default() }))
    }

    pub(crate) fn watch(&self, loaded: &Arc<Loaded>) {
        self.0.loaded.get_or_init(|| Arc::clone(loaded));
    }

    pub(crate) fn set_model_findings(&self, findings: Vec<Finding>) {
        *self.model_findings() = findings;
    }

    pub(crate) fn add_model_findings(&self, findings: Vec<Finding>) {
        self.model_findings().extend(findings);
    }

    fn model_findings(&self) -> MutexGuard<'_, Vec<Finding>> {
        self.0.model_findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The report of the review as far as it came. `reason` says why it stopped.
    pub fn report(&self, reason: Reason) -> Report {
        let loaded = self.0.loaded.get();
        let locale = loaded.map_or(Locale::default(), |loaded| loaded.settings.locale());
        let message = if reason == Reason::Timeout { "out-of-time" } else { "crashed" };
        let problem = Problem::new(reason, say!(locale, message));
        let subject = self.0.host.as_ref().map(Host::subject);

        if let Some(loaded) = loaded {
            // Whatever crashed the review may crash this too.
            let report = catch_unwind(AssertUnwindSafe(|| self.with_findings(loaded, &problem, subject.clone())));
            if let Ok(report) = report {
                return report;
            }
        }
        without_findings(problem, self.0.earlier.clone(), subject)
    }

    fn with_findings(&self, loaded: &Loaded, problem: &Problem, subject: Option<Subject>) -> Report {
        let Loaded { change, settings, gate, scanners, options, .. } = loaded;
        let mut of_model = self.model_findings().clone();
        findings::identify(&mut of_model, &change.workspace);
        let mut seen = HashSet::new();
        of_model.retain(|finding| seen.insert(finding.fingerprint.clone()));

        let mut outcomes = scanners.outcomes_so_far();
        outcomes.push(Outcome::Finished(of_model));
        let rules = gate.with_waivers(outcomes.iter().flat_map(Outcome::findings), None);
        let ruling = decide::decide_unfinished(&rules, outcomes, problem.clone());
        Report {
            verdict: ruling.verdict,
            audit: Audit {
                language: settings.locale(),
                change: change.for_record(),
                config: settings.setup.loaded.record.clone(),
                subject,
                memory: memory::after_unfinished_review(options.earlier_memory().cloned(), &ruling.findings),
                ..Audit::of(ruling, &rules, Coverage::default())
            },
        }
    }
}

/// The record of a review that checked nothing because of `problem`. It hands on the `earlier` memory unchanged.
pub fn unfinished_audit(problem: Problem, earlier: Option<Memory>, subject: Option<Subject>) -> Audit {
    without_findings(problem, earlier, subject).audit
}

fn without_findings(problem: Problem, memory: Option<Memory>, subject: Option<Subject>) -> Report {
    let rules = Rules::default();
    let ruling = decide::decide_unfinished(&rules, Vec::new(), problem);
    Report {
        verdict: ruling.verdict,
        audit: Audit { memory, subject, ..Audit::of(ruling, &rules, Coverage::default()) },
    }
}
