//! Reads many records for the overview page of `assize report`.

mod summary;
mod totals;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use assize_host::files::read_record;
use assize_system::parallel;
use assize_workflows::attestation::is_attestation;
pub use summary::OutcomeKind;
use summary::RecordSummary;
pub use totals::{Count, FixedFinding, ListedWaiver, Occurrence, Totals, UsageTotals};
use walkdir::{DirEntry, WalkDir};

use crate::log;

const MAX_FILES: usize = 1_000_000;

/// The records that were found, and the files that could not be used.
#[derive(Default)]
pub struct Overview {
    /// The records without a time come first, and then the others from oldest to newest.
    records: Vec<RecordSummary>,
    /// An error message for each file or folder that could not be read.
    pub unreadable: Vec<String>,
    /// The files that hold no decision: packs, attestations, and files whose name does not end in `.json`.
    pub left_out: Vec<PathBuf>,
    /// How many records were skipped as copies of another record.
    pub copies: usize,
}

impl Overview {
    /// Reads each file in `paths`, and the JSON files under each folder in `paths`.
    ///
    /// Fails if one of those files is `output`, the file that the page will be written to.
    pub fn read(paths: &[PathBuf], output: Option<&Path>) -> anyhow::Result<Self> {
        let mut overview = Self::default();
        let files = overview.find_record_files(paths, output)?;
        let results = parallel::map(&files, parallel::cores(), |file| read_record(file).map(RecordSummary::of));
        let mut seen_hashes = HashSet::new();
        for (file, result) in files.into_iter().zip(results) {
            match result {
                Ok(Some(record)) => {
                    // Two identical records without a time may be two separate reviews, so both count.
                    let is_copy = record.subject.time.is_some() && !seen_hashes.insert(record.hash.clone());
                    if is_copy {
                        overview.copies += 1;
                    } else {
                        overview.records.push(record);
                    }
                }
                Ok(None) => overview.left_out.push(file),
                Err(_) if is_attestation(&file) => overview.left_out.push(file),
                Err(error) => overview.unreadable.push(error.to_string()),
            }
        }
        overview.records.sort_by_key(|record| (record.subject.time, record.sequence));
        overview.unify_repository_names();
        overview.count_each_mission_once();
        Ok(overview)
    }

    pub fn record_count(&self) -> usize {
        self.records.len()
    }

    pub fn totals(&self) -> Totals<'_> {
        Totals::of(&self.records)
    }

    /// Gives repository names that differ only in letter case the spelling of the newest record.
    fn unify_repository_names(&mut self) {
        let mut spellings = HashMap::new();
        for record in self.records.iter_mut().rev() {
            if let Some(name) = &mut record.subject.repository {
                *name = spellings.entry(name.to_lowercase()).or_insert_with(|| name.clone()).clone();
            }
        }
    }

    /// Keeps the outcome and the board's cost of a resumed mission only in the mission's newest record.
    fn count_each_mission_once(&mut self) {
        let mut seen_missions = HashSet::new();
        for record in self.records.iter_mut().rev() {
            let Some(mission) = &record.mission else { continue };
            let is_newest = seen_missions.insert(mission.id.clone());
            if !is_newest {
                record.mission = None;
                record.outcome = None;
            }
        }
    }

    /// Walks `paths` and returns the files to read. Other files are added to `left_out`, and errors to `unreadable`.
    fn find_record_files(&mut self, paths: &[PathBuf], output: Option<&Path>) -> anyhow::Result<Vec<PathBuf>> {
        let output = output.and_then(|output| output.canonicalize().ok());
        let mut files = Vec::new();
        let mut seen_paths = HashSet::new();
        for (index, entry) in paths.iter().flat_map(|path| walk(path)).enumerate() {
            ensure!(index < MAX_FILES, "a report takes at most {MAX_FILES} files");
            let entry = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => entry,
                Err(error) => {
                    self.unreadable.push(error.to_string());
                    continue;
                }
            };
            let is_record = may_be_record(&entry);
            let real_path = entry.path().canonicalize().unwrap_or_else(|_| entry.path().to_owned());
            if output.as_ref() == Some(&real_path) {
                let path = entry.path().display();
                ensure!(!is_record, "{path}: the page would replace the record; give --output another file");
                continue;
            }
            if !seen_paths.insert(real_path) {
                continue;
            }
            if is_record {
                files.push(entry.into_path());
            } else {
                self.left_out.push(entry.into_path());
            }
        }
        Ok(files)
    }
}

/// Walks `path` in order of name. Below `path` itself, `.git` and the log's support files are skipped.
fn walk(path: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    let is_skipped = |entry: &DirEntry| log::is_support_file(entry.path()) || entry.file_name() == ".git";
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(move |entry| entry.depth() == 0 || !is_skipped(entry))
}

/// A file that the user named is always read. A file found in a folder is read only if it is a regular `.json` file.
fn may_be_record(entry: &DirEntry) -> bool {
    if entry.depth() == 0 {
        return true;
    }
    let is_json = entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    is_json && entry.file_type().is_file()
}
