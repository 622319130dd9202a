//! Finding all that an agent did in a session.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Context;
use assize_git::{ChangeSpec, ObjectId, Repository, checkout};
use assize_host::Host;

use super::session::{Start, checkout_root};

/// A session that makes more is only asked for its newest.
const MAX_COMMITS: usize = 50;

/// The checkouts that hold `folders`, and those inside or linked to another in which the session ran a command.
pub(super) fn checkouts(folders: impl Iterator<Item = PathBuf>, starts: &[Start]) -> BTreeSet<PathBuf> {
    let own: BTreeSet<_> = folders.filter_map(|folder| checkout_root(&folder)).collect();
    let is_part = |root: &&Path| {
        root.join(".git").is_file() || root.join(".git").exists() && own.iter().any(|own| root.starts_with(own))
    };
    starts.iter().map(|start| start.root.as_path()).filter(is_part).map(Path::to_owned).chain(own.clone()).collect()
}

/// The changes that hold the work in the host's checkout, committed or not, each by a name that lasts.
pub(super) fn changes(host: &Host, start: Option<&Start>) -> anyhow::Result<BTreeMap<String, ChangeSpec>> {
    let (dir, deadline) = (&host.dir, host.deadline);
    let repository = Repository::discover(dir, deadline)?;
    let made = start.map(|start| checkout::commits_made_after(start.moves, dir, deadline)).transpose()?;
    let made: Vec<ObjectId> = made.into_iter().flatten().take(MAX_COMMITS).collect();
    let missing_from = |name: &str| {
        let missing =
            |commit: &ObjectId| repository.is_in_history(*commit, name).map(|is_in| (!is_in).then_some(*commit));
        made.iter().filter_map(|commit| missing(commit).transpose()).collect::<Result<Vec<_>, _>>()
    };
    // Once the default branch holds a commit of the session, it no longer tells new work from old.
    let default = match repository.base_of_work()? {
        Some(default) if missing_from(&default)? == made => Some(default),
        _ => None,
    };

    let mut changes = BTreeMap::new();
    let base = match (default, start.map(|start| start.commit.clone())) {
        (Some(base), _) | (None, Some(Some(base))) => base,
        (None, Some(None)) if checkout::current_commit(dir, deadline).is_some() => {
            let first = checkout::first_commit(dir, deadline).context("git names no first commit")?.to_string();
            changes.insert("first".to_owned(), ChangeSpec::Commit(first.clone()));
            first
        }
        (None, _) => return Ok([("work".to_owned(), ChangeSpec::Auto)].into()),
    };
    for left in missing_from("HEAD")? {
        for branch in checkout::other_branches_with(left, dir, deadline)? {
            changes
                .insert(assize_core::short_hash(&branch), ChangeSpec::Range { base: base.clone(), head: Some(branch) });
        }
    }
    changes.insert("work".to_owned(), ChangeSpec::Uncommitted { base: Some(base) });
    Ok(changes)
}
