//! The exit codes of the program.
//!
//! Codes 3 to 6 are decisions, so they come from the record of a review, a council or a mission.

/// The change passed, the board said GO, or the command simply did its job.
pub const SUCCESS: u8 = 0;
/// Something that had to be checked was not checked, or a result could not be written.
pub const INCONCLUSIVE: u8 = 1;
/// The command was refused because of bad usage, configuration or input.
pub const REFUSED: u8 = 2;

/// The table at the end of `assize --help`.
pub const HELP: &str = "\
Exit codes:
  0  pass, or GO
  1  inconclusive: something that had to be checked was not
  2  bad usage, configuration or input
  3  blocked by a finding, or NO_GO
  4  PIVOT
  5  GO, but a step is parked
  6  GO, but a step, a check or the validation failed";
