//! What a review or a council records about its use of models and tools.

use serde::{Deserialize, Serialize};

use crate::Redacted;

crate::named_enum! {
    /// How a tool call ended.
    pub enum CallStatus as "call status" {
        Executed = "executed",
        Failed = "failed",
        /// The tool did not run.
        Refused = "refused",
    }
}

/// One call of a tool by a model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallRecord {
    /// The id of the batch, or of the verifier's conversation, in which the call was made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    pub round: u32,
    pub tool: Redacted,
    pub arguments: Redacted,
    pub status: CallStatus,
    /// A summary of the result that the model was given.
    pub result: Redacted,
    pub duration_ms: u64,
}

/// The number of calls to a model, the tokens that they used, and their cost.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UsageRecord {
    /// The model's name. Empty if no model was configured.
    pub model: String,
    /// Whether the answers came from a fixture file rather than a model.
    pub scripted: bool,
    pub calls: u64,
    /// All input tokens, including the cached ones.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// The cost, or `None` if the model's price is not known.
    pub cost_usd: Option<f64>,
}
