//! A change as a pair of git trees, read through git's plumbing.
//!
//! Refs, index and work tree are never written. Trees for work that is in no commit live in a scratch folder.

mod attributes;
mod change;
pub mod checkout;
mod command;
mod commit;
mod diff;
mod error;
mod export;
mod fetch;
mod history;
mod hunks;
mod index;
mod landed;
mod lines;
mod listing;
mod object;
mod partial;
mod patch;
mod path;
mod reader;
mod repository;
mod steps;
mod tree;

pub use change::{Change, ChangeKind, ChangeSpec};
pub use diff::ChangedFile;
pub use error::GitError;
pub use fetch::Remote;
pub use history::{Blame, PastCommit};
pub use landed::{Imprint, Landing};
pub use lines::{Edit, diff_lines};
pub use listing::{listed_files, tracked_and_untracked};
pub use object::{Entry, Mode, ObjectId};
pub use path::{path_in_git, path_on_disk};
pub use repository::Repository;
pub use steps::Step;
pub use tree::TreeFile;
