//! Many records, read for one page.

mod digest;
mod tally;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use assize_host::files::read_record;
use assize_system::parallel;
use assize_workflows::attestation::is_attestation;
use digest::Digest;
pub use tally::{Count, Occasion, Tally, UsageTotals};
use walkdir::WalkDir;

const MAX_FILES: usize = 1_000_000;

#[derive(Default)]
pub struct Overview {
    /// Oldest first, after those with no time.
    digests: Vec<Digest>,
    /// Each file or folder that could not be read, with the cause.
    pub unreadable: Vec<String>,
    /// Files that hold no decision: packs, attestations, and what is not named `.json`.
    pub left_out: Vec<PathBuf>,
    /// How many records were copies of another.
    pub copies: usize,
}

impl Overview {
    /// Reads the files among `places`, and the JSON files below the folders. None of them may be `page`.
    pub fn read(places: &[PathBuf], page: Option<&Path>) -> anyhow::Result<Self> {
        let mut overview = Self::default();
        let files = overview.find(places, page)?;
        let mut known = HashSet::new();
        let opened = parallel::map(&files, parallel::cores(), |file| read_record(file).map(Digest::of));
        for (file, opened) in files.into_iter().zip(opened) {
            match opened {
                // Without a time, two records that say the same may well be two reviews.
                Ok(Some(digest)) if digest.subject.time.is_some() && !known.insert(digest.hash.clone()) => {
                    overview.copies += 1
                }
                Ok(Some(digest)) => overview.digests.push(digest),
                Err(refusal) if !is_attestation(&file) => overview.unreadable.push(refusal.to_string()),
                _ => overview.left_out.push(file),
            }
        }
        overview.digests.sort_by_key(|digest| (digest.subject.time, digest.turn));
        overview.join_records();
        Ok(overview)
    }

    /// A repository goes by its latest spelling, and a resumed mission by its latest record.
    fn join_records(&mut self) {
        let (mut spellings, mut missions) = (HashMap::new(), HashSet::new());
        for digest in self.digests.iter_mut().rev() {
            if let Some(name) = &mut digest.subject.repository {
                *name = spellings.entry(name.to_lowercase()).or_insert_with(|| name.clone()).clone();
            }
            if digest.mission.take_if(|(mission, _)| !missions.insert(mission.clone())).is_some() {
                digest.ending = None;
            }
        }
    }

    pub fn count(&self) -> usize {
        self.digests.len()
    }

    pub fn tally(&self) -> Tally<'_> {
        Tally::of(&self.digests)
    }

    fn find(&mut self, places: &[PathBuf], page: Option<&Path>) -> anyhow::Result<Vec<PathBuf>> {
        let (mut files, mut real_paths) = (Vec::new(), HashSet::new());
        let page = page.and_then(|page| page.canonicalize().ok());
        let is_wanted = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !crate::log::is_its_own(entry.path()) && entry.file_name() != ".git"
        };
        let walk =
            |place| WalkDir::new(place).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted);
        for (count, entry) in places.iter().flat_map(walk).enumerate() {
            anyhow::ensure!(count < MAX_FILES, "a report takes at most {MAX_FILES} files");
            let entry = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => entry,
                Err(error) => {
                    self.unreadable.push(error.to_string());
                    continue;
                }
            };
            let is_json = entry.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
            let is_record = entry.depth() == 0 || is_json && entry.file_type().is_file();
            let real = entry.path().canonicalize().unwrap_or_else(|_| entry.path().to_owned());
            if page.as_ref() == Some(&real) {
                anyhow::ensure!(
                    !is_record,
                    "{}: the page would replace the record; give --output another file",
                    entry.path().display()
                );
            } else if real_paths.insert(real) {
                if is_record { &mut files } else { &mut self.left_out }.push(entry.into_path());
            }
        }
        Ok(files)
    }
}
