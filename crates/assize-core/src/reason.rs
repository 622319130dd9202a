//! Why something that had to be checked was not.

use serde::{Deserialize, Serialize};

use crate::Redacted;

crate::named_enum! {
    /// The code of an inconclusive outcome.
    pub enum Reason as "reason" {
        PartialCoverage = "partial_coverage",
        ModelUnavailable = "model_unavailable",
        ProviderFailure = "provider_failure",
        ModelParseFailure = "model_parse_failure",
        PromptTruncated = "prompt_truncated",
        UnanchoredFinding = "unanchored_finding",
        CostLimit = "cost_limit",
        Timeout = "timeout",
        MaxRounds = "deliberation_limit:max_rounds",
        MaxCostTokens = "deliberation_limit:max_cost_tokens",
        ToolTimeout = "deliberation_limit:per_tool_timeout_seconds",
        MaxReadBytes = "deliberation_limit:max_read_bytes",
        SastUnavailable = "sast_unavailable",
        SastTimeout = "sast_timeout",
        SastInvalidOutput = "sast_invalid_output",
        ScannerUnavailable = "scanner_unavailable",
        ScannerTimeout = "scanner_timeout",
        ScannerInvalidOutput = "scanner_invalid_output",
        NoEvidence = "no_evidence",
        NoQuorum = "no_quorum",
        NoContrarian = "no_contrarian",
        RepositoryFailure = "repository_failure",
        InternalError = "internal_error",
    }
}

impl Reason {
    /// Whether the cause lies outside the change: a model, a scanner or a board that was not available or took too long.
    pub fn is_outage(self) -> bool {
        matches!(
            self,
            Self::ModelUnavailable
                | Self::ProviderFailure
                | Self::CostLimit
                | Self::Timeout
                | Self::PromptTruncated
                | Self::NoQuorum
                | Self::NoContrarian
                | Self::SastUnavailable
                | Self::SastTimeout
                | Self::ScannerUnavailable
                | Self::ScannerTimeout
        )
    }

    /// The name of the deliberation limit that was breached, if that is the reason.
    pub fn limit(self) -> Option<&'static str> {
        self.as_str().strip_prefix("deliberation_limit:")
    }
}

/// One thing that was not checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub reason: Reason,
    /// The cause and the way out, for people. Never a model's prose.
    pub detail: Redacted,
}

impl Problem {
    pub fn new(reason: Reason, detail: impl AsRef<str>) -> Self {
        Self { reason, detail: Redacted::new(detail.as_ref()) }
    }
}
