//! Listing the files under some paths, the same way for everyone.

use std::fs;
use std::path::{Component, Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::IndexError;

/// A regular file that was named, or found in a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceFile {
    /// Relative to the base and `/`-separated.
    pub path: String,
    pub location: PathBuf,
    /// Whether it was given itself rather than found in a folder.
    pub named: bool,
}

/// The files at and under `paths` (absolute, or relative to `base`), sorted bytewise, each once.
///
/// Folders honour `.gitignore` files, with their parents' up to the repository root or else `base`, but no personal
/// ignore list. Hidden files are listed. `.git` and symbolic links inside folders are not.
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
            // Only the folder is resolved: a named link keeps the name that it was given by.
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
    let mut rules = inherited_rules(base, &top)?;
    let mut pending = vec![(top, rules.len())];
    while let Some((folder, inherited)) = pending.pop() {
        let unreadable = |cause| IndexError::unreadable(folder.strip_prefix(base).unwrap_or(&folder), cause);
        rules.truncate(inherited);
        rules.extend(rules_of(&folder)?);
        for entry in fs::read_dir(&folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let location = entry.path();
            let kind = entry.file_type().map_err(unreadable)?;
            let nearest = rules.iter().rev().map(|rule| rule.matched(&location, kind.is_dir())).find(|m| !m.is_none());
            if entry.file_name() == ".git" || nearest.is_some_and(|verdict| verdict.is_ignore()) {
                continue;
            }
            if kind.is_dir() {
                pending.push((location, rules.len()));
            } else if kind.is_file() {
                files.push(source(base, location, false)?);
            }
        }
    }
    Ok(())
}

/// The rules of the folders above `folder`, outermost first.
fn inherited_rules(base: &Path, folder: &Path) -> Result<Vec<Gitignore>, IndexError> {
    let repository = folder.ancestors().position(|above| above.join(".git").exists());
    let depth = repository.or_else(|| folder.ancestors().position(|above| above == base)).unwrap_or(0);
    let above: Vec<_> = folder.ancestors().skip(1).take(depth).collect();
    above.into_iter().rev().filter_map(|above| rules_of(above).transpose()).collect()
}

fn rules_of(folder: &Path) -> Result<Option<Gitignore>, IndexError> {
    let file = folder.join(".gitignore");
    if !fs::symlink_metadata(&file).is_ok_and(|found| found.is_file()) {
        return Ok(None);
    }
    let bytes = fs::read(&file).map_err(|cause| IndexError::unreadable(&file, cause))?;
    let mut builder = GitignoreBuilder::new(folder);
    for line in assize_core::text::decode(&bytes).lines() {
        // As in git, a malformed pattern matches nothing.
        let _ = builder.add_line(None, line);
    }
    builder.build().map(Some).map_err(|cause| IndexError::unreadable(&file, cause))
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
