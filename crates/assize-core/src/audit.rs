//! The record of a review. Every output is a view of it.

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
use crate::{Finding, Locale, Origin, Problem, Reason, Redacted, Severity};

/// The value of [`Audit::format`].
pub const FORMAT: &str = "assize.audit/1";

/// What was reviewed, how, and what was decided.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Audit {
    pub format: String,
    /// The release of Assize that wrote it.
    pub version: String,
    pub language: Locale,
    pub change: ChangeRecord,
    /// The id of the evidence pack that the prompt was made from.
    pub pack: String,
    pub config: ConfigRecord,
    pub gate: GateRecord,
    pub findings: Vec<Finding>,
    /// The cause behind each of the gate's reasons.
    pub problems: Vec<Problem>,
    pub coverage: Coverage,
    pub scans: Vec<ScanRecord>,
    /// The conversations that the change was reviewed in.
    pub batches: Vec<BatchRecord>,
    pub deliberation: Deliberation,
    /// The model's remarks. They decide nothing.
    pub advice: Advice,
    /// The board that judged the change, with `--council`.
    pub council: Option<Council>,
    pub usage: UsageRecord,
    /// Things that the reader should know about how the review was set up.
    pub notes: Vec<Redacted>,
    /// None if the review was cut short before it could be written down.
    pub replay: Option<Replay>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Subject>,
    /// The `match` of each of the policy's `repositories` that applied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub policy_matches: Vec<String>,
    /// What checked each reviewed path: `secrets`, `rules`, `model` and the names of outside scanners.
    #[serde(default)]
    pub checked_by: BTreeMap<String, Vec<String>>,
    /// More about the model's findings, by fingerprint.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub details: BTreeMap<String, Detail>,
    /// The verifier's model, if it is not the reviewer's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verifier: Option<ModelFacts>,
    /// The models that were asked because a provider had failed, in the operator's order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fallbacks: Vec<String>,
    /// Each model's share of the usage, if several were called.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub usage_by_model: Vec<UsageRecord>,
    /// Whether files were checked whole, as if all their lines were added.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whole_files: bool,
    /// The commit that was being merged. The staged change is then what it adds to git's own merge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub merging: Option<String>,
    /// What became of the findings of earlier reviews.
    #[serde(default)]
    pub carried: Vec<CarriedFinding>,
    /// The paths that were not read again, because an earlier reading still holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read_earlier: Vec<String>,
    /// By fingerprint, the ids of the replies that this review answers.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub heard: BTreeMap<String, Vec<String>>,
    /// What this review went on from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<EarlierReview>,
    /// What the next one can go on from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<Memory>,
}

impl Audit {
    /// A record of `ruling` alone, for the caller to fill in.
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

    /// The other places and the evidence of one of the model's findings.
    pub fn detail(&self, finding: &Finding) -> &Detail {
        static NONE: Detail = Detail { places: Vec::new(), evidence: Vec::new(), verifier_failed: false };
        self.details.get(&finding.fingerprint).unwrap_or(&NONE)
    }
}

crate::named_enum! {
    /// How the change was named.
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
    /// The commit that it is compared with; none for a first commit.
    pub base: Option<String>,
    /// The commit reviewed, or the one that uncommitted work stands on.
    pub head: Option<String>,
    /// The base as a person would name it.
    pub base_ref: Option<String>,
    pub files: usize,
    pub added_lines: usize,
    pub removed_lines: usize,
}

/// The configuration in force.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ConfigRecord {
    /// `default`, `COMMIT:PATH` or the operator's file.
    pub source: String,
    pub sha256: Option<String>,
    pub policy: Option<PolicyRecord>,
}

/// The central policy in force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PolicyRecord {
    pub source: String,
    pub sha256: String,
    /// The parts of the repository's configuration that did not apply.
    pub replaced: Vec<String>,
}

/// The gate's decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GateRecord {
    pub decision: Decision,
    pub reason: String,
    pub reasons: Vec<Reason>,
    /// Those of the reasons that the configuration tolerates.
    #[serde(default)]
    pub tolerated: Vec<Reason>,
    /// Those of the reasons that no configuration can tolerate in this review. None in records before 0.1.3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intolerable: Option<Vec<Reason>>,
    pub fail_on: Severity,
    pub exit_code: u8,
    /// Who overruled what, and why.
    pub waivers: Vec<Waiver>,
    /// The day, in UTC, on which exceptions were judged.
    pub day: Option<Date>,
}

impl GateRecord {
    /// Whether the review failed only for outside causes, which no edit of the change would remove.
    pub fn is_outage(&self) -> bool {
        // Beside an outage, partial coverage is only its effect.
        let is_explained = |reason: &Reason| reason.is_outage() || *reason == Reason::PartialCoverage;
        self.exit_code == 1
            && self.reasons.iter().any(|reason| reason.is_outage())
            && self.reasons.iter().all(is_explained)
    }

    fn of(ruling: &Ruling, rules: &Rules) -> Self {
        let codes = ruling.reasons.iter().map(|reason| reason.as_str()).collect::<Vec<_>>().join(", ");
        let reason = match ruling.verdict {
            Verdict::Pass(_) => "no blocking finding".to_owned(),
            Verdict::Blocked => {
                format!("{} blocking finding(s)", ruling.findings.iter().filter(|f| f.blocking).count())
            }
            Verdict::Waived => format!("{} waiver(s), and nothing else stands", ruling.waivers.len()),
            Verdict::Inconclusive | Verdict::Tolerated => format!("review inconclusive ({codes})"),
        };
        let decision = ruling.verdict.decision();
        let exit_code = ruling.verdict.exit_code();
        Self {
            decision,
            reason,
            reasons: ruling.reasons.clone(),
            tolerated: ruling.tolerated.clone(),
            intolerable: Some(ruling.intolerable.clone()),
            fail_on: rules.fail_on,
            exit_code,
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
    /// Why it did not finish, if it did not.
    pub reason: Option<Reason>,
    pub findings: usize,
    /// Changed paths that the configuration keeps from it.
    pub excluded: Vec<Skipped>,
    pub duration_ms: u64,
}

/// One conversation about one batch of files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BatchRecord {
    /// `3`, or `3.1` for a part of a batch that the provider found too long.
    pub id: String,
    pub profile: Option<String>,
    pub pack: String,
    pub files: Vec<String>,
    /// `answered` or a reason code.
    pub outcome: String,
    pub rounds: u32,
    /// Whether the answer came from the cache.
    pub cached: bool,
    /// What counted against `max_cost_tokens`.
    #[serde(default)]
    pub spent_tokens: u64,
    /// What counted against `max_read_bytes`.
    #[serde(default)]
    pub read_bytes: u64,
}

/// What each conversation was allowed.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LimitsRecord {
    pub max_rounds: u32,
    pub max_cost_tokens: u64,
    pub per_tool_timeout_seconds: u32,
    pub max_read_bytes: u64,
}

/// What the model was offered, and what it did with it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Deliberation {
    /// The profiles that each read the change.
    pub profiles: Vec<String>,
    pub offered: Vec<String>,
    pub requested: Vec<String>,
    pub not_requested: Vec<String>,
    pub rounds: u32,
    /// `answered`, `skipped` or a reason code.
    pub outcome: String,
    pub limit: Option<String>,
    #[serde(default)]
    pub limits: Option<LimitsRecord>,
    pub calls: Vec<CallRecord>,
}

crate::named_enum! {
    /// How a tool call ended.
    pub enum CallStatus as "call status" {
        Executed = "executed",
        Failed = "failed",
        /// The tool did not run.
        Refused = "refused",
    }
}

/// One tool call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallRecord {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    pub round: u32,
    pub tool: Redacted,
    pub arguments: Redacted,
    pub status: CallStatus,
    /// A summary of what the model was told.
    pub result: Redacted,
    pub duration_ms: u64,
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

/// What the models were paid.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UsageRecord {
    /// Empty when no model was configured.
    pub model: String,
    /// Whether the answers came from a fixture file rather than a model.
    pub scripted: bool,
    pub calls: u64,
    /// Cached tokens included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// None when no price is known.
    pub cost_usd: Option<f64>,
}
