//! Single questions about a checkout, for callers that cannot wait for a [`Repository`](crate::Repository) to open.

use std::path::Path;
use std::time::Instant;

use crate::ObjectId;
use crate::command::{Git, text};

fn answer(dir: &Path, deadline: Option<Instant>, name: &'static str, arguments: &[&str]) -> Option<String> {
    let git = Git { dir: dir.to_owned(), environment: Vec::new(), deadline };
    Some(text(git.call(name, arguments).run(&[]).ok()?.trim_ascii()))
}

/// The name of the branch that is checked out in `dir`.
pub fn current_branch(dir: &Path, deadline: Option<Instant>) -> Option<String> {
    answer(dir, deadline, "symbolic-ref", &["--quiet", "--short", "HEAD"])
}

/// The commit that is checked out in `dir`.
pub fn current_commit(dir: &Path, deadline: Option<Instant>) -> Option<ObjectId> {
    ObjectId::from_hex(answer(dir, deadline, "rev-parse", &["--quiet", "--verify", "HEAD"])?)
}

/// The commit with which the history of what is checked out in `dir` begins.
pub fn first_commit(dir: &Path, deadline: Option<Instant>) -> Option<ObjectId> {
    ObjectId::from_hex(answer(dir, deadline, "rev-list", &["--first-parent", "--max-parents=0", "HEAD", "--"])?)
}

/// The name of the branch that the remote `origin` has declared its default.
pub fn declared_default_branch(dir: &Path, deadline: Option<Instant>) -> Option<String> {
    let target = answer(dir, deadline, "symbolic-ref", &["--quiet", "refs/remotes/origin/HEAD"])?;
    target.strip_prefix("refs/remotes/origin/").map(str::to_owned)
}

/// The address of the remote `origin`.
pub fn origin(dir: &Path, deadline: Option<Instant>) -> Option<String> {
    answer(dir, deadline, "remote", &["get-url", "origin"])
}
