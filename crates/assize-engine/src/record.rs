//! Opening the files that Assize writes.

use std::io;
use std::path::Path;

use assize_core::audit::{self, Audit, Extras, FullAudit};
use assize_core::council::{self, Council};
use assize_core::mission::{self, FullRun, Run, StartSettings, Trace};
use assize_core::pack::{self, Pack};
use assize_core::text::{clip, decode};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Refusal;
use crate::files::read_file;

const MAX_RECORD_BYTES: u64 = 256 << 20;
/// A parsed value takes tens of times the bytes of `0,`, so size alone does not bound memory.
const MAX_SEPARATORS: usize = 5_000_000;

/// A saved record. What it says is a claim until it has been [verified](crate::verify).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Record {
    Audit(Box<Audit>),
    Pack(Box<Pack>),
    Council(Box<Council>),
    Run(Box<Run>),
}

/// A saved record, with the fields that the type in [`Record`] has no room for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    pub record: Record,
    /// Of an audit. Other records have only its `subject`.
    pub extras: Extras,
    /// Of a mission that was validated: the review of its result.
    pub review: Option<FullAudit>,
    /// Of a mission.
    pub settings: Option<StartSettings>,
    /// Of a mission.
    pub trace: Trace,
}

impl Saved {
    /// The whole record, if it is a mission's.
    pub fn into_mission(self) -> Option<FullRun> {
        let Record::Run(run) = self.record else { return None };
        let mut full = FullRun::new(*run, self.review, self.settings);
        (full.trace, full.subject) = (self.trace, self.extras.subject);
        Some(full)
    }

    pub fn open(path: &Path) -> Result<Self, Refusal> {
        Self::open_with_json(path).map(|(saved, _)| saved)
    }

    pub(crate) fn open_with_json(path: &Path) -> Result<(Self, Value), Refusal> {
        let (record, json) = Record::open_with_json(path)?;
        let damaged = |error| Refusal::Usage(format!("{}: the record is damaged: {error}", path.display()));
        let extras = Extras::deserialize(&json).map_err(damaged)?;
        let review = Option::deserialize(&json["review"]).map_err(damaged)?;
        let settings = Option::deserialize(&json["settings"]).map_err(damaged)?;
        let trace = Trace::deserialize(&json).map_err(damaged)?;
        Ok((Self { record, extras, review, settings, trace }, json))
    }
}

/// Whether `record`, once saved, would be within the limits on opening one, with room to spare.
pub(crate) fn can_be_opened(record: &impl Serialize) -> bool {
    let mut measure = Measure::default();
    serde_json::to_writer_pretty(&mut measure, record).is_ok()
}

/// Counts what is written, and fails near a limit.
#[derive(Default)]
struct Measure {
    bytes: u64,
    separators: usize,
}

impl io::Write for Measure {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes += bytes.len() as u64;
        self.separators += separators(bytes).count();
        let fits = self.bytes < MAX_RECORD_BYTES / 4 * 3 && self.separators < MAX_SEPARATORS / 10 * 9;
        if fits { Ok(bytes.len()) } else { Err(io::ErrorKind::FileTooLarge.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn separators(bytes: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr3_iter(b',', b'[', b'{', bytes)
}

impl Record {
    pub fn open(path: &Path) -> Result<Self, Refusal> {
        Self::open_with_json(path).map(|(record, _)| record)
    }

    /// The record, and its JSON exactly as it was saved.
    pub(crate) fn open_with_json(path: &Path) -> Result<(Self, Value), Refusal> {
        Self::parse(&read_file(path, MAX_RECORD_BYTES)?)
            .map_err(|cause| Refusal::Usage(format!("{}: {cause}", path.display())))
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<(Self, Value), String> {
        if separators(bytes).nth(MAX_SEPARATORS).is_some() {
            return Err(format!("it holds more than the limit of {MAX_SEPARATORS} commas and opening brackets"));
        }
        let json: Value =
            serde_json::from_str(&decode(bytes)).map_err(|error| format!("not a JSON record: {error}"))?;
        let record = match json["format"].as_str() {
            Some(audit::FORMAT) => Deserialize::deserialize(&json).map(Self::Audit),
            Some(pack::FORMAT) => Deserialize::deserialize(&json).map(Self::Pack),
            Some(council::FORMAT) => Deserialize::deserialize(&json).map(Self::Council),
            Some(mission::FORMAT) => Deserialize::deserialize(&json).map(Self::Run),
            Some(other) => {
                return Err(format!("this release of Assize does not know the format `{}`", clip(other, 40)));
            }
            None if json.get("payloadType").is_some() => {
                return Err("an attestation, not a record: `assize verify --key PUBLIC` checks it".to_owned());
            }
            None => return Err("not a record of Assize: it has no `format`".to_owned()),
        };
        Ok((record.map_err(|error| format!("the record is damaged: {error}"))?, json))
    }
}

#[cfg(test)]
mod fuzz {
    use assize_core::council::{Council, Decision};

    use super::Record;

    const SEEDS: [&str; 4] = [
        include_str!("../tests/records/audit.json"),
        include_str!("../tests/records/council.json"),
        include_str!("../tests/records/pack.json"),
        include_str!("../tests/records/run.json"),
    ];

    fn check(council: &Council) {
        let counted = council.consensus();
        assert!(counted.score.is_none_or(|score| (0.0..=1.0).contains(&score)));
        assert!(counted.decision == Decision::NoGo || counted.valid_votes >= council.quorum.max(3));
        assert!(counted.decision == council.decision || council.misstated().contains(&"decision"));
    }

    #[test]
    fn a_damaged_record_is_refused_or_recounted() {
        assize_fuzz::run("record", &SEEDS, |bytes| {
            match Record::parse(bytes) {
                Err(_) => return false,
                Ok((Record::Council(council), _)) => check(&council),
                Ok((Record::Run(run), _)) => {
                    check(&run.council);
                    assert!(run.outcome == run.ending() || run.misstated().contains(&"outcome"));
                    assert!(run.exit_code() != 0 || run.council.consensus().decision == Decision::Go);
                }
                Ok((Record::Audit(_) | Record::Pack(_), json)) => assert!(json["format"].is_string()),
            }
            true
        });
    }
}
