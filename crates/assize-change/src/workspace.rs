//! The changed files of a review, together with the tree that the change produces.

use std::sync::Arc;

use assize_config::{Config, Setup};
use assize_core::RedactedLines;
use assize_core::coverage::Skip;
use assize_core::overrule::Date;
use assize_core::replay::PatchedFile;
use assize_git::{Change, ChangedFile, GitError, ObjectId, Repository};
use assize_secrets::known::Candidates;
use assize_system::parallel;

use crate::file::{self, FileChange};
use crate::patch::Rebuilt;
use crate::path_rules::{PathClass, PathRules};
use crate::snapshot::{Denied, Snapshot};
use crate::treatment::Treatment;
use crate::{generated, known_secrets, notice, read, renames};

/// Everything that a review reads from the repository. Cloning it is cheap.
#[derive(Clone)]
pub struct Workspace {
    /// The tree after the change.
    pub snapshot: Arc<Snapshot>,
    /// The tree before the change.
    pub(crate) old_tree: ObjectId,
    /// The changed files, sorted by path.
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
        let changed = renames::split_significant(&change.files, setup, &rules);
        let mut snapshot = Snapshot::new(repository, change.new_tree, rules);
        let (files, candidates) = parallel::both(
            || read::read_files(&snapshot.repository, changed, &snapshot.rules),
            || known_secrets::in_secret_files(&snapshot),
        );
        let mut files = files?;
        // Secrets are numbered in the order in which they are met, so the files are sorted first.
        file::sort_and_link_renames(&mut files);
        for file in files.iter_mut().filter(|file| change.inner_work.contains(&file.git.path)) {
            if snapshot.rules.class(file.path()) != PathClass::Ignored {
                file.treatment = Treatment::Unreviewable(Skip::InnerWork);
            }
        }
        notice::attach(&mut files);
        snapshot.numbering = Arc::new(known_secrets::learn_in_change(&snapshot, &files, candidates?)?);
        for file in &mut files {
            file.old.numbering = Arc::clone(&snapshot.numbering);
            file.new.numbering = Arc::clone(&snapshot.numbering);
        }
        Ok(Self { snapshot: Arc::new(snapshot), old_tree: change.old_tree, files: files.into() })
    }

    /// Builds the workspace for uncommitted work that was saved in a record, by laying it over its base tree.
    pub fn rebuilt(
        repository: Arc<Repository>,
        change: &Change,
        setup: &Setup,
        today: Option<Date>,
        rebuilt: Rebuilt,
    ) -> Result<Self, GitError> {
        let rules = path_rules(&repository, change, &rebuilt.changed_files(), setup, today)?;
        let patterns = renames::selecting_patterns(setup);
        let files =
            rebuilt.into_checked_files(&rules, |from, to| renames::is_plain(from, to, &rules, setup, &patterns));
        let snapshot = Snapshot::new(repository, change.old_tree, rules).with_overlay(&files);
        Self::learning_secret_files(snapshot, change, files)
    }

    /// Builds a workspace that has the tree after `change`, and no changed files.
    pub fn of_tree(repository: Arc<Repository>, change: &Change, config: &Config) -> Result<Self, GitError> {
        let snapshot = Snapshot::new(repository, change.new_tree, PathRules::new(config));
        Self::learning_secret_files(snapshot, change, Arc::default())
    }

    /// Builds a workspace, and learns the values in the project's secret files so that they are redacted.
    fn learning_secret_files(snapshot: Snapshot, change: &Change, files: Arc<[FileChange]>) -> Result<Self, GitError> {
        known_secrets::remember_in_change(known_secrets::in_secret_files(&snapshot)?, &snapshot, &files)?;
        Ok(Self { snapshot: Arc::new(snapshot), old_tree: change.old_tree, files })
    }

    /// Redacts `candidates` everywhere from now on, except for values that the project uses as a path or as code.
    pub fn remember_secrets(&self, candidates: Candidates) -> Result<(), GitError> {
        known_secrets::remember_in_change(candidates, &self.snapshot, &self.files)
    }

    /// Marks binary files as ignored instead of unreviewable. This has no effect once the workspace has been cloned.
    ///
    /// It is for checking whole files and not a change: a binary that was already there must not fail the check.
    pub fn accepting_binaries(mut self) -> Self {
        let Some(files) = Arc::get_mut(&mut self.files) else { return self };
        for file in files {
            if let Treatment::Unreviewable(reason @ (Skip::Binary | Skip::LfsPointer)) = file.treatment {
                file.treatment = Treatment::Ignore(reason);
            }
        }
        self
    }

    /// Returns the changed file at `path`.
    pub fn find(&self, path: &str) -> Option<&FileChange> {
        file::find(&self.files, path)
    }

    /// Reads a file as it was before the change, if a model may see it. A renamed file is found under either name.
    pub fn read_old(&self, path: &str) -> Result<RedactedLines, Denied> {
        let path = self.snapshot.check_access(path)?;
        let by_old_name = || self.files.iter().find(|file| file.git.renamed_from.as_deref() == Some(path));
        let Some(file) = self.find(path).or_else(by_old_name) else { return self.snapshot.read(path) };
        let entry = file.git.old.as_ref().ok_or(Denied::Rule("denied-new"))?;
        let raw = self.snapshot.read_entry(self.snapshot.check_access(file.old_path())?, entry)?;
        Ok(self.snapshot.redact(file.old_path(), &raw))
    }

    /// Whether `path` is a secret file that is not ignored.
    pub fn is_secret(&self, path: &str) -> bool {
        self.snapshot.rules.class(path).is_secret()
    }

    /// Whether the configuration's `ignore` list matches `path`.
    pub fn is_ignored(&self, path: &str) -> bool {
        self.snapshot.rules.class(path) == PathClass::Ignored
    }

    /// Returns the changed files that the model reads, and the notices of those that it is only told about.
    pub fn files_to_review(&self) -> impl Iterator<Item = &FileChange> {
        self.files.iter().filter_map(FileChange::for_model)
    }

    /// Returns the number of changed paths. A rename counts once.
    pub fn count(&self) -> usize {
        self.files.iter().filter(|file| file.moved_to.is_none()).count()
    }

    /// Returns the total numbers of added and removed lines.
    pub fn size(&self) -> (usize, usize) {
        let sizes = self.files.iter().map(FileChange::size);
        sizes.fold((0, 0), |(all_added, all_removed), (added, removed)| (all_added + added, all_removed + removed))
    }

    /// Converts the change to the form in which a record stores uncommitted work.
    pub fn to_patch(&self) -> Vec<PatchedFile> {
        self.files.iter().map(FileChange::to_record).collect()
    }
}

/// Builds the path rules for a change to `files`.
fn path_rules(
    repository: &Repository,
    change: &Change,
    files: &[ChangedFile],
    setup: &Setup,
    today: Option<Date>,
) -> Result<PathRules, GitError> {
    let mut rules = PathRules::new(setup.config());
    renames::keep_renamed_files_secret(files, &mut rules);
    rules.skill_paths = setup.guidance.skills.iter().flat_map(|skill| skill.paths.clone()).collect();
    let exceptions = setup.config().exceptions.iter();
    rules.binary_exceptions =
        exceptions.filter(|exception| exception.sha256.is_some() && exception.is_in_force_on(today)).cloned().collect();
    // Under a policy, only the policy decides what is hidden from the model, so `.gitattributes` is not read.
    if setup.loaded.policy.is_none()
        && let Some(base) = change.trusted
    {
        rules.generated = generated::find(repository, base, files)?;
    }
    Ok(rules)
}
