//! Finds the change that an audit describes in the git repository.

use std::collections::BTreeMap;
use std::sync::Arc;

use assize_change::rebuild;
use assize_core::audit::{Audit, ChangeKind};
use assize_core::mission::Start;
use assize_core::overrule::Date;
use assize_core::replay::{Replay, SeriesStep};
use assize_git::{Change, ChangeCommit, ChangeSpec, GitError, ObjectId, Repository};
use assize_host::Host;
use assize_review::{ChangeSource, RecordedScans};
use assize_scan::Scan;
use assize_secrets::has_mark;
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub(super) fn open_repository(host: &Host, audit: &Audit) -> Result<Repository, GitError> {
    match Repository::discover(&host.dir, host.deadline) {
        // A mission may have run in a folder that is not in any repository.
        Err(GitError::NotARepository { .. }) if audit.change.head.is_none() => {
            Repository::temporary_for(&host.dir, host.deadline)
        }
        result => result,
    }
}

/// Returns the change between the recorded commits. For uncommitted work, these are the commits that it was based on.
pub(super) fn recorded_commits(
    repository: &mut Repository,
    audit: &Audit,
    recorded: &Replay,
) -> Result<Change, GitError> {
    let kind = audit.change.kind;
    let mut change = match (kind, &recorded.trusted, audit.change.head.clone()) {
        (ChangeKind::Commit, _, Some(head)) => repository.change(&ChangeSpec::Commit(head))?,
        (ChangeKind::Staged | ChangeKind::Patch, _, Some(head)) => {
            repository.change(&ChangeSpec::Range { base: head.clone(), head: Some(head) })?
        }
        (_, Some(base), Some(head)) => {
            repository.change(&ChangeSpec::Range { base: base.clone(), head: Some(head) })?
        }
        _ => repository.before_any_commit(),
    };
    change.base_ref.clone_from(&audit.change.base_ref);
    change.kind = match kind {
        ChangeKind::Range | ChangeKind::Commit => change.kind,
        ChangeKind::Staged => assize_git::ChangeKind::Staged,
        ChangeKind::Uncommitted => assize_git::ChangeKind::Uncommitted,
        ChangeKind::Patch => assize_git::ChangeKind::Patch,
    };
    Ok(change)
}

/// Returns the steps of a series as commits, or `None` if a text that their scan has to read is hidden or not in git.
pub(super) fn series(repository: &Repository, steps: &[SeriesStep]) -> Option<Vec<ChangeCommit>> {
    let mut commits = Vec::new();
    for step in steps {
        if has_mark(&step.message) {
            return None;
        }
        let mut written = Vec::new();
        for (path, id) in &step.written {
            let id = ObjectId::from_hex(id).filter(|id| repository.has_blob(*id) && !has_mark(path))?;
            written.push((path.clone(), id));
        }
        commits.push(ChangeCommit {
            id: step.id.as_ref().and_then(ObjectId::from_hex),
            message: step.message.to_string(),
            written,
            // These only excuse a secret as an old one, so without them the scan is stricter.
            replaced: step
                .replaced
                .iter()
                .filter_map(ObjectId::from_hex)
                .filter(|id| repository.has_blob(*id))
                .collect(),
        });
    }
    Some(commits)
}

/// If a commit was being merged, reduces `change` to what differs from git's automatic merge.
pub(super) fn beyond_merge(
    repository: &mut Repository,
    change: Change,
    merging: Option<ObjectId>,
) -> Result<Change, GitError> {
    match merging {
        Some(commit) => repository.beyond_merge(change, commit),
        None => Ok(change),
    }
}

/// Reads the staged or uncommitted work that is on disk now. Returns `None` unless it has the same base as `commits`.
pub(super) fn work_on_disk(
    host: &Host,
    commits: &Change,
    merging: Option<ObjectId>,
) -> Option<(Arc<Repository>, Change)> {
    let spec = match commits.kind {
        assize_git::ChangeKind::Staged => ChangeSpec::Staged,
        _ => ChangeSpec::Uncommitted { base: commits.trusted.map(|id| id.to_string()) },
    };
    let mut repository = Repository::discover(&host.dir, host.deadline).ok()?;
    let work = repository.change(&spec).ok()?;
    if work.base != commits.base {
        return None;
    }
    let work = beyond_merge(&mut repository, work, merging).ok()?;
    let Change { new_tree, files, inner_work, .. } = work;
    Some((Arc::new(repository), Change { new_tree, files, inner_work, ..commits.clone() }))
}

/// Reads the work from the tree that the record names. Git has that tree if the work has been committed since.
pub(super) fn work_in_git(
    repository: &Arc<Repository>,
    commits: &Change,
    audit: &Audit,
) -> Option<(Arc<Repository>, Change)> {
    let tree = ObjectId::from_hex(audit.subject.as_ref()?.head_tree.as_ref()?)?;
    Some((Arc::clone(repository), repository.leading_to(commits, tree).ok()?))
}

/// Leaves out the files that were already uncommitted when a mission began, or that it pulled, as its review did.
pub(super) fn without_earlier_work(repository: &Repository, mut work: Change, start: Option<&Start>) -> Change {
    if let Some(start) = start {
        crate::mission::keep_work_since(start, &mut work);
        crate::mission::drop_pulled_files(start, repository, &mut work);
    }
    work
}

/// Prepares `change` for loading, with the recorded scans. With `is_rebuilt`, its files come from the recorded patch.
pub(super) fn source(
    repository: Arc<Repository>,
    change: Change,
    audit: &Audit,
    recorded: &Replay,
    is_rebuilt: bool,
) -> Result<ChangeSource, GitError> {
    let rebuilt = if is_rebuilt {
        Some(rebuild(recorded.patch.as_deref().unwrap_or_default(), &repository, change.old_tree)?)
    } else {
        None
    };
    let mut scans = BTreeMap::new();
    for (name, outcome) in &recorded.scans {
        let checked = audit.checked_by.iter().filter(|(_, checkers)| checkers.contains(name));
        let checked_paths = checked.map(|(path, _)| path.clone()).collect();
        scans.insert(name.clone(), Scan::new(outcome.clone(), checked_paths));
    }
    Ok(ChangeSource {
        repository,
        change,
        merging: None,
        rebuilt,
        recorded_scans: Some(RecordedScans { scans, built_in_too: is_rebuilt }),
    })
}

/// Returns the day to check the expiry of exceptions against: the recorded day, or a commit's day if that is later.
///
/// A record could otherwise state an earlier day to bring expired exceptions back.
pub(super) fn day_for_exceptions(
    repository: &Repository,
    change: &Change,
    recorded_day: Option<Date>,
) -> Result<Option<Date>, GitError> {
    let Some(mut day) = recorded_day else { return Ok(None) };
    for commit in [change.trusted, change.head].into_iter().flatten() {
        if let Some(seconds) = repository.committed_at(commit)?
            && let Ok(time) = Timestamp::from_second(seconds)
        {
            day = day.max(time.to_zoned(TimeZone::UTC).date());
        }
    }
    Ok(Some(day))
}
