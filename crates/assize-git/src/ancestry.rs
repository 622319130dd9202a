//! Answers questions about the ancestry of commits, also where a shallow clone has cut it off.

use std::collections::HashSet;

use crate::command::{error_message, fields, text};
use crate::commit::Commit;
use crate::object::id_lines;
use crate::{GitError, ObjectId, Repository};

impl Repository {
    /// Returns the merge base. In a shallow clone, it is an error if a commit of the change or a later merge base may
    /// be missing.
    pub(crate) fn merge_base(&self, base: &Commit, head: &Commit) -> Result<Commit, GitError> {
        let names = || (base.name.clone(), head.name.clone());
        let Some(found) = self.visible_merge_base(base, head)? else {
            let (base, head) = names();
            return Err(GitError::NoMergeBase { base, head, shallow: self.is_shallow() });
        };
        if self.is_shallow() && self.may_lack_commits(base.id, head.id, found.id)? {
            let (base, head) = names();
            return Err(GitError::ShallowRange { base, head });
        }
        Ok(found)
    }

    /// Returns the merge base in the history that this clone has.
    pub(crate) fn visible_merge_base(&self, base: &Commit, head: &Commit) -> Result<Option<Commit>, GitError> {
        // A shallow clone always asks git, so that a one-commit branch behaves like a longer one there.
        if base.id == head.id || (head.parents.contains(&base.id) && !self.is_shallow()) {
            return Ok(Some(base.clone()));
        }
        let output = self.git.call("merge-base", &[&base.id.to_string(), &head.id.to_string()]).output(&[])?;
        match (output.status.code(), ObjectId::from_hex(output.stdout.trim_ascii())) {
            (Some(0), Some(id)) => self.commit_by_id(id).map(Some),
            (Some(1), None) => Ok(None),
            _ => Err(GitError::failed("merge-base", error_message(&output))),
        }
    }

    /// Whether the history of `head` is cut off after `found`, or that of `base` where it may lead to a later merge base.
    fn may_lack_commits(&self, base: ObjectId, head: ObjectId, found: ObjectId) -> Result<bool, GitError> {
        if found == head {
            return Ok(false);
        }
        let boundary = self.shallow_boundary()?;
        let is_cut_off = |commit: &Commit| boundary.contains(&commit.id) && !commit.parents.is_empty();
        let mut own = Vec::new();
        for id in self.commits_after(found, head)? {
            own.push(self.commit_by_id(id)?);
        }
        if own.iter().any(is_cut_off) {
            return Ok(true);
        }
        if found == base {
            return Ok(false);
        }
        // The head's history is whole, so a later merge base would be one of the commits before the head.
        let before_head = own.iter().filter(|commit| commit.id != head);
        let Some(oldest) = before_head.map(|commit| commit.committed_at).min() else { return Ok(false) };
        for id in self.commits_after(found, base)?.into_iter().filter(|id| boundary.contains(id)) {
            let commit = self.commit_by_id(id)?;
            // A commit does not descend from a younger one. The dates that decide this are the base's own.
            if is_cut_off(&commit) && commit.committed_at.is_none_or(|time| Some(time) >= oldest) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the commits whose parents a shallow clone lacks.
    pub(crate) fn shallow_boundary(&self) -> Result<HashSet<ObjectId>, GitError> {
        if !self.is_shallow() {
            return Ok(HashSet::new());
        }
        let listed = std::fs::read(&self.shallow_file).map_err(GitError::file(&self.shallow_file))?;
        Ok(fields(&listed, b'\n').filter_map(ObjectId::from_hex).collect())
    }

    /// Lists the commits that `tip` has and its ancestor `start` lacks.
    fn commits_after(&self, start: ObjectId, tip: ObjectId) -> Result<Vec<ObjectId>, GitError> {
        let range = format!("{start}..{tip}");
        let listed = self.git.call("rev-list", &["--topo-order", "--reverse", &range, "--"]).run(&[])?;
        let ids: Option<Vec<ObjectId>> = fields(&listed, b'\n').map(ObjectId::from_hex).collect();
        ids.filter(|ids| ids.last() == Some(&tip)).ok_or_else(|| GitError::garbled("rev-list"))
    }

    /// Counts the commits that `head` has and all of `others` lack.
    pub(crate) fn count_commits(&self, head: ObjectId, others: &[ObjectId]) -> Result<usize, GitError> {
        let excluded: String = others.iter().map(|id| format!("^{id}\n")).collect();
        let count = self.git.call("rev-list", &["--count", "--stdin"]).run(format!("{head}\n{excluded}").as_bytes())?;
        let count = text(&count).strip_suffix('\n').and_then(|digits| digits.parse().ok());
        count.ok_or_else(|| GitError::garbled("rev-list"))
    }

    /// Whether any of `commits` is in the history of `tip`.
    pub(crate) fn has_any(&self, tip: ObjectId, commits: &[ObjectId]) -> Result<bool, GitError> {
        if commits.is_empty() {
            return Ok(false);
        }
        let listed =
            self.git.call("rev-list", &["--stdin"]).run(format!("{}^{tip}\n", id_lines(commits)).as_bytes())?;
        let lacking: HashSet<ObjectId> = fields(&listed, b'\n').filter_map(ObjectId::from_hex).collect();
        Ok(commits.iter().any(|commit| !lacking.contains(commit)))
    }

    /// Whether `commit` is in the history of the commit that `name` resolves to now.
    pub fn is_in_history(&self, commit: ObjectId, name: &str) -> Result<bool, GitError> {
        let Some(tip) = self.find_commit(name)? else { return Ok(false) };
        Ok(self.visible_merge_base(&self.commit_by_id(commit)?, &tip)?.is_some_and(|found| found.id == commit))
    }
}
