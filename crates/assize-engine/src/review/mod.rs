//! `assize review`: pack the evidence, deliberate within limits, decide in code.

mod answer;
mod batch;
mod identity;
mod placement;
mod prompt;
mod reading;
mod record;
mod scans;

use std::path::PathBuf;
use std::sync::Arc;

use assize_core::audit::Audit;
use assize_core::gate::Verdict;
use assize_git::{Change, ChangeSpec, GitError, Repository};
use assize_model::Ledger;

use crate::change::{self, PathRules};
use crate::config::{Config, Loaded};
use crate::snapshot::Snapshot;
use crate::tools::Workspace;
use crate::{Host, Refusal};
use scans::Scans;

/// What the operator asks of one review.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    pub change: ChangeSpec,
    /// A configuration file that replaces the repository's.
    pub config: Option<PathBuf>,
    pub require_model: bool,
    pub max_cost_usd: Option<f64>,
}

impl Options {
    pub fn new(change: ChangeSpec) -> Self {
        Self { change, config: None, require_model: false, max_cost_usd: None }
    }
}

/// A finished review.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    pub verdict: Verdict,
    pub audit: Audit,
}

/// A change that has been read, with the configuration that judges it.
struct Case<'a> {
    host: &'a Host,
    config: Config,
    change: Change,
    workspace: Workspace,
    scans: Arc<Scans>,
}

/// Reviews a change. Whatever goes wrong once checking has begun is in the report, never in the error.
pub fn review(host: &Host, options: &Options) -> Result<Report, Refusal> {
    match conduct(host, options) {
        Err(Refusal::Git(GitError::TimedOut)) => Ok(Report::out_of_time()),
        other => other,
    }
}

fn conduct(host: &Host, options: &Options) -> Result<Report, Refusal> {
    let availability = host.models.connect()?;
    let ledger = Ledger::new(host.models.prices(), options.max_cost_usd)?;
    let mut repository = Repository::discover(&host.dir, host.deadline)?;
    let change = repository.change(&options.change)?;
    let repository = Arc::new(repository);

    let operators = options.config.as_ref().map(|path| host.dir.join(path));
    let loaded = Loaded::read(&repository, change.trusted, operators.as_deref())?;
    loaded.notes.iter().for_each(|note| host.progress.warn(note));
    let rules = PathRules::new(&loaded.config);
    let files = change::read(&repository, &change.files, &rules)?;
    let snapshot = Arc::new(Snapshot::new(Arc::clone(&repository), change.new_tree, rules));
    let workspace = Workspace { snapshot, files };
    let scans = Arc::new(Scans::new(host, &loaded, &workspace)?);

    let Loaded { mut config, record, notes, .. } = loaded;
    config.review.require_model |= options.require_model;
    let case = Case { host, config, change, workspace, scans };
    let reading = reading::read(&case, &availability, &ledger);
    Ok(record::conclude(&case, reading, record, &notes))
}
