//! The files that context may come from, each read at most once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use assize_git::GitError;

use super::changed::Changed;
use super::reading;
use super::source::{Source, distance};
use crate::{Denied, Workspace};

/// How many files are read, and how many of those parsed, to find one name's definition.
const MAX_READ_PER_NAME: usize = 12;
const MAX_PARSED_PER_NAME: usize = 3;
/// In a larger tree context comes from the nearest files, so that its cost stops growing. The tools search all of it.
const MAX_SEARCHED_FILES: usize = 20_000;

/// Which files hold which names.
#[derive(Default)]
pub(super) struct Mentions<'n> {
    paths: Vec<String>,
    /// Indexes into `paths`, ascending.
    holders: BTreeMap<&'n str, Vec<usize>>,
}

impl Mentions<'_> {
    /// The files that hold `name`, perhaps inside a longer word.
    pub fn of(&self, name: &str) -> impl Iterator<Item = &str> {
        self.holders.get(name).into_iter().flatten().map(|&index| self.paths[index].as_str())
    }
}

pub(super) struct Library<'w> {
    workspace: &'w Workspace,
    /// The only changed files that may be shown, if there is such a limit.
    batch: Option<BTreeSet<&'w str>>,
    opened: BTreeMap<String, Option<Arc<Source>>>,
}

impl<'w> Library<'w> {
    pub fn whole(workspace: &'w Workspace) -> Self {
        Self { workspace, batch: None, opened: BTreeMap::new() }
    }

    /// Leaves out the other batches' files, so that editing one of them does not change this batch's prompt.
    pub fn of_batch(workspace: &'w Workspace, batch: &[Changed<'w>]) -> Self {
        let opened = batch.iter().map(|changed| (changed.new.path.clone(), Some(Arc::clone(&changed.new)))).collect();
        Self { workspace, batch: Some(batch.iter().map(|changed| changed.file.path()).collect()), opened }
    }

    /// Reads every wanted file, which is the main cost of gathering context.
    pub fn search<'n>(
        &self,
        names: BTreeSet<&'n str>,
        wanted: impl Fn(&str) -> bool + Sync,
    ) -> Result<Mentions<'n>, GitError> {
        let mut mentions = Mentions::default();
        if names.is_empty() {
            return Ok(mentions);
        }
        let names: Vec<&str> = names.into_iter().collect();
        let is_withheld = |path: &str| {
            self.batch.as_ref().is_some_and(|batch| !batch.contains(path)) && self.workspace.find(path).is_some()
        };
        let snapshot = &self.workspace.snapshot;
        let wanted = |path: &str| wanted(path) && !is_withheld(path);
        let home = self.opened.keys().next().map_or("", String::as_str);
        for (path, held) in snapshot.holding(&names, wanted, MAX_SEARCHED_FILES, |path| distance(home, path))?.hits {
            held.into_iter()
                .for_each(|name| mentions.holders.entry(names[name]).or_default().push(mentions.paths.len()));
            mentions.paths.push(path);
        }
        Ok(mentions)
    }

    /// A file, unless a model may not see it.
    pub fn open(&mut self, path: &str) -> Result<Option<Arc<Source>>, GitError> {
        if let Some(known) = self.opened.get(path) {
            return Ok(known.clone());
        }
        let source = match self.workspace.snapshot.read(path) {
            Ok(lines) => Some(Source::new(path, lines)),
            Err(Denied::Git(error)) => return Err(error),
            Err(_) => None,
        };
        self.opened.insert(path.to_owned(), source.clone());
        Ok(source)
    }

    /// The files that define `name`, among the first few of `paths`.
    pub fn definers(&mut self, name: &str, paths: &[&str]) -> Result<Vec<Arc<Source>>, GitError> {
        let mut likely = Vec::new();
        for path in paths.iter().take(MAX_READ_PER_NAME) {
            let seems_to =
                |source: &Arc<Source>| source.code_with(name).any(|(_, line)| reading::may_define(line, name));
            likely.extend(self.open(path)?.filter(seems_to));
            if likely.len() == MAX_PARSED_PER_NAME {
                break;
            }
        }
        likely.retain(|source| source.defining(name).next().is_some());
        Ok(likely)
    }
}
