//! Private temporary folders.
//!
//! Each is locked for as long as its program lives. The system drops the lock however the program ends, so a folder
//! that can be locked was abandoned.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::registry;

const PREFIX: &str = "assize-scratch-";
/// Made only once the lock is held, so a folder without it may still be in the making.
const INSIDE: &str = "work";

/// A private temporary folder, removed when dropped or on [`crate::shut_down`].
#[derive(Debug)]
pub struct Scratch {
    root: PathBuf,
    inside: PathBuf,
    _lock: File,
}

impl Scratch {
    /// Makes one in the system's temporary folder.
    pub fn new() -> io::Result<Self> {
        Self::under(&std::env::temp_dir())
    }

    fn under(parent: &Path) -> io::Result<Self> {
        let mut registry = registry::lock_open()?;
        let private = Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?;
        let lock = File::open(folder.path())?;
        // Where a file system has no locks, nobody else can take this one either, so the folder is left alone.
        let _ = lock.lock();
        let inside = folder.path().join(INSIDE);
        fs::create_dir(&inside)?;
        let root = folder.keep();
        registry.folders.push(root.clone());
        Ok(Self { root, inside, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.inside
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.root);
        registry::lock().folders.retain(|folder| *folder != self.root);
    }
}

/// Makes a folder and its parents, unless the program is stopping: that would bring a removed [`Scratch`] back.
pub fn create_folders(path: impl AsRef<Path>) -> io::Result<()> {
    let _no_shut_down_meanwhile = registry::lock_open()?;
    fs::create_dir_all(path)
}

/// Removes this user's scratch folders whose program was killed. They may hold copies of secrets.
pub fn remove_abandoned() {
    remove_abandoned_under(&std::env::temp_dir());
}

fn remove_abandoned_under(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())) {
        let user = rustix::process::geteuid().as_raw();
        let is_ours = entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == user);
        if is_ours
            && entry.path().join(INSIDE).exists()
            && let Ok(lock) = File::open(entry.path())
            && lock.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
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
