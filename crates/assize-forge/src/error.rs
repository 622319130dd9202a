//! Defines the errors of reading from and writing to a forge.

pub(crate) type Result<T, E = ForgeError> = std::result::Result<T, E>;

/// A failure to read from or write to a forge. No message contains the token.
#[derive(Debug, thiserror::Error)]
pub enum ForgeError {
    /// The server, the repository or the token is missing or malformed. Nothing was sent.
    #[error("{0}")]
    Settings(String),
    #[error("{request} answered {status} ({detail}); {advice}")]
    Refused { request: String, status: u16, detail: String, advice: String },
    #[error("{request} is rate limited; run again later")]
    RateLimited { request: String },
    #[error("{request} failed: {cause}; check ASSIZE_FORGE_URL, any proxy and ASSIZE_CA_FILE")]
    Unreachable { request: String, cause: String },
    /// The response was not what the API should return.
    #[error("{0}; check --forge and ASSIZE_FORGE_URL")]
    BadResponse(String),
    #[error("time ran out at {request}; allow the review more time")]
    Deadline { request: String },
}

/// Turns a refusal with one of these HTTP `statuses` into `Ok(None)`, and passes every other result on.
pub(crate) fn none_on_status<T>(statuses: &[u16], result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(ForgeError::Refused { status, .. }) if statuses.contains(&status) => Ok(None),
        other => other.map(Some),
    }
}
