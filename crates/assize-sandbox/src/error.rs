//! The ways in which a command can fail to run to its end.

use std::io;

use assize_system::RunError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no sandbox to run it in: {0}; name a wrapper command in ASSIZE_SANDBOX_COMMAND")]
    Unavailable(String),
    #[error("`{0}` was not found; install it, or put it on PATH")]
    NotFound(String),
    #[error("it could not be started in the sandbox: {0}; if it needs another folder, add that to ASSIZE_SANDBOX_READ")]
    NotStarted(String),
    #[error("it ran out of time")]
    TimedOut,
    #[error("it printed more than {0} bytes")]
    TooMuchOutput(u64),
    #[error("it used more than {0} MiB of memory; ASSIZE_SANDBOX_MEMORY_MB sets that limit")]
    TooMuchMemory(u64),
    #[error("it started more than {0} processes and threads; ASSIZE_SANDBOX_PROCESSES sets that limit")]
    TooManyProcesses(u64),
    #[error("the sandbox failed: {0}")]
    Io(#[from] io::Error),
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Spawn(cause) | RunError::Io(cause) => Self::Io(cause),
            RunError::TimedOut => Self::TimedOut,
            RunError::TooMuchOutput(limit) => Self::TooMuchOutput(limit),
        }
    }
}
