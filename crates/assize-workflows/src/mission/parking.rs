//! Holding back what cannot be undone.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use assize_change::is_secret;
use assize_core::mission::{Run, RunOutcome, StepRecord, StepStatus};
use assize_core::{Locale, Redacted, say};
use assize_git::checkout;
use assize_host::Host;
use assize_syntax::shell::{self, Surroundings};

use super::plan::Step;

/// The first plainly irreversible command of a script that would run in the host's folder.
pub fn irreversible(host: &Host, script: &str) -> Option<String> {
    irreversible_among(host, &[script])
}

pub(super) fn irreversible_among(host: &Host, scripts: &[&str]) -> Option<String> {
    shell::irreversible_in(scripts, &Folder { host, branches: RefCell::default(), defaults: RefCell::default() })
}

/// Git's answers, by folder.
type Answers = RefCell<HashMap<String, Option<String>>>;

struct Folder<'a> {
    host: &'a Host,
    branches: Answers,
    defaults: Answers,
}

impl Folder<'_> {
    fn ask(&self, known: &Answers, folder: &str, git: fn(&Path, Option<Instant>) -> Option<String>) -> Option<String> {
        let ask = || {
            Some(self.host.dir.join(folder)).filter(|dir| dir.is_dir()).and_then(|dir| git(&dir, self.host.deadline))
        };
        known.borrow_mut().entry(folder.to_owned()).or_insert_with(ask).clone()
    }
}

impl Surroundings for Folder<'_> {
    fn current_branch(&self, folder: &str) -> Option<String> {
        self.ask(&self.branches, folder, checkout::current_branch)
    }

    fn default_branch(&self, folder: &str) -> Option<String> {
        self.ask(&self.defaults, folder, checkout::declared_default_branch)
    }

    fn is_secret(&self, path: &str) -> bool {
        is_secret(path)
    }

    fn exists(&self, path: &str) -> bool {
        self.host.dir.join(path).symlink_metadata().is_ok()
    }
}

/// Marks each unfinished step as pending or, from the first irreversible one that is not approved, as parked.
pub(super) fn park(run: &mut Run, steps: &[Step], approved: &[String], locale: Locale) {
    if run.ending() == RunOutcome::Refused {
        return;
    }
    let mut barrier: Option<&str> = None;
    for (step, record) in steps.iter().zip(&mut run.steps).filter(|(_, record)| record.status != StepStatus::Done) {
        *record = StepRecord { approved: approved.contains(&step.name), ..step.pending() };
        let note = match (step.irreversible.as_deref().filter(|_| !record.approved), barrier) {
            (Some(why), _) => parked(step, why, locale),
            (None, Some(name)) => Redacted::new(&say!(locale, "parked-behind", name = name)),
            (None, None) => continue,
        };
        barrier.get_or_insert(&step.name);
        record.status = StepStatus::Parked;
        record.note = Some(note);
    }
}

pub(super) fn parked(step: &Step, why: &str, locale: Locale) -> Redacted {
    Redacted::new(&say!(locale, "parked-irreversible", why = why, name = step.name.as_str()))
}
