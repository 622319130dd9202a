//! Finds the change in git, and reads its files.

use std::collections::HashSet;
use std::sync::Arc;

use assize_change::context::Context;
use assize_change::{Rebuilt, Workspace, folders_above, redacted_path};
use assize_config::Setup;
use assize_core::audit::{self, ChangeRecord};
use assize_core::overrule::Date;
use assize_git::{Change, ChangeKind, GitError, Mode, ObjectId, Repository};
use assize_host::{Host, Refusal};
use assize_system::own_files::OwnFiles;
use walkdir::WalkDir;

use crate::options::Options;
use crate::scan::RecordedScans;

/// A change whose files have not been read yet, and where to read them from.
pub struct ChangeSource {
    pub repository: Arc<Repository>,
    pub change: Change,
    /// The commit that is being merged, if the change is what a staged merge adds to git's own merge.
    pub merging: Option<ObjectId>,
    /// For `assize verify`: uncommitted work that is gone, rebuilt from the record's patch.
    pub rebuilt: Option<Rebuilt>,
    /// For `assize verify`: the record's scans, which stand in for running the scanners.
    pub recorded_scans: Option<RecordedScans>,
}

impl ChangeSource {
    pub fn new(repository: Arc<Repository>, change: Change) -> Self {
        Self { repository, change, merging: None, rebuilt: None, recorded_scans: None }
    }

    /// Finds the change that `options` names.
    pub(super) fn open(host: &Host, options: &Options) -> Result<Self, Refusal> {
        let mut repository = match Repository::discover(&host.dir, host.deadline) {
            // Whole files can be scanned in a folder that is no repository.
            Err(GitError::NotARepository { .. }) if options.checks_whole_files() => {
                Repository::temporary_for(&host.dir, host.deadline)?
            }
            found => found?,
        };
        let mut change = if options.checks_whole_files() {
            files_as_new(&mut repository, &options.whole_files)?
        } else {
            repository.change(&options.change)?
        };
        let merging = if change.kind == ChangeKind::Staged { repository.merge_head()? } else { None };
        if let Some(other) = merging {
            change = repository.beyond_merge(change, other)?;
        }
        Ok(Self { merging, ..Self::new(Arc::new(repository), change) })
    }
}

/// The change under review.
pub struct LoadedChange {
    /// Its commits and trees.
    pub git: Change,
    /// Both versions of each changed file, and the tree that the change leads to.
    pub workspace: Workspace,
    /// Finds the callers, definitions and tests that a model is shown beside the diffs.
    pub(crate) context: Context,
    /// Whether files are checked whole, as by `assize scan`. Such a review cannot be replayed or continued.
    pub(crate) is_whole_files: bool,
    pub(crate) merging: Option<ObjectId>,
    /// The branch under review. It is looked up only for `--since`, where it tells one change from another.
    pub(crate) branch: Option<String>,
}

impl LoadedChange {
    /// Reads the files of `source`, and hands its recorded scans back.
    pub(super) fn read(
        source: ChangeSource,
        setup: &Setup,
        options: &Options,
        today: Option<Date>,
    ) -> Result<(Self, Option<RecordedScans>), GitError> {
        let ChangeSource { repository, change, merging, rebuilt, recorded_scans } = source;
        let is_whole_files = options.checks_whole_files();
        let workspace = match rebuilt {
            Some(rebuilt) => Workspace::rebuilt(repository, &change, setup, today, rebuilt)?,
            None if is_whole_files => Workspace::read(repository, &change, setup, today)?.accepting_binaries(),
            None => Workspace::read(repository, &change, setup, today)?,
        };
        let mut branch = None;
        if options.checks_since && options.since.is_some() {
            branch = change.head.and_then(|head| workspace.snapshot.repository.branch_at(head));
        }
        let context = Context::new(&workspace);
        Ok((Self { git: change, workspace, context, is_whole_files, merging, branch }, recorded_scans))
    }

    pub fn repository(&self) -> &Arc<Repository> {
        &self.workspace.snapshot.repository
    }

    /// Whether any file is for a model to read. A change that only adds images has none.
    pub fn has_files_to_review(&self) -> bool {
        self.workspace.files_to_review().next().is_some()
    }

    pub(crate) fn is_committed(&self) -> bool {
        matches!(self.git.kind, ChangeKind::Range | ChangeKind::Commit)
    }

    pub(crate) fn for_record(&self) -> ChangeRecord {
        let (added_lines, removed_lines) = self.workspace.size();
        ChangeRecord {
            kind: match self.git.kind {
                ChangeKind::Range => audit::ChangeKind::Range,
                ChangeKind::Commit => audit::ChangeKind::Commit,
                ChangeKind::Staged => audit::ChangeKind::Staged,
                ChangeKind::Uncommitted => audit::ChangeKind::Uncommitted,
                ChangeKind::Patch => audit::ChangeKind::Patch,
            },
            base: self.git.base.map(|id| id.to_string()),
            head: self.git.head.map(|id| id.to_string()),
            base_ref: self.git.base_ref.as_deref().map(redacted_path),
            files: self.workspace.count(),
            added_lines,
            removed_lines,
        }
    }
}

/// A change that adds every file under `paths`. A path that yields no file is refused, so that it cannot pass unread.
fn files_as_new(repository: &mut Repository, paths: &[String]) -> Result<Change, Refusal> {
    let change = repository.files_as_new(paths)?;
    let mut found = HashSet::new();
    for file in &change.files {
        if file.new.as_ref().is_some_and(|entry| entry.mode != Mode::Submodule) {
            found.insert(file.path.as_str());
            found.extend(folders_above(&file.path).map(|folder| folder.trim_end_matches('/')));
        }
    }
    for path in paths {
        let is_root = path.is_empty();
        if !is_root && !found.contains(path.as_str()) && !holds_own_file(repository, path) {
            return Err(Refusal::Usage(format!(
                "{path:?} cannot be checked: it is not there, or holds no file that git would list; scan a submodule from inside"
            )));
        }
    }
    Ok(change)
}

/// Whether Assize wrote a file under `path`. `assize scan *` also names the folder that holds the last scan's report.
fn holds_own_file(repository: &Repository, path: &str) -> bool {
    let Some(root) = repository.work_tree() else { return false };
    let own_files = OwnFiles::load();
    WalkDir::new(root.join(path)).into_iter().flatten().any(|file| own_files.contains(file.path()))
}
