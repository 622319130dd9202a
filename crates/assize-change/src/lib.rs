//! A change and the tree that it leads to. Nothing here knows of models.

pub mod anchor;
mod around;
mod content;
pub mod context;
mod diff;
pub mod encoded;
mod file;
pub mod generated;
pub mod known_secrets;
pub mod net;
mod patch;
mod paths;
pub mod quote;
mod read;
mod renames;
mod sample;
mod search;
mod secret_names;
mod snapshot;
mod wrapped;

use std::sync::Arc;

use assize_config::{Config, Setup};
use assize_core::RedactedLines;
use assize_core::coverage::Skip;
use assize_core::overrule::{Date, Exception};
use assize_core::replay::PatchedFile;
use assize_git::{Change, ChangedFile, GitError, Repository};
use assize_system::parallel;
pub use content::{is_binary, is_media};
pub use file::{FileChange, MAX_TEXT_BYTES, Treatment, Version};
pub use patch::{Rebuilt, rebuild};
pub use paths::{Class, PathRules, folders_above, holds_secret, shown_path};
pub use read::MAX_MEDIA_BYTES;
pub use search::Found;
pub use secret_names::is_secret;
pub use snapshot::Denied;
pub(crate) use snapshot::Snapshot;

#[derive(Clone)]
pub struct Workspace {
    pub snapshot: Arc<Snapshot>,
    /// Sorted by path.
    pub files: Arc<[FileChange]>,
}

impl Workspace {
    /// Reads both versions of every changed file that is reviewed or scanned.
    pub fn read(
        repository: Arc<Repository>,
        change: &Change,
        setup: &Setup,
        today: Option<Date>,
    ) -> Result<Self, GitError> {
        let rules = path_rules(&repository, change, &change.files, setup, today)?;
        let changed = renames::sort_out(&change.files, setup, &rules);
        let snapshot = Snapshot::new(repository, change.new_tree, rules);
        let (files, of_secret_files) = parallel::both(
            || read::files(&snapshot.repository, changed, &snapshot.rules),
            || known_secrets::in_secret_files(&snapshot),
        );
        known_secrets::open_workspace(snapshot, files?, of_secret_files?)
    }

    /// The work that a record describes, laid over the tree that it stood on.
    pub fn rebuilt(
        repository: Arc<Repository>,
        change: &Change,
        setup: &Setup,
        today: Option<Date>,
        rebuilt: Rebuilt,
    ) -> Result<Self, GitError> {
        let rules = path_rules(&repository, change, &rebuilt.changed(), setup, today)?;
        let patterns = renames::patterns(setup);
        let files = rebuilt.under(&rules, |from, to| renames::is_plain(from, to, &rules, setup, &patterns));
        Self { snapshot: Arc::new(Snapshot::new(repository, change.old_tree, rules).overlaid(&files)), files }
            .knowing_secret_files()
    }

    /// The tree that a change leads to, with no change to look at.
    pub fn of_tree(repository: Arc<Repository>, change: &Change, config: &Config) -> Result<Self, GitError> {
        let snapshot = Arc::new(Snapshot::new(repository, change.new_tree, PathRules::new(config)));
        Self { snapshot, files: Arc::default() }.knowing_secret_files()
    }

    /// For files that are checked whole: a binary that was always there is listed, and fails nothing.
    pub fn accepting_binaries(mut self) -> Self {
        for file in Arc::get_mut(&mut self.files).into_iter().flatten() {
            if let Treatment::Impossible(reason @ (Skip::Binary | Skip::LfsPointer)) = file.treatment {
                file.treatment = Treatment::Ignore(reason);
            }
        }
        self
    }

    pub fn find(&self, path: &str) -> Option<&FileChange> {
        file::find(&self.files, path)
    }

    /// A file as it was before the change, if a model may see it.
    pub fn read_old(&self, path: &str) -> Result<RedactedLines, Denied> {
        let path = self.snapshot.admit(path)?;
        let renamed = || self.files.iter().find(|file| file.git.renamed_from.as_deref() == Some(path));
        match self.find(path).or_else(renamed) {
            None => self.snapshot.read(path),
            Some(file) => {
                let entry = file.git.old.as_ref().ok_or(Denied::Rule("denied-new"))?;
                let raw = self.snapshot.read_entry(self.snapshot.admit(file.old_path())?, entry)?;
                Ok(self.snapshot.redact(file.old_path(), &raw))
            }
        }
    }

    pub fn is_secret(&self, path: &str) -> bool {
        self.snapshot.rules.class(path).is_secret()
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        self.snapshot.rules.class(path) == Class::Ignored
    }

    /// The files that are for a model to read.
    pub fn files_to_review(&self) -> impl Iterator<Item = &FileChange> {
        self.files.iter().filter(|file| file.treatment == Treatment::Review)
    }

    /// The number of changed paths, with a rename counted once.
    pub fn count(&self) -> usize {
        self.files.iter().filter(|file| file.moved_to.is_none()).count()
    }

    /// The numbers of added and removed lines.
    pub fn size(&self) -> (usize, usize) {
        self.files.iter().map(FileChange::size).fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1))
    }

    /// The change as a record keeps work that is in no commit.
    pub fn to_patch(&self) -> Vec<PatchedFile> {
        self.files.iter().map(FileChange::to_record).collect()
    }
}

fn path_rules(
    repository: &Repository,
    change: &Change,
    files: &[ChangedFile],
    setup: &Setup,
    today: Option<Date>,
) -> Result<PathRules, GitError> {
    let mut rules = renames::path_rules(files, setup);
    rules.read_whole = setup.guidance.skills.iter().flat_map(|skill| skill.paths.clone()).collect();
    let is_for_a_binary = |exception: &&Exception| exception.sha256.is_some() && exception.holds_on(today);
    rules.accepted = setup.config().exceptions.iter().filter(is_for_a_binary).cloned().collect();
    // A policy decides alone what is kept from the model.
    if let Some(base) = change.trusted.filter(|_| setup.loaded.policy.is_none()) {
        rules.generated = generated::among(repository, base, files)?;
    }
    Ok(rules)
}
