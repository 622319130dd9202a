//! The change that an audit is about, read again from the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assize_change::{FileChange, rebuild, shown_path};
use assize_config::{ConfigFile, Overrides};
use assize_core::audit::{Audit, ChangeKind};
use assize_core::overrule::Date;
use assize_core::replay::Replay;
use assize_git::{Change, ChangeSpec, GitError, ObjectId, Repository};
use assize_host::{Host, Refusal, Silent};
use assize_review::{ChangeSource, Loaded, RecordedScans, load_from};
use assize_scan::Scan;
use assize_secrets::{has_mark, known};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

/// What the operator vouches for when checking a record.
#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// The central policy that the review had to obey. Without it, the recorded one is used.
    pub policy: Option<PathBuf>,
    /// The file that was given to the review as `--config`.
    pub config: Option<PathBuf>,
}

pub(super) struct Subject<'r> {
    pub(super) saved: &'r Audit,
    pub(super) recorded: &'r Replay,
    pub(super) loaded: Loaded,
    /// Whether the work is in no commit and is gone, so that only its redacted patch is left.
    pub(super) is_rebuilt: bool,
    /// Whether only the record says which repository a policy was read for.
    pub(super) rests_on_recorded_name: bool,
    pub(super) overrides: Overrides,
    options: assize_review::Options,
}

impl<'r> Subject<'r> {
    pub(super) fn open(
        host: &Host,
        saved: &'r Audit,
        recorded: &'r Replay,
        given: &VerifyOptions,
    ) -> Result<Self, Refusal> {
        let mut repository = open_repository(host, saved)?;
        let merging = saved.merging.as_ref().and_then(ObjectId::from_hex);
        let merging = merging.filter(|_| saved.change.kind == ChangeKind::Staged);
        let change = commits(&mut repository, saved, recorded)?;
        let change = beyond_merge(&mut repository, change, merging)?;
        let today = judging_day(&repository, &change, saved.gate.day)?;
        let (known, stated) = (host.repository_name(), saved.subject.as_ref().and_then(|it| it.repository.clone()));
        let rests_on_recorded_name = known.is_none() && stated.is_some() && saved.config.policy.is_some();
        let host = Host { today, repository: known.or(stated), progress: Arc::new(Silent), ..host.clone() };

        let policy = given.policy.as_deref().or(saved.config.policy.as_ref().map(|used| Path::new(&used.source)));
        let mut overrides = Overrides::read(&host, None, policy, repository.work_tree())?;
        overrides.file = recorded
            .config
            .as_ref()
            .map(|text| ConfigFile { name: saved.config.source.clone(), content: text.as_bytes().to_vec() });
        let mut options = assize_review::Options::new(ChangeSpec::Auto);
        options.profiles.clone_from(&saved.deliberation.profiles);
        options.offered_waivers.clone_from(&saved.gate.waivers);
        options.background.clone_from(&recorded.background);
        options.since.clone_from(&saved.since);

        let read = |repository, change, is_rebuilt| {
            let files = files(Arc::new(repository), change, saved, recorded, is_rebuilt)?;
            load_from(ChangeSource { merging, ..files }, &host, &options, &overrides, None)
        };
        let is_committed = matches!(saved.change.kind, ChangeKind::Range | ChangeKind::Commit);
        let still_there = || {
            let (repository, now) = work_on_disk(&host, &change, merging)?;
            read(repository, now, false)
                .ok()
                .filter(|loaded| json!(loaded.change.workspace.to_patch()) == json!(recorded.patch))
        };
        let (loaded, is_rebuilt) = match (!is_committed).then(still_there).flatten() {
            Some(loaded) => (loaded, false),
            None => (read(repository, change, !is_committed)?, !is_committed),
        };
        Ok(Self { saved, recorded, loaded, is_rebuilt, rests_on_recorded_name, overrides, options })
    }

    /// The same change under only what the repository held at its base, and the policy.
    pub(super) fn under_the_base(&self) -> Result<Loaded, Refusal> {
        let change = Change { trusted: self.loaded.change.git.base, ..self.loaded.change.git.clone() };
        let overrides = Overrides { file: None, ..self.overrides.clone() };
        let options = assize_review::Options { profiles: Vec::new(), ..self.options.clone() };
        let files = files(self.repository(), change, self.saved, self.recorded, self.is_rebuilt)?;
        load_from(files, &self.loaded.settings.host, &options, &overrides, None)
    }

    /// The commits that rebuilt work stood on, without that work.
    pub(super) fn commits_alone(&self) -> Result<Loaded, Refusal> {
        let files = files(self.repository(), self.loaded.change.git.clone(), self.saved, self.recorded, false)?;
        load_from(files, &self.loaded.settings.host, &self.options, &self.overrides, None)
    }

    /// Whether the prompts were made with secret values that may not be known here and now.
    pub(super) fn hinges_on_secrets(&self) -> bool {
        // Without their values, the secrets of rebuilt work cannot be numbered as they were.
        let has_secret =
            |file: &FileChange| [file.path(), file.old.shown().text(), file.new.raw.text()].into_iter().any(has_mark);
        let is_lost = self.is_rebuilt && self.loaded.change.workspace.files.iter().any(has_secret);
        is_lost || self.recorded.hid_known_secrets || known::was_used()
    }

    /// Whether the record's paths lack a value that was a known secret for the review, and is none here.
    pub(super) fn hides_paths_known_elsewhere(&self) -> bool {
        let coverage = &self.saved.coverage;
        let here: BTreeSet<String> =
            self.loaded.change.workspace.files.iter().map(|file| shown_path(file.path())).collect();
        let is_lost = |path: &String| has_mark(path) && !here.contains(&shown_path(path));
        self.recorded.hid_known_secrets && coverage.paths().any(is_lost)
    }

    /// The base of the review that this one went on from, if this clone lacks it.
    pub(super) fn missing_earlier_base(&self) -> Option<&str> {
        let base = self.saved.since.as_ref()?.memory.as_ref()?.base.as_deref()?;
        self.repository().committed_at(ObjectId::from_hex(base)?).is_err().then_some(base)
    }

    pub(super) fn repository(&self) -> Arc<Repository> {
        Arc::clone(self.loaded.change.repository())
    }
}

/// A mission may have run in a folder that is in no repository.
fn open_repository(host: &Host, saved: &Audit) -> Result<Repository, GitError> {
    match Repository::discover(&host.dir, host.deadline) {
        Err(GitError::NotARepository { .. }) if saved.change.head.is_none() => {
            Repository::around(&host.dir, host.deadline)
        }
        found => found,
    }
}

/// The recorded change, by its commits. For uncommitted work, the commits that it stood on.
fn commits(repository: &mut Repository, saved: &Audit, recorded: &Replay) -> Result<Change, GitError> {
    let kind = saved.change.kind;
    let mut change = match (kind, &recorded.trusted, saved.change.head.clone()) {
        (ChangeKind::Commit, _, Some(head)) => repository.change(&ChangeSpec::Commit(head))?,
        (ChangeKind::Staged | ChangeKind::Patch, _, Some(head)) => {
            repository.change(&ChangeSpec::Range { base: head.clone(), head: Some(head) })?
        }
        (_, Some(base), head @ Some(_)) => repository.change(&ChangeSpec::Range { base: base.clone(), head })?,
        _ => repository.before_any_commit(),
    };
    change.base_ref.clone_from(&saved.change.base_ref);
    change.kind = match kind {
        ChangeKind::Range | ChangeKind::Commit => change.kind,
        ChangeKind::Staged => assize_git::ChangeKind::Staged,
        ChangeKind::Uncommitted => assize_git::ChangeKind::Uncommitted,
        ChangeKind::Patch => assize_git::ChangeKind::Patch,
    };
    Ok(change)
}

fn beyond_merge(repository: &mut Repository, change: Change, merging: Option<ObjectId>) -> Result<Change, GitError> {
    match merging {
        Some(other) => repository.beyond_merge(change, other),
        None => Ok(change),
    }
}

/// The staged or uncommitted work that now stands on the same `commits`.
fn work_on_disk(host: &Host, commits: &Change, merging: Option<ObjectId>) -> Option<(Repository, Change)> {
    let spec = match commits.kind {
        assize_git::ChangeKind::Staged => ChangeSpec::Staged,
        _ => ChangeSpec::Uncommitted { base: commits.trusted.map(|id| id.to_string()) },
    };
    let mut repository = Repository::discover(&host.dir, host.deadline).ok()?;
    let now = repository.change(&spec).ok().filter(|now| now.base == commits.base)?;
    let now = beyond_merge(&mut repository, now, merging).ok()?;
    Some((repository, Change { new_tree: now.new_tree, files: now.files, ..commits.clone() }))
}

fn files(
    repository: Arc<Repository>,
    change: Change,
    saved: &Audit,
    recorded: &Replay,
    is_rebuilt: bool,
) -> Result<ChangeSource, GitError> {
    let patch = is_rebuilt.then(|| recorded.patch.as_deref().unwrap_or_default());
    let rebuilt = patch.map(|patch| rebuild(patch, &repository, change.old_tree)).transpose()?;
    let scan = |(name, outcome): (&String, &assize_core::gate::Outcome)| {
        let checked = saved.checked_by.iter().filter(|(_, checks)| checks.contains(name));
        (name.clone(), Scan::new(outcome.clone(), checked.map(|(path, _)| path.clone()).collect()))
    };
    let scans: BTreeMap<String, Scan> = recorded.scans.iter().map(scan).collect();
    Ok(ChangeSource {
        repository,
        change,
        merging: None,
        rebuilt,
        recorded_scans: Some(RecordedScans { scans, built_in_too: is_rebuilt }),
    })
}

/// The recorded day, unless the commits are younger: an earlier day would bring expired exceptions back.
fn judging_day(repository: &Repository, change: &Change, recorded: Option<Date>) -> Result<Option<Date>, GitError> {
    let mut day = recorded;
    for commit in change.trusted.into_iter().chain(change.head).filter(|_| recorded.is_some()) {
        let made = repository.committed_at(commit)?.and_then(|seconds| Timestamp::from_second(seconds).ok());
        day = day.max(made.map(|made| made.to_zoned(TimeZone::UTC).date()));
    }
    Ok(day)
}
