//! The errors of this crate.

use std::io;
use std::path::{Path, PathBuf};

/// Why files could not be listed, indexed or searched.
#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: String, cause: String },
    #[error("cannot keep the index in {}: {cause}. Set XDG_CACHE_HOME to a writable folder", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error(
        "{0:?} is not a family name: use 1 to 64 letters, digits, `-`, `_` or `.`, starting with a letter or digit"
    )]
    BadName(String),
    #[error(
        "no index has the family `{name}` ({}). Build it with `assize index PATH... --family {name}`",
        listed(known)
    )]
    UnknownFamily { name: String, known: Vec<String> },
    #[error("the index of the family `{name}` {cause}. Rebuild it with `assize index PATH... --family {name}`")]
    Unusable { name: String, cause: &'static str },
    #[error("{0}")]
    BadQuery(&'static str),
    #[error(transparent)]
    Embedder(#[from] crate::embedder::EmbedderError),
}

impl IndexError {
    pub(crate) fn unreadable(path: impl AsRef<Path>, cause: impl ToString) -> Self {
        Self::Unreadable { path: path.as_ref().display().to_string(), cause: cause.to_string() }
    }
}

fn listed(known: &[String]) -> String {
    if known.is_empty() { "this project has none".into() } else { format!("this project has: {}", known.join(", ")) }
}
