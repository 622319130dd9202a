//! How a running command reports its progress to the caller.

/// Receives the messages of a running command. The text is not escaped, so it is not yet safe to print on a terminal.
pub trait Progress: Send + Sync {
    /// Says what the command is waiting for now. Each status replaces the previous one.
    fn status(&self, text: &str);
    /// Adds a line to the log.
    fn log(&self, text: &str);
    /// Reports something that the operator should see even when the log is off.
    fn warn(&self, text: &str);
}

/// A [`Progress`] that discards every message.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Progress for Silent {
    fn status(&self, _: &str) {}
    fn log(&self, _: &str) {}
    fn warn(&self, _: &str) {}
}
