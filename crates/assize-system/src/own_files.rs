//! Recognises the records and reports that Assize wrote, so that a review does not review the previous one's output.
//!
//! A file is recognised by a hash of its exact content, because a file's name or format could be imitated.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{fs, io};

use sha2::{Digest, Sha256};

use crate::files::{create_private_folder, write_private};

/// When there are more marker files than this, the oldest are removed.
const MAX_MARKERS: usize = 2000;
/// Shorter content, such as `[]`, could also be in a user's file, so it is recognised only at the path it
/// was written to.
const MIN_UNIQUE_BYTES: usize = 1024;

/// The folder that holds an empty marker file for each written file. The marker's name is the written file's id.
static FOLDER: OnceLock<PathBuf> = OnceLock::new();
/// The ids of the files that this process wrote. They are recognised even if no marker could be stored.
static WRITTEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
/// The files that stdout and stderr are redirected to, as by `> review.txt`, unless they held other content before.
static STREAMS: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// Sets the folder of the marker files, which tell later runs what this run wrote. Only the first call has an effect.
pub fn keep_in(folder: PathBuf) {
    FOLDER.get_or_init(|| folder);
}

/// Records that Assize wrote `content` to `file`, which must be a canonical path.
///
/// Pass no path if the destination is unknown, as with a pipe to `tee`. Long content is then recognised in any file.
pub fn note(file: Option<&Path>, content: &[u8]) {
    let Some(id) = id_of(file, content) else { return };
    if let Some(folder) = FOLDER.get() {
        // A failure is harmless: without its marker, the file is reviewed like any other.
        let _ = create_private_folder(folder)
            .and_then(|()| write_private(&folder.join(&id), b""))
            .and_then(|()| prune(folder));
    }
    WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).insert(id);
}

/// Treats the files that stdout and stderr are redirected to as Assize's own, if `wanted` accepts their paths.
///
/// Call it before anything is printed.
pub fn claim_streams(wanted: impl Fn(&Path) -> bool) {
    let files = ["/dev/fd/1", "/dev/fd/2"].into_iter().filter_map(|stream| fs::canonicalize(stream).ok());
    // With `>>`, the file may already hold the user's work, which must still be reviewed.
    let claimed = files.filter(|file| file.is_file() && wanted(file) && is_empty_or_own(file)).collect();
    STREAMS.get_or_init(|| claimed);
}

fn is_empty_or_own(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|metadata| metadata.len() == 0) || OwnFiles::load().contains(file)
}

/// Records the final content of the files chosen by [`claim_streams`]. Call it after everything has been printed.
pub fn record_streams() {
    for file in STREAMS.get().into_iter().flatten() {
        if let Ok(content) = fs::read(file) {
            note(Some(file), &content);
        }
    }
}

/// Returns `SIZE-HASH`. The size comes first so that a lookup can rule out most files without reading them.
fn id_of(file: Option<&Path>, content: &[u8]) -> Option<String> {
    let mut hash = Sha256::new_with_prefix(content);
    if content.len() < MIN_UNIQUE_BYTES {
        hash.update(file?.as_os_str().as_encoded_bytes());
    }
    Some(format!("{}-{}", content.len(), hex::encode(hash.finalize())))
}

fn prune(folder: &Path) -> io::Result<()> {
    let mut markers: Vec<_> = fs::read_dir(folder)?.flatten().collect();
    if markers.len() > MAX_MARKERS {
        markers.sort_by_cached_key(|marker| marker.metadata().and_then(|metadata| metadata.modified()).ok());
        for marker in &markers[..markers.len() - MAX_MARKERS / 2] {
            fs::remove_file(marker.path())?;
        }
    }
    Ok(())
}

/// A snapshot of which files Assize has written.
pub struct OwnFiles {
    ids: BTreeSet<String>,
}

impl OwnFiles {
    /// Collects the ids from this process and from the marker files of earlier runs.
    pub fn load() -> Self {
        let mut ids = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(folder) = FOLDER.get()
            && let Ok(markers) = fs::read_dir(folder)
        {
            ids.extend(markers.flatten().filter_map(|marker| marker.file_name().into_string().ok()));
        }
        Self { ids }
    }

    /// Whether Assize wrote `file`, which must be a canonical path.
    pub fn contains(&self, file: &Path) -> bool {
        if STREAMS.get().is_some_and(|streams| streams.iter().any(|stream| stream == file)) {
            return true;
        }
        let Ok(metadata) = file.symlink_metadata() else { return false };
        if !metadata.is_file() || !self.has_file_of_size(metadata.len()) {
            return false;
        }
        let Ok(content) = fs::read(file) else { return false };
        id_of(Some(file), &content).is_some_and(|id| self.ids.contains(&id))
    }

    fn has_file_of_size(&self, size: u64) -> bool {
        let prefix = format!("{size}-");
        self.ids.range(prefix.clone()..).next().is_some_and(|id| id.starts_with(&prefix))
    }
}
