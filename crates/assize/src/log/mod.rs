//! The log: the records of past reviews, councils and missions, kept in the user's state folder.
//!
//! Each record is a file `TIME-ID.json`. Beside it, `TIME-ID.entry` holds a short [`Entry`] for listings.

mod entry;
mod files;
mod read;
mod write;

pub use entry::{Entry, Kind};
pub use files::is_support_file;
pub use read::{entries, resolve, resolve_all};
pub use write::{RecordFile, save};
