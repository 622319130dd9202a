//! The records that are kept in the user's state folder. Each is a file, with a small entry beside it for listings.

mod entry;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use assize_config::{language, project_root};
use assize_core::{Record, say, short_hash};
use assize_host::Host;
use assize_host::files::read_record;
use assize_system::{is_draft, write_private};
pub use entry::{Entry, Kind, Logged};

use crate::{environment, output};

const MAX_RECORDS: usize = 1000;
const MAX_BYTES: u64 = 256 << 20;
const ID_LENGTH: usize = 12;
const LAST: &str = "@last";
const ENTRY_ENDING: &str = "entry";

fn folder() -> Option<PathBuf> {
    Some(environment::state_folder()?.join("records"))
}

fn is_off() -> bool {
    let is_no = |value: String| ["off", "0", "false", "no"].contains(&value.trim().to_lowercase().as_str());
    environment::variable("ASSIZE_LOG").is_some_and(is_no)
}

/// The place of one record. A mission is kept there again after each step.
#[derive(Clone)]
pub struct Place {
    /// Its name is the time in microseconds and the id, so that names sort by age.
    path: PathBuf,
}

impl Place {
    /// None if nothing is to be kept.
    pub fn new() -> Option<Self> {
        let time = jiff::Timestamp::now().as_microsecond();
        let id = short_hash(format!("{time} {} {:?}", std::process::id(), std::thread::current().id()));
        Some(Self { path: folder().filter(|_| !is_off())?.join(format!("{time:017}-{id:.ID_LENGTH$}.json")) })
    }

    /// The place of a record that has been kept already.
    pub fn of(record: &Path) -> Option<Self> {
        (record.parent() == Some(&folder()?)).then(|| Self { path: record.to_owned() })
    }

    pub fn id(&self) -> String {
        id_of(&self.path).unwrap_or_default().to_owned()
    }

    /// The log is a convenience, so a failure is only warned of.
    pub fn keep(&self, host: &Host, record: &impl Logged) -> bool {
        let warn = |error: &anyhow::Error| {
            host.progress.warn(&say!(language(&host.dir), "log-not-kept", cause = format!("{error:#}")))
        };
        self.write(host, record).inspect_err(warn).is_ok()
    }

    fn write(&self, host: &Host, record: &impl Logged) -> anyhow::Result<()> {
        let folder = self.path.parent().context("there is no state folder")?;
        environment::make_state_folder(folder).with_context(|| format!("cannot write {}", folder.display()))?;
        let entry = record.entry(self.id(), project_root(&host.dir)?.display().to_string());
        let save = |path: &Path, content: String| {
            write_private(path, content.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
        };
        // Listings go by the records, so a kill between the two writes leaves nothing that they would miss.
        let writing = fs::File::open(folder).inspect(|lock| _ = lock.lock_shared());
        save(&self.path.with_extension(ENTRY_ENDING), output::json_line(&entry)?)?;
        save(&self.path, output::json_line(record)?)?;
        drop(writing);
        prune(&self.path);
        remove_litter();
        Ok(())
    }
}

/// Keeps a record, and gives its id.
pub fn keep(host: &Host, record: &impl Logged) -> Option<String> {
    Place::new().filter(|place| place.keep(host, record)).map(|place| place.id())
}

/// Whether a file is one that the log keeps beside its records.
pub fn is_its_own(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == ENTRY_ENDING) || file.ends_with(".gitignore") || is_draft(file)
}

fn id_of(record: &Path) -> Option<&str> {
    Some(record.file_stem()?.to_str()?.split_once('-')?.1)
}

/// Newest first.
fn records() -> Vec<PathBuf> {
    let files = folder().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let mut records: Vec<PathBuf> =
        files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect();
    records.sort_by(|a, b| b.as_os_str().cmp(a.as_os_str()));
    records
}

fn prune(spared: &Path) {
    let mut bytes = 0;
    for (newer, record) in records().iter().enumerate() {
        bytes += record.metadata().map_or(0, |found| found.len());
        if (newer >= MAX_RECORDS || bytes > MAX_BYTES) && record != spared {
            let _ = fs::remove_file(record.with_extension(ENTRY_ENDING));
            let _ = fs::remove_file(record);
        }
    }
}

/// Removes what a run that was killed while writing has left: a draft, or an entry without its record.
fn remove_litter() {
    let Some(folder) = folder() else { return };
    // A run that is writing now holds a shared lock.
    let Some(_lock) = fs::File::open(&folder).ok().filter(|lock| lock.try_lock().is_ok()) else { return };
    let files: HashSet<PathBuf> =
        fs::read_dir(&folder).into_iter().flatten().flatten().map(|file| file.path()).collect();
    for file in &files {
        let is_entry = file.extension().is_some_and(|ending| ending == ENTRY_ENDING);
        if is_draft(file) || (is_entry && !files.contains(&file.with_extension("json"))) {
            let _ = fs::remove_file(file);
        }
    }
}

/// Newest first, each with its record's path. One that cannot be read is an error that names it.
pub fn entries() -> impl Iterator<Item = anyhow::Result<Entry>> {
    remove_litter();
    records().into_iter().map(|record| {
        let read = || serde_json::from_slice::<Entry>(&fs::read(record.with_extension(ENTRY_ENDING)).ok()?).ok();
        let entry = read().map_or_else(|| entry_from(&record), Ok)?;
        Ok(Entry { record, ..entry })
    })
}

/// The entry of a record that has lost its own. A record does not say which folder its project is in.
fn entry_from(path: &Path) -> anyhow::Result<Entry> {
    let (id, project) = (id_of(path).unwrap_or_default().to_owned(), String::new());
    let entry = match read_record(path)? {
        Record::Audit(audit) => audit.entry(id, project),
        Record::Council(council) => council.entry(id, project),
        Record::Run(run) => run.entry(id, project),
        Record::Pack(_) => anyhow::bail!("{} is no record of the log", path.display()),
    };
    let written = path.metadata()?.modified()?;
    Ok(Entry { time: written.try_into()?, ..entry })
}

/// The file that `name` stands for: itself if it is there, else the record with that id, or this project's newest of `kinds`.
pub fn resolve(host: &Host, name: PathBuf, kinds: &[Kind]) -> anyhow::Result<PathBuf> {
    let Some(text) = name.to_str().filter(|_| !host.dir.join(&name).exists()) else { return Ok(name) };
    if text == LAST {
        let project = project_root(&host.dir)?.display().to_string();
        match entries().flatten().find(|entry| entry.project == project && kinds.contains(&entry.kind)) {
            Some(entry) => return Ok(entry.record),
            None => bail!("{LAST}: the log holds no such record of this project; see `assize log`"),
        }
    }
    let is_id = text.len() == ID_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let kept =
        is_id.then(|| records().into_iter().find(|record| id_of(record) == Some(&text.to_lowercase()))).flatten();
    Ok(kept.unwrap_or(name))
}

pub fn resolve_all(host: &Host, names: Vec<PathBuf>, kinds: &[Kind]) -> anyhow::Result<Vec<PathBuf>> {
    names.into_iter().map(|name| resolve(host, name, kinds)).collect()
}
