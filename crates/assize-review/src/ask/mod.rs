//! Stage 4: has the model read each batch, and collects what it answered.

mod answer;
mod batch;
mod dropped;
pub(crate) mod fields;
mod objections;
mod opinion;
mod placement;
mod raised;

use assize_change::FileChange;
use assize_core::{Finding, Problem, Reason, say, short_hash};
use assize_system::parallel;
use batch::BatchAsker;
pub(crate) use batch::BatchResult;
pub(crate) use opinion::Opinion;
pub use opinion::{drops_an_objection, keeps_blocking_issues};
pub(crate) use placement::PlacedIssue;

use crate::load::{GateRules, LoadedChange};
use crate::plan::{LeftOut, Plan};
use crate::prompt::pack_id_without_model;
use crate::reviewers::Reviewers;
use crate::scan::Scanners;

/// The result of this stage.
pub(crate) struct Answers<'a> {
    /// One for each conversation, in the plan's order.
    pub(crate) batches: Vec<BatchResult<'a>>,
    pub(crate) unsent: Option<Unsent<'a>>,
    /// The id of the evidence pack, or one id that stands for the packs of all batches.
    pub(crate) pack_id: String,
    /// Whether there are files to review and no model, be it required or not.
    lacks_model: bool,
}

/// Files that a model had to read and was never sent.
pub(crate) struct Unsent<'a> {
    pub(crate) files: Vec<&'a FileChange>,
    /// The code that the coverage lists them with.
    pub(crate) reason: &'static str,
    pub(crate) problem: Problem,
}

/// Holds the conversations of `plan`, several at a time. There is no plan if there is no model.
///
/// `on_findings` gets the findings of each conversation as soon as it ends.
pub(crate) fn ask<'a>(
    plan: Option<&Plan<'a>>,
    reviewers: &Reviewers<'_>,
    change: &'a LoadedChange,
    scanners: &'a Scanners,
    gate: &GateRules,
    on_findings: &(dyn Fn(Vec<Finding>) + Sync),
) -> Answers<'a> {
    let (Some(plan), Some(client)) = (plan, &reviewers.model) else {
        return without_model(change, reviewers.missing_model.as_ref());
    };
    if !change.has_files_to_review() {
        return without_model(change, None);
    }

    let mut jobs = Vec::new();
    for (number, parts) in (1..).zip(&plan.batches) {
        for reading in 0..plan.readings.len() {
            jobs.push((reading, format!("{number}"), parts));
        }
    }
    let asker = BatchAsker { plan, client, scanners, gate, on_findings };
    let threads = plan.prompts.settings.config().review.concurrency.get() as usize;
    let results = parallel::map(&jobs, threads, |(reading, id, parts)| asker.ask(*reading, id, parts, u64::MAX));
    let batches: Vec<BatchResult<'a>> = results.into_iter().flatten().collect();
    Answers {
        pack_id: joint_pack_id(&batches),
        batches,
        unsent: plan.left_out.as_ref().map(|left_out| did_not_fit(left_out, plan)),
        lacks_model: false,
    }
}

fn without_model<'a>(change: &'a LoadedChange, missing_model: Option<&Problem>) -> Answers<'a> {
    let files: Vec<&FileChange> = change.workspace.files_to_review().collect();
    let lacks_model = !files.is_empty();
    let unsent = match missing_model {
        Some(problem) if lacks_model => {
            Some(Unsent { files, reason: problem.reason.as_str(), problem: problem.clone() })
        }
        _ => None,
    };
    Answers { batches: Vec::new(), unsent, pack_id: pack_id_without_model(&change.workspace), lacks_model }
}

fn did_not_fit<'a>(LeftOut { files, reason }: &LeftOut<'a>, plan: &Plan<'_>) -> Unsent<'a> {
    let settings = plan.prompts.settings;
    let detail =
        say!(settings.locale(), &format!("beyond-{reason}"), most = settings.config().review.max_batches.get());
    Unsent { files: files.clone(), reason: reason.as_str(), problem: Problem::new(Reason::PartialCoverage, detail) }
}

fn joint_pack_id(batches: &[BatchResult<'_>]) -> String {
    let mut ids: Vec<&str> = batches.iter().map(|batch| batch.record.pack.as_str()).collect();
    ids.dedup();
    match ids.as_slice() {
        [only] => (*only).to_owned(),
        several => format!("ctxp_{}", short_hash(several.concat())),
    }
}

impl Answers<'_> {
    /// Everything that kept the model from answering for a file.
    pub(crate) fn problems(&self) -> impl Iterator<Item = &Problem> {
        let of_batches = self.batches.iter().flat_map(|batch| &batch.problems);
        of_batches.chain(self.unsent.iter().map(|unsent| &unsent.problem))
    }

    /// The first conversation's breach of a deliberation limit, if any went past one.
    ///
    /// After a breach nothing that the model wrote in this review is used or shown, from any batch.
    pub(crate) fn breach(&self) -> Option<&Problem> {
        self.problems().find(|problem| problem.reason.limit().is_some())
    }

    /// Whether a model has answered for every file that is for a model to read.
    pub(crate) fn is_complete(&self) -> bool {
        !self.lacks_model && self.problems().next().is_none()
    }

    /// The answers that may be used.
    pub(crate) fn opinions(&self) -> Vec<&Opinion> {
        if self.breach().is_some() {
            return Vec::new();
        }
        self.batches.iter().filter_map(|batch| batch.opinion.as_ref()).collect()
    }
}
