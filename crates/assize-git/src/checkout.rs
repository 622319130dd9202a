//! Single questions about a checkout, for callers that cannot wait for a [`Repository`](crate::Repository) to open.

use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use assize_core::subject::Remote;

use crate::command::{Git, fields, split_once, text};
use crate::{GitError, ObjectId};

fn answer(dir: &Path, deadline: Option<Instant>, name: &'static str, arguments: &[&str]) -> Option<String> {
    ask(dir, deadline, name, arguments).ok()
}

fn ask(dir: &Path, deadline: Option<Instant>, name: &'static str, arguments: &[&str]) -> Result<String, GitError> {
    Ok(text(Git::at(dir, deadline).call(name, arguments).run(&[])?.trim_ascii()))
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

/// Whether the index in `dir` may differ from HEAD.
pub fn has_staged_work(dir: &Path, deadline: Option<Instant>) -> bool {
    answer(dir, deadline, "diff-index", &["--cached", "--quiet", "HEAD", "--"]).is_none()
}

/// How many times HEAD has moved in `dir`, as far as its reflog knows.
pub fn count_moves(dir: &Path, deadline: Option<Instant>) -> Option<usize> {
    answer(dir, deadline, "rev-list", &["--walk-reflogs", "--count", "HEAD", "--"])?.parse().ok()
}

/// The commits that were made in `dir`, and not fetched, after the first `moves` of HEAD. Newest first.
pub fn commits_made_after(moves: usize, dir: &Path, deadline: Option<Instant>) -> Result<Vec<ObjectId>, GitError> {
    let arguments = ["--walk-reflogs", "--ignore-missing", "--no-show-signature", "--format=%H %gs", "HEAD", "--"];
    let log = ask(dir, deadline, "log", &arguments)?;
    let newer = log.lines().take(log.lines().count().saturating_sub(moves)).filter_map(|line| line.split_once(' '));
    Ok(newer.filter(|(_, why)| why.starts_with("commit")).filter_map(|(id, _)| ObjectId::from_hex(id)).collect())
}

/// The branches that hold `commit` and are not part of what is checked out in `dir`.
pub fn other_branches_with(commit: ObjectId, dir: &Path, deadline: Option<Instant>) -> Result<Vec<String>, GitError> {
    let arguments = ["--format=%(refname)", "--no-merged=HEAD", &format!("--contains={commit}"), "refs/heads/"];
    Ok(ask(dir, deadline, "for-each-ref", &arguments)?.lines().map(str::to_owned).collect())
}

/// The address of the remote `origin`, after any `insteadOf`.
pub fn origin(dir: &Path, deadline: Option<Instant>) -> Option<String> {
    answer(dir, deadline, "remote", &["get-url", "origin"])
}

/// The address of `origin` whose path names the repository. None for a folder, whose name says nothing of an owner.
pub fn naming_origin(dir: &Path, deadline: Option<Instant>) -> Option<String> {
    let written = Git::at(dir, deadline).origin().filter(|url| Remote::parse(url).is_some())?;
    // An alias may stand for part of the name, while a whole address may lead to a mirror that has other names.
    let is_whole = written.contains("://") || written.contains('@');
    if is_whole { Some(written) } else { origin(dir, deadline).filter(|url| Remote::parse(url).is_some()) }
}

/// `Name <email>` from git's settings, or the half that is set.
pub fn user(dir: &Path, deadline: Option<Instant>) -> Option<String> {
    Git::at(dir, deadline).user()
}

impl Git {
    pub(crate) fn origin(&self) -> Option<String> {
        // Of several, git fetches from the first.
        let urls = self.call("config", &["-z", "--get-all", "remote.origin.url"]).run(&[]).ok()?;
        fields(&urls, 0).next().map(|url| text(url.trim_ascii()))
    }

    pub(crate) fn user(&self) -> Option<String> {
        let settings = self.call("config", &["-z", "--get-regexp", r"^user\.(name|email)$"]).run(&[]).ok()?;
        let settings: HashMap<_, _> = fields(&settings, 0).filter_map(|setting| split_once(setting, b'\n')).collect();
        let get = |key: &str| settings.get(key.as_bytes()).filter(|value| !value.is_empty()).map(|value| text(value));
        match (get("user.name"), get("user.email")) {
            (Some(name), Some(email)) => Some(format!("{name} <{email}>")),
            (name, email) => name.or(email),
        }
    }
}
