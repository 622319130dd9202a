//! An offline search index over source files. The index is a cache, and can always be rebuilt.

mod analyse;
mod chunk;
pub mod embedder;
mod error;
mod family;
mod path_match;
mod query_words;
mod rank;
mod refresh;
mod search;
mod store;
mod terms;
mod vector;
mod walk;

pub use analyse::MAX_FILE_BYTES;
pub use error::IndexError;
pub use family::Family;
pub use refresh::{RefreshOptions, RefreshSummary};
pub use search::{Hit, Query, SearchResults};
pub use terms::{Counter, Vocabulary, terms};
pub use walk::{SourceFile, walk};
