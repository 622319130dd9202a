//! Leaves out of some work what it only pulled from a base.

use crate::reflog::commits_made_by;
use crate::{Change, ChangedFile, GitError, ObjectId, Repository};

impl Repository {
    /// Returns the files of `work`, which comes from [`Self::work_since`], that a pull, merge or rebase does not explain.
    /// HEAD's reflog had `moves` entries when the work started.
    pub fn without_pulled_files(&self, work: &Change, moves: usize) -> Result<Vec<ChangedFile>, GitError> {
        let Some((before, after)) = self.pulled_trees(work.base, moves)? else { return Ok(work.files.clone()) };
        let mut own = Vec::new();
        for file in &work.files {
            let old_path = file.renamed_from.as_ref().unwrap_or(&file.path);
            let is_pulled = file.old == self.entry(before, old_path)?
                && file.new == self.entry(after, &file.path)?
                && (file.renamed_from.is_none() || self.entry(after, old_path)?.is_none());
            if !is_pulled {
                own.push(file.clone());
            }
        }
        Ok(own)
    }

    /// Returns the base's tree as `start` had it and as HEAD has it, if HEAD has moved and its base is known.
    fn pulled_trees(&self, start: Option<ObjectId>, moves: usize) -> Result<Option<(ObjectId, ObjectId)>, GitError> {
        let (Some(start), Some(head)) = (start, self.head()?) else { return Ok(None) };
        if head.id == start {
            return Ok(None);
        }
        // Only the reflog shows that a commit of the base was made here, and then pushed.
        let log = self.git.reflog("HEAD")?;
        let (newer, older) = log.split_at(log.len().saturating_sub(moves));
        if newer.is_empty() || older.first().is_none_or(|entry| entry.to != start) {
            return Ok(None);
        }
        let made = commits_made_by(newer);
        let Some(base) = self.base_of_work(None, &made, Some(start))? else { return Ok(None) };
        let after = self.merge_base(&self.commit_by_id(base)?, &head)?;
        let before = self.merge_base(&after, &self.commit_by_id(start)?)?;
        Ok(Some((before.tree, after.tree)))
    }
}
