//! The options of `assize verify`.

use std::path::PathBuf;

/// What the operator trusts, which a record is checked against.
#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// The central policy that the review had to obey. By default, the policy that the record names is used.
    pub policy: Option<PathBuf>,
    /// The file that was given to the review as `--config`.
    pub config: Option<PathBuf>,
    /// The branch whose scanners may start. By default, that is the default branch.
    pub base: Option<String>,
    /// Whether to run the tests that proved findings, with the command of the review's configuration.
    pub run_tests: bool,
}
