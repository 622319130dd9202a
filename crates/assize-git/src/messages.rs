//! Reads the commit messages of a change.

use crate::command::fields;
use crate::{Change, GitError, ObjectId, Repository};

impl Change {
    /// Returns the last commit of the change, or `None` if the change adds no commits.
    pub(crate) fn last_commit(&self) -> Option<ObjectId> {
        if self.head == self.base { None } else { self.head }
    }
}

impl Repository {
    /// Returns the messages of the newest `max_commits` commits of a change, newest first. Merges are left out.
    pub fn messages(&self, change: &Change, max_commits: usize) -> Result<Vec<String>, GitError> {
        let Some(head) = change.last_commit() else { return Ok(Vec::new()) };
        if max_commits == 0 {
            return Ok(Vec::new());
        }
        let tip = self.commit_by_id(head)?;
        if change.base.is_none_or(|base| tip.parents == [base]) {
            return Ok(vec![tip.message]);
        }
        let listed = self.list_without_merges(change.base, head, max_commits)?;
        let ids = fields(&listed, b'\n').map(|id| ObjectId::from_hex(id).ok_or_else(|| GitError::garbled("rev-list")));
        ids.map(|id| Ok(self.commit_by_id(id?)?.message)).collect()
    }

    /// Returns the messages of the newest `max_commits` commits of a change, each with the paths that its commit
    /// changed.
    pub fn messages_with_paths(
        &self,
        change: &Change,
        max_commits: usize,
    ) -> Result<Vec<(String, Vec<String>)>, GitError> {
        let Some(head) = change.last_commit() else { return Ok(Vec::new()) };
        let listed = self.list_without_merges(change.base, head, max_commits)?;
        let ids: Vec<&[u8]> = fields(&listed, b'\n').collect();
        let changed_paths = self
            .git
            .call("diff-tree", &["--stdin", "--root", "-r", "-z", "--name-only", "--no-renames"])
            .run(&listed)?;
        let mut messages: Vec<(String, Vec<String>)> = Vec::new();
        for field in fields(&changed_paths, 0) {
            // The output has each commit's id, followed by its paths.
            if let Some(id) = ObjectId::from_hex(field)
                && ids.contains(&field)
            {
                messages.push((self.commit_by_id(id)?.message, Vec::new()));
            } else {
                let (_, paths) = messages.last_mut().ok_or_else(|| GitError::garbled("diff-tree"))?;
                paths.push(String::from_utf8_lossy(field).into_owned());
            }
        }
        Ok(messages)
    }
}
