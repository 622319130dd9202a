//! The reasons why a review can be inconclusive.

use serde::{Deserialize, Serialize};

use crate::Redacted;

crate::named_enum! {
    /// Why a required check did not finish. Configurations, waivers and records refer to a reason by its code.
    pub enum Reason as "reason" {
        PartialCoverage = "partial_coverage",
        ModelUnavailable = "model_unavailable",
        ProviderFailure = "provider_failure",
        ModelParseFailure = "model_parse_failure",
        PromptTruncated = "prompt_truncated",
        UnanchoredFinding = "unanchored_finding",
        MemoryLost = "memory_lost",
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
    /// Whether the cause lies outside the change, such as a model, scanner or board that was unavailable or too slow.
    ///
    /// Hooks and missions ask this before they send work back to an agent. The gate does not use it.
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

    /// Whether the reason says that a scanner did not finish.
    pub fn is_of_a_scanner(self) -> bool {
        self.as_str().starts_with("sast_") || self.as_str().starts_with("scanner_")
    }

    /// For a reason that means a deliberation limit was exceeded, returns the limit's name, such as `max_rounds`.
    pub fn limit(self) -> Option<&'static str> {
        self.as_str().strip_prefix("deliberation_limit:")
    }
}

/// A failure that kept something from being checked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub reason: Reason,
    /// Tells the user the cause and how to fix it. It never contains text that a model wrote.
    pub detail: Redacted,
}

impl Problem {
    pub fn new(reason: Reason, detail: impl AsRef<str>) -> Self {
        Self { reason, detail: Redacted::new(detail.as_ref()) }
    }
}
