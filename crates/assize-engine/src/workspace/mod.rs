//! A change and the tree that it leads to. Nothing here knows of models.

mod around;
mod content;
pub(crate) mod context;
mod diff;
mod file;
mod patch;
mod paths;
pub(crate) mod quote;
mod read;
mod renames;
mod secret_names;
mod snapshot;
mod wrapped;

use std::sync::Arc;

use assize_core::replay::PatchedFile;
use assize_git::{Change, GitError, Repository};

use crate::config::{Config, Setup};
pub(crate) use content::is_binary;
pub(crate) use file::{FileChange, MAX_TEXT_BYTES, Treatment, Version};
pub(crate) use patch::{Rebuilt, rebuild};
pub(crate) use paths::{Class, PathRules, holds_secret, shown_path};
pub(crate) use secret_names::is_secret;
pub(crate) use snapshot::{Denied, Snapshot};

#[derive(Clone)]
pub(crate) struct Workspace {
    pub(crate) snapshot: Arc<Snapshot>,
    /// Sorted by path.
    pub(crate) files: Arc<[FileChange]>,
}

impl Workspace {
    /// Reads both versions of every changed file that is reviewed or scanned.
    pub(crate) fn read(repository: Arc<Repository>, change: &Change, setup: &Setup) -> Result<Self, GitError> {
        let (changed, rules) = renames::sort_out(&change.files, setup);
        let files = read::files(&repository, changed, &rules)?;
        Ok(Self { snapshot: Arc::new(Snapshot::new(repository, change.new_tree, rules)), files })
    }

    /// The work that a record describes, laid over the tree that it stood on.
    pub(crate) fn rebuilt(repository: Arc<Repository>, change: &Change, setup: &Setup, rebuilt: Rebuilt) -> Self {
        let rules = renames::path_rules(&rebuilt.changed(), setup);
        let patterns = renames::patterns(setup);
        let files = rebuilt.under(&rules, |from, to| renames::is_plain(from, to, &rules, setup, &patterns));
        Self { snapshot: Arc::new(Snapshot::new(repository, change.old_tree, rules).overlaid(&files)), files }
    }

    /// The tree that a change leads to, with no change to look at.
    pub(crate) fn of_tree(repository: Arc<Repository>, change: &Change, config: &Config) -> Self {
        let snapshot = Arc::new(Snapshot::new(repository, change.new_tree, PathRules::new(config)));
        Self { snapshot, files: Arc::default() }
    }

    pub(crate) fn find(&self, path: &str) -> Option<&FileChange> {
        file::find(&self.files, path)
    }

    pub(crate) fn is_secret(&self, path: &str) -> bool {
        self.snapshot.rules.class(path).is_secret()
    }

    pub(crate) fn is_ignored(&self, path: &str) -> bool {
        self.snapshot.rules.class(path) == Class::Ignored
    }

    /// The files that are for a model to read.
    pub(crate) fn readable(&self) -> impl Iterator<Item = &FileChange> {
        self.files.iter().filter(|file| file.treatment == Treatment::Review)
    }

    /// The number of changed paths, with a rename counted once.
    pub(crate) fn count(&self) -> usize {
        self.files.iter().filter(|file| file.moved_to.is_none()).count()
    }

    /// The numbers of added and removed lines.
    pub(crate) fn size(&self) -> (usize, usize) {
        self.files.iter().map(FileChange::size).fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1))
    }

    /// The change as a record keeps work that is in no commit.
    pub(crate) fn to_patch(&self) -> Vec<PatchedFile> {
        self.files.iter().map(FileChange::to_record).collect()
    }
}
