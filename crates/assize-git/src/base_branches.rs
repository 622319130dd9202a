//! Lists the branches that are known to hold other people's work.
//!
//! A branch that may hold the author's own work is not listed, so a doubt makes the change larger.

use assize_core::CONFIG_FOLDERS;

use crate::branch_settings::BranchSettings;
use crate::command::text;
use crate::commit::Commit;
use crate::reflog::{Move, commits_made_by};
use crate::{GitError, Repository};

/// The usual names of a default branch.
const DEFAULT_NAMES: [&str; 3] = ["main", "master", "trunk"];
/// The usual names of a shared branch that work starts from, whether or not it is the default.
const DEVELOP_NAMES: [&str; 2] = ["develop", "development"];
/// The usual name of the remote that a fork was made from.
pub(crate) const FORKED_REMOTE: &str = "upstream";

/// A local or remote-tracking branch.
#[derive(Clone)]
pub(crate) struct Branch {
    /// The name without the remote's, such as `main`.
    pub name: String,
    pub is_remote: bool,
    /// This is named as a user would write it, such as `origin/main`.
    pub tip: Commit,
}

impl Repository {
    /// Reads the branch `name` of `remote`, or the local one.
    pub(crate) fn branch(&self, remote: Option<&str>, name: &str) -> Result<Option<Branch>, GitError> {
        let (folder, short) = match remote {
            Some(remote) => ("remotes", format!("{remote}/{name}")),
            None => ("heads", name.to_owned()),
        };
        let Some(tip) = self.find_commit(&format!("refs/{folder}/{short}"))? else { return Ok(None) };
        Ok(Some(Branch { name: name.to_owned(), is_remote: remote.is_some(), tip: Commit { name: short, ..tip } }))
    }
}

/// Lists the bases of a branch. Each `own` is that branch's name, or `None` for a detached HEAD.
pub(crate) struct Finder<'r> {
    repository: &'r Repository,
    settings: BranchSettings,
}

impl<'r> Finder<'r> {
    pub fn new(repository: &'r Repository) -> Result<Self, GitError> {
        Ok(Self { repository, settings: BranchSettings::read(&repository.git)? })
    }

    pub fn all_bases(&self, own: Option<&str>) -> Result<Vec<Branch>, GitError> {
        let default = self.default_branch(own)?;
        let others = self.other_bases(own, default.first())?;
        Ok([default, others].concat())
    }

    /// Returns the default branch and its remote copies, or nothing if it is not known.
    pub fn default_branch(&self, own: Option<&str>) -> Result<Vec<Branch>, GitError> {
        let mut found = self.declared_default(own)?;
        if found.is_none() {
            found = self.default_by_name()?;
        }
        if found.is_none() {
            found = self.first_branch()?;
        }
        let Some(branch) = found else { return Ok(Vec::new()) };
        let copies = self.remote_copies(&branch.name)?;
        Ok([vec![branch], copies].concat())
    }

    /// Returns the branch that the remote's HEAD names.
    fn declared_default(&self, own: Option<&str>) -> Result<Option<Branch>, GitError> {
        let remote = self.settings.main_remote();
        let Some(head) = self.repository.branch(Some(remote), "HEAD")? else { return Ok(None) };
        // A usual name at the same commit saves asking git.
        for name in DEFAULT_NAMES {
            let same = self.repository.branch(Some(remote), name)?.filter(|branch| branch.tip.id == head.tip.id);
            if same.is_some() {
                return Ok(same);
            }
        }
        let git = &self.repository.git;
        let prefix = format!("refs/remotes/{remote}/");
        let target = text(&git.call("symbolic-ref", &["--quiet", &format!("{prefix}HEAD")]).output(&[])?.stdout);
        let Some(name) = target.trim().strip_prefix(&prefix) else { return Ok(Some(head)) };
        let may_be_own_copy = own.is_none_or(|own| own == name);
        if may_be_own_copy && self.settings.has_accidental_head(remote, &git.dir) {
            return Ok(None);
        }
        self.repository.branch(Some(remote), name)
    }

    fn default_by_name(&self) -> Result<Option<Branch>, GitError> {
        for remote in [Some(self.settings.main_remote()), Some(FORKED_REMOTE), None] {
            for name in DEFAULT_NAMES.into_iter().chain(self.settings.initial_branch()).chain(DEVELOP_NAMES) {
                if let Some(branch) = self.repository.branch(remote, name)? {
                    return Ok(Some(branch));
                }
            }
        }
        Ok(None)
    }

    /// Returns the branch on which the repository's first commit was made, if that was here.
    fn first_branch(&self) -> Result<Option<Branch>, GitError> {
        let names = self.repository.git.branches_with_initial_commit()?;
        let [name] = names.as_slice() else { return Ok(None) };
        match self.repository.branch(Some(self.settings.main_remote()), name)? {
            Some(pushed) => Ok(Some(pushed)),
            None => self.repository.branch(None, name),
        }
    }

    /// Returns the bases besides `default`: a shared `develop`, and the branches that `own` follows.
    pub fn other_bases(&self, own: Option<&str>, default: Option<&Branch>) -> Result<Vec<Branch>, GitError> {
        // Whatever comes to the default branch is new there.
        if default.is_some_and(|default| own == Some(&default.name)) {
            return Ok(Vec::new());
        }
        // Where there is a remote, a branch is shared only if the remote has it.
        let has_remote = default.is_none_or(|default| default.is_remote);
        let mut bases = Vec::new();
        for name in DEVELOP_NAMES {
            let copies = self.remote_copies(name)?;
            if copies.is_empty() && !has_remote && own != Some(name) {
                bases.extend(self.repository.branch(None, name)?);
            }
            bases.extend(copies);
        }
        if let Some(own) = own
            && has_remote
        {
            let moves = self.repository.git.reflog(&format!("refs/heads/{own}"))?;
            for followed in self.followed_by(own, &moves)? {
                let is_listed = bases.iter().chain(default).any(|base| base.tip.name == followed.tip.name);
                if !is_listed
                    && !self.may_hold_own_work(&followed, &moves)?
                    && !self.changes_gate(&followed, default)?
                {
                    bases.push(followed);
                }
            }
        }
        Ok(bases)
    }

    /// Returns the project's branches of another name that `own` tracks or was created from. `moves` is its reflog.
    ///
    /// The reflog is needed because `git push -u` makes a branch track its own copy.
    fn followed_by(&self, own: &str, moves: &[Move]) -> Result<Vec<Branch>, GitError> {
        let tracked = self.settings.upstream(own).and_then(|upstream| Some((upstream.remote?, upstream.branch)));
        let source = moves.last().and_then(Move::created_from).unwrap_or_default();
        let source = source.trim_start_matches("refs/").trim_start_matches("remotes/").split_once('/');
        let mut followed = Vec::new();
        for (remote, name) in tracked.into_iter().chain(source) {
            let is_projects = remote == self.settings.main_remote() || remote == FORKED_REMOTE;
            if is_projects && name != own && name != "HEAD" {
                followed.extend(self.repository.branch(Some(remote), name)?);
            }
        }
        Ok(followed)
    }

    /// Whether the remote branch `followed` was pushed to from here, or has a commit that one of `moves` made.
    fn may_hold_own_work(&self, followed: &Branch, moves: &[Move]) -> Result<bool, GitError> {
        if self.repository.git.reflog(&format!("refs/remotes/{}", followed.tip.name))?.iter().any(Move::is_push) {
            return Ok(true);
        }
        self.repository.has_any(followed.tip.id, &commits_made_by(moves))
    }

    /// Whether `followed` has a configuration of its own. As a base it would set the rules, and anyone may push a branch.
    fn changes_gate(&self, followed: &Branch, default: Option<&Branch>) -> Result<bool, GitError> {
        let Some(default) = default else { return Ok(false) };
        let fork = self.repository.visible_merge_base(&default.tip, &followed.tip)?;
        for folder in CONFIG_FOLDERS {
            let files_in = |commit: &Commit| self.repository.files(commit.tree, folder);
            let files = files_in(&followed.tip)?;
            let inherited = fork.as_ref().map(files_in).transpose()?;
            if files != files_in(&default.tip)? && Some(files) != inherited {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the branch `name` on the remote that it is pulled from, and on the project that was forked.
    /// Any other remote may be a contributor's, whose branch of that name holds the work under review.
    pub fn remote_copies(&self, name: &str) -> Result<Vec<Branch>, GitError> {
        let tracked = self.settings.upstream(name).filter(|upstream| upstream.branch == name);
        let pulled_from = tracked.and_then(|upstream| upstream.remote).unwrap_or(self.settings.main_remote());
        let mut copies = Vec::new();
        for remote in [pulled_from, FORKED_REMOTE] {
            copies.extend(self.repository.branch(Some(remote), name)?);
        }
        Ok(copies)
    }
}
