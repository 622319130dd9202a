//! Who reads the change after the scanners.

use std::sync::Arc;

use assize_conversation::{ModelClient, UsageMark};
use assize_core::audit::Audit;
use assize_core::replay::{ModelFacts, Transcript};
use assize_core::{Problem, Reason, say};
use assize_host::Refusal;
use assize_model::{Availability, Ledger, Model, Settings};

use crate::input::Input;
use crate::record::Report;

/// The models that the operator has chosen for a review.
pub struct Chosen {
    reviewer: Availability,
    verifier: Option<Arc<dyn Model>>,
}

impl Chosen {
    /// `reviewer`, and the verifier that `settings` name for it, if any.
    pub fn new(reviewer: Availability, settings: &Settings) -> Result<Self, Refusal> {
        let own = settings.for_verifier().filter(|_| matches!(reviewer, Availability::Ready(_)));
        let verifier = match own.map(|settings| settings.connect()).transpose()? {
            Some(Availability::Ready(model)) => Some(model),
            _ => None,
        };
        Ok(Self { reviewer, verifier })
    }

    /// Enters what was used since `start` in the report, under the reviewer's name.
    pub fn book(&self, start: &UsageMark<'_>, report: &mut Report) {
        report.audit.usage = match &self.reviewer {
            Availability::Ready(model) => start.since(&[model.as_ref()], &report.audit.fallbacks),
            _ => start.since(&[], &[]),
        };
        report.audit.usage_by_model = start.by_model();
        report.audit.memory.iter_mut().for_each(|memory| memory.spent.add(&report.audit.usage));
    }
}

pub struct Models<'a> {
    pub(crate) reviewer: ModelClient<'a>,
    pub(crate) own_verifier: Option<ModelClient<'a>>,
}

impl<'a> Models<'a> {
    pub fn recorded(reviewer: &ModelFacts, audit: &Audit, transcripts: &'a [Transcript]) -> Self {
        let speaker = |facts: &ModelFacts| ModelClient::recorded(facts.clone(), transcripts);
        Self { reviewer: speaker(reviewer), own_verifier: audit.verifier.as_ref().map(speaker) }
    }

    pub(crate) fn speakers(&self) -> impl Iterator<Item = &ModelClient<'a>> {
        [&self.reviewer].into_iter().chain(&self.own_verifier)
    }

    pub(crate) fn verifier(&self) -> &ModelClient<'a> {
        self.own_verifier.as_ref().unwrap_or(&self.reviewer)
    }
}

pub enum Reviewer<'a> {
    Model(Box<Models<'a>>),
    /// Nobody. The problem says why that is not enough, if it is not.
    Absent(Option<Problem>),
}

impl<'a> Reviewer<'a> {
    pub fn of(chosen: &'a Chosen, ledger: &'a Ledger, input: &'a Input) -> Self {
        let live = |model: &'a Arc<dyn Model>| ModelClient::live(model.as_ref(), ledger, input.host.cache.as_deref());
        match &chosen.reviewer {
            Availability::Ready(model) => Self::Model(Box::new(Models {
                reviewer: live(model),
                own_verifier: chosen.verifier.as_ref().map(live),
            })),
            Availability::NotConfigured => Self::absent(input),
            Availability::Withheld(variable) => {
                let detail = say!(input.locale(), "model-withheld", variable = variable.as_str());
                Self::Absent(Some(Problem::new(Reason::ModelUnavailable, detail)))
            }
        }
    }

    pub fn absent(input: &Input) -> Self {
        let problem = || Problem::new(Reason::ModelUnavailable, say!(input.locale(), "model-required"));
        Self::Absent(input.requires_model.then(problem))
    }
}
