//! Telling the records and reports that Assize wrote from the user's work, so that one review does not read the last.
//!
//! A file counts only while it has exactly the bytes that were written. Its name or its look could be imitated.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use sha2::{Digest, Sha256};

use crate::files::{create_private_folder, write_private};

/// The oldest beyond this many are forgotten.
const MAX_KEPT: usize = 2000;
/// Someone may well write less than this, such as `[]`, into a file of their own. So it counts only at its path.
const UNIQUE_BYTES: usize = 1024;

/// Holds an empty file for each, named by its id.
static FOLDER: OnceLock<PathBuf> = OnceLock::new();
/// Those of this process, which count even if the folder cannot be written.
static WRITTEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
/// The files that stdout and stderr go to, as after `> review.txt`, if nobody else's work is in them.
static STREAMS: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// Names the folder in which later runs find what this one wrote. Only the first call counts.
pub fn keep_in(folder: PathBuf) {
    FOLDER.get_or_init(|| folder);
}

/// Notes that `file`, an absolute path without links, is Assize's own while it has this content.
///
/// Without a path, as for a pipe to `tee`, a file with this content is Assize's own wherever it turns up.
pub fn note(file: Option<&Path>, content: &[u8]) {
    let Some(id) = id_of(file, content) else { return };
    if let Some(folder) = FOLDER.get() {
        // Without the note, the file is only reviewed like any other.
        let _ = create_private_folder(folder)
            .and_then(|()| write_private(&folder.join(&id), b""))
            .and_then(|()| prune(folder));
    }
    WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).insert(id);
}

/// Takes the `wanted` files that stdout and stderr go to for Assize's own. Call it before anything is printed.
pub fn claim_streams(wanted: impl Fn(&Path) -> bool) {
    let files = ["/dev/fd/1", "/dev/fd/2"].into_iter().filter_map(|stream| fs::canonicalize(stream).ok());
    // After `>>`, the file may hold somebody's work.
    let is_free =
        |file: &Path| fs::metadata(file).is_ok_and(|found| found.len() == 0) || OwnFiles::load().contains(file);
    let claimed = files.filter(|file| file.is_file() && wanted(file) && is_free(file)).collect();
    STREAMS.get_or_init(|| claimed);
}

/// Notes what the claimed streams hold now that all is printed.
pub fn note_streams() {
    for file in STREAMS.get().into_iter().flatten() {
        if let Ok(content) = fs::read(file) {
            note(Some(file), &content);
        }
    }
}

/// It starts with the size, so that other files need not be read.
fn id_of(file: Option<&Path>, content: &[u8]) -> Option<String> {
    let mut hash = Sha256::new_with_prefix(content);
    if content.len() < UNIQUE_BYTES {
        hash.update(file?.as_os_str().as_encoded_bytes());
    }
    Some(format!("{}-{}", content.len(), hex::encode(hash.finalize())))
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
}

impl OwnFiles {
    pub fn load() -> Self {
        let mut ids = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let notes = FOLDER.get().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
        ids.extend(notes.filter_map(|note| note.file_name().into_string().ok()));
        Self { ids }
    }

    /// `file` is an absolute path without links.
    pub fn contains(&self, file: &Path) -> bool {
        if STREAMS.get().is_some_and(|streams| streams.iter().any(|stream| stream == file)) {
            return true;
        }
        let Some(found) = file.symlink_metadata().ok().filter(fs::Metadata::is_file) else { return false };
        let size = format!("{}-", found.len());
        let has_such_size = self.ids.range(size.clone()..).next().is_some_and(|id| id.starts_with(&size));
        let id = || id_of(Some(file), &fs::read(file).ok()?);
        has_such_size && id().is_some_and(|id| self.ids.contains(&id))
    }
}
