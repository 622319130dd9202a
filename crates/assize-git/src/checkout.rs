//! One-off queries about a checkout, for callers that cannot wait for a [`Repository`](crate::Repository) to open.

use std::path::Path;
use std::time::Instant;

use assize_core::subject::Remote;

use crate::command::{Git, text};
use crate::reflog::commits_made_by;
use crate::{GitError, ObjectId};

fn try_run(dir: &Path, deadline: Option<Instant>, name: &'static str, arguments: &[&str]) -> Option<String> {
    run(dir, deadline, name, arguments).ok()
}

fn run(dir: &Path, deadline: Option<Instant>, name: &'static str, arguments: &[&str]) -> Result<String, GitError> {
    Ok(text(Git::at(dir, deadline).call(name, arguments).run(&[])?.trim_ascii()))
}

/// Returns the name of the branch that is checked out in `dir`.
pub fn current_branch(dir: &Path, deadline: Option<Instant>) -> Option<String> {
    try_run(dir, deadline, "symbolic-ref", &["--quiet", "--short", "HEAD"])
}

/// Returns the commit that is checked out in `dir`.
pub fn current_commit(dir: &Path, deadline: Option<Instant>) -> Option<ObjectId> {
    ObjectId::from_hex(try_run(dir, deadline, "rev-parse", &["--quiet", "--verify", "HEAD"])?)
}

/// Returns the commit that HEAD in `dir` has for the submodule at `path`.
pub fn submodule_commit(dir: &Path, path: &str, deadline: Option<Instant>) -> Option<ObjectId> {
    ObjectId::from_hex(try_run(dir, deadline, "rev-parse", &["--quiet", "--verify", &format!("HEAD:{path}")])?)
}

/// Returns the root commit of HEAD in `dir`, following first parents.
pub fn first_commit(dir: &Path, deadline: Option<Instant>) -> Option<ObjectId> {
    ObjectId::from_hex(try_run(dir, deadline, "rev-list", &["--first-parent", "--max-parents=0", "HEAD", "--"])?)
}

/// Returns the name of the default branch of the remote `origin`, as `origin/HEAD` records it.
pub fn declared_default_branch(dir: &Path, deadline: Option<Instant>) -> Option<String> {
    let target = try_run(dir, deadline, "symbolic-ref", &["--quiet", "refs/remotes/origin/HEAD"])?;
    target.strip_prefix("refs/remotes/origin/").map(str::to_owned)
}

/// Whether the index in `dir` may differ from HEAD.
pub fn has_staged_work(dir: &Path, deadline: Option<Instant>) -> bool {
    try_run(dir, deadline, "diff-index", &["--cached", "--quiet", "HEAD", "--"]).is_none()
}

/// Counts how many times HEAD has moved in `dir`, according to its reflog.
pub fn reflog_len(dir: &Path, deadline: Option<Instant>) -> Option<usize> {
    try_run(dir, deadline, "rev-list", &["--walk-reflogs", "--count", "HEAD", "--"])?.parse().ok()
}

/// Returns the commits that were created in `dir`, and not fetched, after HEAD's first `moves` moves. Newest first.
pub fn commits_made_after(moves: usize, dir: &Path, deadline: Option<Instant>) -> Result<Vec<ObjectId>, GitError> {
    let log = Git::at(dir, deadline).reflog("HEAD")?;
    Ok(commits_made_by(&log[..log.len().saturating_sub(moves)]))
}

/// Returns the branches that contain `commit` and are not merged into HEAD.
pub fn other_branches_with(commit: ObjectId, dir: &Path, deadline: Option<Instant>) -> Result<Vec<String>, GitError> {
    let arguments = ["--format=%(refname)", "--no-merged=HEAD", &format!("--contains={commit}"), "refs/heads/"];
    Ok(run(dir, deadline, "for-each-ref", &arguments)?.lines().map(str::to_owned).collect())
}

/// Returns the URL of the remote `origin`, with any `insteadOf` setting applied.
pub fn origin(dir: &Path, deadline: Option<Instant>) -> Option<String> {
    try_run(dir, deadline, "remote", &["get-url", "origin"])
}

/// Returns the URL of `origin` whose path names the repository.
/// Returns `None` for a local folder, which names no owner.
pub fn canonical_origin(dir: &Path, deadline: Option<Instant>) -> Option<String> {
    let written = Git::at(dir, deadline).origin().filter(|url| Remote::parse(url).is_some())?;
    // An alias may abbreviate part of the name, so it is expanded.
    // A full URL is not, since a mirror may use other names.
    let is_full_url = written.contains("://") || written.contains('@');
    if is_full_url { Some(written) } else { origin(dir, deadline).filter(|url| Remote::parse(url).is_some()) }
}

/// Returns every URL of every remote, both as it is written and with any `insteadOf` setting applied.
pub fn remote_urls(dir: &Path, deadline: Option<Instant>) -> Vec<String> {
    let written = try_run(dir, deadline, "config", &["--get-regexp", r"^remote\..*\.(push)?url$"]).unwrap_or_default();
    let rewritten = try_run(dir, deadline, "remote", &["--verbose"]).unwrap_or_default();
    // Each line starts with the name of the setting or of the remote.
    let urls = written.lines().chain(rewritten.lines()).filter_map(|line| line.split_whitespace().nth(1));
    urls.map(str::to_owned).collect()
}

/// Returns `Name <email>` from git's settings, or just the name or the email if only one is set.
pub fn user(dir: &Path, deadline: Option<Instant>) -> Option<String> {
    Git::at(dir, deadline).user()
}
