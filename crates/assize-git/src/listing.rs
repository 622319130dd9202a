//! The files in a folder on disk, as git lists them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use assize_system::Output;

use crate::command::{Git, complaint, fields};
use crate::{GitError, Repository, path, path_in_git};

/// What `git ls-files --cached --others --exclude-standard` lists in `folder`, even if that folder itself is ignored.
///
/// Both paths are absolute and hold no link. A repository inside `folder` is one entry. Outside any repository, `base`
/// counts as the root of one.
pub fn listed_files(base: &Path, folder: &Path) -> Result<Vec<PathBuf>, GitError> {
    let checkout = folder.ancestors().find(|above| above.join(".git").exists());
    let root = checkout.unwrap_or(if folder.starts_with(base) { base } else { folder });
    // A hook's variables name one repository, and this folder may be in another.
    let own = checkout.map(|root| Repository::open(Git::of_checkout(root)));
    let repository = match own {
        Some(Ok(repository)) if repository.work_tree() == Some(root) => repository,
        // Git does not open another user's repository. Its lists of ignored files can still be read.
        None | Some(Ok(_) | Err(GitError::NotARepository { .. })) => Repository::around(root, None)?,
        Some(Err(error)) => return Err(error),
    };

    let inside = folder.strip_prefix(root).unwrap_or(Path::new(""));
    let mut call = repository.git.call("ls-files", &["-z", "--cached", "--others"]);
    if root.join(".git/info/exclude").is_file() && !repository.index.starts_with(root) {
        call.command.arg("--exclude-from=.git/info/exclude");
    }
    call.command.arg("--exclude-standard");
    for above in inside.ancestors().filter(|above| !above.as_os_str().is_empty()) {
        call.command.arg(format!("--exclude=!/{}/", as_pattern(&above.to_string_lossy())));
    }
    call.command.arg("--").arg(Path::new(".").join(inside)).env("GIT_LITERAL_PATHSPECS", "1");
    let listed = call.env("GIT_INDEX_FILE", &repository.index).output(&[])?;
    if !is_complete(&listed) {
        return Err(GitError::failed("ls-files", complaint(&listed)));
    }
    Ok(fields(&listed.stdout, 0).map(|name| root.join(OsStr::from_bytes(name))).collect())
}

/// The pattern that matches `path` and nothing else.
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
}
