//! Finds all the changes that an agent made in a session, for the stop hook to review.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use assize_core::audit::Audit;
use assize_core::coverage::Skip;
use assize_git::{ChangeSpec, ObjectId, Repository, checkout, path_on_disk};
use assize_host::Host;

use super::session::{Start, checkout_root};

/// Only this many of a session's newest commits are looked at.
const MAX_COMMITS: usize = 50;

/// Returns the roots of the checkouts to review.
///
/// These are the checkouts that contain `folders`, plus each linked work tree, submodule or nested repository in
/// which the session ran a command.
pub(super) fn checkouts(folders: impl Iterator<Item = PathBuf>, starts: &[Start]) -> BTreeSet<PathBuf> {
    let project_roots: BTreeSet<_> = folders.filter_map(|folder| checkout_root(&folder)).collect();
    let mut roots = project_roots.clone();
    for Start { root, .. } in starts {
        if is_linked_or_nested(root, &project_roots) {
            roots.insert(root.clone());
        }
    }
    roots
}

fn is_linked_or_nested(root: &Path, project_roots: &BTreeSet<PathBuf>) -> bool {
    let dot_git = root.join(".git");
    // In a linked work tree or a submodule, `.git` is a file.
    if dot_git.is_file() {
        return true;
    }
    dot_git.exists() && project_roots.iter().any(|project| root.starts_with(project))
}

/// Returns the changes that together hold the session's work in the checkout `host.dir`, committed or not.
///
/// The key of a change is the same at every stop of the session, so that its review can continue from the last one.
/// `start` is `None` if the session ran no command in this checkout.
pub(super) fn changes(host: &Host, start: Option<&Start>) -> anyhow::Result<BTreeMap<String, ChangeSpec>> {
    let repository = Repository::discover(&host.dir, host.deadline)?;
    let session_commits = session_commits(host, start)?;

    let mut changes = BTreeMap::new();
    let start_commit = start.and_then(|start| ObjectId::from_hex(start.commit.as_ref()?));
    let base_of = |branch: Option<&str>| repository.base_of_work(branch, &session_commits, start_commit);
    let base = if let Some(base) = base_of(None)? {
        base.to_string()
    } else if let Some(Start { commit: Some(commit), .. }) = start {
        commit.clone()
    } else if start.is_some() && checkout::current_commit(&host.dir, host.deadline).is_some() {
        // The session made the repository's first commit. That commit has no base, so it is a change of its own.
        let first = checkout::first_commit(&host.dir, host.deadline).context("git names no first commit")?.to_string();
        changes.insert("first".to_owned(), ChangeSpec::Commit(first.clone()));
        first
    } else if has_only_fetched_commits(host)? {
        "HEAD".to_owned()
    } else {
        changes.insert("work".to_owned(), ChangeSpec::Auto);
        return Ok(changes);
    };

    // The agent may have committed on a branch and then switched away from it.
    for &commit in &session_commits {
        if repository.is_in_history(commit, "HEAD")? {
            continue;
        }
        for branch in checkout::other_branches_with(commit, &host.dir, host.deadline)? {
            let key = assize_core::short_hash(&branch);
            let base = base_of(branch.strip_prefix("refs/heads/"))?.map_or(base.clone(), |id| id.to_string());
            changes.insert(key, ChangeSpec::Range { base, head: Some(branch) });
        }
    }
    changes.insert("work".to_owned(), ChangeSpec::Uncommitted { base: Some(base) });
    Ok(changes)
}

/// Returns all that HEAD and the work tree add to the `base` that the user named.
/// If the agent has committed or pushed to that base, the session's work is returned too.
pub(super) fn changes_since(
    base: &str,
    host: &Host,
    start: Option<&Start>,
) -> anyhow::Result<BTreeMap<String, ChangeSpec>> {
    let repository = Repository::discover(&host.dir, host.deadline)?;
    if !repository.named_base_has_any(base, &session_commits(host, start)?)? {
        return Ok(since(base.to_owned()));
    }
    let mut changes = changes(host, start)?;
    changes.insert("named".to_owned(), ChangeSpec::Uncommitted { base: Some(base.to_owned()) });
    Ok(changes)
}

/// Returns the newest commits that were made in the checkout `host.dir` since `start`.
fn session_commits(host: &Host, start: Option<&Start>) -> anyhow::Result<Vec<ObjectId>> {
    let Some(start) = start else { return Ok(Vec::new()) };
    let mut commits = checkout::commits_made_after(start.moves, &host.dir, host.deadline)?;
    commits.truncate(MAX_COMMITS);
    Ok(commits)
}

/// Whether the reflog shows that nobody has made a commit in the checkout `host.dir`, as in a fresh clone.
fn has_only_fetched_commits(host: &Host) -> anyhow::Result<bool> {
    let has_reflog = checkout::reflog_len(&host.dir, host.deadline).is_some_and(|moves| moves > 0);
    Ok(has_reflog && checkout::commits_made_after(0, &host.dir, host.deadline)?.is_empty())
}

/// Returns the paths of the submodules and nested repositories whose work `audit` had to leave out.
pub(super) fn inner_checkouts<'a>(audit: &'a Audit, root: &Path) -> Vec<&'a str> {
    let inner_work = audit.coverage.unreviewed.iter().filter(|skipped| skipped.reason == Skip::InnerWork.as_str());
    let paths = inner_work.map(|skipped| skipped.path.as_str());
    paths.filter(|path| root.join(path_on_disk(path)).join(".git").exists()).collect()
}

/// Returns the changes in the checkout `host.dir`, which is at `path` in the checkout `outer`.
pub(super) fn inner_changes(host: &Host, outer: &Path, path: &str) -> anyhow::Result<BTreeMap<String, ChangeSpec>> {
    if let Some(commit) = checkout::submodule_commit(outer, path, host.deadline) {
        return Ok(since(commit.to_string()));
    }
    // The outer repository has none of it, so every commit that was made there counts.
    changes(host, Some(&Start { root: host.dir.clone(), commit: None, moves: 0 }))
}

/// Returns one change: all that HEAD and the work tree add to `base`.
fn since(base: String) -> BTreeMap<String, ChangeSpec> {
    [("work".to_owned(), ChangeSpec::Uncommitted { base: Some(base) })].into()
}
