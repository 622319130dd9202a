//! The error for a command that cannot start.

use assize_core::yaml::FileError;
use assize_git::GitError;
use assize_model::SettingsError;

/// A problem with the usage, the configuration or the input that is found before any model call.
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
    /// Whether the input was read and is invalid, as opposed to a failure to read it.
    pub fn is_invalid(&self) -> bool {
        matches!(self, Self::File(_) | Self::Usage(_))
    }

    /// Turns an error about invalid input into `Ok(None)`. Any other error, such as a failed read, is passed on.
    pub fn unless_invalid<T>(result: Result<T, Self>) -> Result<Option<T>, Self> {
        match result {
            Err(error) if error.is_invalid() => Ok(None),
            other => other.map(Some),
        }
    }
}
