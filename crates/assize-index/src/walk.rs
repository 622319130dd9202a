//! Lists the files under some paths, ignoring the files that git ignores.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::IndexError;

/// A regular file that was named directly, or found in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// Relative to the base and `/`-separated.
    pub path: String,
    pub location: PathBuf,
    /// Whether the file was named directly, and not just found in a folder.
    pub named: bool,
}

/// Lists the files at and under `paths`, sorted bytewise and without duplicates.
/// A path is absolute, or relative to `base`.
///
/// For a folder, this lists what git lists there and in each nested repository. Symlinks inside folders are left out.
pub fn walk(base: &Path, paths: &[PathBuf]) -> Result<Vec<SourceFile>, IndexError> {
    let base = fs::canonicalize(base).map_err(|cause| IndexError::unreadable(base, cause))?;
    let mut files = Vec::new();
    for given in paths {
        let unreadable = |cause| IndexError::unreadable(given, cause);
        let location = base.join(given);
        let kind = fs::metadata(&location).map_err(unreadable)?;
        if kind.is_dir() {
            let folder = fs::canonicalize(&location).map_err(unreadable)?;
            list(&base, folder, &mut files)?;
        } else if kind.is_file() {
            // Only the folder is resolved, so that a symlink which was named directly keeps its name.
            let folder = fs::canonicalize(location.parent().unwrap_or(&base)).map_err(unreadable)?;
            files.push(source(&base, folder.join(location.file_name().unwrap_or_default()), true)?);
        } else {
            return Err(IndexError::unreadable(given, "it is neither a regular file nor a folder"));
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path).then(b.named.cmp(&a.named)));
    files.dedup_by(|later, first| later.path == first.path);
    Ok(files)
}

fn list(base: &Path, top: PathBuf, files: &mut Vec<SourceFile>) -> Result<(), IndexError> {
    let mut pending = vec![top];
    while let Some(folder) = pending.pop() {
        let listed = assize_git::listed_files(base, &folder).map_err(|cause| IndexError::unreadable(&folder, cause))?;
        let mut checked_folder = folder.clone();
        for location in listed {
            // Git also lists tracked files that were deleted, or whose folder has become a symlink.
            let Ok(kind) = fs::symlink_metadata(&location) else { continue };
            let parent = location.parent().unwrap_or(&folder);
            if parent != checked_folder && fs::canonicalize(parent).ok().as_deref() != Some(parent) {
                continue;
            }
            parent.clone_into(&mut checked_folder);
            if kind.is_file() {
                files.push(source(base, location, false)?);
            } else if kind.is_dir() && location != folder && location.join(".git").exists() {
                pending.push(location);
            }
        }
    }
    Ok(())
}

fn source(base: &Path, location: PathBuf, named: bool) -> Result<SourceFile, IndexError> {
    let shared = base.components().zip(location.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf = up.chain(location.components().skip(shared)).collect();
    match relative.to_str() {
        Some(path) => Ok(SourceFile { path: path.to_owned(), location, named }),
        None => Err(IndexError::unreadable(relative, "its name is not UTF-8. Rename it, or list it in .gitignore")),
    }
}
