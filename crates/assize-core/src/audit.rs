//! The audit: the record of one review. Every output format is rendered from it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::council::Council;
use crate::coverage::{Coverage, Skipped};
use crate::finding::Detail;
use crate::gate::{Decision, Rules, Ruling, Verdict};
use crate::memory::{CarriedFinding, EarlierReview, Memory};
use crate::overrule::{Date, Waiver};
use crate::replay::{ModelFacts, Replay};
use crate::subject::Subject;
use crate::usage::{CallRecord, UsageRecord};
use crate::{Finding, Locale, Origin, Problem, Reason, Redacted, Severity};

/// The value of [`Audit::format`].
pub const FORMAT: &str = "assize.audit/1";

/// What was reviewed, how, and what was decided.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Audit {
    pub format: String,
    /// The release of Assize that wrote the record.
    pub version: String,
    pub language: Locale,
    pub change: ChangeRecord,
    /// The id of the evidence pack that the prompt was made from.
    pub pack: String,
    pub config: ConfigRecord,
    pub gate: GateRecord,
    pub findings: Vec<Finding>,
    /// The failures behind the reasons in `gate`.
    pub problems: Vec<Problem>,
    pub coverage: Coverage,
    pub scans: Vec<ScanRecord>,
    /// One entry for each conversation in which a model reviewed a part of the change.
    pub batches: Vec<BatchRecord>,
    pub deliberation: Deliberation,
    /// The model's remarks. They have no effect on the decision.
    pub advice: Advice,
    /// The board's vote on the change, if `--council` was given.
    pub council: Option<Council>,
    pub usage: UsageRecord,
    /// Notes for the reader about how the review was set up.
    pub notes: Vec<Redacted>,
    /// What `assize verify` needs to repeat the review. `None` if the review was cut short before that was collected.
    pub replay: Option<Replay>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Subject>,
    /// The `match` pattern of each entry in the policy's `repositories` that applied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub policy_matches: Vec<String>,
    /// For each reviewed path, what checked it: `secrets`, `rules`, `model` and the names of outside scanners.
    #[serde(default)]
    pub checked_by: BTreeMap<String, Vec<String>>,
    /// The further places and the evidence of the model's findings, by fingerprint.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub details: BTreeMap<String, Detail>,
    /// The verifier's model, if it differs from the reviewer's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verifier: Option<ModelFacts>,
    /// The fallback models that were used because a provider failed, in the order that the operator listed them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fallbacks: Vec<String>,
    /// Each model's share of `usage`, if several models were called.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub usage_by_model: Vec<UsageRecord>,
    /// Whether files were checked whole, as if all their lines were added.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whole_files: bool,
    /// During a merge, the commit being merged. The staged change is then only what differs from git's automatic merge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merging: Option<String>,
    /// What became of the findings of earlier reviews.
    #[serde(default)]
    pub carried: Vec<CarriedFinding>,
    /// The paths that the model did not read again, because the earlier review's result for them is still valid.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read_earlier: Vec<String>,
    /// The [ids](crate::memory::Reply::id) of the people's replies that this review answers, by the
    /// finding's fingerprint.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub heard: BTreeMap<String, Vec<String>>,
    /// The earlier review that this review continued from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<EarlierReview>,
    /// What the next review of the same change can continue from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
}

impl Audit {
    /// Starts a record that holds only the gate's `ruling` and the `coverage`. The caller fills in the rest.
    pub fn of(ruling: Ruling, rules: &Rules, coverage: Coverage) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            language: Locale::default(),
            change: ChangeRecord::default(),
            pack: String::new(),
            config: ConfigRecord::default(),
            gate: GateRecord::of(&ruling, rules),
            findings: ruling.findings,
            problems: ruling.problems,
            coverage,
            scans: Vec::new(),
            deliberation: Deliberation::default(),
            advice: Advice::default(),
            council: None,
            usage: UsageRecord::default(),
            notes: Vec::new(),
            batches: Vec::new(),
            replay: None,
            subject: None,
            policy_matches: Vec::new(),
            checked_by: BTreeMap::new(),
            details: BTreeMap::new(),
            verifier: None,
            fallbacks: Vec::new(),
            usage_by_model: Vec::new(),
            whole_files: false,
            merging: None,
            carried: Vec::new(),
            read_earlier: Vec::new(),
            heard: BTreeMap::new(),
            since: None,
            memory: None,
        }
    }

    /// Returns the further places and the evidence of `finding`. They are empty unless the model reported it.
    pub fn detail(&self, finding: &Finding) -> &Detail {
        static NONE: Detail = Detail { places: Vec::new(), evidence: Vec::new(), verifier_failed: false, proof: None };
        self.details.get(&finding.fingerprint).unwrap_or(&NONE)
    }
}

crate::named_enum! {
    /// How the user selected the change to review.
    #[derive(Default)]
    pub enum ChangeKind as "kind of change" {
        #[default]
        Range = "range",
        Commit = "commit",
        Staged = "staged",
        Uncommitted = "uncommitted",
        Patch = "patch",
    }
}

/// The change under review.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ChangeRecord {
    pub kind: ChangeKind,
    /// The commit that the change is compared with. `None` for a repository's first commit.
    pub base: Option<String>,
    /// The commit that was reviewed. For uncommitted work, the commit that the work is based on.
    pub head: Option<String>,
    /// A readable name for the base, such as `origin/main`.
    pub base_ref: Option<String>,
    pub files: usize,
    pub added_lines: usize,
    pub removed_lines: usize,
}

/// The configuration that the review ran under.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ConfigRecord {
    /// Where the configuration came from: `default`, `COMMIT:PATH`, or the path of the operator's file.
    pub source: String,
    pub sha256: Option<String>,
    pub policy: Option<PolicyRecord>,
}

/// The central policy that the review ran under.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PolicyRecord {
    pub source: String,
    pub sha256: String,
    /// The parts of the repository's configuration that the policy overrode.
    pub replaced: Vec<String>,
}

/// The gate's decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GateRecord {
    pub decision: Decision,
    /// The decision, explained in a few words.
    pub reason: String,
    /// Why the review is inconclusive, if it is.
    pub reasons: Vec<Reason>,
    /// The subset of `reasons` that the configuration tolerates.
    #[serde(default)]
    pub tolerated: Vec<Reason>,
    /// The subset of `reasons` that no configuration can tolerate in this review. `None` in records before 0.1.3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intolerable: Option<Vec<Reason>>,
    pub fail_on: Severity,
    pub exit_code: u8,
    /// Who overruled what, and why.
    pub waivers: Vec<Waiver>,
    /// The day, in UTC, that the expiry dates of exceptions were compared with.
    pub day: Option<Date>,
}

impl GateRecord {
    /// Whether the review failed only because of an outage, so that editing the change would not help.
    pub fn is_outage(&self) -> bool {
        self.failed_only_for(Reason::is_outage)
    }

    /// Whether the review is inconclusive for reasons that all satisfy `is_cause`.
    pub fn failed_only_for(&self, is_cause: impl Fn(Reason) -> bool) -> bool {
        // Beside such a failure, partial coverage is its consequence and not a separate failure.
        let is_explained = |reason: &Reason| is_cause(*reason) || *reason == Reason::PartialCoverage;
        self.exit_code == 1
            && self.reasons.iter().any(|reason| is_cause(*reason))
            && self.reasons.iter().all(is_explained)
    }

    fn of(ruling: &Ruling, rules: &Rules) -> Self {
        let reason = match ruling.verdict {
            Verdict::Pass(_) => "no blocking finding".to_owned(),
            Verdict::Blocked => {
                let blocking = ruling.findings.iter().filter(|finding| finding.blocking).count();
                format!("{blocking} blocking finding(s)")
            }
            Verdict::Waived => format!("{} waiver(s), and nothing else stands", ruling.waivers.len()),
            Verdict::Inconclusive | Verdict::Tolerated => {
                let codes: Vec<&str> = ruling.reasons.iter().map(|reason| reason.as_str()).collect();
                format!("review inconclusive ({})", codes.join(", "))
            }
        };
        Self {
            decision: ruling.verdict.decision(),
            reason,
            reasons: ruling.reasons.clone(),
            tolerated: ruling.tolerated.clone(),
            intolerable: Some(ruling.intolerable.clone()),
            fail_on: rules.fail_on,
            exit_code: ruling.verdict.exit_code(),
            waivers: ruling.waivers.clone(),
            day: rules.today,
        }
    }
}

/// One scanner's run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScanRecord {
    pub name: String,
    pub origin: Origin,
    /// Why the scanner did not finish. `None` if it finished.
    pub reason: Option<Reason>,
    pub findings: usize,
    /// The changed paths that the configuration excludes from this scanner.
    pub excluded: Vec<Skipped>,
    pub duration_ms: u64,
}

/// One conversation about one batch of files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BatchRecord {
    /// The batch's number, such as `3`. If the provider found batch 3 too long, its parts are `3.1`, `3.2` and so on.
    pub id: String,
    pub profile: Option<String>,
    /// The id of the evidence pack that the prompt was made from.
    pub pack: String,
    pub files: Vec<String>,
    /// How the conversation ended: `answered`, or a reason code.
    pub outcome: String,
    pub rounds: u32,
    /// Whether the answer came from the cache.
    pub cached: bool,
    /// The tokens that counted against `max_cost_tokens`.
    #[serde(default)]
    pub spent_tokens: u64,
    /// The bytes that counted against `max_read_bytes`.
    #[serde(default)]
    pub read_bytes: u64,
}

/// The deliberation limits, which apply to each conversation separately.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LimitsRecord {
    pub max_rounds: u32,
    pub max_cost_tokens: u64,
    pub per_tool_timeout_seconds: u32,
    pub max_read_bytes: u64,
}

/// Which tools the model was offered, and how it used them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Deliberation {
    /// The review profiles. The model read the change once for each.
    pub profiles: Vec<String>,
    /// The names of the tools that were offered. `requested` and `not_requested` say which of them the model called.
    pub offered: Vec<String>,
    pub requested: Vec<String>,
    pub not_requested: Vec<String>,
    pub rounds: u32,
    /// How the model's review ended: `answered`, `skipped`, or a reason code.
    pub outcome: String,
    /// The name of the limit that was exceeded, if any.
    pub limit: Option<String>,
    #[serde(default)]
    pub limits: Option<LimitsRecord>,
    pub calls: Vec<CallRecord>,
}

/// The parts of a model's answer that are not findings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Advice {
    pub verdict: Option<String>,
    pub summary: Redacted,
    pub suggestions: Vec<Suggestion>,
    pub strengths: Vec<Redacted>,
    pub test_plan: Vec<Redacted>,
    pub limitations: Vec<Redacted>,
    pub ci_analysis: Vec<Redacted>,
}

/// An improvement that is not a defect.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suggestion {
    pub title: Redacted,
    pub description: Redacted,
}
