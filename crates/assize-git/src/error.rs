//! The errors of this crate.

use std::io;
use std::path::PathBuf;

use crate::ObjectId;

/// Why a git operation failed. Each message names the cause and how to fix it.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("it has {size} bytes, more than the limit of {limit}")]
    TooLarge { size: u64, limit: u64 },
    #[error("git ran out of time; raise --timeout")]
    TimedOut,
    #[error("git could not be started ({0}); install it and put it on PATH")]
    Unavailable(io::Error),
    #[error("no git repository can be opened at {}: {cause}; name one with -C DIR, or run `git init`", dir.display())]
    NotARepository { dir: PathBuf, cause: String },
    #[error("there is no work tree here; run this in a checkout, or name the change with --base or --commit")]
    NoWorkTree,
    #[error("the repository has no commit yet; make one with `git commit`, or use --staged or --uncommitted")]
    NoCommits,
    #[error("unknown ref {name:?}: it names no commit here; {}", if *shallow { FETCH_SHALLOW } else { FETCH })]
    UnknownRef { name: String, shallow: bool },
    #[error("{base} and {head} have no merge base{}", if *shallow { DEEPEN } else { UNRELATED })]
    NoMergeBase { base: String, head: String, shallow: bool },
    #[error("some of the history between {base} and {head} is missing{DEEPEN}")]
    ShallowRange { base: String, head: String },
    #[error(
        "cannot tell where this work starts, because no default branch is known here; name the base with --base REF, \
         fetching it first if need be, or name your trunk with `git remote set-head origin NAME` or \
         `git config init.defaultBranch NAME`. For a part of the work, use --commit HEAD or --uncommitted"
    )]
    NoBase,
    #[error("the parent of {0} is not in this shallow clone; run `git fetch --deepen=1` or `git fetch --unshallow`")]
    ShallowParent(ObjectId),
    #[error("{0:?} has an unresolved merge conflict; resolve it and run `git add`, or use --uncommitted")]
    Conflict(String),
    #[error("the patch cannot be applied to {onto}: {cause}; make it anew with `git diff --binary {onto}`")]
    BadPatch { onto: String, cause: String },
    #[error("object {0} is missing or damaged; check with `git fsck`, and run `git fetch --refetch`")]
    BadObject(ObjectId),
    #[error("the tree holds the unsafe path {0:?}; remove it from the change")]
    UnsafePath(String),
    #[error("`git {command}` failed: {cause}")]
    Failed { command: String, cause: String },
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    /// The cause names the folder and the way out.
    #[error(transparent)]
    TempFolder(io::Error),
}

const FETCH: &str = "check the name with `git branch --all`, or run `git fetch`";
const FETCH_SHALLOW: &str = "this clone is shallow, so check the name, then run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`";
const DEEPEN: &str = " in this shallow clone; run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`)";
const UNRELATED: &str = ": their histories are unrelated; pick another --base from `git branch --all`, or use --commit";

impl GitError {
    pub(crate) fn failed(command: &str, cause: impl ToString) -> Self {
        Self::Failed { command: command.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn garbled(command: &str) -> Self {
        Self::failed(command, "its output is cut short or malformed; check the repository with `git fsck`")
    }

    pub(crate) fn file(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| {
            // This crate writes only to the temporary folder.
            if assize_system::is_out_of_space(&cause) {
                return Self::TempFolder(assize_system::in_temp_folder(cause));
            }
            Self::File { path: path.into(), cause }
        }
    }
}
