//! The findings of past reviews that a lesson can rest on. A scanner's are not among them: no lesson reaches a scanner.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use assize_core::finding::Status;
use assize_core::text::{clip, one_line, spell_out};
use assize_core::{Finding, Record, sha256_hex};
use assize_host::Refusal;

const MAX_PART_BYTES: usize = 500;

pub(super) struct Precedent {
    finding: Finding,
    /// How many of the reviews found it, and did not just carry it.
    reviews: usize,
}

/// Those that were overruled come first, and then those seen most often.
pub(super) struct Precedents(Vec<Precedent>);

impl Precedents {
    pub(super) fn read(dir: &Path, records: &[PathBuf]) -> Result<Self, Refusal> {
        let mut found: BTreeMap<String, Precedent> = BTreeMap::new();
        let mut seen = BTreeSet::new();
        for path in records {
            let (Record::Audit(audit), json) = assize_host::files::read_record_with_json(&dir.join(path))? else {
                return Err(Refusal::Usage(format!("{} is not the audit of a review", path.display())));
            };
            // A copy of a record is no second review.
            if !seen.insert(sha256_hex(json.to_string())) {
                continue;
            }
            let counts = |finding: &Finding| finding.is_from_model() && finding.status != Status::Unverified;
            for mut finding in audit.findings.into_iter().filter(counts) {
                let is_carried = audit.carried.iter().any(|carried| carried.fingerprint == finding.fingerprint);
                // What later code refutes was right when it was said.
                if is_carried && finding.status == Status::Refuted && !audit.heard.contains_key(&finding.fingerprint) {
                    finding.status = Status::Standing;
                }
                let first = || Precedent { finding: finding.clone(), reviews: 0 };
                let known = found.entry(finding.fingerprint.clone()).or_insert_with(first);
                known.reviews += usize::from(!is_carried || known.reviews == 0);
                if !known.is_overruled() {
                    known.finding = finding;
                }
            }
        }
        let mut all: Vec<Precedent> = found.into_values().collect();
        all.sort_by_key(|known| Reverse((known.is_overruled(), known.reviews, known.finding.severity)));
        Ok(Self(all))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Precedent> {
        self.0.iter()
    }

    pub(super) fn cited<'p>(&'p self, cites: &'p BTreeSet<String>) -> impl Iterator<Item = &'p Precedent> {
        self.all().filter(|known| cites.contains(&known.finding.fingerprint))
    }
}

/// It takes a finding that was overruled, or more than one sighting.
pub(super) fn can_teach<'p>(some: impl Iterator<Item = &'p Precedent>) -> bool {
    some.map(|known| known.reviews + usize::from(known.is_overruled())).sum::<usize>() > 1
}

/// The first of them that fit in `room` bytes, each as text.
pub(super) fn within<'p>(some: impl Iterator<Item = &'p Precedent>, room: usize) -> impl Iterator<Item = String> {
    some.map(Precedent::describe).scan(room, |room, text| {
        *room = room.checked_sub(text.len())?;
        Some(text)
    })
}

impl Precedent {
    fn is_overruled(&self) -> bool {
        self.finding.status != Status::Standing
    }

    /// Each part is one line, so that none can pose as another.
    fn describe(&self) -> String {
        let Finding { fingerprint, severity, file, line, message, note, .. } = &self.finding;
        let part = |text: &str| spell_out(&clip(&one_line(text), MAX_PART_BYTES)).to_string();
        let code = part(self.finding.excerpt.as_ref().map_or("", |excerpt| &excerpt.text));
        let why = part(note.as_deref().unwrap_or_default());
        let fate = match self.finding.status {
            Status::Refuted => {
                let proof = part(self.finding.verification.as_ref().map_or("", |second| &second.quote));
                format!("It was shown to be wrong: {why}\nThe code that shows it: {proof}")
            }
            Status::Waived | Status::Excepted => format!("A maintainer overruled it: {why}"),
            _ => format!("It stood, in {} of the reviews.", self.reviews),
        };
        let (id, file, message) = (part(fingerprint), part(file), part(message));
        format!("Finding {id}, {severity} at {file}:{line}: {message}\nIts code: {code}\n{fate}")
    }
}
