//! Parks irreversible steps: they do not run, nor does any later step, until a person passes `--approve`.

use assize_core::mission::{Run, RunOutcome, StepRecord, StepStatus};
use assize_core::{Locale, Redacted, say};

use super::plan::Step;

/// Marks each unfinished step as pending or, from the first irreversible step that is not approved, as parked.
pub(super) fn park(run: &mut Run, steps: &[Step], approved: &[String], locale: Locale) {
    if run.computed_outcome() == RunOutcome::Refused {
        return;
    }
    let mut first_parked: Option<&str> = None;
    for (step, record) in steps.iter().zip(&mut run.steps) {
        if record.status == StepStatus::Done {
            continue;
        }
        *record = StepRecord { approved: approved.contains(&step.name), ..step.pending_record() };
        if let Some(why) = &step.irreversible
            && !record.approved
        {
            park_irreversible(record, why, locale);
            first_parked.get_or_insert(&step.name);
        } else if let Some(name) = first_parked {
            record.status = StepStatus::Parked;
            record.note = Some(Redacted::new(&say!(locale, "parked-behind", name = name)));
        }
    }
}

/// Parks one step, with a note that says why it is irreversible and how to approve it.
pub(super) fn park_irreversible(record: &mut StepRecord, why: &str, locale: Locale) {
    record.status = StepStatus::Parked;
    record.note = Some(Redacted::new(&say!(locale, "parked-irreversible", why = why, name = record.name.as_str())));
}
