//! Collects the findings of past reviews that a lesson can be based on.
//!
//! Only a model's findings are collected, because lessons have no effect on scanners.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use assize_core::audit::Audit;
use assize_core::finding::Status;
use assize_core::text::{clip, escape_controls, one_line};
use assize_core::{Finding, Record, sha256_hex};
use assize_host::Refusal;

/// The size limit of each field in a finding's description.
const MAX_FIELD_BYTES: usize = 500;

/// A finding, merged from all the reviews in which it appears.
pub(super) struct PastFinding {
    finding: Finding,
    /// How many reviews found it themselves, as opposed to carrying it over from an earlier review. At least 1.
    review_count: usize,
}

/// Past findings in order of importance: overruled findings first, and then those that were seen most often.
pub(super) struct PastFindings(Vec<PastFinding>);

impl PastFindings {
    /// Reads the records of reviews. Their paths are relative to `dir`.
    pub(super) fn read(dir: &Path, records: &[PathBuf]) -> Result<Self, Refusal> {
        let mut by_fingerprint = BTreeMap::new();
        let mut record_hashes = BTreeSet::new();
        for path in records {
            let (Record::Audit(audit), json) = assize_host::files::read_record_with_json(&dir.join(path))? else {
                return Err(Refusal::Usage(format!("{} is not the audit of a review", path.display())));
            };
            // A copy of a record must not count as a second review.
            if record_hashes.insert(sha256_hex(json.to_string())) {
                add_review(*audit, &mut by_fingerprint);
            }
        }
        let mut all: Vec<PastFinding> = by_fingerprint.into_values().collect();
        all.sort_by_key(|past| Reverse((past.is_overruled(), past.review_count, past.finding.severity)));
        Ok(Self(all))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &PastFinding> {
        self.0.iter()
    }

    /// Returns the findings that have one of these fingerprints.
    pub(super) fn cited<'p>(&'p self, fingerprints: &'p BTreeSet<String>) -> impl Iterator<Item = &'p PastFinding> {
        self.all().filter(|past| fingerprints.contains(&past.finding.fingerprint))
    }
}

/// Merges the model's findings in one review into those collected so far.
fn add_review(audit: Audit, by_fingerprint: &mut BTreeMap<String, PastFinding>) {
    for mut finding in audit.findings {
        if !finding.is_from_model() || finding.status == Status::Unverified {
            continue;
        }
        let is_carried = audit.carried.iter().any(|carried| carried.fingerprint == finding.fingerprint);
        // A carried finding that newer code refutes was fixed. It was not a false positive.
        if is_carried && finding.status == Status::Refuted && !audit.heard.contains_key(&finding.fingerprint) {
            finding.status = Status::Standing;
        }
        let Some(past) = by_fingerprint.get_mut(&finding.fingerprint) else {
            by_fingerprint.insert(finding.fingerprint.clone(), PastFinding { finding, review_count: 1 });
            continue;
        };
        if !is_carried {
            past.review_count += 1;
        }
        if !past.is_overruled() {
            past.finding = finding;
        }
    }
}

/// Whether these findings are enough for a lesson: one of them was overruled, or they were seen more than once in all.
pub(super) fn can_support_a_lesson<'p>(findings: impl Iterator<Item = &'p PastFinding>) -> bool {
    findings.map(|past| past.review_count + usize::from(past.is_overruled())).sum::<usize>() > 1
}

/// Describes the findings in order, and stops at the first that does not fit in `max_bytes`.
pub(super) fn describe_within<'p>(findings: impl Iterator<Item = &'p PastFinding>, max_bytes: usize) -> Vec<String> {
    let mut descriptions = Vec::new();
    let mut total_bytes = 0;
    for description in findings.map(PastFinding::describe) {
        total_bytes += description.len();
        if total_bytes > max_bytes {
            break;
        }
        descriptions.push(description);
    }
    descriptions
}

impl PastFinding {
    /// Whether the finding was refuted, waived or covered by an exception.
    fn is_overruled(&self) -> bool {
        self.finding.status != Status::Standing
    }

    /// Describes the finding and its outcome for a model.
    fn describe(&self) -> String {
        let Finding { fingerprint, severity, file, line, message, note, excerpt, verification, .. } = &self.finding;
        let note = field(note.as_deref().unwrap_or_default());
        let outcome = match self.finding.status {
            Status::Refuted => {
                let proof = field(verification.as_ref().map_or("", |verification| &verification.quote));
                format!("It was shown to be wrong: {note}\nThe code that shows it: {proof}")
            }
            Status::Waived | Status::Excepted => format!("A maintainer overruled it: {note}"),
            _ => format!("It stood, in {} of the reviews.", self.review_count),
        };
        let id = field(fingerprint);
        let file = field(file);
        let message = field(message);
        let code = field(excerpt.as_ref().map_or("", |excerpt| &excerpt.text));
        format!("Finding {id}, {severity} at {file}:{line}: {message}\nIts code: {code}\n{outcome}")
    }
}

/// Puts untrusted text on one short line, so that it cannot pose as another field or another finding.
fn field(text: &str) -> String {
    escape_controls(&clip(&one_line(text), MAX_FIELD_BYTES)).to_string()
}
