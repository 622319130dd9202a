//! Loads the configuration that a board runs under and, inside a repository, the files that its members may read.

use std::path::Path;
use std::sync::Arc;

use assize_change::{PathRules, Workspace, known_secrets};
use assize_config::{Commit, LoadedConfig, Overrides, project_root};
use assize_git::{Change, ChangeSpec, GitError, ObjectId, Repository};
use assize_host::{Host, Refusal};

use crate::options::Options;

/// The project in the current folder, which may or may not be a git repository.
pub struct Project {
    pub loaded: LoadedConfig,
    pub overrides: Overrides,
    /// The files that the tools can read. It is `None` outside a repository.
    pub workspace: Option<Workspace>,
    /// The uncommitted changes. It is `None` outside a repository.
    pub work: Option<Change>,
}

/// The commit that the configuration is read from.
#[derive(Clone, Copy)]
pub enum ConfigCommit {
    Head,
    /// The commit at which a mission started. It is `None` if there was no commit then.
    Start(Option<ObjectId>),
}

impl Project {
    /// Loads the project around the host's folder.
    pub fn enter(host: &Host, options: &Options, trusted: ConfigCommit) -> Result<Self, Refusal> {
        match Repository::discover(&host.dir, host.deadline) {
            Ok(repository) if repository.work_tree().is_some() => {
                Self::in_repository(host, options, trusted, repository)
            }
            Ok(_) | Err(GitError::NotARepository { .. } | GitError::Unavailable(_)) => Self::outside_git(host, options),
            Err(other) => Err(other.into()),
        }
    }

    fn outside_git(host: &Host, options: &Options) -> Result<Self, Refusal> {
        let overrides = read_overrides(host, options, None)?;
        let loaded = LoadedConfig::outside_git(&host.dir, &overrides)?;
        known_secrets::learn_on_disk(host, &project_root(&host.dir)?, &PathRules::new(&loaded.config), &[])?;
        Ok(Self { loaded, overrides, workspace: None, work: None })
    }

    fn in_repository(
        host: &Host,
        options: &Options,
        trusted: ConfigCommit,
        mut repository: Repository,
    ) -> Result<Self, Refusal> {
        let work = repository.change(&ChangeSpec::Uncommitted { base: None })?;
        let repository = Arc::new(repository);
        let overrides = read_overrides(host, options, repository.work_tree())?;
        let commit = match trusted {
            ConfigCommit::Head => work.trusted,
            ConfigCommit::Start(commit) => commit,
        };
        let mut loaded = LoadedConfig::for_change(&Commit::new(&repository, commit), &overrides)?;
        for note in loaded.notes.drain(..) {
            host.progress.warn(&note);
        }
        let workspace = Workspace::of_tree(Arc::clone(&repository), &work, &loaded.config)?;
        Ok(Self { loaded, overrides, workspace: Some(workspace), work: Some(work) })
    }
}

fn read_overrides(host: &Host, options: &Options, work_tree: Option<&Path>) -> Result<Overrides, Refusal> {
    Overrides::read(host, options.config.as_deref(), options.policy.as_deref(), work_tree)
}
