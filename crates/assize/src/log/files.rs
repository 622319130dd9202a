//! Names, lists and cleans up the files in the log's folder.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use assize_system::is_draft;

use crate::environment;

const MAX_RECORDS: usize = 1000;
const MAX_TOTAL_BYTES: u64 = 256 << 20;
/// The number of hexadecimal digits in the id of a record.
pub(super) const ID_LENGTH: usize = 12;
const RECORD_EXTENSION: &str = "json";
const ENTRY_EXTENSION: &str = "entry";

/// Returns the log's folder, or `None` if the user has no state folder.
pub(super) fn folder() -> Option<PathBuf> {
    Some(environment::state_folder()?.join("records"))
}

/// Returns the file name of a record. It starts with the zero-padded time, so that names sort by age.
pub(super) fn record_name(microseconds: i64, id: &str) -> String {
    format!("{microseconds:017}-{id:.ID_LENGTH$}.{RECORD_EXTENSION}")
}

/// Returns the id in the file name of a record.
pub(super) fn id_of(record: &Path) -> Option<&str> {
    let (_time, id) = record.file_stem()?.to_str()?.split_once('-')?;
    Some(id)
}

/// Returns the path of the entry that summarises `record`.
pub(super) fn entry_path(record: &Path) -> PathBuf {
    record.with_extension(ENTRY_EXTENSION)
}

/// Whether `file` is one that the log keeps beside its records: an entry, `.gitignore`, or a half-written draft.
pub fn is_support_file(file: &Path) -> bool {
    has_extension(file, ENTRY_EXTENSION) || file.ends_with(".gitignore") || is_draft(file)
}

/// Returns the paths of all records, newest first.
pub(super) fn records() -> Vec<PathBuf> {
    let Some(folder) = folder() else { return Vec::new() };
    let mut records = files_in(&folder);
    records.retain(|path| has_extension(path, RECORD_EXTENSION));
    records.sort_by(|a, b| b.as_os_str().cmp(a.as_os_str()));
    records
}

/// Removes the oldest records beyond the limits on their number and total size. `just_written` is never removed.
pub(super) fn prune(just_written: &Path) {
    let mut total_bytes = 0;
    for (index, record) in records().iter().enumerate() {
        total_bytes += record.metadata().map_or(0, |metadata| metadata.len());
        let is_over_limit = index >= MAX_RECORDS || total_bytes > MAX_TOTAL_BYTES;
        if is_over_limit && record != just_written {
            let _ = fs::remove_file(entry_path(record));
            let _ = fs::remove_file(record);
        }
    }
}

/// Takes a shared lock on the log's folder, which keeps [`remove_leftovers`] away from files that are being written.
///
/// The lock lasts until the returned file is dropped. A failure to lock is ignored.
pub(super) fn lock_for_writing(folder: &Path) -> Option<fs::File> {
    let lock = fs::File::open(folder).ok()?;
    let _ = lock.lock_shared();
    Some(lock)
}

/// Removes what a process left if it was killed while writing: a draft, or an entry without its record.
///
/// Does nothing while another process is writing to the log.
pub(super) fn remove_leftovers() {
    let Some(folder) = folder() else { return };
    let Ok(lock) = fs::File::open(&folder) else { return };
    if lock.try_lock().is_err() {
        return;
    }
    let files: HashSet<PathBuf> = files_in(&folder).into_iter().collect();
    for file in &files {
        let is_orphan = has_extension(file, ENTRY_EXTENSION) && !files.contains(&file.with_extension(RECORD_EXTENSION));
        if is_draft(file) || is_orphan {
            let _ = fs::remove_file(file);
        }
    }
}

/// Lists `folder`. A folder that cannot be read counts as empty.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(files) = fs::read_dir(folder) else { return Vec::new() };
    files.flatten().map(|file| file.path()).collect()
}

fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own == extension)
}
