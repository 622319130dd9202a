//! Where a board sits: under which configuration and, inside a repository, with which files to read.

use std::sync::Arc;

use assize_change::{PathRules, Workspace, known_secrets};
use assize_config::{Commit, LoadedConfig, Overrides, project_root};
use assize_git::{Change, ChangeSpec, GitError, ObjectId, Repository};
use assize_host::{Host, Refusal};

use crate::options::Options;

pub struct Project {
    pub loaded: LoadedConfig,
    pub overrides: Overrides,
    pub workspace: Option<Workspace>,
    /// The uncommitted work, inside a repository.
    pub work: Option<Change>,
}

/// The commit that configuration is read from.
#[derive(Clone, Copy)]
pub enum Trusted {
    Head,
    /// The one that a mission began at, if there was one.
    Start(Option<ObjectId>),
}

impl Project {
    pub fn enter(host: &Host, options: &Options, trusted: Trusted) -> Result<Self, Refusal> {
        let overrides =
            |work_tree| Overrides::read(host, options.config.as_deref(), options.policy.as_deref(), work_tree);
        let mut repository = match Repository::discover(&host.dir, host.deadline) {
            Ok(repository) if repository.work_tree().is_some() => repository,
            Ok(_) | Err(GitError::NotARepository { .. } | GitError::Unavailable(_)) => {
                let overrides = overrides(None)?;
                let loaded = LoadedConfig::outside_git(&host.dir, &overrides)?;
                known_secrets::learn_on_disk(host, &project_root(&host.dir)?, &PathRules::new(&loaded.config), &[])?;
                return Ok(Self { loaded, overrides, workspace: None, work: None });
            }
            Err(other) => return Err(other.into()),
        };
        let work = repository.change(&ChangeSpec::Uncommitted { base: None })?;
        let repository = Arc::new(repository);
        let overrides = overrides(repository.work_tree())?;
        let commit = match trusted {
            Trusted::Head => work.trusted,
            Trusted::Start(commit) => commit,
        };
        let mut loaded = LoadedConfig::for_change(&Commit::new(&repository, commit), &overrides)?;
        loaded.notes.drain(..).for_each(|note| host.progress.warn(&note));
        let workspace = Workspace::of_tree(Arc::clone(&repository), &work, &loaded.config)?;
        Ok(Self { loaded, overrides, workspace: Some(workspace), work: Some(work) })
    }
}
