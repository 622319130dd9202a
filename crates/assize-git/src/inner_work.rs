//! Finds uncommitted work inside submodules and nested repositories, which a tree of the outer one cannot hold.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use assize_system::own_files::OwnFiles;
use assize_system::parallel;

use crate::command::{Git, fields};
use crate::{GitError, Mode, ObjectId, Repository, listed_files, path_on_disk};

/// A repository inside the work tree.
pub(crate) struct InnerRepository {
    pub path: String,
    /// Whether the index has it, as it has a submodule.
    pub is_tracked: bool,
}

impl Repository {
    /// Returns each of `inner` that has work in it, with an id that changes when that work does.
    /// `tree` is the outer work tree.
    pub(crate) fn find_inner_work(
        &self,
        tree: ObjectId,
        inner: &[InnerRepository],
    ) -> Result<Vec<(String, ObjectId)>, GitError> {
        let ids = parallel::map(inner, parallel::cores(), |repository| self.id_of_work(tree, repository));
        let mut found = Vec::new();
        for (repository, id) in inner.iter().zip(ids) {
            found.extend(id?.map(|id| (repository.path.clone(), id)));
        }
        Ok(found)
    }

    fn id_of_work(&self, tree: ObjectId, inner: &InnerRepository) -> Result<Option<ObjectId>, GitError> {
        let Some(checked_out) = self.pointer(tree, &inner.path)? else { return Ok(None) };
        let folder = self.git.dir.join(path_on_disk(&inner.path));
        if !inner.is_tracked {
            if self.has_linked_work_tree_at(&folder) {
                return Ok(None);
            }
            // All of it is new. It is not asked for its status, because that runs the filters in its settings.
            return Ok(digest(checked_out, &listed_files(&folder, &folder).unwrap_or_default()));
        }
        if !folder.join(".git").exists() {
            // The submodule is not checked out, so git sees none of the files that someone put in its folder.
            let files: Vec<PathBuf> =
                folder.read_dir().into_iter().flatten().flatten().map(|file| file.path()).collect();
            return Ok(if files.is_empty() { None } else { digest(checked_out, &files) });
        }

        let git = Git { deadline: self.git.deadline, ..Git::of_checkout(&folder) };
        let options = ["--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"];
        let status = git.call("status", &options).outside_any_hook().output(&[])?;
        // A record is two letters, a space and the path.
        let names = fields(&status.stdout, 0).filter_map(|record| record.get(3..));
        let mut edited: Vec<PathBuf> = names.map(|name| folder.join(OsStr::from_bytes(name))).collect();
        if !edited.is_empty() {
            let own_files = OwnFiles::load();
            edited.retain(|file| !own_files.contains(file));
        }
        if !edited.is_empty() || !status.status.success() {
            return Ok(digest(checked_out, &edited));
        }

        let committed = match self.head()? {
            Some(head) => self.pointer(head.tree, &inner.path)?,
            None => None,
        };
        Ok(has_new_commits(&git, checked_out, committed)?.then_some(checked_out))
    }

    /// Returns the commit that `tree` has for the submodule at `path`.
    fn pointer(&self, tree: ObjectId, path: &str) -> Result<Option<ObjectId>, GitError> {
        Ok(self.entry(tree, path)?.filter(|entry| entry.mode == Mode::Submodule).map(|entry| entry.id))
    }

    /// Whether `folder` is another work tree of this repository. That holds another branch's work.
    fn has_linked_work_tree_at(&self, folder: &Path) -> bool {
        let link = std::fs::read_to_string(folder.join(".git")).unwrap_or_default();
        let Some(git_dir) = link.trim_end().strip_prefix("gitdir: ") else { return false };
        let work_trees = self.shallow_file.with_file_name("worktrees");
        folder.join(git_dir).canonicalize().is_ok_and(|git_dir| git_dir.starts_with(work_trees))
    }
}

/// Whether a submodule has moved from the `committed` pointer to a commit that was not fetched from anywhere.
fn has_new_commits(git: &Git, checked_out: ObjectId, committed: Option<ObjectId>) -> Result<bool, GitError> {
    if committed == Some(checked_out) {
        return Ok(false);
    }
    let checked_out = checked_out.to_string();
    let committed = committed.map(|id| id.to_string());
    let mut arguments = vec!["--count", "--ignore-missing", &checked_out, "--not", "--remotes", "--tags"];
    arguments.extend(committed.as_deref());
    Ok(git.call("rev-list", &arguments).outside_any_hook().output(&[])?.stdout != b"0\n")
}

/// Makes an id from `commit` and from the name, size and time of each of `files`.
fn digest(commit: ObjectId, files: &[PathBuf]) -> Option<ObjectId> {
    let mut state = commit.to_string();
    let digits = state.len();
    for file in files {
        let written = file.symlink_metadata().ok().map(|data| (data.len(), data.mtime(), data.mtime_nsec()));
        state.push_str(&format!("\0{} {written:?}", file.display()));
    }
    ObjectId::from_hex(&assize_core::sha256_hex(state)[..digits])
}
