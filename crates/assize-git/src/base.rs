//! Finds the base of a change: the branch whose commits are other people's work.
//!
//! Each question here takes, of the branches that are known to be such a base, the one that is nearest to the head.

use assize_system::parallel;

use crate::base_branches::{Branch, FORKED_REMOTE, Finder};
use crate::commit::Commit;
use crate::{GitError, ObjectId, Repository};

/// How many earlier positions of a base are tried.
const MAX_REWINDS: usize = 20;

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
        let default = finder.default_branch(branch.as_deref())?;
        let others = tips_of(finder.other_bases(branch.as_deref(), default.first())?);
        let default = self.nearest(tips_of(default), head)?;
        let tips = self.merged_into(default.iter().cloned().chain(others).collect(), head)?;
        Ok(Bases { nearest: self.nearest(tips, head)?, default })
    }

    /// If `head` is a merge into some of `tips`, returns only those. The branch that was merged is then the change.
    fn merged_into(&self, tips: Vec<Commit>, head: &Commit) -> Result<Vec<Commit>, GitError> {
        let &[first, merged, ..] = head.parents.as_slice() else { return Ok(tips) };
        if tips.len() < 2 || self.shallow_boundary()?.contains(&head.id) {
            return Ok(tips);
        }
        let mut targets = Vec::new();
        for tip in &tips {
            let has = |commit| self.has_any(tip.id, &[commit]);
            if has(head.id)? || (has(first)? && !has(merged)?) {
                targets.push(tip.clone());
            }
        }
        Ok(if targets.is_empty() { tips } else { targets })
    }

    /// Whether the base that the user named has any of `commits`, so that a review against it would miss them.
    pub fn named_base_has_any(&self, name: &str, commits: &[ObjectId]) -> Result<bool, GitError> {
        if commits.is_empty() {
            return Ok(false);
        }
        self.has_any(self.named_base(name, &self.commit("HEAD")?, true)?.id, commits)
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
}

fn tips_of(branches: Vec<Branch>) -> Vec<Commit> {
    branches.into_iter().map(|branch| branch.tip).collect()
}
