//! Where each changed path ended up.

use serde::{Deserialize, Serialize};

/// Every changed path is in exactly one of these lists.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub reviewed: Vec<String>,
    /// Paths with nothing for a model to read.
    pub ignored: Vec<Skipped>,
    /// Paths that had to be reviewed and were not. Any entry makes the review inconclusive.
    pub unreviewed: Vec<Skipped>,
}

/// A path that was not reviewed, and the code that says why.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl Skipped {
    pub fn new(path: &str, reason: impl ToString) -> Self {
        Self { path: path.to_owned(), reason: reason.to_string() }
    }
}
