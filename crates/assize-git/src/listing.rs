//! The files in a folder on disk, as git lists them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use assize_process::Output;

use crate::command::{complaint, fields};
use crate::{GitError, Repository, path, path_in_git};

/// What `git ls-files --cached --others --exclude-standard` lists in `folder`, which is absolute and holds no link.
///
/// A repository inside it is one entry. A folder that is in no repository, or that is itself ignored, is listed as if it
/// were the root of a new one.
pub fn listed_files(folder: &Path, deadline: Option<Instant>) -> Result<Vec<PathBuf>, GitError> {
    match Repository::discover(folder, deadline) {
        Ok(repository) => {
            if let Some(inside) = repository.work_tree().and_then(|root| folder.strip_prefix(root).ok()) {
                let files = repository.listed_under(inside)?;
                if !files.is_empty() || !repository.is_ignored(inside)? {
                    return Ok(files);
                }
            }
        }
        // For any other cause, such as another owner, the repository's lists of ignored files would be missed.
        Err(GitError::NotARepository { cause, .. }) if cause.contains("not a git repository") => {}
        Err(error) => return Err(error),
    }
    Repository::around(folder, deadline)?.listed_under(Path::new(""))
}

/// As [`Repository::tracked_and_untracked`], from the folder `root`. Outside a repository, all is untracked.
pub fn tracked_and_untracked(root: &Path, deadline: Option<Instant>) -> Result<Vec<String>, GitError> {
    match Repository::discover(root, deadline) {
        Ok(repository) if repository.work_tree().is_some_and(|top| top == root) => repository.tracked_and_untracked(),
        Ok(_) | Err(GitError::NotARepository { .. } | GitError::Unavailable(_)) => {
            let entries = std::fs::read_dir(root).map_err(GitError::file(root))?.flatten();
            let name = |entry: std::fs::DirEntry| {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                path_in_git(Path::new(&entry.file_name())) + if is_folder { "/" } else { "" }
            };
            Ok(entries.map(name).collect())
        }
        Err(error) => Err(error),
    }
}

/// Whether `ls-files` listed everything. Git only warns about a folder that it cannot look into.
pub(crate) fn is_complete(listed: &Output) -> bool {
    let unreadable = [&b"could not open directory"[..], b"cannot lstat"];
    listed.status.success() && !unreadable.iter().any(|sign| memchr::memmem::find(&listed.stderr, sign).is_some())
}

impl Repository {
    /// Every path of the work tree, ignored ones too. A folder with no tracked file is one entry, ending in a slash.
    pub fn tracked_and_untracked(&self) -> Result<Vec<String>, GitError> {
        let listed = self.git.call("ls-files", &["-z", "--cached", "--others", "--directory"]).run(&[])?;
        Ok(fields(&listed, 0).map(path::escape).collect())
    }

    fn listed_under(&self, inside: &Path) -> Result<Vec<PathBuf>, GitError> {
        let root = self.work_tree().ok_or(GitError::NoWorkTree)?;
        let mut call = self.git.call("ls-files", &["-z", "--cached", "--others", "--exclude-standard", "--"]);
        call.command.arg(Path::new(".").join(inside)).env("GIT_LITERAL_PATHSPECS", "1");
        let listed = call.output(&[])?;
        if !is_complete(&listed) {
            return Err(GitError::failed("ls-files", complaint(&listed)));
        }
        Ok(fields(&listed.stdout, 0).map(|name| root.join(OsStr::from_bytes(name))).collect())
    }

    fn is_ignored(&self, inside: &Path) -> Result<bool, GitError> {
        if inside.as_os_str().is_empty() {
            return Ok(false);
        }
        let mut call = self.git.call("check-ignore", &["--quiet", "--"]);
        call.command.arg(Path::new(".").join(inside));
        Ok(call.output(&[])?.status.success())
    }
}
