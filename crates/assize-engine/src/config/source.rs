//! Where configuration, and the files that it refers to, are read from.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use assize_core::yaml::MAX_FILE_BYTES;
use assize_git::{GitError, Mode, ObjectId, Repository};

use crate::Refusal;

/// The largest file that configuration may refer to. Public Semgrep packs run to a few megabytes.
const MAX_REFERRED_BYTES: u64 = 16 * MAX_FILE_BYTES;
const MAX_LINK_HOPS: usize = 8;

/// A commit that the change cannot have touched, or a folder that the operator chose.
#[derive(Clone)]
pub(crate) enum Source<'r> {
    Commit(&'r Repository, ObjectId),
    Folder(PathBuf),
    /// A folder whose files are named by their whole path, because it is not the project.
    Policy(PathBuf),
    /// Before a repository's first commit there is nothing to trust.
    Nothing,
}

impl Source<'_> {
    /// The file at a `/`-separated path, or `None` if there is none.
    pub(crate) fn read(&self, path: &str) -> Result<Option<Vec<u8>>, Refusal> {
        match self {
            Self::Nothing => Ok(None),
            Self::Folder(folder) | Self::Policy(folder) => match read_file(&folder.join(path), MAX_REFERRED_BYTES) {
                Err(Refusal::Unreadable { cause, .. })
                    if matches!(
                        cause.kind(),
                        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory
                    ) =>
                {
                    Ok(None)
                }
                other => other.map(Some),
            },
            Self::Commit(repository, commit) => read_committed(repository, *commit, path),
        }
    }

    /// How messages name the file at `path`.
    pub(crate) fn label(&self, path: &str) -> String {
        match self {
            Self::Policy(folder) => folder.join(path).display().to_string(),
            _ => path.to_owned(),
        }
    }

    /// The path and content of each YAML file below a folder.
    pub(crate) fn read_yaml_below(&self, under: &str) -> Result<Vec<(String, Vec<u8>)>, Refusal> {
        let is_yaml = |path: &String| [".yml", ".yaml"].iter().any(|ending| path.to_lowercase().ends_with(ending));
        let mut files = Vec::new();
        for path in self.list(under)?.into_iter().filter(is_yaml) {
            files.extend(self.read(&path)?.map(|content| (path, content)));
        }
        Ok(files)
    }

    /// The paths of the files below a folder, sorted.
    pub(crate) fn list(&self, under: &str) -> Result<Vec<String>, Refusal> {
        let mut paths = Vec::new();
        match self {
            Self::Nothing => {}
            Self::Commit(repository, commit) => {
                paths.extend(repository.files(*commit, under)?.into_iter().map(|f| f.path))
            }
            Self::Folder(folder) | Self::Policy(folder) if folder.join(under).is_dir() => {
                for entry in walkdir::WalkDir::new(folder.join(under)).follow_links(true) {
                    let entry =
                        entry.map_err(|error| Refusal::Unreadable { path: under.into(), cause: error.into() })?;
                    let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
                    paths.extend(entry.file_type().is_file().then(|| relative.to_string_lossy().into_owned()));
                }
            }
            Self::Folder(_) | Self::Policy(_) => {}
        }
        paths.sort();
        Ok(paths)
    }
}

/// Follows symbolic links, as a checkout would, but only inside the commit.
fn read_committed(repository: &Repository, commit: ObjectId, asked: &str) -> Result<Option<Vec<u8>>, Refusal> {
    let mut path = Some(asked.to_owned());
    for hop in 0..MAX_LINK_HOPS {
        let Some(current) = path.as_deref().and_then(normalize) else { break };
        let entry = match repository.entry(commit, &current)? {
            Some(entry) if entry.mode != Mode::Submodule => entry,
            _ if hop == 0 => return Ok(None),
            _ => break,
        };
        let content = repository.blob(entry.id, MAX_REFERRED_BYTES).map_err(|error| match error {
            GitError::TooLarge { .. } => Refusal::Usage(format!("{asked}: {error}")),
            other => other.into(),
        })?;
        if entry.mode != Mode::Symlink {
            return Ok(Some(content));
        }
        let target = assize_core::text::decode(&content);
        path = (!target.starts_with('/')).then(|| format!("{current}/../{target}"));
    }
    Err(Refusal::Usage(format!("{asked} leads to no file inside the repository")))
}

/// A relative path without `.` and `..`, or `None` if it is absolute or climbs out.
pub(crate) fn normalize(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    (!path.starts_with('/')).then(|| parts.join("/"))
}

/// Reads a file that the operator named, refusing one above `most` bytes without loading it.
pub fn read_file(path: &Path, most: u64) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
    match read.map_err(|cause| Refusal::Unreadable { path: path.display().to_string(), cause })? {
        size if size as u64 > most => {
            Err(Refusal::Usage(format!("{} is larger than the limit of {most} bytes", path.display())))
        }
        _ => Ok(bytes),
    }
}

/// The absolute form of a path that exists, with its links resolved.
pub(crate) fn real_path(path: &Path) -> Result<PathBuf, Refusal> {
    path.canonicalize().map_err(|cause| Refusal::Unreadable { path: path.display().to_string(), cause })
}
