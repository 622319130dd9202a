//! Resolves each way of naming a change to a pair of trees.

use crate::base::Bases;
use crate::command::{error_message, fields};
use crate::commit::Commit;
use crate::index::OnDisk;
use crate::{ChangeCommit, ChangedFile, GitError, ObjectId, Repository};

/// How the user named a change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChangeSpec {
    /// Everything that the branch and the work tree add to their base. If that is nothing, the last commit.
    Auto,
    /// From the merge base to `head`, which is HEAD unless given.
    Range { base: String, head: Option<String> },
    /// What a push adds, which moves the remote's `branch` from `before` to `head`.
    Push { branch: String, before: String, head: String },
    /// One commit against its first parent.
    Commit(String),
    /// The index against HEAD.
    Staged,
    /// The work tree, untracked files included, against HEAD or against its merge base with `base`.
    Uncommitted { base: Option<String> },
    /// A patch applied to `onto`, which is HEAD unless given.
    Patch { patch: Vec<u8>, onto: Option<String> },
}

/// The kind of change that a [`ChangeSpec`] resolved to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Range,
    Commit,
    Staged,
    Uncommitted,
    Patch,
}

/// Two trees and their differences. The trees can be read for as long as the [`Repository`] lives.
#[derive(Clone, Debug)]
pub struct Change {
    pub kind: ChangeKind,
    /// The name of the base branch as a user would write it, if there is one.
    pub base_ref: Option<String>,
    /// The commit diffed against; `None` for a root commit or an unborn HEAD.
    pub base: Option<ObjectId>,
    /// The last commit of the change, or the commit that uncommitted work is based on.
    pub head: Option<ObjectId>,
    /// The commit that configuration is read from.
    pub trusted: Option<ObjectId>,
    pub old_tree: ObjectId,
    pub new_tree: ObjectId,
    /// Sorted by path.
    pub files: Vec<ChangedFile>,
    /// The submodules and nested repositories that have uncommitted work or new commits. Neither tree holds that work.
    pub inner_work: Vec<String>,
    /// The change's commits, if they are not those from `base` to `head`, as for a series of patches.
    pub commits: Option<Vec<ChangeCommit>>,
}

impl Repository {
    /// Resolves a change.
    pub fn change(&mut self, spec: &ChangeSpec) -> Result<Change, GitError> {
        let mut change = match spec {
            ChangeSpec::Auto => self.auto_change()?,
            ChangeSpec::Range { base, head } => {
                let head = self.commit(head.as_deref().unwrap_or("HEAD"))?;
                self.range_change(&self.named_base(base, &head, false)?, &head)?
            }
            ChangeSpec::Push { branch, before, head } => {
                let head = self.commit(head)?;
                self.range_change(&self.base_of_push(self.commit(before)?, &head, branch)?, &head)?
            }
            ChangeSpec::Commit(name) => self.commit_change(&self.commit(name)?)?,
            ChangeSpec::Staged => {
                let start = self.empty_change(ChangeKind::Staged, self.head()?.as_ref());
                Change { new_tree: self.staged_tree()?, ..start }
            }
            ChangeSpec::Uncommitted { base } => {
                let start = match base {
                    Some(base) => {
                        let head = self.commit("HEAD")?;
                        self.range_change(&self.named_base(base, &head, true)?, &head)?
                    }
                    None => self.empty_change(ChangeKind::Uncommitted, self.head()?.as_ref()),
                };
                self.up_to_work_tree(start)?
            }
            ChangeSpec::Patch { patch, onto } => {
                let commit = match onto {
                    Some(name) => Some(self.commit(name)?),
                    None => self.head()?,
                };
                let start = self.empty_change(ChangeKind::Patch, commit.as_ref());
                self.patched(start, onto.as_deref().unwrap_or("HEAD"), patch)?
            }
        };
        change.files = self.changed_files(change.old_tree, change.new_tree)?;
        Ok(change)
    }

    /// Returns how the work tree differs from `commit`, wherever HEAD has moved since. `None` means the empty tree.
    pub fn work_since(&mut self, commit: Option<&str>) -> Result<Change, GitError> {
        let commit = commit.map(|name| self.commit(name)).transpose()?;
        let start = self.empty_change(ChangeKind::Uncommitted, commit.as_ref());
        let work = self.up_to_work_tree(start)?;
        Ok(Change { files: self.changed_files(work.old_tree, work.new_tree)?, ..work })
    }

    /// Returns how the tree of `to` differs from the tree of `from`, whatever their history.
    pub fn between(&self, from: ObjectId, to: ObjectId) -> Result<Change, GitError> {
        let start = self.empty_change(ChangeKind::Range, Some(&self.commit_by_id(from)?));
        let new_tree = self.commit_by_id(to)?.tree;
        Ok(Change { head: Some(to), new_tree, files: self.changed_files(start.old_tree, new_tree)?, ..start })
    }

    /// Returns `change` with `new_tree` as its result.
    pub fn leading_to(&self, change: &Change, new_tree: ObjectId) -> Result<Change, GitError> {
        Ok(Change { new_tree, files: self.changed_files(change.old_tree, new_tree)?, ..change.clone() })
    }

    /// Returns the commit that is being merged into HEAD, if a merge is in progress.
    pub fn merge_head(&self) -> Result<Option<ObjectId>, GitError> {
        // The file is checked first, because a branch may also be called `MERGE_HEAD`.
        if !self.index.with_file_name("MERGE_HEAD").is_file() {
            return Ok(None);
        }
        Ok(self.find_commit("MERGE_HEAD")?.map(|commit| commit.id))
    }

    /// Returns what `change` adds to git's automatic merge of its base with `other`.
    /// Conflicts keep their markers there.
    pub fn beyond_merge(&mut self, change: Change, other: ObjectId) -> Result<Change, GitError> {
        let Some(base) = change.base else { return Ok(change) };
        let no_attributes = self.empty_tree;
        let arguments = ["--write-tree", "--allow-unrelated-histories", &base.to_string(), &other.to_string()];
        let output = self.scratch_index(no_attributes)?.call("merge-tree", &arguments).output(&[])?;
        let merged = fields(&output.stdout, b'\n').next().and_then(ObjectId::from_hex);
        let old_tree = merged.ok_or_else(|| GitError::failed("merge-tree", error_message(&output)))?;
        Ok(Change { old_tree, files: self.changed_files(old_tree, change.new_tree)?, ..change })
    }

    /// Returns a change that adds the files at or below `paths`, as they are on disk.
    /// Files that git ignores are left out.
    pub fn files_as_new(&mut self, paths: &[String]) -> Result<Change, GitError> {
        let start = self.empty_change(ChangeKind::Uncommitted, self.head()?.as_ref());
        let (new_tree, _) = self.tree_on_disk(start.old_tree)?;
        let mut files = Vec::new();
        for path in paths {
            match self.entry(new_tree, path)? {
                Some(_) => files.push(path.clone()),
                None => files.extend(self.files(new_tree, path)?.into_iter().map(|file| file.path)),
            }
        }
        let old_tree = self.tree_without(new_tree, &files)?;
        Ok(Change { old_tree, new_tree, files: self.changed_files(old_tree, new_tree)?, ..start })
    }

    /// Returns the empty change of a repository that has no commit yet.
    pub fn before_any_commit(&self) -> Change {
        self.empty_change(ChangeKind::Uncommitted, None)
    }

    /// Resolves [`ChangeSpec::Auto`].
    fn auto_change(&mut self) -> Result<Change, GitError> {
        let Some(head) = self.head()? else {
            let nothing = self.before_any_commit();
            return if self.work_tree().is_some() { self.up_to_work_tree(nothing) } else { Ok(nothing) };
        };
        let Bases { default, nearest } = self.bases(&head)?;
        // A history of one commit has no branch that could be missed.
        let base_or_root = |base: Option<Commit>| match base {
            Some(base) => Ok(base),
            None if head.parents.is_empty() => Ok(head.clone()),
            None => Err(GitError::NoBase),
        };
        let commits = self.range_change(&base_or_root(nearest)?, &head)?;
        // Commits that undo each other still count as the change, because they may contain a secret.
        let has_commits = commits.base != commits.head;
        if self.work_tree().is_some() {
            let work = self.up_to_work_tree(commits.clone())?;
            if work.new_tree != head.tree && (has_commits || !self.adds_only_empty_files(head.tree, work.new_tree)?) {
                return Ok(work);
            }
        }
        if has_commits {
            return Ok(commits);
        }
        // The branch adds nothing to its base, so it is reviewed as that base would be.
        let commits = self.range_change(&base_or_root(default)?, &head)?;
        if commits.base == commits.head { self.commit_change(&head) } else { Ok(commits) }
    }

    /// Extends `start` to the work tree.
    fn up_to_work_tree(&mut self, start: Change) -> Result<Change, GitError> {
        let OnDisk { tree, inner_work } = self.on_disk(start.old_tree)?;
        Ok(Change { kind: ChangeKind::Uncommitted, new_tree: tree, inner_work, ..start })
    }

    /// Whether the only differences are new, empty files. `assize review | tee log` creates such a file before the
    /// review starts, and that file must not be reviewed in place of the last commit.
    fn adds_only_empty_files(&self, old_tree: ObjectId, new_tree: ObjectId) -> Result<bool, GitError> {
        let is_new_and_empty = |file: &ChangedFile| {
            file.old.is_none() && file.new.as_ref().is_some_and(|new| self.blob(new.id, 0).is_ok())
        };
        Ok(self.changed_files(old_tree, new_tree)?.iter().all(is_new_and_empty))
    }

    fn range_change(&self, base: &Commit, head: &Commit) -> Result<Change, GitError> {
        let start = self.empty_change(ChangeKind::Range, Some(&self.merge_base(base, head)?));
        let base_ref = Some(base.name.clone());
        Ok(Change { base_ref, trusted: Some(base.id), head: Some(head.id), new_tree: head.tree, ..start })
    }

    fn commit_change(&self, commit: &Commit) -> Result<Change, GitError> {
        let parent = self.first_parent(commit)?;
        if let Some(parent) = &parent
            && commit.parents.len() > 1
        {
            // The merged commits are scanned too, so a shallow clone has to have them.
            self.merge_base(parent, commit)?;
        }
        let start = self.empty_change(ChangeKind::Commit, parent.as_ref());
        Ok(Change { head: Some(commit.id), new_tree: commit.tree, ..start })
    }

    /// Returns an empty change on top of `commit`.
    fn empty_change(&self, kind: ChangeKind, commit: Option<&Commit>) -> Change {
        let id = commit.map(|commit| commit.id);
        let tree = commit.map_or(self.empty_tree, |commit| commit.tree);
        Change {
            kind,
            base_ref: None,
            base: id,
            head: id,
            trusted: id,
            old_tree: tree,
            new_tree: tree,
            files: vec![],
            inner_work: vec![],
            commits: None,
        }
    }
}
