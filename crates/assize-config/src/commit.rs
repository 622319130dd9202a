//! Reads files from a commit as a checkout of it would show them, optionally with some files replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use assize_core::yaml::MAX_FILE_BYTES;
use assize_git::{ChangedFile, Entry, GitError, Mode, ObjectId, Repository};
use assize_host::Refusal;
use assize_host::files::{link_target, normalize};

/// The size limit for a file that the configuration refers to. Public Semgrep packs can be a few megabytes.
pub(crate) const MAX_REFERENCED_BYTES: u64 = 16 * MAX_FILE_BYTES;
const MAX_LINK_HOPS: usize = 8;

/// The files of a commit, some of which may be replaced.
#[derive(Clone)]
pub struct Commit {
    repository: Arc<Repository>,
    /// `None` in a repository that has no commit yet.
    pub(crate) id: Option<ObjectId>,
    replacements: Replacements,
    /// The path of every file and folder that was looked up. Clones of this value share the set.
    visited: Arc<Mutex<BTreeSet<String>>>,
}

/// The files to use instead of the committed ones, by path.
pub type Replacements = BTreeMap<String, Replacement>;

/// What takes the place of a committed file.
#[derive(Clone)]
pub enum Replacement {
    /// Another git object.
    Entry(Entry),
    /// Content that is not stored in git.
    Text(Vec<u8>),
    /// Nothing: the file is treated as deleted.
    Gone,
}

impl Replacement {
    /// Returns the replacements that apply a change to its base.
    pub fn by(files: &[ChangedFile]) -> Replacements {
        let old_names = files.iter().filter_map(|file| Some((file.renamed_from.clone()?, Self::Gone)));
        let new_names = files.iter().map(|file| (file.path.clone(), file.new.clone().map_or(Self::Gone, Self::Entry)));
        old_names.chain(new_names).collect()
    }
}

/// A file that was found by following any symbolic links.
pub(crate) struct ResolvedFile {
    /// The path at which the content is really stored.
    pub(crate) path: String,
    content: Vec<u8>,
}

impl Commit {
    pub fn new(repository: &Arc<Repository>, id: Option<ObjectId>) -> Self {
        Self { repository: Arc::clone(repository), id, replacements: Replacements::new(), visited: Arc::default() }
    }

    /// Returns the root of the repository's work tree, or `None` for a bare repository.
    pub fn work_tree(&self) -> Option<&Path> {
        self.repository.work_tree()
    }

    /// Returns a copy of this commit with more files replaced.
    pub fn with(&self, replacements: impl IntoIterator<Item = (String, Replacement)>) -> Self {
        let mut copy = self.clone();
        copy.replacements.extend(replacements);
        copy
    }

    /// Whether `path`, or a folder that contains it, has been looked up.
    pub fn has_visited(&self, path: &str) -> bool {
        let visited = self.visited();
        visited.contains(path) || path.match_indices('/').any(|(slash, _)| visited.contains(&path[..slash]))
    }

    fn visited(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.visited.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the content of the file at `path`, or `None` if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, Refusal> {
        Ok(self.resolve(path)?.map(|file| file.content))
    }

    /// Finds the file at `requested`. Symbolic links are followed as in a checkout, but only inside the commit.
    pub(crate) fn resolve(&self, requested: &str) -> Result<Option<ResolvedFile>, Refusal> {
        let mut next_path = normalize(requested);
        for hop in 0..MAX_LINK_HOPS {
            let Some(path) = next_path else { break };
            let path = self.resolve_folder_links(&path)?;
            self.visited().insert(path.clone());
            if let Some(Replacement::Text(content)) = self.replacements.get(&path) {
                return Ok(Some(ResolvedFile { path, content: content.clone() }));
            }
            let Some(entry) = self.entry(&path)?.filter(|entry| entry.mode != Mode::Submodule) else {
                // A missing file is normal, but a link to a missing file is an error.
                if hop == 0 {
                    return Ok(None);
                }
                break;
            };
            let content = self.repository.blob(entry.id, MAX_REFERENCED_BYTES).map_err(|error| match error {
                GitError::TooLarge { .. } => Refusal::Usage(format!("{requested}: {error}")),
                other => other.into(),
            })?;
            if entry.mode != Mode::Symlink {
                return Ok(Some(ResolvedFile { path, content }));
            }
            next_path = link_target(&path, &content);
        }
        Err(Refusal::Usage(format!("{requested} leads to no file inside the repository")))
    }

    /// Returns the paths of the files below `folder`. They start with `folder` even if it is a symbolic link.
    pub(crate) fn list(&self, folder: &str) -> Result<BTreeSet<String>, Refusal> {
        self.visited().insert(folder.to_owned());
        let real_folder = self.resolve_folder_links(&format!("{folder}/"))?;
        let real_folder = real_folder.trim_end_matches('/');
        let real_paths = self.list_real_folder(real_folder)?;
        Ok(real_paths.iter().map(|path| format!("{folder}{}", &path[real_folder.len()..])).collect())
    }

    fn list_real_folder(&self, folder: &str) -> Result<BTreeSet<String>, Refusal> {
        self.visited().insert(folder.to_owned());
        let committed = match self.id {
            Some(id) => self.repository.files(id, folder)?,
            None => Vec::new(),
        };
        let prefix = format!("{folder}/");
        let replaced = self.replacements.keys().filter(|path| folder.is_empty() || path.starts_with(&prefix)).cloned();
        let paths = committed.into_iter().map(|file| file.path).chain(replaced);
        Ok(paths.filter(|path| !matches!(self.replacements.get(path), Some(Replacement::Gone))).collect())
    }

    /// Replaces each folder in `requested` that is a symbolic link with the link's target.
    fn resolve_folder_links(&self, requested: &str) -> Result<String, Refusal> {
        let mut path = requested.to_owned();
        for _ in 0..MAX_LINK_HOPS {
            let Some((link, entry)) = self.first_folder_link(&path)? else { return Ok(path) };
            self.visited().insert(link.to_owned());
            let content = self.repository.blob(entry.id, MAX_REFERENCED_BYTES)?;
            let Some(target) = link_target(link, &content) else { break };
            path = format!("{target}{}", &path[link.len()..]);
        }
        Err(Refusal::Usage(format!("{requested} leads to no folder inside the repository")))
    }

    /// Returns the outermost folder in `path` that is a symbolic link, with its entry.
    fn first_folder_link<'p>(&self, path: &'p str) -> Result<Option<(&'p str, Entry)>, GitError> {
        let folders = path.match_indices('/').map(|(slash, _)| &path[..slash]).filter(|folder| !folder.is_empty());
        let mut first = None;
        for folder in folders {
            if let Some(entry) = self.entry(folder)?
                && entry.mode == Mode::Symlink
            {
                first.get_or_insert((folder, entry));
            }
        }
        Ok(first)
    }

    fn entry(&self, path: &str) -> Result<Option<Entry>, GitError> {
        match (self.replacements.get(path), self.id) {
            (Some(Replacement::Entry(entry)), _) => Ok(Some(entry.clone())),
            (None, Some(id)) => self.repository.entry(id, path),
            _ => Ok(None),
        }
    }
}
