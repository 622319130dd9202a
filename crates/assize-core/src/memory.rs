//! The state that a review saves for the next review of the same change, such as after another push.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::finding::{Side, Verification};
use crate::overrule::Waiver;
use crate::proof::Proof;
use crate::usage::UsageRecord;
use crate::{Finding, Redacted, Severity, short_hash};

/// Everything that the next review needs. It holds hashes of the code, so the earlier commits need not exist any more.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The commit that the change was compared with.
    pub base: Option<String>,
    pub head: Option<String>,
    /// The branch that was checked out, if it was the one under review.
    pub branch: Option<String>,
    /// Every changed path. If a model finished reviewing the file, the value is a [digest](Self::digest) of all that
    /// its review depended on. While that digest stays the same, the file need not be read again.
    pub paths: BTreeMap<String, Option<String>>,
    /// The outside scanners that ran.
    pub scanners: BTreeSet<String>,
    /// The model's findings. A finding that could block is kept even after it is fixed, in case its code comes back.
    pub findings: Vec<RememberedFinding>,
    /// The scanners' findings. Scanners run in every review, so this list only serves to show what is new or fixed.
    pub scanned: Vec<CarriedFinding>,
    /// The code that verifiers have already seen. Without a baseline, all code counts as new.
    pub baseline: Option<Baseline>,
    /// The operator's waivers of findings.
    pub waivers: Vec<Waiver>,
    pub spent: TotalUsage,
    /// The fingerprints of findings that were open, and that this memory has lost. It may hold [`Self::UNKNOWN`].
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub lost: BTreeSet<String>,
}

impl Memory {
    /// Stands in [`Self::lost`] for findings of which not even the fingerprints are known.
    pub const UNKNOWN: &str = "unknown";

    /// Takes the place of a memory that cannot be read.
    pub fn all_lost() -> Self {
        Self { lost: [Self::UNKNOWN.to_owned()].into(), ..Self::default() }
    }

    /// The findings that are severe enough to block, and were neither fixed nor refuted.
    pub fn open_findings(&self, fail_on: Severity) -> impl Iterator<Item = &Finding> {
        let open = self.findings.iter().filter(|remembered| !remembered.is_fixed && remembered.refutation.is_none());
        open.map(|remembered| &remembered.finding).filter(move |finding| finding.severity >= fail_on)
    }

    /// Makes a value for [`Self::paths`] from the hash of a file's diff and the hash of its review's other inputs.
    pub fn digest(diff_hash: &str, rest_hash: &str) -> String {
        format!("{diff_hash}-{rest_hash}")
    }

    /// Returns the hash of the diff that a model read for `path`.
    pub fn diff_hash(&self, path: &str) -> Option<&str> {
        self.paths.get(path)?.as_ref()?.split('-').next()
    }

    /// Removes the findings for which `is_kept` is false, and marks their files as unread so they are reviewed again.
    pub fn retain_findings(&mut self, is_kept: impl Fn(&RememberedFinding) -> bool) {
        for removed in self.findings.extract_if(.., |finding| !is_kept(finding)) {
            if let Some(digest) = self.paths.get_mut(&removed.finding.file) {
                *digest = None;
            }
        }
    }
}

/// A finding of an earlier review, with the anchors that locate its code after edits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RememberedFinding {
    pub finding: Finding,
    /// The code that has the defect. The finding's own place comes first.
    pub places: Vec<Anchor>,
    /// For an objection that could not be placed in the code, the files that it may be about.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unplaced_in: Vec<String>,
    /// A hash of each edited function that bears on the finding. They show when lines there are deleted or reordered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub related_blocks: Option<Vec<String>>,
    /// The code that the reviewer cited in support.
    #[serde(default)]
    pub evidence: Vec<Anchor>,
    /// The code that a verifier quoted to refute the finding. The refutation is valid only while that code is in place.
    #[serde(default, rename = "proof")]
    pub refutation: Option<Anchor>,
    /// The test that proved the finding. The finding stands until that passes.
    #[serde(default, rename = "test", skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// Whether the test came through a memory that is not trusted. It may then be made to pass, so it closes nothing.
    #[serde(default, rename = "is_test_unvouched", skip_serializing_if = "std::ops::Not::not")]
    pub is_proof_unvouched: bool,
    /// Whether any review has ended with this finding standing at a blocking severity.
    /// After that, normally only new code can refute it.
    #[serde(default)]
    pub has_stood: bool,
    /// Whether the finding was refuted in a review whose memory is not trusted. It is then verified again in full.
    #[serde(default)]
    pub is_disputed: bool,
    /// Whether it was waived in a review whose memory is not trusted. Its waiver then passes to no other report.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_unvouched: bool,
    #[serde(default)]
    pub is_fixed: bool,
    /// Whether the verifier gave no verdict on the finding.
    #[serde(default)]
    pub verifier_failed: bool,
    /// The [ids](Reply::id) of the people's replies to this finding that a review has already answered.
    #[serde(default)]
    pub heard: BTreeSet<String>,
}

impl RememberedFinding {
    pub fn new(finding: Finding, places: Vec<Anchor>) -> Self {
        Self {
            finding,
            places,
            unplaced_in: Vec::new(),
            related_blocks: None,
            evidence: Vec::new(),
            refutation: None,
            proof: None,
            is_proof_unvouched: false,
            has_stood: false,
            is_disputed: false,
            is_unvouched: false,
            is_fixed: false,
            verifier_failed: false,
            heard: BTreeSet::new(),
        }
    }
}

/// Identifies some lines of code by their content, so that they can be found again after they move.
///
/// White space and comments are removed first, so reformatting does not lose the code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchor {
    pub file: String,
    pub side: Side,
    pub line: u32,
    /// The first few characters of the code, to search by. Empty if they may be part of a secret.
    pub start: String,
    /// The length of the code that `hash` covers.
    pub bytes: usize,
    pub hash: String,
    /// Whether the hashes were taken before secrets were redacted. Otherwise they are hashes of the redacted text.
    pub is_of_raw_text: bool,
    /// Whether comments were kept in the hashed text, as they are when the lines hold nothing but comments.
    pub is_wording: bool,
    /// Whether the change added or removed any of the lines.
    pub is_edited: bool,
    /// Whether the file has been part of the change in every review since the finding was first reported.
    pub is_in_changed_file: bool,
    pub is_in_deleted_file: bool,
    /// The hashes of the code just before and just after the anchor.
    /// A hash is shortened if its code holds a secret, so that it cannot confirm a guess at the secret.
    pub around: [String; 2],
    /// The indentation compared with the code before the anchor: deeper (1), the same (0) or less deep (-1).
    /// It is set only in languages where indentation has meaning.
    pub step: Option<i8>,
    /// The `around` hashes of every other copy of the same code, so that a copy is not mistaken for the original.
    pub twins: Vec<[String; 2]>,
    /// The name of the function that holds the code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// Short hashes of the code's first words after redaction, joined. They find the code again after it is edited.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub words: String,
}

impl Anchor {
    /// Whether its lines hold nothing but comments. An anchor that was made from an excerpt keeps comments too.
    pub fn is_of_comments(&self) -> bool {
        self.is_wording && self.is_of_raw_text
    }
}

/// The lines of code that a change adds and removes. Each line is a hash of six hex digits, with no separators.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Baseline {
    pub added: String,
    pub removed: String,
}

/// The model usage of all the reviews of one change, added up.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TotalUsage {
    pub reviews: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The total cost of the reviews whose prices were known.
    pub cost_usd: Option<f64>,
}

impl TotalUsage {
    pub fn add(&mut self, usage: &UsageRecord) {
        self.reviews = self.reviews.saturating_add(1);
        self.input_tokens = self.input_tokens.saturating_add(usage.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(usage.output_tokens);
        self.cost_usd = match (self.cost_usd, usage.cost_usd) {
            // JSON cannot hold infinity.
            (Some(total), Some(cost)) => Some((total + cost).min(f64::MAX)),
            (total, cost) => total.or(cost),
        };
    }
}

/// The earlier review that a review continues from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EarlierReview {
    /// What the earlier review saved. `None` before the first review.
    pub memory: Option<Memory>,
    /// Whether the operator trusts the memory. An untrusted memory can only make the gate stricter.
    pub is_trusted: bool,
    /// The replies to findings that no review has answered yet.
    pub replies: Vec<Reply>,
}

/// A comment that a person wrote in reply to a finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub fingerprint: String,
    pub text: Redacted,
}

impl Reply {
    /// The most replies that one finding is verified again for.
    pub const MAX_ANSWERED: usize = 3;

    pub fn new(fingerprint: &str, text: &str) -> Self {
        Self { fingerprint: fingerprint.to_owned(), text: Redacted::prose(text) }
    }

    /// Returns a hash of the reply's words. Case, spacing and punctuation do not change it.
    pub fn id(&self) -> String {
        short_hash(self.text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), ""))
    }
}

crate::named_enum! {
    /// What became of an earlier finding.
    pub enum CarriedOutcome as "outcome" {
        Standing = "standing",
        Fixed = "fixed",
        Refuted = "refuted",
    }
}

/// A finding of an earlier review, and what became of it in this review.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CarriedFinding {
    pub fingerprint: String,
    pub outcome: CarriedOutcome,
    pub file: String,
    pub message: Redacted,
    /// The refutation that shows a finding to be fixed. There is none if its code is gone, or if a scanner made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verification: Option<Verification>,
}

impl CarriedFinding {
    pub fn new(finding: &Finding, outcome: CarriedOutcome) -> Self {
        let Finding { fingerprint, file, message, .. } = finding.clone();
        Self { fingerprint, outcome, file, message, verification: None }
    }
}
