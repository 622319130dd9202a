//! Parses a saved record of any kind, within limits that bound the memory used.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::audit::{self, Audit};
use crate::council::{self, Council};
use crate::mission::{self, Run};
use crate::pack::{self, Pack};
use crate::text::{clip, decode};

/// The size of the largest record that Assize opens.
pub const MAX_RECORD_BYTES: u64 = 256 << 20;
/// The most commas and opening brackets in a record, which limits the number of JSON values.
///
/// The size limit alone does not bound memory: a value such as `0,` takes tens of times its bytes once it is parsed.
const MAX_SEPARATORS: usize = 5_000_000;

/// A saved record. Anyone can edit the file, so its content is only a claim until `assize verify` has checked it.
#[derive(Clone, Debug)]
pub enum Record {
    Audit(Box<Audit>),
    Pack(Box<Pack>),
    Council(Box<Council>),
    Run(Box<Run>),
}

/// Whether `record` could be opened again after saving, with a safety margin below the limits.
pub fn can_be_opened(record: &impl Serialize) -> bool {
    serde_json::to_writer_pretty(SizeLimiter::default(), record).is_ok()
}

/// A writer that only counts, and fails once the output comes near a limit on records.
#[derive(Default)]
struct SizeLimiter {
    bytes: u64,
    separators: usize,
}

impl io::Write for SizeLimiter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes += bytes.len() as u64;
        self.separators += separators(bytes).count();
        if self.bytes >= MAX_RECORD_BYTES / 4 * 3 || self.separators >= MAX_SEPARATORS / 10 * 9 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn separators(bytes: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr3_iter(b',', b'[', b'{', bytes)
}

impl Record {
    /// Parses the record in `bytes`. Also returns its JSON exactly as it was saved.
    pub fn parse(bytes: &[u8]) -> Result<(Self, Value), String> {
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
    use super::Record;
    use crate::council::{Council, Decision};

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
                    assert!(run.outcome == run.computed_outcome() || run.misstated().contains(&"outcome"));
                    assert!(run.exit_code() != 0 || run.council.consensus().decision == Decision::Go);
                }
                Ok((Record::Audit(_) | Record::Pack(_), json)) => assert!(json["format"].is_string()),
            }
            true
        });
    }
}
