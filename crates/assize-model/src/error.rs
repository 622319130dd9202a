//! Defines the errors of configuring a model and of calling it.

use serde::{Deserialize, Serialize};

use crate::Usage;

/// The reason why a call gave no usable reply. No message contains an API key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum ModelError {
    #[error("{0}")]
    Provider(String),
    #[error("the model cannot call tools")]
    ToolsUnsupported,
    #[error("{0}")]
    ContextTooLong(String),
    #[error(
        "the server read {reported} tokens of a prompt of about {estimated}; \
         enlarge its context window, or set ASSIZE_CONTEXT_TOKENS to the size that it has"
    )]
    PromptTruncated { reported: u64, estimated: u64, usage: Usage },
    #[error(
        "the next call may cost ${needed_usd:.4} and ${left_usd:.4} is left; \
         raise --max-cost or lower ASSIZE_MAX_OUTPUT_TOKENS"
    )]
    CostLimit { needed_usd: f64, left_usd: f64 },
    #[error("the time ran out before the model could answer; raise --timeout")]
    Deadline,
}

/// A setting that cannot be used. The message names the setting and says how to fix it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub(crate) String);
