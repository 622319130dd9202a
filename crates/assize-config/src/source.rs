//! Where configuration, and the files that it refers to, are read from.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use assize_core::yaml::MAX_FILE_BYTES;
use assize_git::{ChangedFile, Entry, GitError, Mode, ObjectId, Repository};
use assize_host::Refusal;
use assize_host::files::{link_target, normalize, read_file, real_path};

/// The largest file that configuration may refer to. Public Semgrep packs run to a few megabytes.
const MAX_REFERRED_BYTES: u64 = 16 * MAX_FILE_BYTES;
const MAX_LINK_HOPS: usize = 8;

/// A commit that the change cannot have touched, or a folder that the operator chose.
#[derive(Clone)]
pub enum Source {
    Commit(Commit),
    Folder(PathBuf),
    /// A folder whose files are named by their whole path, because it is not the project.
    Policy(PathBuf),
    Nothing,
}

/// A commit's files, perhaps with some replaced.
#[derive(Clone)]
pub struct Commit {
    repository: Arc<Repository>,
    /// None before a repository's first commit.
    pub(crate) id: Option<ObjectId>,
    replaced: Replacements,
    /// Every file and folder that was asked for, here or in a clone.
    visited: Arc<Mutex<BTreeSet<String>>>,
}

pub type Replacements = BTreeMap<String, Replacement>;

#[derive(Clone)]
pub enum Replacement {
    Entry(Entry),
    Text(Vec<u8>),
    Gone,
}

impl Replacement {
    /// What a change does to each path.
    pub fn by(files: &[ChangedFile]) -> Replacements {
        let moved = files.iter().filter_map(|file| Some((file.renamed_from.clone()?, Self::Gone)));
        let now = files.iter().map(|file| (file.path.clone(), file.new.clone().map_or(Self::Gone, Self::Entry)));
        moved.chain(now).collect()
    }
}

impl Source {
    /// The file at a `/`-separated path, or `None` if there is none.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, Refusal> {
        const ABSENT: [ErrorKind; 3] = [ErrorKind::NotFound, ErrorKind::NotADirectory, ErrorKind::IsADirectory];
        match self {
            Self::Nothing => Ok(None),
            Self::Commit(commit) => commit.read(path),
            Self::Folder(folder) | Self::Policy(folder) => match read_file(&folder.join(path), MAX_REFERRED_BYTES) {
                Err(Refusal::Unreadable { cause, .. }) if ABSENT.contains(&cause.kind()) => Ok(None),
                other => other.map(Some),
            },
        }
    }

    /// The file that `path` leads to through any links.
    pub(crate) fn target(&self, path: &str) -> Result<String, Refusal> {
        match self {
            Self::Nothing => Ok(path.to_owned()),
            Self::Commit(commit) => Ok(commit.follow(path)?.map_or_else(|| path.to_owned(), |(target, _)| target)),
            Self::Folder(folder) | Self::Policy(folder) => {
                let target = real_path(&folder.join(path))?;
                Ok(target.strip_prefix(real_path(folder)?).unwrap_or(&target).to_string_lossy().into_owned())
            }
        }
    }

    /// How messages name the file at `path`.
    pub fn label(&self, path: &str) -> String {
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

    /// The paths of the files below a folder.
    pub fn list(&self, under: &str) -> Result<BTreeSet<String>, Refusal> {
        match self {
            Self::Commit(commit) => commit.list(under),
            Self::Folder(folder) | Self::Policy(folder) if folder.join(under).is_dir() => list_on_disk(folder, under),
            _ => Ok(BTreeSet::new()),
        }
    }
}

fn list_on_disk(folder: &Path, under: &str) -> Result<BTreeSet<String>, Refusal> {
    let mut paths = BTreeSet::new();
    for entry in walkdir::WalkDir::new(folder.join(under)).follow_links(true) {
        let entry = entry.map_err(|error| Refusal::Unreadable { path: under.into(), cause: error.into() })?;
        let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        paths.extend(entry.file_type().is_file().then(|| relative.to_string_lossy().into_owned()));
    }
    Ok(paths)
}

impl Commit {
    pub fn new(repository: &Arc<Repository>, id: Option<ObjectId>) -> Self {
        Self { repository: Arc::clone(repository), id, replaced: Replacements::new(), visited: Arc::default() }
    }

    pub fn work_tree(&self) -> Option<&Path> {
        self.repository.work_tree()
    }

    /// The same commit with more files replaced.
    pub fn with(&self, more: impl IntoIterator<Item = (String, Replacement)>) -> Self {
        let mut changed = self.clone();
        changed.replaced.extend(more);
        changed
    }

    /// Whether `path`, or a folder above it, was asked for.
    pub fn has_visited(&self, path: &str) -> bool {
        let visited = self.visited();
        visited.contains(path) || path.match_indices('/').any(|(at, _)| visited.contains(&path[..at]))
    }

    fn visited(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.visited.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn list(&self, asked: &str) -> Result<BTreeSet<String>, Refusal> {
        self.visited().insert(asked.to_owned());
        let under = self.through_linked_folders(&format!("{asked}/"))?;
        let under = under.trim_end_matches('/');
        let paths = self.list_as_committed(under)?;
        Ok(paths.iter().map(|path| format!("{asked}{}", &path[under.len()..])).collect())
    }

    /// `asked` with each folder on the way that is a link replaced by its target.
    fn through_linked_folders(&self, asked: &str) -> Result<String, Refusal> {
        let mut path = asked.to_owned();
        for _ in 0..MAX_LINK_HOPS {
            let mut link = None;
            for (folder, rest) in path.match_indices('/').filter(|(at, _)| *at > 0).map(|(at, _)| path.split_at(at)) {
                let entry = self.entry(folder)?.filter(|entry| entry.mode == Mode::Symlink);
                link = link.or(entry.map(|entry| (folder, rest, entry)));
            }
            let Some((folder, rest, entry)) = link else { return Ok(path) };
            self.visited().insert(folder.to_owned());
            let target = self.repository.blob(entry.id, MAX_REFERRED_BYTES)?;
            let Some(target) = link_target(folder, &target) else { break };
            path = format!("{target}{rest}");
        }
        Err(Refusal::Usage(format!("{asked} leads to no folder inside the repository")))
    }

    fn entry(&self, path: &str) -> Result<Option<Entry>, GitError> {
        match (self.replaced.get(path), self.id) {
            (Some(Replacement::Entry(entry)), _) => Ok(Some(entry.clone())),
            (None, Some(id)) => self.repository.entry(id, path),
            _ => Ok(None),
        }
    }

    fn list_as_committed(&self, under: &str) -> Result<BTreeSet<String>, Refusal> {
        self.visited().insert(under.to_owned());
        let committed = self.id.map(|id| self.repository.files(id, under)).transpose()?.unwrap_or_default();
        let inside = format!("{under}/");
        let added = self.replaced.keys().filter(|path| under.is_empty() || path.starts_with(&inside)).cloned();
        let paths = committed.into_iter().map(|file| file.path).chain(added);
        Ok(paths.filter(|path| !matches!(self.replaced.get(path), Some(Replacement::Gone))).collect())
    }

    pub fn read(&self, asked: &str) -> Result<Option<Vec<u8>>, Refusal> {
        Ok(self.follow(asked)?.map(|(_, content)| content))
    }

    /// A file's real path and content. Follows symbolic links, as a checkout would, but only inside the commit.
    fn follow(&self, asked: &str) -> Result<Option<(String, Vec<u8>)>, Refusal> {
        let mut path = normalize(asked);
        for hop in 0..MAX_LINK_HOPS {
            let Some(current) = path else { break };
            let current = self.through_linked_folders(&current)?;
            self.visited().insert(current.clone());
            if let Some(Replacement::Text(content)) = self.replaced.get(&current) {
                return Ok(Some((current, content.clone())));
            }
            let entry = match self.entry(&current)? {
                Some(entry) if entry.mode != Mode::Submodule => entry,
                _ if hop == 0 => return Ok(None),
                _ => break,
            };
            let content = self.repository.blob(entry.id, MAX_REFERRED_BYTES).map_err(|error| match error {
                GitError::TooLarge { .. } => Refusal::Usage(format!("{asked}: {error}")),
                other => other.into(),
            })?;
            if entry.mode != Mode::Symlink {
                return Ok(Some((current, content)));
            }
            path = link_target(&current, &content);
        }
        Err(Refusal::Usage(format!("{asked} leads to no file inside the repository")))
    }
}
