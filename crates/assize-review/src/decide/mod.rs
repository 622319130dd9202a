//! Stage 7: ticks off what was checked, and asks the gate for the verdict.
//!
//! This stage tells the gate what was found, what failed, and which failures may hide an objection. What follows from
//! that is decided in `assize_core::gate`.

mod checklist;

use std::collections::BTreeSet;

use assize_change::{Workspace, redacted_path};
use assize_core::finding::Status;
use assize_core::gate::{self, Checks, Outcome, Rules, Ruling};
use assize_core::{Finding, Problem, Reason, say};
pub(crate) use checklist::Decided;
use checklist::{Checker, Checklist};

use crate::ask::Answers;
use crate::confirm::BoardResult;
use crate::load::{GateRules, Settings};
use crate::memory::Carryover;
use crate::reconcile::{Reconciled, TrackedFinding};
use crate::reviewers::Reviewers;
use crate::scan::ScanRun;

/// Lists what has to be checked. It goes by the change and the settings alone, and not by what the stages did.
pub(crate) fn checklist<'a>(workspace: &'a Workspace, settings: &Settings, reviewers: &Reviewers<'_>) -> Checklist<'a> {
    let scanners = settings.due_scanners(reviewers.is_model_due());
    let mut checkers: BTreeSet<Checker> = scanners.into_iter().map(|name| Checker::Scanner(name.to_owned())).collect();
    let mut readings = 0;
    if reviewers.is_model_due() {
        checkers.insert(Checker::Model);
        readings = settings.readings();
    }
    if reviewers.board.is_some() && !workspace.files.is_empty() {
        checkers.insert(Checker::Board);
    }
    Checklist::new(&workspace.files, checkers, readings, settings.locale())
}

/// Enters the work of each stage in `checklist`, and decides.
pub(crate) fn decide(
    mut checklist: Checklist<'_>,
    gate: &GateRules,
    scans: &[&ScanRun],
    carryover: &Carryover<'_>,
    answers: &Answers<'_>,
    model: &Reconciled<'_>,
    board: Option<&BoardResult>,
) -> Decided {
    enter_answers(&mut checklist, answers, carryover);
    enter_earlier_failures(&mut checklist, carryover, model, gate);
    // Whether the model has read everything shows in the coverage of each path, not in this outcome.
    checklist.report(&Checker::Model, Outcome::Finished(model.findings()));
    for run in scans {
        checklist.scanned(run);
    }
    if let Some(BoardResult { outcome, has_objection, .. }) = board {
        if let Some(problem) = outcome.problem()
            && *has_objection
        {
            checklist.fail_intolerably(problem.clone());
        }
        checklist.report(&Checker::Board, outcome.clone());
    }
    let rules = gate.with_waivers(checklist.findings(), ScanRun::built_in_failure(scans));
    checklist.decide(&rules)
}

/// Enters which diffs the model has answered for, now or in the earlier review, and why it has not for the others.
fn enter_answers(checklist: &mut Checklist<'_>, answers: &Answers<'_>, carryover: &Carryover<'_>) {
    for batch in &answers.batches {
        if let Some(problem) = &batch.dropped_objection {
            checklist.fail_intolerably(problem.clone());
        }
        for problem in &batch.problems {
            checklist.fail(problem.clone());
        }
        for part in &batch.parts {
            if batch.is_answered() {
                checklist.read(batch.reading, part.file.path(), part.bytes.clone());
            } else if let Some(problem) = batch.problems.first() {
                checklist.not_read(part.file.path(), problem.reason.as_str());
            }
        }
    }
    if let Some(unsent) = &answers.unsent {
        checklist.fail(unsent.problem.clone());
        for file in &unsent.files {
            checklist.not_read(file.path(), unsent.reason);
        }
    }
    let breach = answers.breach();
    for file in checklist.files_to_review() {
        if carryover.was_read(file.path()) {
            checklist.read_earlier(file);
        } else if let Some(breach) = breach {
            // The findings of all batches are dropped after a breach, so none of them counts as reviewed.
            checklist.not_read(file.path(), breach.reason.as_str());
        }
    }
}

/// Enters what earlier reviews have left unsettled: the objections that a model dropped, and the findings that are lost.
fn enter_earlier_failures(
    checklist: &mut Checklist<'_>,
    carryover: &Carryover<'_>,
    model: &Reconciled<'_>,
    gate: &GateRules,
) {
    for TrackedFinding { finding, .. } in &model.tracked {
        let is_open = finding.status == Status::Unverified && !gate.is_overridden(finding);
        if finding.rule == Finding::DROPPED_OBJECTION && is_open {
            let detail = say!(gate.locale(), "objection-stands", id = finding.fingerprint.as_str());
            checklist.fail_intolerably(Problem::new(Reason::ModelParseFailure, detail));
        }
    }
    if !model.still_lost(carryover, gate).is_empty() {
        checklist.fail_intolerably(Problem::new(Reason::MemoryLost, say!(gate.locale(), "memory-lost")));
    }
}

/// Decides a review that was cut short by `problem`, from the `outcomes` that it had by then.
pub(crate) fn decide_unfinished(rules: &Rules, outcomes: Vec<Outcome>, problem: Problem) -> Ruling {
    ask_gate(rules, Checks { outcomes, cut_short_by: Some(problem), ..Checks::default() })
}

/// For `assize verify`: the ruling on what a record states, to compare with the decision that it states.
pub fn recount(rules: &Rules, checks: Checks) -> Ruling {
    ask_gate(rules, checks)
}

/// The one call of the gate. A path may hold a secret, so the findings that come back have theirs redacted.
fn ask_gate(rules: &Rules, checks: Checks) -> Ruling {
    #[allow(clippy::disallowed_methods, reason = "this is the one way into the gate")]
    let mut ruling = gate::decide(rules, checks);
    for finding in &mut ruling.findings {
        finding.file = redacted_path(&finding.file);
    }
    ruling
}
