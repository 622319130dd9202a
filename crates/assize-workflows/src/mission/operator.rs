//! The person who runs a mission.

use assize_core::mission::{Run, StepRecord};

/// The person's side of a mission.
pub trait Operator {
    /// Hears the board's decision, and says whether to go on. Anything but a GO ends the mission whatever it says.
    fn confirm(&self, run: &Run) -> bool;
    /// Keeps the record, before and after every step. If that fails, no further step runs.
    fn keep(&self, run: &Run) -> bool;
    /// Hears that a step begins, and says where its output goes.
    fn begin(&self, step: &StepRecord) -> std::process::Stdio;
    /// Where to copy a step's stdout and stderr to instead. Only then does the record keep the end of them.
    fn sinks(&self) -> Option<[assize_system::Sink; 2]> {
        None
    }
    /// Hears that the work goes back to the agent, for this attempt out of `attempts`.
    fn retry(&self, _run: &Run, _attempt: u32, _attempts: u32) {}
}
