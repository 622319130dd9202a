//! The places that the configuration, and the files that it refers to, are read from.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use assize_host::Refusal;
use assize_host::files::{read_file, real_path};

use crate::commit::{Commit, MAX_REFERENCED_BYTES};

/// A trusted place to read files from.
#[derive(Clone)]
pub(crate) enum FileSource {
    /// A commit that the change under review cannot have edited.
    Commit(Commit),
    /// The project's folder on disk.
    Folder(PathBuf),
    /// The folder of a central policy. It is not the project, so messages name its files by their full path.
    Policy(PathBuf),
    /// A source with no files, such as the work tree of a bare repository.
    Empty,
}

impl FileSource {
    /// Returns the content of the file at a `/`-separated path, or `None` if there is no such file.
    pub(crate) fn read(&self, path: &str) -> Result<Option<Vec<u8>>, Refusal> {
        const ABSENT: [ErrorKind; 3] = [ErrorKind::NotFound, ErrorKind::NotADirectory, ErrorKind::IsADirectory];
        match self {
            Self::Empty => Ok(None),
            Self::Commit(commit) => commit.read(path),
            Self::Folder(root) | Self::Policy(root) => match read_file(&root.join(path), MAX_REFERENCED_BYTES) {
                Err(Refusal::Unreadable { cause, .. }) if ABSENT.contains(&cause.kind()) => Ok(None),
                other => other.map(Some),
            },
        }
    }

    /// Returns the path that `path` leads to when symbolic links are followed.
    pub(crate) fn resolve_links(&self, path: &str) -> Result<String, Refusal> {
        match self {
            Self::Empty => Ok(path.to_owned()),
            Self::Commit(commit) => Ok(commit.resolve(path)?.map_or_else(|| path.to_owned(), |file| file.path)),
            Self::Folder(root) | Self::Policy(root) => {
                let target = real_path(&root.join(path))?;
                Ok(target.strip_prefix(real_path(root)?).unwrap_or(&target).to_string_lossy().into_owned())
            }
        }
    }

    /// Returns the name that messages use for the file at `path`.
    pub(crate) fn display_name(&self, path: &str) -> String {
        match self {
            Self::Policy(root) => root.join(path).display().to_string(),
            _ => path.to_owned(),
        }
    }

    /// Returns the path and the content of each YAML file below `folder`.
    pub(crate) fn read_yaml_below(&self, folder: &str) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
        let mut files = Vec::new();
        for path in self.list(folder)? {
            if is_yaml(&path)
                && let Some(content) = self.read(&path)?
            {
                files.push((path, content));
            }
        }
        Ok(files)
    }

    /// Returns the paths of the files below `folder`.
    pub(crate) fn list(&self, folder: &str) -> Result<BTreeSet<String>, Refusal> {
        match self {
            Self::Commit(commit) => commit.list(folder),
            Self::Folder(root) | Self::Policy(root) if root.join(folder).is_dir() => list_on_disk(root, folder),
            _ => Ok(BTreeSet::new()),
        }
    }
}

fn is_yaml(path: &str) -> bool {
    let path = path.to_lowercase();
    path.ends_with(".yml") || path.ends_with(".yaml")
}

fn list_on_disk(root: &Path, folder: &str) -> Result<BTreeSet<String>, Refusal> {
    let mut paths = BTreeSet::new();
    for entry in walkdir::WalkDir::new(root.join(folder)).follow_links(true) {
        let entry = entry.map_err(|error| Refusal::Unreadable { path: folder.into(), cause: error.into() })?;
        if entry.file_type().is_file() {
            let relative = entry.path().strip_prefix(root).unwrap_or(entry.path());
            paths.insert(relative.to_string_lossy().into_owned());
        }
    }
    Ok(paths)
}
