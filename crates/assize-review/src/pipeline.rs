//! A review from start to end. Each stage is a module of the same name.

use std::sync::Arc;

use assize_core::Reason;
use assize_council::Board;
use assize_git::GitError;
use assize_host::files::Document;
use assize_host::{Host, Refusal};

use crate::confirm::{Prover, Verifier};
use crate::interim::Interim;
use crate::load::{self, Loaded};
use crate::memory::Carryover;
use crate::options::Options;
use crate::prompt::PromptBuilder;
use crate::record::{self, Report, StageResults, SubjectLookup};
use crate::reviewers::{ChosenModels, Reviewers};
use crate::{ask, confirm, decide, plan, reconcile, scan};

/// Reviews the change that `options` names.
///
/// An error means that the review could not start. A failure after that makes the report inconclusive instead.
/// `interim` follows the review, so that a caller who stops waiting can still get the findings so far.
pub fn review(host: &Host, options: &Options, interim: &Interim) -> Result<Report, Refusal> {
    match load_and_check(host, options, interim) {
        Err(Refusal::Git(GitError::TimedOut)) => Ok(interim.report(Reason::Timeout)),
        result => result,
    }
}

fn load_and_check(host: &Host, options: &Options, interim: &Interim) -> Result<Report, Refusal> {
    let models = ChosenModels::new(options.connect_model(host)?, &host.models)?;
    let ledger = host.models.ledger(options.max_cost_usd)?;

    // 1. Load the change, the configuration and the waivers.
    let loaded = Arc::new(load::load(host, options)?);
    interim.watch(&loaded);

    let config = loaded.settings.config();
    let board = options.council.as_ref().map(|council| Board::new(host, config, council)).transpose()?;
    let goal = options.goal.as_ref().map(|path| Document::read(&host.dir, path)).transpose()?;
    let mut reviewers = Reviewers::live(&models, &ledger, &loaded.settings);
    if let Some(board) = &board {
        reviewers.add_board(board, goal.as_ref().map(|goal| goal.text.as_str()), &ledger);
    }
    Ok(check(&loaded, &reviewers, interim))
}

/// Runs every stage after `load`. A mission's validation and `assize verify` load their own change, and enter here.
pub fn check(loaded: &Loaded, reviewers: &Reviewers<'_>, interim: &Interim) -> Report {
    let Loaded { change, settings, gate, scanners, options, notes } = loaded;
    let model = reviewers.model_facts();
    let subject = SubjectLookup::start(change, &settings.host, options);

    // 2. Scan. If the time runs out, what is known by then still blocks, so the quickest sources go first:
    //    the built-in scan, then the findings of an earlier review, and then the outside scanners.
    if options.since.is_some() {
        scanners.run_built_in();
    }
    let carryover = Carryover::new(options.since.as_ref(), change, settings, gate, model);
    interim.set_model_findings(carryover.standing_findings());
    // The optional scanners wait, if the model can ask for them with a tool.
    let model_can_ask = change.has_files_to_review() && model.is_some_and(|model| settings.always_offers_tools(model));
    let scans = scan::scan(scanners, !model_can_ask, options.earlier_memory());

    // 3. Plan: leave out what an earlier review has read, and cut the rest into batches that fit the model.
    let plan = model.map(|model| {
        let prompts = PromptBuilder::new(change, settings, &options.background, &carryover.changed_findings(), notes);
        plan::plan(model, prompts, scanners, &scans, &carryover)
    });

    // 4. Ask the model about each batch.
    let answers =
        ask::ask(plan.as_ref(), reviewers, change, scanners, gate, &|found| interim.add_model_findings(found));

    // 5. Reconcile the answers with each other, and with the findings of the earlier review.
    let reconciled = reconcile::reconcile(&answers, &carryover, change, gate);
    interim.set_model_findings(reconciled.findings());

    // 6. Confirm: a verifier examines each finding that would block, and may prove it with a test.
    //    Then a board votes if there is one.
    let prover = Prover::new(reviewers, change, settings);
    let verifier = Verifier::new(reviewers, change, settings, scanners, prover.as_ref());
    let confirmed = confirm::confirm(reconciled, verifier, prover.as_deref(), &answers, gate, &carryover);
    interim.set_model_findings(confirmed.model.findings());
    // The model and the verifier may have asked for optional scanners since stage 2.
    let scans = scanners.finished();
    let vote =
        confirm::ask_board(reviewers.board.as_ref(), &confirmed.model, &scans, &answers, &change.workspace, gate);

    // 7. Decide: list what had to be checked, tick off what was, and put the list through the gate.
    let checklist = decide::checklist(&change.workspace, settings, reviewers);
    let decided = decide::decide(checklist, gate, &scans, &carryover, &answers, &confirmed.model, vote.as_ref());

    // 8. Record it all. Every output is a view of this record.
    let results = StageResults { scans, carryover: &carryover, plan: plan.as_ref(), answers, confirmed, vote, decided };
    record::record(results, loaded, reviewers, subject)
}
