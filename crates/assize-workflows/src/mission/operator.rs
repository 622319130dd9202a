//! The interface between a running mission and the person who started it.

use assize_core::mission::{Run, StepRecord};

/// The user interface of a mission, which the command line implements.
pub trait Operator {
    /// Shows the board's decision, and returns whether to run the steps. The answer is ignored unless the board said GO.
    fn confirm(&self, run: &Run) -> bool;

    /// Saves the record, and returns whether that worked. It is called around every step, and a failure stops the run.
    fn keep(&self, run: &Run) -> bool;

    /// Announces that a step starts, and returns where its stdout goes.
    fn begin(&self, step: &StepRecord) -> std::process::Stdio;

    /// Returns the writers to which a step's stdout and stderr are copied, overriding the result of `begin`.
    ///
    /// The record keeps the end of a step's output only if there are such writers.
    fn sinks(&self) -> Option<[assize_system::Sink; 2]> {
        None
    }

    /// Announces that the work will run again, as attempt number `attempt` out of `attempts`.
    fn retry(&self, _run: &Run, _attempt: u32, _attempts: u32) {}
}
