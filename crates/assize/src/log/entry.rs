//! The short summary of a record that `assize log` lists.

use std::path::PathBuf;

use assize_core::audit::Audit;
use assize_core::council::Council;
use assize_core::mission::Run;
use assize_core::text::{clip, one_line};
use serde::{Deserialize, Serialize};

use crate::change_summary::change_summary;

const MAX_SUBJECT_BYTES: usize = 120;

/// The kinds of record that the log keeps.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Review,
    Council,
    Run,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Review, Self::Council, Self::Run];
}

/// The summary of one record. It is stored beside the record, so that a listing need not parse large records.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub time: jiff::Timestamp,
    pub kind: Kind,
    pub decision: String,
    /// How a mission ended. Reviews and councils have no outcome.
    pub outcome: Option<String>,
    pub exit_code: u8,
    /// One line that names the change, the question or the mission.
    pub subject: String,
    /// The root folder of the project.
    pub project: String,
    /// The path of the record. It is empty in the stored entry, and is filled in when the entry is read.
    pub record: PathBuf,
}

impl Entry {
    fn new(id: String, project: String, kind: Kind, decision: &str, exit_code: u8, subject: &str) -> Self {
        Self {
            id,
            time: jiff::Timestamp::now(),
            kind,
            decision: decision.to_owned(),
            outcome: None,
            exit_code,
            subject: clip(&one_line(subject), MAX_SUBJECT_BYTES).into_owned(),
            project,
            record: PathBuf::new(),
        }
    }
}

/// A record that can be saved in the log.
pub trait Loggable: Serialize {
    /// Summarises the record, with the current time as its time.
    fn entry(&self, id: String, project: String) -> Entry;
}

impl Loggable for Audit {
    fn entry(&self, id: String, project: String) -> Entry {
        let subject = change_summary(self).unwrap_or_default();
        Entry::new(id, project, Kind::Review, self.gate.decision.as_str(), self.gate.exit_code, &subject)
    }
}

impl Loggable for Council {
    fn entry(&self, id: String, project: String) -> Entry {
        let exit_code = self.consensus().exit_code();
        Entry::new(id, project, Kind::Council, self.decision.as_str(), exit_code, &self.matter.question)
    }
}

impl Loggable for Run {
    fn entry(&self, id: String, project: String) -> Entry {
        let subject = format!("{} · {}", self.goal.path, self.plan.path);
        let entry = Entry::new(id, project, Kind::Run, self.decision.as_str(), self.exit_code(), &subject);
        Entry { outcome: Some(self.outcome.to_string()), ..entry }
    }
}
