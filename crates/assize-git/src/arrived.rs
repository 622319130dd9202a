//! Lists the commits that arrived with a reviewed change, and tells which of them the review saw.
//!
//! Commits can cancel each other out, so a range that adds up to the reviewed change may still hold others.

use std::collections::{HashMap, HashSet};

use crate::command::fields;
use crate::commit::Commit;
use crate::{Change, ChangeCommit, ChangeFingerprint, ChangeSpec, GitError, ObjectId, Repository};

/// How far before a change to look for commits that cancel out.
const MAX_COMMITS_BEFORE: usize = 100;

/// A reviewed change as it landed.
pub struct Arrival {
    /// The change. Its `commits` hold only what the review did not see.
    pub change: Change,
    /// Two commits that the review did not see, and that edit the same file. A merge or a squash alone hides nothing.
    pub may_cancel_out: Option<[ObjectId; 2]>,
}

impl Repository {
    /// Describes how `reviewed` arrived in the commits from `base` to `tip`, which [`Self::landing`] has found.
    pub fn arrival(
        &mut self,
        base: Option<ObjectId>,
        tip: ObjectId,
        reviewed: &ChangeFingerprint,
    ) -> Result<Arrival, GitError> {
        let spec = match base {
            Some(base) => {
                let base = self.before_cancelling_commits(base, reviewed)?.to_string();
                ChangeSpec::Range { base, head: Some(tip.to_string()) }
            }
            None => ChangeSpec::Commit(tip.to_string()),
        };
        let change = self.change(&spec)?;
        let seen = match reviewed.range {
            Some((base, head)) if self.has_commit(base)? && self.has_commit(head)? => self.range(Some(base), head)?,
            _ => HashSet::new(),
        };
        let own = self.range(base, tip)?;
        let reviewed_edits: HashSet<&str> = reviewed.marks.iter().map(|mark| edits_in(mark)).collect();

        let mut commits = Vec::new();
        let mut unreviewed = Vec::new();
        for listed in self.commits_of(&change)? {
            let Some(id) = listed.id.filter(|id| !seen.contains(id)) else { continue };
            let commit = self.commit_by_id(id)?;
            if !own.contains(&id) || commit.parents.len() > 1 {
                commits.push(listed);
            } else if reviewed_edits.contains(listed.mark().as_str())
                || reviewed_edits.contains(edits_in(&self.commit_mark(&commit)?))
            {
                // A rebase may have given it another message.
                commits.push(ChangeCommit { written: Vec::new(), ..listed });
            } else {
                unreviewed.push(commit);
                commits.push(listed);
            }
        }
        let may_cancel_out = self.two_that_edit_one_file(&unreviewed)?;
        Ok(Arrival { change: Change { commits: Some(commits), ..change }, may_cancel_out })
    }

    fn two_that_edit_one_file(&self, commits: &[Commit]) -> Result<Option<[ObjectId; 2]>, GitError> {
        let mut edited_by = HashMap::new();
        for commit in commits {
            let before = self.first_parent(commit)?.map_or(self.empty_tree, |parent| parent.tree);
            for path in self.changed_paths((before, commit.tree))? {
                if let Some(earlier) = edited_by.insert(path, commit.id) {
                    return Ok(Some([earlier, commit.id]));
                }
            }
        }
        Ok(None)
    }

    /// Returns the oldest commit since the review's base that has the tree of `base`.
    ///
    /// After a fast-forward, nothing shows whether the commits between the two came with the change.
    fn before_cancelling_commits(&self, base: ObjectId, reviewed: &ChangeFingerprint) -> Result<ObjectId, GitError> {
        let Some((reviewed_base, _)) = reviewed.range else { return Ok(base) };
        if !self.has_commit(reviewed_base)? {
            return Ok(base);
        }
        let tree = self.commit_by_id(base)?.tree;
        let limit = format!("--max-count={MAX_COMMITS_BEFORE}");
        let range = format!("{reviewed_base}..{base}");
        let listed = self.git.call("rev-list", &["--first-parent", &limit, &range, "--"]).run(&[])?;
        let mut oldest = base;
        for id in fields(&listed, b'\n').filter_map(ObjectId::from_hex) {
            let Some(parent) = self.commit_by_id(id)?.parents.first().copied() else { break };
            if self.find_commit(&parent.to_string())?.is_some_and(|parent| parent.tree == tree) {
                oldest = parent;
            }
        }
        Ok(oldest)
    }

    fn has_commit(&self, id: ObjectId) -> Result<bool, GitError> {
        Ok(self.find_commit(&id.to_string())?.is_some())
    }

    /// Returns the commits that are in `head` and not in `base`.
    fn range(&self, base: Option<ObjectId>, head: ObjectId) -> Result<HashSet<ObjectId>, GitError> {
        let range = base.map_or(head.to_string(), |base| format!("{base}..{head}"));
        let listed = self.git.call("rev-list", &[&range, "--"]).run(&[])?;
        fields(&listed, b'\n').map(|id| ObjectId::from_hex(id).ok_or_else(|| GitError::garbled("rev-list"))).collect()
    }
}

/// The part of a [mark](Repository::commit_marks) that hashes the commit's edits.
fn edits_in(mark: &str) -> &str {
    mark.rsplit('-').next().unwrap_or(mark)
}
