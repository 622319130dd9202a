//! The `deliberation` section, which limits the model's use of tools.

use std::num::{NonZeroU32, NonZeroU64};

use assize_core::globs::Glob;
use schemars::JsonSchema;
use serde::Deserialize;

use super::defaults::{or_default, positive};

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
    /// Secret paths from a source that may hide secrets from the model but may not hide code, such as a repository
    /// under a policy. Code that only these patterns match is still hidden, but it counts as unreviewed.
    #[serde(skip)]
    pub untrusted_secret_paths: Vec<Glob>,
    /// Whether an entry of `doubted_secret_paths` that names one file exactly, with no wildcard, is fully trusted.
    #[serde(skip)]
    pub trusts_exact_paths: bool,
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
            untrusted_secret_paths: Vec::new(),
            trusts_exact_paths: false,
        }
    }
}
