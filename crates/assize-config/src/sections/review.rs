//! The `review` section.

use std::num::{NonZeroU8, NonZeroU32, NonZeroU64};

use assize_core::Locale;
use schemars::JsonSchema;
use serde::Deserialize;

use super::defaults::{or_default, positive};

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
    #[serde(deserialize_with = "or_default")]
    pub tests: Tests,
}

/// How the verifier runs a test that it has written to prove a finding.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tests {
    /// The program and its arguments. `{file}` is the test, `{dir}` its folder, and `{name}` its name without the extension.
    #[serde(deserialize_with = "or_default")]
    pub command: Vec<String>,
    /// The longest that one run may take.
    pub timeout_seconds: NonZeroU32,
}

impl Default for Tests {
    fn default() -> Self {
        Self { command: Vec::new(), timeout_seconds: positive(300) }
    }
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
            tests: Tests::default(),
        }
    }
}
