//! What the operator asks of a board.

use std::path::PathBuf;

/// How a board is made up. Councils, missions and reviews share these.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A board file, instead of the default board.
    pub board: Option<PathBuf>,
    /// Rules vote instead of models.
    pub offline: bool,
    pub require_model: bool,
    pub max_cost_usd: Option<f64>,
    /// A layered pack for the members to read.
    pub context: Option<PathBuf>,
    /// A configuration file that replaces the repository's.
    pub config: Option<PathBuf>,
    pub policy: Option<PathBuf>,
}
