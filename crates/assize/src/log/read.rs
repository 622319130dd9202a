//! Lists the log, and finds a record by its id or by `@last`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::bail;
use assize_config::project_root;
use assize_core::Record;
use assize_host::Host;
use assize_host::files::read_record;

use super::entry::{Entry, Kind, Loggable};
use super::files::{self, ID_LENGTH};

/// The name that stands for the project's newest record.
const LAST: &str = "@last";

/// Returns the entry of each record, newest first. A record that cannot be read gives an error that names the file.
pub fn entries() -> impl Iterator<Item = anyhow::Result<Entry>> {
    files::remove_leftovers();
    files::records().into_iter().map(|record| {
        let entry = match stored_entry(&record) {
            Some(entry) => entry,
            None => rebuild_entry(&record)?,
        };
        Ok(Entry { record, ..entry })
    })
}

fn stored_entry(record: &Path) -> Option<Entry> {
    let json = fs::read(files::entry_path(record)).ok()?;
    serde_json::from_slice(&json).ok()
}

/// Builds the entry from the record itself, for when the entry's file is missing or damaged.
fn rebuild_entry(path: &Path) -> anyhow::Result<Entry> {
    let id = files::id_of(path).unwrap_or_default().to_owned();
    // A record does not store the folder of its project.
    let project = String::new();
    let entry = match read_record(path)? {
        Record::Audit(audit) => audit.entry(id, project),
        Record::Council(council) => council.entry(id, project),
        Record::Run(run) => run.entry(id, project),
        Record::Pack(_) => bail!("{} is no record of the log", path.display()),
    };
    let modified = path.metadata()?.modified()?;
    Ok(Entry { time: modified.try_into()?, ..entry })
}

/// Turns a record's name on the command line into a path. The first of these rules that applies is used:
///
/// 1. The name of an existing file is returned unchanged.
/// 2. `@last` is this project's newest record of one of the `kinds`.
/// 3. An id from `assize log` is the record with that id.
/// 4. Any other name is returned unchanged, and the caller reports the missing file.
pub fn resolve(host: &Host, name: PathBuf, kinds: &[Kind]) -> anyhow::Result<PathBuf> {
    if host.dir.join(&name).exists() {
        return Ok(name);
    }
    match name.to_str() {
        Some(LAST) => newest_record(host, kinds),
        Some(text) => Ok(record_with_id(text).unwrap_or(name)),
        None => Ok(name),
    }
}

/// Calls [`resolve`] on each name.
pub fn resolve_all(host: &Host, names: Vec<PathBuf>, kinds: &[Kind]) -> anyhow::Result<Vec<PathBuf>> {
    names.into_iter().map(|name| resolve(host, name, kinds)).collect()
}

fn newest_record(host: &Host, kinds: &[Kind]) -> anyhow::Result<PathBuf> {
    let project = project_root(&host.dir)?.display().to_string();
    match entries().flatten().find(|entry| entry.project == project && kinds.contains(&entry.kind)) {
        Some(entry) => Ok(entry.record),
        None => bail!("{LAST}: the log holds no such record of this project; see `assize log`"),
    }
}

fn record_with_id(text: &str) -> Option<PathBuf> {
    let is_id = text.len() == ID_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    if !is_id {
        return None;
    }
    let id = text.to_lowercase();
    files::records().into_iter().find(|record| files::id_of(record) == Some(&id))
}
