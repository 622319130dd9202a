//! Writes a tree to disk as plain files, for programs that cannot read from git.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::Path;

use crate::command::Git;
use crate::{GitError, Mode, ObjectId, Repository, TreeFile, path_on_disk};

const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_LINK_BYTES: u64 = 4096;

impl Repository {
    /// Writes the raw blobs of a tree into the folder `into`.
    /// If `only` is given, just those files and folders are written.
    ///
    /// Symlinks, submodules and absent paths are left out. No file is overwritten, so two names that the file system
    /// treats as equal are an error.
    pub fn export(&self, tree: ObjectId, only: Option<&[&str]>, into: &Path) -> Result<(), GitError> {
        let mut files = match only {
            Some(paths) => self.select(tree, paths)?,
            None => self.files(tree, "")?,
        };
        files.retain(|file| matches!(file.entry.mode, Mode::File | Mode::Executable));
        for file in &files {
            check_safe(&file.path)?;
        }
        files.sort_by(|left, right| left.path.cmp(&right.path));
        files.dedup();
        assize_system::create_folders(into).map_err(GitError::file(into))?;

        let ids: Vec<_> = files.iter().map(|file| file.entry.id).collect();
        let mut outcome = Ok(());
        self.for_each_blob(&ids, MAX_FILE_BYTES, |position, blob| {
            if outcome.is_ok() {
                let file = &files[position];
                let target = into.join(path_on_disk(&file.path));
                let written = blob.map_err(io::Error::other).and_then(|blob| write(&target, file.entry.mode, &blob));
                outcome = written.map_err(GitError::file(target));
            }
        })?;
        outcome
    }

    /// Writes a whole tree so that its code can run: with its symlinks, and with each submodule that is cloned.
    ///
    /// A link may lead anywhere, so only a confined program may read the result.
    pub fn check_out(&self, tree: ObjectId, into: &Path) -> Result<(), GitError> {
        self.export(tree, None, into)?;
        let mut links = Vec::new();
        for TreeFile { path, entry } in self.files(tree, "")? {
            check_safe(&path)?;
            let target = into.join(path_on_disk(&path));
            match entry.mode {
                Mode::File | Mode::Executable => {}
                Mode::Symlink => {
                    assize_system::create_folders(target.parent().unwrap_or(into)).map_err(GitError::file(&target))?;
                    links.push((self.blob(entry.id, MAX_LINK_BYTES)?, target));
                }
                Mode::Submodule => match self.submodule(&path, entry.id) {
                    Some(submodule) => submodule.check_out(entry.id, &target)?,
                    None => assize_system::create_folders(&target).map_err(GitError::file(&target))?,
                },
            }
        }
        // Links come last, so that nothing is written through one.
        for (destination, link) in links {
            symlink(OsStr::from_bytes(&destination), &link).map_err(GitError::file(link))?;
        }
        Ok(())
    }

    /// Opens the submodule at `path`, if it is cloned in the work tree and has `commit`.
    fn submodule(&self, path: &str, commit: ObjectId) -> Option<Self> {
        let folder = self.work_tree()?.join(path_on_disk(path));
        if !folder.join(".git").exists() {
            return None;
        }
        let submodule = Self::open(Git { deadline: self.git.deadline, ..Git::of_checkout(&folder) }).ok()?;
        submodule.metadata(&commit.to_string()).ok()??;
        Some(submodule)
    }

    fn select(&self, tree: ObjectId, paths: &[&str]) -> Result<Vec<TreeFile>, GitError> {
        let mut files = Vec::new();
        for &path in BTreeSet::from_iter(paths) {
            check_safe(path)?;
            match self.entry(tree, path)? {
                Some(entry) => files.push(TreeFile { path: path.to_owned(), entry }),
                None => files.extend(self.files(tree, path)?),
            }
        }
        Ok(files)
    }
}

/// Refuses a path that could leave the target folder or write into `.git`.
fn check_safe(path: &str) -> Result<(), GitError> {
    let is_unsafe = |name: &str| matches!(name, "" | "." | "..") || name.eq_ignore_ascii_case(".git");
    if path.split('/').any(is_unsafe) { Err(GitError::UnsafePath(path.to_owned())) } else { Ok(()) }
}

fn write(target: &Path, mode: Mode, content: &[u8]) -> io::Result<()> {
    let permissions = if mode == Mode::Executable { 0o755 } else { 0o644 };
    let create = || OpenOptions::new().write(true).create_new(true).mode(permissions).open(target);
    let mut file = match (create(), target.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            assize_system::create_folders(folder)?;
            create()?
        }
        (file, _) => file?,
    };
    file.write_all(content)
}
