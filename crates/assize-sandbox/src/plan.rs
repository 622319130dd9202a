//! One command, and all that it is allowed.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub program: OsString,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    /// The whole environment.
    pub variables: Vec<(OsString, OsString)>,
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub network: bool,
}
