//! Reads a change from git as a pair of trees, using git's plumbing commands.
//!
//! This crate never writes to refs, the index or the work tree.
//! Trees for uncommitted work are built in a temporary folder.

mod ancestry;
mod arrived;
mod attributes;
mod base;
mod base_branches;
mod blobs;
mod branch_settings;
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
mod inner_work;
mod landed;
mod lines;
mod listing;
mod messages;
mod object;
mod partial;
mod patch;
mod path;
mod pulled;
mod reader;
mod reflog;
mod renames;
mod repository;
mod series;
mod steps;
mod tree;

pub use arrived::Arrival;
pub use change::{Change, ChangeKind, ChangeSpec};
pub use diff::ChangedFile;
pub use error::GitError;
pub use fetch::Remote;
pub use history::{Blame, PastCommit};
pub use landed::{ChangeFingerprint, Landing};
pub use lines::{Edit, diff_lines};
pub use listing::{listed_files, tracked_and_untracked};
pub use object::{Entry, Mode, ObjectId};
pub use path::{path_in_git, path_on_disk};
pub use repository::Repository;
pub use steps::ChangeCommit;
pub use tree::TreeFile;
