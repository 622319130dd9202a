//! `assize review`: pack the evidence, deliberate within limits, decide in code.

mod answer;
mod batches;
mod case;
mod context;
mod evidence;
mod hearing;
mod identity;
mod merge;
mod opinion;
mod placement;
mod plan;
mod preview;
mod programs;
mod prompt;
mod quote;
mod reading;
mod record;
mod replay;
mod reviewer;
mod scans;
mod verifier;

use std::path::PathBuf;

use assize_core::audit::Audit;
use assize_core::gate::Verdict;
use assize_core::overrule::Waiver;
use assize_core::pack::Attachment;
use assize_core::{Problem, Reason, say};
use assize_git::{ChangeSpec, GitError, Repository};
use assize_model::{Availability, Ledger};

use crate::council::{self, Bench};
use crate::deliberation::usage_record;
use crate::mission::Document;
use crate::{Host, Refusal};
use case::Case;
pub use preview::{PlannedRequest, Preview, preview};
pub(crate) use programs::check_scanners;
pub(crate) use quote::Squeezed;
pub(crate) use replay::replay;
use reviewer::Reviewer;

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
    /// Waivers that others wrote, such as in comments. Where waivers are forbidden these are dropped, not refused.
    pub offered_waivers: Vec<Waiver>,
    pub require_model: bool,
    pub max_cost_usd: Option<f64>,
    /// Has a board judge the change too.
    pub council: Option<council::Options>,
    /// What the change is for, for the board.
    pub goal: Option<PathBuf>,
    /// What else the model is told, as data: a pull request's description, say.
    pub background: Vec<Attachment>,
}

impl Options {
    pub fn new(change: ChangeSpec) -> Self {
        Self {
            change,
            config: None,
            policy: None,
            profiles: Vec::new(),
            waivers: Vec::new(),
            offered_waivers: Vec::new(),
            require_model: false,
            max_cost_usd: None,
            council: None,
            goal: None,
            background: Vec::new(),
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

/// Reviews a change. Whatever goes wrong once checking has begun is in the report, never in the error.
pub fn review(host: &Host, options: &Options) -> Result<Report, Refusal> {
    match conduct(host, options) {
        Err(Refusal::Git(GitError::TimedOut)) => Ok(Report::aborted(Reason::Timeout)),
        other => other,
    }
}

fn open<'a>(host: &'a Host, options: &'a Options) -> Result<Case<'a>, Refusal> {
    let mut repository = Repository::discover(&host.dir, host.deadline)?;
    let change = repository.change(&options.change)?;
    let case = Case::open(host, options, repository, change, None)?;
    case.notes.iter().for_each(|note| host.progress.warn(note));
    Ok(case)
}

/// The problem of having no model, if one is required.
fn required_model(case: &Case<'_>) -> Option<Problem> {
    let review = &case.config.review;
    review.require_model.then(|| Problem::new(Reason::ModelUnavailable, say!(review.language, "model-required")))
}

fn conduct(host: &Host, options: &Options) -> Result<Report, Refusal> {
    let availability = host.models.connect()?;
    let ledger = Ledger::new(host.models.prices(), options.max_cost_usd)?;
    let case = open(host, options)?;
    let bench = options.council.as_ref().map(|council| Bench::new(host, &case.config, council)).transpose()?;
    let goal = options.goal.as_ref().map(|path| Document::read(&host.dir, path)).transpose()?;

    let (model, missing) = match &availability {
        Availability::Ready(model) => (Some(model.as_ref()), None),
        Availability::NotConfigured => (None, required_model(&case)),
        Availability::Withheld(variable) => {
            let detail = say!(case.config.review.language, "model-withheld", variable = variable.as_str());
            (None, Some(Problem::new(Reason::ModelUnavailable, detail)))
        }
    };
    let reviewer = model.map(|model| Reviewer::live(model, &ledger, host.cache.as_deref()));
    let reading = match reviewer.as_ref().filter(|_| case.has_source()) {
        Some(reviewer) => reading::with_model(&case, reviewer),
        None => reading::without_model(&case, missing.clone()),
    };
    // After a breach no model's prose may appear, and an empty change has nothing to judge.
    let council = bench.filter(|_| !case.workspace.files.is_empty() && !reading.is_breached()).map(|bench| {
        let goal = goal.as_ref().map(|goal| goal.text.as_str());
        hearing::hear(&case, &bench, goal, &record::rule(&case, &reading, None).findings, &ledger)
    });

    let mut replay = record::replay(&case);
    replay.model_missing = missing;
    if let Some(reviewer) = reviewer {
        (replay.transcripts, replay.model) = (reviewer.transcripts(reading.is_breached()), Some(reviewer.facts));
    }
    let mut report = record::conclude(&case, reading, council);
    report.audit.usage = usage_record(model.as_slice(), &ledger, Default::default());
    report.audit.replay = Some(replay);
    Ok(report)
}
