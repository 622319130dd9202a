//! Locates, locks, loads and saves the index of a family, which is a named set of a project's files.

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::IndexError;
use crate::store::Index;

const INDEX_FILE: &str = "index";
const LOCK_FILE: &str = "lock";

/// A named set of a project's files that are indexed and searched together.
#[derive(Clone, Debug)]
pub struct Family {
    pub(crate) root: PathBuf,
    pub(crate) name: String,
    /// The project's folder in the cache. It has one subfolder for each family.
    pub(crate) project_folder: PathBuf,
}

impl Family {
    /// Names a family of the project at `root`, stored under `cache`.
    /// The case of `name` is ignored. Nothing is created yet.
    pub fn new(cache: &Path, root: &Path, name: &str) -> Result<Self, IndexError> {
        let allowed = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(allowed) || name.chars().count() > 64 {
            return Err(IndexError::BadName(name.into()));
        }
        let root = fs::canonicalize(root).map_err(|cause| IndexError::unreadable(root, cause))?;
        let project = hex::encode(&Sha256::digest(root.as_os_str().as_bytes())[..16]);
        Ok(Self { root, name: name.to_lowercase(), project_folder: cache.join(project) })
    }

    fn folder(&self) -> PathBuf {
        self.project_folder.join(&self.name)
    }

    pub(crate) fn ensure_exists(&self) -> Result<(), IndexError> {
        match fs::metadata(self.folder().join(INDEX_FILE)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                Err(IndexError::UnknownFamily { name: self.name.clone(), known: self.family_names() })
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn load(&self) -> Result<Vec<u8>, IndexError> {
        self.ensure_exists()?;
        let file = self.folder().join(INDEX_FILE);
        fs::read(&file).map_err(|cause| IndexError::unreadable(file, cause))
    }

    /// Lists the project's families that have an index.
    fn family_names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.project_folder).into_iter().flatten().flatten();
        let built = entries.filter(|entry| entry.path().join(INDEX_FILE).is_file());
        let mut names: Vec<_> = built.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        names
    }

    /// Waits for any other refresh, and takes the lock.
    /// It is released when the returned file is dropped or the process ends.
    pub(crate) fn lock(&self) -> Result<File, IndexError> {
        let folder = self.folder();
        let locked = || {
            assize_system::create_private_folder(&folder)?;
            let lock = File::options().create(true).append(true).mode(0o600).open(folder.join(LOCK_FILE))?;
            lock.lock()?;
            for entry in fs::read_dir(&folder)?.flatten() {
                // Remove the temporary file of a refresh that was killed.
                if entry.file_name().as_bytes().starts_with(b".") {
                    let _ = fs::remove_file(entry.path());
                }
            }
            Ok(lock)
        };
        locked().map_err(|cause| IndexError::Unwritable { path: self.folder(), cause })
    }

    pub(crate) fn save(&self, index: &Index<'_>) -> Result<(), IndexError> {
        let written =
            index.encode().and_then(|bytes| assize_system::write_private(&self.folder().join(INDEX_FILE), &bytes));
        written.map_err(|cause| IndexError::Unwritable { path: self.folder(), cause })
    }

    pub(crate) fn unusable(&self, cause: &'static str) -> IndexError {
        IndexError::Unusable { name: self.name.clone(), cause }
    }
}
