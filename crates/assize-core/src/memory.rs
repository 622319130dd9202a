//! What a review hands on to the next review of the same change.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::audit::UsageRecord;
use crate::finding::Side;
use crate::overrule::Waiver;
use crate::{Finding, Redacted, short_hash};

/// All that the next review needs. It holds hashes of the code, so it does not need the earlier commits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The commit that the change was compared with.
    pub base: Option<String>,
    pub head: Option<String>,
    /// The branch that was checked out, if it was the one under review.
    pub branch: Option<String>,
    /// Each changed path. One that a model read conclusively has a hash of all that the reading depended on.
    pub paths: BTreeMap<String, Option<String>>,
    /// The outside scanners that ran.
    pub scanners: BTreeSet<String>,
    /// The model's findings. One that could block is kept after its end, in case its code comes back.
    pub findings: Vec<RememberedFinding>,
    /// What the scanners found. It only tells a reader what is new and what was fixed: they always run.
    pub scanned: Vec<CarriedFinding>,
    /// The code that verifiers have had before them. Without it, all code counts as new.
    pub baseline: Option<Baseline>,
    /// The operator's waivers of findings.
    pub waivers: Vec<Waiver>,
    pub spent: TotalUsage,
}

impl Memory {
    /// A value for [`Self::paths`]: the hash of a file's own diff, and the hash of all else that its review depends on.
    pub fn digest(diff_hash: &str, rest_hash: &str) -> String {
        format!("{diff_hash}-{rest_hash}")
    }

    /// The hash of the diff that a model read for `path`.
    pub fn diff_hash(&self, path: &str) -> Option<&str> {
        self.paths.get(path)?.as_ref()?.split('-').next()
    }

    /// Forgets the other findings, and with them that their files were read.
    pub fn keep_findings(&mut self, is_kept: impl Fn(&RememberedFinding) -> bool) {
        for forgotten in self.findings.extract_if(.., |finding| !is_kept(finding)) {
            if let Some(reading) = self.paths.get_mut(&forgotten.finding.file) {
                *reading = None;
            }
        }
    }
}

/// A finding, with what it takes to find its code again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RememberedFinding {
    pub finding: Finding,
    pub places: Vec<Anchor>,
    #[serde(default)]
    pub evidence: Vec<Anchor>,
    /// The code that refuted it. The refutation holds only while that is there.
    #[serde(default)]
    pub proof: Option<Anchor>,
    /// Whether any review has ended with it standing.
    #[serde(default)]
    pub has_stood: bool,
    /// Whether it was refuted in a review whose memory nobody vouched for. It then gets a full hearing again.
    #[serde(default)]
    pub is_disputed: bool,
    #[serde(default)]
    pub is_fixed: bool,
    #[serde(default)]
    pub verifier_failed: bool,
    /// The [ids](Reply::id) of the replies that have been answered.
    #[serde(default)]
    pub heard: BTreeSet<String>,
}

impl RememberedFinding {
    pub fn new(finding: Finding, places: Vec<Anchor>) -> Self {
        let (evidence, proof, heard) = Default::default();
        Self {
            finding,
            places,
            evidence,
            proof,
            has_stood: false,
            is_disputed: false,
            is_fixed: false,
            verifier_failed: false,
            heard,
        }
    }
}

/// Some lines of code, without their white space and comments.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchor {
    pub file: String,
    pub side: Side,
    pub line: u32,
    /// Its first few characters, to search by. Empty if they may be part of a secret.
    pub start: String,
    pub bytes: usize,
    pub hash: String,
    /// Whether the hashes are of the code with its secrets. If not, they are of a redacted text.
    pub is_of_raw_text: bool,
    /// Whether comments count, because the lines hold nothing else.
    pub is_wording: bool,
    /// Whether the change added or removed any of the lines.
    pub is_edited: bool,
    /// Whether its file has been in the change ever since the finding was made.
    pub is_in_changed_file: bool,
    pub is_in_deleted_file: bool,
    /// Hashes of the code just before it, and just after it. They are cut short where that holds a secret.
    pub around: [String; 2],
    /// Where indentation has meaning: whether it is deeper (1) or less deep (-1) than the code before it.
    pub step: Option<i8>,
    /// `around`, for each other place that had the same code.
    pub twins: Vec<[String; 2]>,
}

/// The lines of code that a change adds and removes, as hashes of six hex digits, one after the other.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Baseline {
    pub added: String,
    pub removed: String,
}

/// What all the reviews of a change have used.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TotalUsage {
    pub reviews: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// Of the reviews that had prices.
    pub cost_usd: Option<f64>,
}

impl TotalUsage {
    pub fn add(&mut self, usage: &UsageRecord) {
        self.reviews = self.reviews.saturating_add(1);
        self.input_tokens = self.input_tokens.saturating_add(usage.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(usage.output_tokens);
        self.cost_usd = self.cost_usd.into_iter().chain(usage.cost_usd).reduce(|a, b| (a + b).min(f64::MAX));
    }
}

/// What a review goes on from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EarlierReview {
    /// None before the first review.
    pub memory: Option<Memory>,
    /// Whether the operator vouches for it. If not, it can only make the gate stricter.
    pub is_trusted: bool,
    /// Those that have not been answered.
    pub replies: Vec<Reply>,
}

/// What someone wrote under a finding.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reply {
    pub fingerprint: String,
    pub text: Redacted,
}

impl Reply {
    /// How often one finding is examined again for a reply.
    pub const MAX_HEARD: usize = 3;

    pub fn new(fingerprint: &str, text: &str) -> Self {
        Self { fingerprint: fingerprint.to_owned(), text: Redacted::prose(text) }
    }

    /// The same for the same words, whatever their case, spacing and punctuation.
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

/// An earlier finding in this review.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CarriedFinding {
    pub fingerprint: String,
    pub outcome: CarriedOutcome,
    pub file: String,
    pub message: Redacted,
}

impl CarriedFinding {
    pub fn new(finding: &Finding, outcome: CarriedOutcome) -> Self {
        let Finding { fingerprint, file, message, .. } = finding.clone();
        Self { fingerprint, outcome, file, message }
    }
}
