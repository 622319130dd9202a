//! Telling the records and reports that Assize wrote from the user's work, so that one review does not read the last.
//!
//! A file counts only while it has exactly the bytes that were written. Its name or its look could be imitated.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use sha2::{Digest, Sha256};

use crate::files::{create_private_folder, write_private};

/// The oldest beyond this many are forgotten.
const MAX_KEPT: usize = 2000;

/// Holds an empty file for each, named by its id.
static FOLDER: OnceLock<PathBuf> = OnceLock::new();
/// Those of this process, which count even if the folder cannot be written.
static WRITTEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// Names the folder in which later runs find what this one wrote. Only the first call counts.
pub fn keep_in(folder: PathBuf) {
    FOLDER.get_or_init(|| folder);
}

/// Notes that a file with this content is Assize's own.
pub fn note(content: &[u8]) {
    let id = id_of(content);
    if let Some(folder) = FOLDER.get() {
        // Without the note, the file is only reviewed like any other.
        let _ = create_private_folder(folder)
            .and_then(|()| write_private(&folder.join(&id), b""))
            .and_then(|()| prune(folder));
    }
    WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).insert(id);
}

/// It starts with the size, so that other files need not be read.
fn id_of(content: &[u8]) -> String {
    format!("{}-{}", content.len(), hex::encode(Sha256::digest(content)))
}

fn prune(folder: &Path) -> io::Result<()> {
    let mut notes: Vec<_> = fs::read_dir(folder)?.flatten().collect();
    if notes.len() > MAX_KEPT {
        notes.sort_by_cached_key(|note| note.metadata().and_then(|found| found.modified()).ok());
        for note in &notes[..notes.len() - MAX_KEPT / 2] {
            fs::remove_file(note.path())?;
        }
    }
    Ok(())
}

/// The files that are Assize's own at one moment.
pub struct OwnFiles {
    ids: BTreeSet<String>,
    /// Where stdout and stderr go, as after `> review.json`.
    streams: Vec<Metadata>,
}

impl OwnFiles {
    pub fn load() -> Self {
        let mut ids = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let notes = FOLDER.get().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
        ids.extend(notes.filter_map(|note| note.file_name().into_string().ok()));
        let streams = [file_behind(io::stdout().as_fd()), file_behind(io::stderr().as_fd())];
        Self { ids, streams: streams.into_iter().flatten().collect() }
    }

    pub fn contains(&self, path: &Path) -> bool {
        let Some(found) = path.symlink_metadata().ok().filter(Metadata::is_file) else { return false };
        // With `>>`, the file has content from before, which is somebody's work.
        if found.len() == 0 && self.streams.iter().any(|stream| is_same_file(stream, &found)) {
            return true;
        }
        let size = format!("{}-", found.len());
        let has_such_size = self.ids.range(size.clone()..).next().is_some_and(|id| id.starts_with(&size));
        has_such_size && fs::read(path).is_ok_and(|content| self.ids.contains(&id_of(&content)))
    }
}

/// The regular file that a stream is redirected to.
pub fn file_behind(stream: BorrowedFd<'_>) -> Option<Metadata> {
    fs::File::from(stream.try_clone_to_owned().ok()?).metadata().ok().filter(Metadata::is_file)
}

pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}
