//! `assize council`: a board with a contrarian decides GO, PIVOT or NO_GO.

mod board;
mod change;
mod member;
mod offline;
mod sitting;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use assize_core::Redacted;
use assize_core::council::{Council, Matter};
use assize_core::pack::Pack;
use assize_core::yaml::{self, FileError, MAX_FILE_BYTES};
use assize_git::{Change, ChangeSpec, GitError, Repository};
use assize_model::Ledger;
use serde::Deserialize;

use crate::change::PathRules;
use crate::config::{Config, Document, Loaded, read_file};
use crate::snapshot::Snapshot;
use crate::tools::Workspace;
use crate::{Host, Record, Refusal};
pub(crate) use change::describe_change;
pub(crate) use offline::{Check, Docket};
pub(crate) use sitting::Bench;

/// How a board is made up. Councils, missions and reviews share these.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// A board file, instead of the default board.
    pub board: Option<PathBuf>,
    /// Rules vote instead of models.
    pub offline: bool,
    pub require_model: bool,
    pub max_cost_usd: Option<f64>,
    /// A layered pack for the members to read.
    pub context: Option<PathBuf>,
    /// A configuration file that replaces the repository's.
    pub config: Option<PathBuf>,
    pub policy: Option<PathBuf>,
}

/// A flat pack: what a board is asked to decide.
#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlatPack {
    /// What is to be decided.
    pub question: String,
    /// The background.
    pub framing: Option<String>,
    /// The evidence, one fact each. With none the answer is NO_GO.
    #[schemars(with = "Option<Vec<String>>")]
    pub signals: Option<Vec<Option<String>>>,
    /// What must hold whatever is decided.
    #[schemars(with = "Option<Vec<String>>")]
    pub constraints: Option<Vec<Option<String>>>,
}

impl FlatPack {
    /// Reads one from JSON or YAML.
    pub fn read(path: &Path) -> Result<Self, Refusal> {
        let (name, content) = (path.display().to_string(), read_file(path, MAX_FILE_BYTES)?);
        if let Ok((Record::Pack(_), _)) = Record::parse(&content) {
            return Err(Refusal::Usage(format!(
                "{name} is a layered pack: pass it with --context, beside a flat pack that has the question"
            )));
        }
        let pack: Self = yaml::parse(&name, &content)?;
        if pack.question.trim().is_empty() {
            return Err(FileError::near(&name, &content, "question", "the question is empty").into());
        }
        Ok(pack)
    }

    fn matter(&self) -> Matter {
        let clean = |text: &str| Redacted::new(text.trim());
        let list = |items: &Option<Vec<Option<String>>>| {
            items.iter().flatten().flatten().map(|item| clean(item)).filter(|item| !item.is_empty()).collect()
        };
        let framing = clean(self.framing.as_deref().unwrap_or_default());
        Matter {
            question: clean(&self.question),
            framing,
            signals: list(&self.signals),
            constraints: list(&self.constraints),
        }
    }
}

/// Puts a flat pack to a board.
pub fn council(host: &Host, pack: &FlatPack, options: &Options) -> Result<Council, Refusal> {
    let place = Place::enter(host, options)?;
    let ledger = Ledger::new(host.models.prices(), options.max_cost_usd)?;
    let bench = Bench::new(host, &place.config, options)?;
    let docket = Docket::new(pack.matter(), place.config.review.language);
    bench.check_size(&docket)?;
    Ok(bench.sit(docket, place.workspace.as_ref(), &ledger))
}

/// Where a board sits: under which configuration and, inside a repository, with which files to read.
pub(crate) struct Place {
    pub(crate) config: Config,
    pub(crate) workspace: Option<Workspace>,
    /// The uncommitted work, inside a repository.
    pub(crate) work: Option<Change>,
}

impl Place {
    pub(crate) fn enter(host: &Host, options: &Options) -> Result<Self, Refusal> {
        let operators = options.config.as_ref().map(|path| Document::at(&host.dir, path)).transpose()?;
        let policy = options.policy.as_ref().map(|path| host.dir.join(path));
        let policy = policy.as_deref();
        let mut repository = match Repository::discover(&host.dir, host.deadline) {
            Ok(repository) if repository.work_tree().is_some() => repository,
            Ok(_) | Err(GitError::NotARepository { .. } | GitError::Unavailable(_)) => {
                return Ok(Self {
                    config: Loaded::outside_git(&host.dir, operators, policy)?.config,
                    workspace: None,
                    work: None,
                });
            }
            Err(other) => return Err(other.into()),
        };
        let work = repository.change(&ChangeSpec::Uncommitted { base: None })?;
        let Loaded { config, notes, .. } = Loaded::for_change(&repository, work.trusted, operators, policy)?;
        notes.iter().for_each(|note| host.progress.warn(note));
        let snapshot = Arc::new(Snapshot::new(Arc::new(repository), work.new_tree, PathRules::new(&config)));
        Ok(Self { config, workspace: Some(Workspace { snapshot, files: Arc::default() }), work: Some(work) })
    }
}

fn read_context(host: &Host, path: &Path) -> Result<Pack, Refusal> {
    match Record::open_with_json(&host.dir.join(path))? {
        (Record::Pack(pack), json) if assize_core::pack::id_of(json["layers"].clone()) == pack.id => Ok(*pack),
        (Record::Pack(_), _) => {
            Err(Refusal::Usage(format!("{} was edited after it was sealed; make it again", path.display())))
        }
        _ => Err(Refusal::Usage(format!("{} is not a pack from `assize context-pack`", path.display()))),
    }
}
