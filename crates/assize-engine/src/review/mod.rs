//! `assize review`: pack the evidence, deliberate within limits, decide in code.

mod answer;
mod batch;
mod evidence;
mod hearing;
mod identity;
mod merge;
mod placement;
mod programs;
mod prompt;
mod reading;
mod record;
mod scans;

use std::path::PathBuf;
use std::sync::Arc;

use assize_core::Reason;
use assize_core::audit::Audit;
use assize_core::gate::Verdict;
use assize_core::overrule::Waiver;
use assize_git::{Change, ChangeSpec, GitError, Repository};
use assize_model::{Availability, Ledger};

use crate::change::{self, PathRules};
use crate::config::{Config, Loaded};
use crate::council::{self, Bench};
use crate::deliberation::usage_record;
use crate::guidance::Guidance;
use crate::mission::Document;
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
    /// The folder of a central policy.
    pub policy: Option<PathBuf>,
    /// Profiles that replace the configuration's.
    pub profiles: Vec<String>,
    pub waivers: Vec<Waiver>,
    pub require_model: bool,
    pub max_cost_usd: Option<f64>,
    /// Has a board judge the change too.
    pub council: Option<council::Options>,
    /// What the change is for, for the board.
    pub goal: Option<PathBuf>,
}

impl Options {
    pub fn new(change: ChangeSpec) -> Self {
        Self {
            change,
            config: None,
            policy: None,
            profiles: Vec::new(),
            waivers: Vec::new(),
            require_model: false,
            max_cost_usd: None,
            council: None,
            goal: None,
        }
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
    guidance: Guidance,
    waivers: &'a [Waiver],
    change: Change,
    workspace: Workspace,
    scans: Arc<Scans>,
}

/// Reviews a change. Whatever goes wrong once checking has begun is in the report, never in the error.
pub fn review(host: &Host, options: &Options) -> Result<Report, Refusal> {
    match conduct(host, options) {
        Err(Refusal::Git(GitError::TimedOut)) => Ok(Report::aborted(Reason::Timeout)),
        other => other,
    }
}

fn conduct(host: &Host, options: &Options) -> Result<Report, Refusal> {
    let availability = host.models.connect()?;
    let ledger = Ledger::new(host.models.prices(), options.max_cost_usd)?;
    let mut repository = Repository::discover(&host.dir, host.deadline)?;
    let change = repository.change(&options.change)?;
    let repository = Arc::new(repository);

    let [operators, policy] =
        [&options.config, &options.policy].map(|path| path.as_ref().map(|path| host.dir.join(path)));
    let loaded = Loaded::for_change(&repository, change.trusted, operators.as_deref(), policy.as_deref())?;
    if !options.waivers.is_empty() && !loaded.config.gate.waivers {
        return Err(Refusal::Usage("the configuration forbids waivers (gate.waivers: false)".to_owned()));
    }
    let guidance = Guidance::read(&loaded, &options.profiles)?;
    loaded.notes.iter().for_each(|note| host.progress.warn(note));
    let rules = PathRules::new(&loaded.config);
    let files = change::read(&repository, &change.files, &rules)?;
    let snapshot = Arc::new(Snapshot::new(Arc::clone(&repository), change.new_tree, rules));
    let workspace = Workspace { snapshot, files };
    let scans = Arc::new(Scans::new(host, &loaded, &workspace)?);

    let Loaded { mut config, record, notes, .. } = loaded;
    config.review.require_model |= options.require_model;
    let case = Case { host, config, guidance, waivers: &options.waivers, change, workspace, scans };
    let bench = options.council.as_ref().map(|council| Bench::new(host, &case.config, council)).transpose()?;
    let goal = options.goal.as_ref().map(|path| Document::read(&host.dir, path)).transpose()?;

    let reading = reading::read(&case, &availability, &ledger);
    // After a breach no model's prose may appear, and an empty change has nothing to judge.
    let bench = bench.filter(|_| {
        !case.workspace.files.is_empty() && reading.problems.iter().all(|problem| problem.reason.limit().is_none())
    });
    let council = bench.map(|bench| {
        let goal = goal.as_ref().map(|goal| goal.text.as_str());
        hearing::hear(&case, &bench, goal, &record::rule(&case, &reading, None).findings, &ledger)
    });
    let mut report = record::conclude(&case, reading, council, record, &notes);
    if let Availability::Ready(model) = &availability {
        report.audit.usage = usage_record(&[model.as_ref()], &ledger, Default::default());
    }
    Ok(report)
}
