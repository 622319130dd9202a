//! The user's options for a board.

use std::path::PathBuf;

/// How a board is set up. Councils, missions and reviews share these options.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A board file that replaces the default board.
    pub board: Option<PathBuf>,
    /// Whether rules vote instead of models.
    pub offline: bool,
    /// Whether a missing model is a failure. Otherwise rules vote in its place.
    pub require_model: bool,
    pub max_cost_usd: Option<f64>,
    /// A layered pack, from `assize context-pack`, for the members to read.
    pub context: Option<PathBuf>,
    /// A configuration file that replaces the repository's.
    pub config: Option<PathBuf>,
    pub policy: Option<PathBuf>,
}
