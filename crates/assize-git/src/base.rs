//! Finds the base of a change: the branch whose commits are other people's work.
//!
//! Each question here lists the branches that are known to be such a base, and takes the one that is nearest to the
//! head. A branch that may be a pushed copy of the work is never listed, so a doubt makes the change larger.

use assize_system::parallel;

use crate::branch_settings::{BranchSettings, Upstream};
use crate::command::text;
use crate::commit::Commit;
use crate::{GitError, ObjectId, Repository};

/// The usual names of a default branch.
const DEFAULT_NAMES: [&str; 3] = ["main", "master", "trunk"];
/// The usual names of a shared branch that work starts from, whether or not it is the default.
const DEVELOP_NAMES: [&str; 2] = ["develop", "development"];
/// The usual name of the remote that a fork was made from.
const FORKED_REMOTE: &str = "upstream";
/// How many earlier positions of a base are tried.
const MAX_REWINDS: usize = 20;

/// A local or remote-tracking branch.
#[derive(Clone)]
struct Branch {
    /// The name without the remote's, such as `main`.
    name: String,
    is_remote: bool,
    /// This is named as a user would write it, such as `origin/main`.
    tip: Commit,
}

/// What HEAD can be compared with. Each is `None` if it is not known.
pub(crate) struct Bases {
    pub default: Option<Commit>,
    /// The default branch, or another base that is nearer.
    pub nearest: Option<Commit>,
}

impl Repository {
    /// Resolves a base that the user named. A local branch gives way to a remote copy of it that is nearer to `head`.
    ///
    /// Unless the change `has_uncommitted_work`, a copy that has all of `head` is passed over, as it would leave nothing.
    pub(crate) fn named_base(&self, name: &str, head: &Commit, has_uncommitted_work: bool) -> Result<Commit, GitError> {
        let named = self.commit(name)?;
        // No base can be nearer than these, and a small review should not wait for more git processes.
        let is_nearest = named.id == head.id || (!has_uncommitted_work && head.parents == [named.id]);
        if is_nearest || name.contains("@{") || name.contains(['~', '^', ':']) {
            return Ok(named);
        }
        if self.branch(None, name)?.is_none_or(|local| local.tip.id != named.id) {
            return Ok(named);
        }
        let mut tips = vec![named.clone()];
        for copy in Finder::new(self)?.remote_copies(name)? {
            if copy.tip.id != named.id && (has_uncommitted_work || self.count_commits(head.id, &[copy.tip.id])? > 0) {
                tips.push(copy.tip);
            }
        }
        Ok(self.nearest(tips, head)?.unwrap_or(named))
    }

    /// Finds the bases of `head`, which is checked out.
    pub(crate) fn bases(&self, head: &Commit) -> Result<Bases, GitError> {
        let (finder, branch) = parallel::both(|| Finder::new(self), || self.branch_at(head.id));
        let finder = finder?;
        let default = self.nearest(tips_of(finder.default_branch(branch.as_deref())?), head)?;
        let others = tips_of(finder.other_bases(branch.as_deref())?);
        Ok(Bases { nearest: self.nearest(default.iter().cloned().chain(others).collect(), head)?, default })
    }

    /// Returns the tip of the base `name`, or else the tips of the default branch and its remote copies, if it is known.
    pub fn tips_of_base(&self, name: Option<&str>) -> Result<Vec<ObjectId>, GitError> {
        if let Some(name) = name {
            return Ok(vec![self.commit(name)?.id]);
        }
        Ok(Finder::new(self)?.default_branch(None)?.iter().map(|branch| branch.tip.id).collect())
    }

    /// Returns the base of a push that moves the remote's `branch` from `before` to `head`.
    ///
    /// That is `before`, unless a rebase or a merge has since brought in the commits of a base. A local base does not
    /// count, because this push may be the first to publish its commits.
    pub(crate) fn base_of_push(&self, before: Commit, head: &Commit, branch: &str) -> Result<Commit, GitError> {
        let finder = Finder::new(self)?;
        let mut bases = finder.all_bases(Some(branch))?;
        if bases.iter().any(|base| base.name == branch) {
            // A push to a base publishes all that it holds. Only the project that was forked has some of that already.
            bases = Vec::from_iter(self.branch(Some(FORKED_REMOTE), branch)?);
        }
        bases.retain(|base| base.is_remote);
        let Some(base) = self.nearest(tips_of(bases), head)? else { return Ok(before) };
        let pushed = self.count_commits(head.id, &[before.id])?;
        let own = self.count_commits(head.id, &[before.id, base.id])?;
        Ok(if own < pushed { base } else { before })
    }

    /// Returns the base of an agent's work on `branch`, or on HEAD. It has none of the commits that the agent `made`.
    ///
    /// A base that has received such a commit is taken as it was before. The agent's `start` is then a base too.
    pub fn base_of_work(
        &self,
        branch: Option<&str>,
        made: &[ObjectId],
        start: Option<ObjectId>,
    ) -> Result<Option<ObjectId>, GitError> {
        let head = match branch {
            Some(name) => self.branch(None, name)?.map(|branch| branch.tip),
            None => self.head()?,
        };
        let Some(head) = head else { return Ok(None) };
        let branch = branch.map(str::to_owned).or_else(|| self.branch_at(head.id));
        let mut tips = Vec::new();
        for base in Finder::new(self)?.all_bases(branch.as_deref())? {
            if self.has_any(base.tip.id, made)? {
                tips.extend(self.before_it_had(&base, made)?);
                tips.extend(start.map(|id| self.commit_by_id(id)).transpose()?);
                continue;
            }
            // A local base that has all of the head may hold the work, unless the start shows what was made since.
            let is_other_branch = start.is_some() && branch.as_ref() != Some(&base.name);
            if base.is_remote || is_other_branch || self.count_commits(head.id, &[base.tip.id])? > 0 {
                tips.push(base.tip);
            }
        }
        Ok(self.nearest(tips, &head)?.map(|tip| tip.id))
    }

    /// Returns the last position of the remote branch `base` at which it had none of `commits`.
    fn before_it_had(&self, base: &Branch, commits: &[ObjectId]) -> Result<Option<Commit>, GitError> {
        if !base.is_remote {
            return Ok(None);
        }
        for earlier in self.git.reflog(&format!("refs/remotes/{}", base.tip.name))?.iter().take(MAX_REWINDS) {
            if !self.has_any(earlier.to, commits)? {
                return self.commit_by_id(earlier.to).map(Some);
            }
        }
        Ok(None)
    }

    /// Returns the tip that lacks the fewest commits of `head`. Of equals, it returns the first.
    fn nearest(&self, mut tips: Vec<Commit>, head: &Commit) -> Result<Option<Commit>, GitError> {
        tips.dedup_by_key(|tip| tip.id);
        if tips.len() < 2 {
            return Ok(tips.pop());
        }
        let mut counted = Vec::new();
        for tip in tips {
            counted.push((self.count_commits(head.id, &[tip.id])?, tip));
        }
        Ok(counted.into_iter().min_by_key(|(count, _)| *count).map(|(_, tip)| tip))
    }

    /// Reads the branch `name` of `remote`, or the local one.
    fn branch(&self, remote: Option<&str>, name: &str) -> Result<Option<Branch>, GitError> {
        let (folder, short) = match remote {
            Some(remote) => ("remotes", format!("{remote}/{name}")),
            None => ("heads", name.to_owned()),
        };
        let Some(tip) = self.find_commit(&format!("refs/{folder}/{short}"))? else { return Ok(None) };
        Ok(Some(Branch { name: name.to_owned(), is_remote: remote.is_some(), tip: Commit { name: short, ..tip } }))
    }
}

fn tips_of(branches: Vec<Branch>) -> Vec<Commit> {
    branches.into_iter().map(|branch| branch.tip).collect()
}

/// Lists the bases of a branch. Each `own` is that branch's name, or `None` for a detached HEAD.
struct Finder<'r> {
    repository: &'r Repository,
    settings: BranchSettings,
}

impl<'r> Finder<'r> {
    fn new(repository: &'r Repository) -> Result<Self, GitError> {
        Ok(Self { repository, settings: BranchSettings::read(&repository.git)? })
    }

    fn all_bases(&self, own: Option<&str>) -> Result<Vec<Branch>, GitError> {
        Ok([self.default_branch(own)?, self.other_bases(own)?].concat())
    }

    /// Returns the default branch and its remote copies, or nothing if it is not known.
    fn default_branch(&self, own: Option<&str>) -> Result<Vec<Branch>, GitError> {
        let found = match self.declared_default(own)? {
            Some(declared) => Some(declared),
            None => self.default_by_name()?,
        };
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

    /// Returns the bases besides the default branch: a shared `develop`, and the branch that `own` was started from.
    fn other_bases(&self, own: Option<&str>) -> Result<Vec<Branch>, GitError> {
        let mut bases = Vec::new();
        for name in DEVELOP_NAMES {
            let copies = self.remote_copies(name)?;
            if copies.is_empty() && own != Some(name) {
                bases.extend(self.repository.branch(None, name)?);
            }
            bases.extend(copies);
        }
        if let Some(own) = own {
            bases.extend(self.started_from(own)?);
        }
        Ok(bases)
    }

    /// Returns the upstream of `own`, if `own` was created from it and none of its commits has gone there.
    fn started_from(&self, own: &str) -> Result<Option<Branch>, GitError> {
        let Some(Upstream { remote, branch }) = self.settings.upstream(own) else { return Ok(None) };
        if branch == own {
            return Ok(None);
        }
        let Some(upstream) = self.repository.branch(remote, branch)? else { return Ok(None) };
        let moves = self.repository.git.reflog(&format!("refs/heads/{own}"))?;
        let source = moves.last().and_then(|first| first.created_from()).unwrap_or_default();
        let source =
            ["refs/", "remotes/", "heads/"].iter().fold(source, |name, folder| name.trim_start_matches(folder));
        if source != upstream.tip.name {
            return Ok(None);
        }
        let made: Vec<ObjectId> = moves.iter().filter(|entry| entry.made_its_commit()).map(|entry| entry.to).collect();
        Ok((!self.repository.has_any(upstream.tip.id, &made)?).then_some(upstream))
    }

    /// Returns the branch `name` on the remote that it is pulled from, and on the project that was forked.
    /// Any other remote may be a contributor's, whose branch of that name holds the work under review.
    fn remote_copies(&self, name: &str) -> Result<Vec<Branch>, GitError> {
        let tracked = self.settings.upstream(name).filter(|upstream| upstream.branch == name);
        let pulled_from = tracked.and_then(|upstream| upstream.remote).unwrap_or(self.settings.main_remote());
        let mut copies = Vec::new();
        for remote in [pulled_from, FORKED_REMOTE] {
            copies.extend(self.repository.branch(Some(remote), name)?);
        }
        Ok(copies)
    }
}
