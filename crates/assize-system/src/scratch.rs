//! Creates private temporary folders, and removes the ones that a killed process left behind.
//!
//! A process holds a file lock on each of its scratch folders. The operating system releases the lock however the
//! process ends, so a folder that can be locked has been abandoned.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::registry;

const PREFIX: &str = "assize-scratch-";
/// The subfolder that callers use.
/// It is created after the lock is taken, so a folder without it may still be being set up.
const WORK_FOLDER: &str = "work";

/// A private temporary folder, removed when dropped or on [`crate::shut_down`].
#[derive(Debug)]
pub struct Scratch {
    root: PathBuf,
    work_folder: PathBuf,
    _lock: File,
}

impl Scratch {
    /// Creates a scratch folder in the system's temporary folder. An error names that folder.
    pub fn new() -> io::Result<Self> {
        Self::under(&std::env::temp_dir()).map_err(in_temp_folder)
    }

    fn under(parent: &Path) -> io::Result<Self> {
        let mut registry = registry::lock_open()?;
        let private = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?;
        let lock = File::open(folder.path())?;
        // On a file system without locks, other processes cannot lock the folder either, so they will not remove it.
        let _ = lock.lock();
        let work_folder = folder.path().join(WORK_FOLDER);
        fs::create_dir(&work_folder)?;
        let root = folder.keep();
        registry.folders.push(root.clone());
        Ok(Self { root, work_folder, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.work_folder
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = remove_tree(&self.root);
        registry::lock().folders.retain(|folder| *folder != self.root);
    }
}

/// Removes a folder if it exists, even if a program has made some of its subfolders read-only.
pub fn remove_tree(folder: &Path) -> io::Result<()> {
    if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
        return Ok(());
    }
    let mut pending = vec![folder.to_owned()];
    while let Some(folder) = pending.pop() {
        fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                pending.push(entry.path());
            }
        }
    }
    fs::remove_dir_all(folder)
}

/// Whether a write failed because the disk or the user's quota is full.
pub fn is_out_of_space(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

/// Rewords the failure of a write to a [`Scratch`], so that it names the temporary folder and the way out.
pub fn in_temp_folder(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    let folder = folder.display();
    let message = if is_out_of_space(&error) {
        format!("the temporary folder {folder} is full; free some space there, or set TMPDIR to another folder")
    } else {
        format!("cannot write to the temporary folder {folder} (TMPDIR): {error}")
    };
    io::Error::new(error.kind(), message)
}

/// Creates a folder and its parents. Fails during shutdown, when it could recreate a [`Scratch`] that was just removed.
pub fn create_folders(path: impl AsRef<Path>) -> io::Result<()> {
    let _shutdown_guard = registry::lock_open()?;
    fs::create_dir_all(path)
}

/// Removes this user's scratch folders that a killed process left behind, because they may hold copies of secrets.
pub fn remove_abandoned() {
    remove_abandoned_under(&std::env::temp_dir());
}

fn remove_abandoned_under(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())) {
        let user = rustix::process::geteuid().as_raw();
        let is_ours = entry.metadata().is_ok_and(|metadata| metadata.is_dir() && metadata.uid() == user);
        if is_ours
            && entry.path().join(WORK_FOLDER).exists()
            && let Ok(lock) = File::open(entry.path())
            && lock.try_lock().is_ok()
        {
            let _ = remove_tree(&entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_abandoned_folders_are_removed() {
        let parent = tempfile::tempdir().unwrap();
        let living = Scratch::under(parent.path()).unwrap();
        let [abandoned, being_made, foreign] =
            ["assize-scratch-a/work", "assize-scratch-b", "assize-notes/work"].map(|name| parent.path().join(name));
        for folder in [&abandoned, &being_made, &foreign] {
            fs::create_dir_all(folder).unwrap();
        }
        remove_abandoned_under(parent.path());
        assert!(!abandoned.parent().unwrap().exists());
        assert!(living.path().exists() && being_made.exists() && foreign.exists());
    }
}
