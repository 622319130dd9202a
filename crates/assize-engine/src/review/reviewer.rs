//! Who reads the change after the scanners.

use assize_core::{Problem, Reason, say};
use assize_model::{Availability, Ledger};

use super::input::Input;
use crate::llm::Speaker;

pub(crate) enum Reviewer<'a> {
    Model(Speaker<'a>),
    /// Nobody. The problem says why that is not enough, if it is not.
    Absent(Option<Problem>),
}

impl<'a> Reviewer<'a> {
    pub(crate) fn of(availability: &'a Availability, ledger: &'a Ledger, input: &'a Input) -> Self {
        match availability {
            Availability::Ready(model) => {
                Self::Model(Speaker::live(model.as_ref(), ledger, input.host.cache.as_deref()))
            }
            Availability::NotConfigured => Self::absent(input),
            Availability::Withheld(variable) => {
                let detail = say!(input.locale(), "model-withheld", variable = variable.as_str());
                Self::Absent(Some(Problem::new(Reason::ModelUnavailable, detail)))
            }
        }
    }

    pub(crate) fn absent(input: &Input) -> Self {
        let problem = || Problem::new(Reason::ModelUnavailable, say!(input.locale(), "model-required"));
        Self::Absent(input.requires_model.then(problem))
    }
}
