//! An audit together with its change and configuration, loaded again from the repository.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use assize_change::{FileChange, redacted_path};
use assize_config::{ConfigFile, Overrides};
use assize_core::audit::{Audit, ChangeKind};
use assize_core::mission::Start;
use assize_core::replay::Replay;
use assize_git::{Change, ChangeSpec, ObjectId, Repository};
use assize_host::{Host, Refusal, Silent};
use assize_review::{ChangeSource, Loaded, Options, load_from};
use assize_secrets::{has_mark, known};
use serde_json::json;

use super::change;
use super::options::VerifyOptions;
use super::release::Release;

/// A saved review, and the inputs that it would have if it ran now.
pub(super) struct ReloadedReview<'r> {
    pub(super) audit: &'r Audit,
    /// The `replay` field of `audit`.
    pub(super) recorded: &'r Replay,
    pub(super) loaded: Loaded,
    /// Whether the work is neither on disk nor in git, so it was rebuilt from the redacted patch.
    pub(super) is_rebuilt: bool,
    /// Whether the work is no longer on disk, so that only the record says what was added to its commits.
    pub(super) is_gone: bool,
    /// Whether the change was a series of patches, whose steps cannot be read again.
    pub(super) lacks_series: bool,
    /// Whether a policy's entries were chosen by a name that is known only from the record.
    pub(super) trusts_recorded_repository: bool,
    /// The committed part of the change.
    commits: Change,
    overrides: Overrides,
    options: Options,
}

impl<'r> ReloadedReview<'r> {
    /// `start` is the state before the mission, if the review is a mission's.
    pub(super) fn load(
        host: &Host,
        audit: &'r Audit,
        recorded: &'r Replay,
        start: Option<&Start>,
        verify_options: &VerifyOptions,
    ) -> Result<Self, Refusal> {
        let mut repository = change::open_repository(host, audit)?;
        let merging = match audit.change.kind {
            ChangeKind::Staged => audit.merging.as_ref().and_then(ObjectId::from_hex),
            _ => None,
        };
        let commits = change::recorded_commits(&mut repository, audit, recorded)?;
        let commits = change::beyond_merge(&mut repository, commits, merging)?;
        // A record of commits cannot put a series in their place.
        let steps = if audit.change.kind == ChangeKind::Patch { recorded.series.as_ref() } else { None };
        let series = steps.and_then(|steps| change::series(&repository, steps));
        let lacks_series = steps.is_some() && series.is_none();

        let today = change::day_for_exceptions(&repository, &commits, audit.gate.day)?;
        let mut host = Host { today, progress: Arc::new(Silent), ..host.clone() };
        let has_own_name = host.repository_name().is_some();
        if !has_own_name {
            host.repository = audit.subject.as_ref().and_then(|subject| subject.repository.clone());
        }
        let overrides = recorded_overrides(&host, &repository, audit, recorded, verify_options)?;
        let trusts_recorded_repository =
            !has_own_name && overrides.policy.as_ref().is_some_and(|policy| policy.has_entries);
        let options = recorded_options(audit, recorded);

        let load = |repository, change: Change, is_rebuilt| {
            let change = Change { commits: series.clone(), ..change };
            let source = change::source(repository, change, audit, recorded, is_rebuilt)?;
            load_from(ChangeSource { merging, ..source }, &host, &options, &overrides, None)
        };
        let repository = Arc::new(repository);
        // The record has only a redacted copy of uncommitted work, so the work itself is read if it can be found.
        let load_if_same = |(repository, work): (Arc<Repository>, Change)| {
            let work = change::without_earlier_work(&repository, work, start);
            let loaded = load(repository, work, false).ok()?;
            let is_same = json!(loaded.change.workspace.to_patch()) == json!(recorded.patch);
            (is_same && !lacks_series).then_some(loaded)
        };
        let (loaded, is_gone, is_rebuilt) = if matches!(audit.change.kind, ChangeKind::Range | ChangeKind::Commit) {
            (load(repository, commits.clone(), false)?, false, false)
        } else if let Some(loaded) = change::work_on_disk(&host, &commits, merging).and_then(load_if_same) {
            (loaded, false, false)
        } else if let Some(loaded) = change::work_in_git(&repository, &commits, audit).and_then(load_if_same) {
            (loaded, true, false)
        } else {
            (load(repository, commits.clone(), true)?, true, true)
        };
        Ok(Self {
            audit,
            recorded,
            loaded,
            is_rebuilt,
            is_gone,
            lacks_series,
            trusts_recorded_repository,
            commits,
            overrides,
            options,
        })
    }

    /// Loads the same change with only the policy and the configuration at its base, ignoring the operator's.
    pub(super) fn load_with_base_config(&self) -> Result<Loaded, Refusal> {
        let change = Change { trusted: self.loaded.change.git.base, ..self.loaded.change.git.clone() };
        let overrides = Overrides { file: None, ..self.overrides.clone() };
        let options = Options { profiles: Vec::new(), ..self.options.clone() };
        let source = change::source(self.repository(), change, self.audit, self.recorded, self.is_rebuilt)?;
        load_from(source, &self.loaded.settings.host, &options, &overrides, None)
    }

    /// Loads only the committed part of the change, without the work that the record adds to it.
    pub(super) fn load_commits_only(&self) -> Result<Loaded, Refusal> {
        let source = change::source(self.repository(), self.commits.clone(), self.audit, self.recorded, false)?;
        load_from(source, &self.loaded.settings.host, &self.options, &self.overrides, None)
    }

    /// Whether the reviewed tree is that of HEAD, or is the uncommitted work on disk.
    pub(super) fn is_checked_out(&self) -> Result<bool, Refusal> {
        let is_on_disk = !self.is_gone && !matches!(self.audit.change.kind, ChangeKind::Range | ChangeKind::Commit);
        Ok(is_on_disk || self.repository().head_tree()? == Some(self.loaded.change.git.new_tree))
    }

    pub(super) fn is_of_earlier_release(&self) -> bool {
        Release::named(&self.audit.version) == Release::Earlier
    }

    /// Whether the prompts depend on secret values that may not be known on this machine.
    pub(super) fn prompts_depend_on_secrets(&self) -> bool {
        // Redaction marks are numbered by value, and rebuilt work no longer has the values.
        let has_secret =
            |file: &FileChange| [file.path(), file.old.shown().text(), file.new.raw.text()].into_iter().any(has_mark);
        let has_lost_secrets = self.is_rebuilt && self.loaded.change.workspace.files.iter().any(has_secret);
        has_lost_secrets || self.recorded.hid_known_secrets || known::was_used()
    }

    /// Whether a path in the record is redacted for a value that was a known secret in the review, but is not here.
    pub(super) fn has_path_with_unknown_secret(&self) -> bool {
        let local_paths: BTreeSet<String> =
            self.loaded.change.workspace.files.iter().map(|file| redacted_path(file.path())).collect();
        let is_redacted_only_in_record = |path: &String| has_mark(path) && !local_paths.contains(&redacted_path(path));
        self.recorded.hid_known_secrets && self.audit.coverage.paths().any(is_redacted_only_in_record)
    }

    /// Returns the base commit of the earlier review that the audit continued from, if this clone lacks that commit.
    pub(super) fn missing_earlier_base(&self) -> Option<&str> {
        let base = self.audit.since.as_ref()?.memory.as_ref()?.base.as_deref()?;
        let is_missing = self.repository().committed_at(ObjectId::from_hex(base)?).is_err();
        is_missing.then_some(base)
    }

    pub(super) fn repository(&self) -> Arc<Repository> {
        Arc::clone(self.loaded.change.repository())
    }
}

/// Rebuilds the review's `--policy` and `--config`. A policy given to `assize verify` replaces the recorded one.
fn recorded_overrides(
    host: &Host,
    repository: &Repository,
    audit: &Audit,
    recorded: &Replay,
    verify_options: &VerifyOptions,
) -> Result<Overrides, Refusal> {
    let recorded_policy = audit.config.policy.as_ref().map(|policy| Path::new(&policy.source));
    let policy = verify_options.policy.as_deref().or(recorded_policy);
    let mut overrides = Overrides::read(host, None, policy, repository.work_tree())?;
    overrides.file = recorded
        .config
        .as_ref()
        .map(|text| ConfigFile { name: audit.config.source.clone(), content: text.as_bytes().to_vec() });
    Ok(overrides)
}

/// Rebuilds the options that the review ran with.
fn recorded_options(audit: &Audit, recorded: &Replay) -> Options {
    Options {
        profiles: audit.deliberation.profiles.clone(),
        offered_waivers: audit.gate.waivers.clone(),
        background: recorded.background.clone(),
        since: audit.since.clone(),
        ..Options::new(ChangeSpec::Auto)
    }
}
