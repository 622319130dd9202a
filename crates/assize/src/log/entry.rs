//! What a listing says of a record.

use std::path::PathBuf;

use assize_core::audit::Audit;
use assize_core::council::Council;
use assize_core::mission::Run;
use assize_core::text::{clip, one_line};
use serde::{Deserialize, Serialize};

use crate::render;

const MAX_SUBJECT_BYTES: usize = 120;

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

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub time: jiff::Timestamp,
    pub kind: Kind,
    pub decision: String,
    /// How a mission ended.
    pub outcome: Option<String>,
    pub exit_code: u8,
    pub subject: String,
    /// The root folder of the project.
    pub project: String,
    pub record: PathBuf,
}

impl Entry {
    fn new(id: String, project: String, kind: Kind, (decision, exit_code): (&str, u8), subject: &str) -> Self {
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

pub trait Logged: Serialize {
    fn entry(&self, id: String, project: String) -> Entry;
}

impl Logged for Audit {
    fn entry(&self, id: String, project: String) -> Entry {
        let subject = render::change(self).unwrap_or_default();
        Entry::new(id, project, Kind::Review, (self.gate.decision.as_str(), self.gate.exit_code), &subject)
    }
}

impl Logged for Council {
    fn entry(&self, id: String, project: String) -> Entry {
        let decision = (self.decision.as_str(), self.consensus().exit_code());
        Entry::new(id, project, Kind::Council, decision, &self.matter.question)
    }
}

impl Logged for Run {
    fn entry(&self, id: String, project: String) -> Entry {
        let subject = format!("{} · {}", self.goal.path, self.plan.path);
        let entry = Entry::new(id, project, Kind::Run, (self.decision.as_str(), self.exit_code()), &subject);
        Entry { outcome: Some(self.outcome.to_string()), ..entry }
    }
}
