//! The keys of the configuration file.

use std::num::{NonZeroU8, NonZeroU32, NonZeroU64};

use assize_core::Locale;
use assize_core::gate::Rules;
use assize_core::globs::Glob;
use assize_core::overrule::{Date, Exception};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::defaults::{or_default, positive};
use crate::gate::Gate;
use crate::pack::Packs;
use crate::repositories::Repositories;
use crate::rights::Waivers;
use crate::scanners::QualityGates;
use crate::severities::RuleSetting;

/// `.assize/config.yml`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(deserialize_with = "or_default")]
    pub review: Review,
    #[serde(deserialize_with = "or_default")]
    pub deliberation: Limits,
    #[serde(deserialize_with = "or_default")]
    pub quality_gates: QualityGates,
    #[serde(deserialize_with = "or_default")]
    pub gate: Gate,
    #[serde(deserialize_with = "or_default")]
    pub exceptions: Vec<Exception>,
    #[serde(deserialize_with = "or_default")]
    pub pack: Packs,
    /// Paths that are neither scanned nor shown to the model.
    #[serde(deserialize_with = "or_default")]
    pub ignore: Vec<Glob>,
    /// Paths that are scanned but kept from the model, such as generated code and snapshots.
    #[serde(deserialize_with = "or_default")]
    pub scan_only: Vec<Glob>,
    #[serde(deserialize_with = "or_default")]
    pub rules: Vec<RuleSetting>,
    /// In a policy: the rules that a repository may except for itself. `binary` stands for binary files.
    #[serde(deserialize_with = "or_default")]
    pub may_except: Vec<String>,
    /// In a policy: who may waive which rules and reasons.
    #[serde(deserialize_with = "or_default")]
    pub may_waive: Vec<Waivers>,
    /// In a policy: more settings for the repositories that match.
    #[serde(deserialize_with = "or_default")]
    pub repositories: Vec<Repositories>,
    /// The repository's `rules` under a policy, where they can only make a finding graver.
    #[serde(skip)]
    pub raising_rules: Vec<RuleSetting>,
}

impl Config {
    /// A key in use that only a policy may have.
    pub(crate) fn key_of_a_policy(&self) -> Option<&'static str> {
        let lengths = [
            ("may_except", self.may_except.len()),
            ("may_waive", self.may_waive.len()),
            ("repositories", self.repositories.len()),
        ];
        lengths.into_iter().find(|(_, length)| *length > 0).map(|(key, _)| key)
    }

    /// What the gate demands on a day, before any waiver.
    pub fn gate_rules(&self, today: Option<Date>) -> Rules {
        let Gate { fail_on, inconclusive, .. } = self.gate.clone();
        Rules { fail_on, inconclusive, exceptions: self.exceptions.clone(), today, waivers: Vec::new() }
    }
}

/// The JSON Schema of the configuration file, for editors.
pub fn schema() -> schemars::Schema {
    schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Config>()
}

/// How a review is asked for.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// The language of human output, tool results and the model's prose: `en` or `pt-BR`.
    pub language: Locale,
    /// Whether a review without a model is inconclusive.
    pub require_model: bool,
    /// `security`, `correctness`, `performance`, `tests`, or a NAME from `.assize/profiles/NAME.md`. Each reads the change.
    #[serde(deserialize_with = "or_default")]
    pub profiles: Vec<String>,
    /// The most tokens in one prompt. A token is counted as four bytes.
    pub max_prompt_tokens: NonZeroU64,
    /// The most prompts that a change is cut into. Files beyond them are unreviewed.
    pub max_batches: NonZeroU32,
    /// How many prompts are in flight at once.
    pub concurrency: NonZeroU8,
    #[serde(deserialize_with = "or_default")]
    pub verification: Verification,
}

/// The second look at each finding of the model that would block.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Verification {
    /// Whether each finding of the model that would block gets a second look.
    pub enabled: bool,
    /// The most findings that get one. The others stand.
    pub max_calls: u32,
}

impl Default for Verification {
    fn default() -> Self {
        Self { enabled: true, max_calls: 8 }
    }
}

impl Default for Review {
    fn default() -> Self {
        Self {
            language: Locale::default(),
            require_model: false,
            profiles: Vec::new(),
            max_prompt_tokens: positive(60_000).into(),
            max_batches: positive(32),
            concurrency: NonZeroU8::MIN.saturating_add(3),
            verification: Verification::default(),
        }
    }
}

/// The ceiling on what a model may spend on one prompt.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Whether the model is offered tools.
    pub enabled: bool,
    /// The most model calls for one prompt.
    pub max_rounds: NonZeroU32,
    /// The most tokens: every round's output, plus its input beyond the first prompt.
    pub max_cost_tokens: NonZeroU64,
    /// The longest that one tool call may take.
    pub per_tool_timeout_seconds: NonZeroU32,
    /// The most bytes that the repository tools may return in all.
    pub max_read_bytes: NonZeroU64,
    /// Paths that hold secrets, added to the built-in list.
    #[serde(deserialize_with = "or_default")]
    pub secret_paths: Vec<Glob>,
    /// Those that come from someone who may keep secrets from the model, but not code.
    #[serde(skip)]
    pub doubted_secret_paths: Vec<Glob>,
    /// Whether one of those that names a single file is believed.
    #[serde(skip)]
    pub trusts_single_names: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            enabled: true,
            max_rounds: positive(8),
            max_cost_tokens: positive(200_000).into(),
            per_tool_timeout_seconds: positive(120),
            max_read_bytes: positive(262_144).into(),
            secret_paths: Vec::new(),
            doubted_secret_paths: Vec::new(),
            trusts_single_names: false,
        }
    }
}
