//! The ways in which a conversation can fail, and the problem that a record shows for each.

use assize_core::{Locale, Problem, Reason, say};
use assize_model::ModelError;

/// The reason why a conversation ended without a usable answer.
#[derive(Clone, Debug)]
pub enum Failure {
    /// The call to the model failed.
    Model(ModelError),
    /// The question does not fit in a prompt.
    NoRoom,
    /// The answer could not be used. The text says what was wrong with it.
    Unusable(String),
    /// A limit was exceeded, a tool could not read the repository, or a replayed record ends with this problem.
    Problem(Problem),
}

impl Failure {
    /// Whether a shorter question might get an answer.
    pub fn is_too_long(&self) -> bool {
        matches!(self, Self::NoRoom | Self::Model(ModelError::ContextTooLong(_)))
    }

    /// Describes the failure for the user and the record.
    pub fn into_problem(self, locale: Locale) -> Problem {
        match self {
            Self::Problem(problem) => problem,
            Self::NoRoom => Problem::new(Reason::PartialCoverage, say!(locale, "beyond-prompt_too_small")),
            Self::Unusable(fault) => {
                Problem::new(Reason::ModelParseFailure, say!(locale, "answer-unusable", fault = fault))
            }
            Self::Model(ModelError::Deadline) => Problem::new(Reason::Timeout, say!(locale, "out-of-time")),
            Self::Model(ModelError::PromptTruncated { reported, estimated, .. }) => {
                let detail = say!(locale, "prompt-truncated", reported = reported, estimated = estimated);
                Problem::new(Reason::PromptTruncated, detail)
            }
            Self::Model(ModelError::CostLimit { needed_usd, left_usd }) => {
                let needed = format!("{needed_usd:.4}");
                let left = format!("{left_usd:.4}");
                Problem::new(Reason::CostLimit, say!(locale, "cost-limit", needed = needed, left = left))
            }
            Self::Model(other) => Problem::new(Reason::ProviderFailure, other.to_string()),
        }
    }
}
