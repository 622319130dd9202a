//! Lists the files in a folder on disk, as git sees them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use assize_system::Output;

use crate::command::{Git, error_message, fields};
use crate::{GitError, Repository, path, path_in_git};

/// Returns what `git ls-files --cached --others --exclude-standard` lists in `folder`, even if `folder` is ignored.
///
/// Both paths must be absolute and contain no symlink. A repository inside `folder` is one entry. Outside any
/// repository, `base` is treated as the root of one.
pub fn listed_files(base: &Path, folder: &Path) -> Result<Vec<PathBuf>, GitError> {
    let checkout = folder.ancestors().find(|ancestor| ancestor.join(".git").exists());
    let root = checkout.unwrap_or(if folder.starts_with(base) { base } else { folder });
    // In a hook, git's variables name one repository, but this folder may be in another.
    let own = checkout.map(|root| Repository::open(Git::of_checkout(root)));
    let repository = match own {
        Some(Ok(repository)) if repository.work_tree() == Some(root) => repository,
        // Git refuses to open another user's repository, but its ignore files can still be read.
        None | Some(Ok(_) | Err(GitError::NotARepository { .. })) => Repository::temporary_for(root, None)?,
        Some(Err(error)) => return Err(error),
    };

    let inside = folder.strip_prefix(root).unwrap_or(Path::new(""));
    let mut call = repository.git.call("ls-files", &["-z", "--cached", "--others"]);
    if root.join(".git/info/exclude").is_file() && !repository.index.starts_with(root) {
        call.command.arg("--exclude-from=.git/info/exclude");
    }
    call.command.arg("--exclude-standard");
    for ancestor in inside.ancestors().filter(|ancestor| !ancestor.as_os_str().is_empty()) {
        call.command.arg(format!("--exclude=!/{}/", as_pattern(&ancestor.to_string_lossy())));
    }
    call.command.arg("--").arg(Path::new(".").join(inside)).env("GIT_LITERAL_PATHSPECS", "1");
    let listed = call.env("GIT_INDEX_FILE", &repository.index).output(&[])?;
    if !is_complete(&listed) {
        return Err(GitError::failed("ls-files", error_message(&listed)));
    }
    Ok(fields(&listed.stdout, 0).map(|name| root.join(OsStr::from_bytes(name))).collect())
}

/// Escapes `path` so that, as an ignore pattern, it matches only itself.
fn as_pattern(path: &str) -> String {
    let mut pattern = String::new();
    for letter in path.chars() {
        if "\\*?[".contains(letter) {
            pattern.push('\\');
        }
        pattern.push(letter);
    }
    pattern
}

/// Calls [`Repository::tracked_and_untracked`] for the checkout at `root`.
/// If there is none, lists the folder's entries.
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

/// Whether `ls-files` listed everything. Git prints only a warning for a folder that it cannot read.
pub(crate) fn is_complete(listed: &Output) -> bool {
    let unreadable = [&b"could not open directory"[..], b"cannot lstat"];
    listed.status.success() && !unreadable.iter().any(|warning| memchr::memmem::find(&listed.stderr, warning).is_some())
}

impl Repository {
    /// Lists every path in the work tree, even ignored ones.
    /// A folder with no tracked file is one entry that ends in `/`.
    pub fn tracked_and_untracked(&self) -> Result<Vec<String>, GitError> {
        let listed = self.git.call("ls-files", &["-z", "--cached", "--others", "--directory"]).run(&[])?;
        Ok(fields(&listed, 0).map(path::escape).collect())
    }
}
