//! Searches and reads the files that context may come from. Each file is opened at most once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use assize_git::GitError;

use super::changed::ChangedPart;
use super::heuristics::may_define;
use super::paths::folder_distance;
use super::source::ParsedFile;
use crate::{Denied, Workspace};

/// How many files are read, and how many are parsed, to find the definition of one name.
const MAX_READ_PER_NAME: usize = 12;
const MAX_PARSED_PER_NAME: usize = 3;
/// In a larger repository only the nearest files are searched, which caps the cost. The model's tools still search
/// every file.
const MAX_SEARCHED_FILES: usize = 20_000;

/// The result of a search: which files contain which names.
#[derive(Default)]
pub(super) struct Mentions<'n> {
    paths: Vec<String>,
    /// For each name, indexes into `paths` in ascending order.
    by_name: BTreeMap<&'n str, Vec<usize>>,
}

impl Mentions<'_> {
    /// Returns the files that contain `name`, possibly as part of a longer word.
    pub fn files_with(&self, name: &str) -> impl Iterator<Item = &str> {
        self.by_name.get(name).into_iter().flatten().map(|&index| self.paths[index].as_str())
    }
}

pub(super) struct Loader<'w> {
    workspace: &'w Workspace,
    /// If this is set, the search skips every changed file that is not in it.
    batch_paths: Option<BTreeSet<&'w str>>,
    /// The files that have been opened. The value is `None` for a file that the model may not see.
    cache: BTreeMap<String, Option<Arc<ParsedFile>>>,
}

impl<'w> Loader<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, batch_paths: None, cache: BTreeMap::new() }
    }

    /// Creates a loader that skips the files of other batches, so that editing them does not change this batch's prompt.
    pub fn for_batch(workspace: &'w Workspace, batch: &[ChangedPart<'w>]) -> Self {
        let batch_paths = batch.iter().map(|part| part.file.path()).collect();
        let cache = batch.iter().map(|part| (part.source.path.clone(), Some(Arc::clone(&part.source)))).collect();
        Self { workspace, batch_paths: Some(batch_paths), cache }
    }

    /// Searches for `names` in every file that `is_wanted`. Reading those files is the main cost of gathering context.
    pub fn search<'n>(
        &self,
        names: BTreeSet<&'n str>,
        is_wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<Mentions<'n>, GitError> {
        let mut mentions = Mentions::default();
        if names.is_empty() {
            return Ok(mentions);
        }
        let names: Vec<&str> = names.into_iter().collect();
        let origin = self.cache.keys().next().map_or("", String::as_str);
        let found = self.workspace.snapshot.files_containing(
            &names,
            |path| is_wanted(path) && !self.is_in_other_batch(path),
            MAX_SEARCHED_FILES,
            |path| folder_distance(origin, path),
        )?;
        for (path, name_indexes) in found.hits {
            for index in name_indexes {
                mentions.by_name.entry(names[index]).or_default().push(mentions.paths.len());
            }
            mentions.paths.push(path);
        }
        Ok(mentions)
    }

    fn is_in_other_batch(&self, path: &str) -> bool {
        self.batch_paths.as_ref().is_some_and(|batch| !batch.contains(path)) && self.workspace.find(path).is_some()
    }

    /// Returns a file, or `None` if the model may not see it.
    pub fn open(&mut self, path: &str) -> Result<Option<Arc<ParsedFile>>, GitError> {
        if let Some(cached) = self.cache.get(path) {
            return Ok(cached.clone());
        }
        let source = match self.workspace.snapshot.read(path) {
            Ok(lines) => Some(ParsedFile::new(path, lines)),
            Err(Denied::Git(error)) => return Err(error),
            Err(_) => None,
        };
        self.cache.insert(path.to_owned(), source.clone());
        Ok(source)
    }

    /// Returns the files that define `name`. Only the first few of `paths` are tried.
    pub fn files_defining(&mut self, name: &str, paths: &[&str]) -> Result<Vec<Arc<ParsedFile>>, GitError> {
        let mut candidates = Vec::new();
        for path in paths.iter().take(MAX_READ_PER_NAME) {
            let Some(source) = self.open(path)? else { continue };
            // Checking the text first avoids parsing the files that only use the name.
            if source.code_lines_with(name).any(|(_, line)| may_define(line, name)) {
                candidates.push(source);
            }
            if candidates.len() == MAX_PARSED_PER_NAME {
                break;
            }
        }
        candidates.retain(|source| source.definitions_of(name).next().is_some());
        Ok(candidates)
    }
}
