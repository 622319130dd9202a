//! The user's options for `assize eval`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

/// The options of an evaluation.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The file of labelled changes, in JSON Lines.
    pub cases: PathBuf,
    /// The folder that holds the clones, as `OWNER/NAME` or `NAME`.
    pub repos: Option<PathBuf>,
    /// A configuration file that replaces every repository's.
    pub config: Option<PathBuf>,
    /// The cost limit of all the cases together.
    pub max_cost_usd: Option<f64>,
    /// Evaluates only this many cases, from the start of the file.
    pub limit: Option<NonZeroUsize>,
}
