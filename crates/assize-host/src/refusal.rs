//! Why a command did not start.

use assize_core::yaml::FileError;
use assize_git::GitError;
use assize_model::SettingsError;

/// Bad usage, configuration or input, found before any model call.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Git(#[from] GitError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Model(#[from] SettingsError),
    #[error(transparent)]
    Index(#[from] assize_index::IndexError),
    #[error(transparent)]
    Budget(#[from] assize_core::pack::BudgetTooSmall),
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: String, cause: std::io::Error },
    #[error("{0}")]
    Usage(String),
}

impl Refusal {
    /// Whether something that was read is at fault, and not the reading of it.
    pub fn is_invalid(&self) -> bool {
        matches!(self, Self::File(_) | Self::Usage(_))
    }

    /// None for what is invalid. A failure to read it stays a failure.
    pub fn unless_invalid<T>(read: Result<T, Self>) -> Result<Option<T>, Self> {
        match read {
            Err(fault) if fault.is_invalid() => Ok(None),
            other => other.map(Some),
        }
    }
}
