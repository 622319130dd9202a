//! Saves records in the log.

use std::path::{Path, PathBuf};

use anyhow::Context;
use assize_config::{language, project_root};
use assize_core::{say, short_hash};
use assize_host::Host;
use assize_system::write_private;

use super::entry::Loggable;
use super::files;
use crate::{environment, output};

/// Saves `record` in the log under a new id, and returns the id.
///
/// Returns `None` if the log is switched off or cannot be written.
pub fn save(host: &Host, record: &impl Loggable) -> Option<String> {
    let file = RecordFile::new()?;
    if file.save(host, record) { Some(file.id()) } else { None }
}

/// The file of one record in the log. A mission saves to the same file again after each step.
#[derive(Clone)]
pub struct RecordFile {
    path: PathBuf,
}

impl RecordFile {
    /// Picks the file for a new record. Returns `None` if the log is switched off or there is no state folder.
    pub fn new() -> Option<Self> {
        if is_log_disabled() {
            return None;
        }
        let time = jiff::Timestamp::now().as_microsecond();
        let id = short_hash(format!("{time} {} {:?}", std::process::id(), std::thread::current().id()));
        Some(Self { path: files::folder()?.join(files::record_name(time, &id)) })
    }

    /// Returns the file of a record that was saved earlier, or `None` if `record` is not in the log's folder.
    pub fn existing(record: &Path) -> Option<Self> {
        let is_in_log = record.parent() == Some(&files::folder()?);
        is_in_log.then(|| Self { path: record.to_owned() })
    }

    pub fn id(&self) -> String {
        files::id_of(&self.path).unwrap_or_default().to_owned()
    }

    /// Saves `record`, and returns whether that worked. The log is only a convenience, so a failure is only a warning.
    pub fn save(&self, host: &Host, record: &impl Loggable) -> bool {
        let result = self.write(host, record);
        if let Err(error) = &result {
            host.progress.warn(&say!(language(&host.dir), "log-not-kept", cause = format!("{error:#}")));
        }
        result.is_ok()
    }

    fn write(&self, host: &Host, record: &impl Loggable) -> anyhow::Result<()> {
        let folder = self.path.parent().context("there is no state folder")?;
        environment::make_state_folder(folder).with_context(|| format!("cannot write {}", folder.display()))?;
        let entry = record.entry(self.id(), project_root(&host.dir)?.display().to_string());

        // The entry is written first. Listings start from the records, so if the process is killed between the two
        // writes, they never meet a record without its entry.
        let lock = files::lock_for_writing(folder);
        write_json(&files::entry_path(&self.path), &entry)?;
        write_json(&self.path, record)?;
        drop(lock);

        files::prune(&self.path);
        files::remove_leftovers();
        Ok(())
    }
}

fn write_json(path: &Path, value: &impl serde::Serialize) -> anyhow::Result<()> {
    let json = output::json_line(value)?;
    write_private(path, json.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}

fn is_log_disabled() -> bool {
    let Some(value) = environment::variable("ASSIZE_LOG") else { return false };
    matches!(value.trim().to_lowercase().as_str(), "off" | "0" | "false" | "no")
}
