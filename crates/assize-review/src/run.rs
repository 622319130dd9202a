//! The steps of a review, from an empty checklist to the record.

use std::sync::Arc;

use assize_conversation::UsageMark;
use assize_core::council::Council;
use assize_core::gate::Outcome;
use assize_core::{Finding, Reason};
use assize_council::Board;
use assize_git::GitError;
use assize_host::files::Document;
use assize_host::{Host, Refusal};
use assize_system::parallel;

use crate::checks::{Checklist, Source};
use crate::input::Input;
use crate::interim::Interim;
use crate::memory::{Joined, Recall};
use crate::options::Options;
use crate::reading::{self, Reading};
use crate::record::{self, Report};
use crate::reviewer::{Chosen, Reviewer};
use crate::{board, verifier};

/// Has a board judge the change, given the findings that block it.
type Vote<'v> = &'v dyn Fn(&[&Finding]) -> Council;

/// Reviews a change. Whatever goes wrong once checking has begun is in the report, never in the error.
pub fn review(host: &Host, options: &Options) -> Result<Report, Refusal> {
    review_watched(host, options, &Interim::default())
}

/// As [`review`], for a caller that may give up waiting and ask `interim` what has been found.
pub fn review_watched(host: &Host, options: &Options, interim: &Interim) -> Result<Report, Refusal> {
    match open_and_conduct(host, options, interim) {
        Err(Refusal::Git(GitError::TimedOut)) => Ok(interim.report(Reason::Timeout)),
        other => other,
    }
}

fn open_and_conduct(host: &Host, options: &Options, interim: &Interim) -> Result<Report, Refusal> {
    let chosen = Chosen::new(options.model(host)?, &host.models)?;
    let ledger = host.models.ledger(options.max_cost_usd)?;
    let input = Arc::new(Input::open(host, options)?);
    interim.watch(&input);
    let board = options.council.as_ref().map(|council| Board::new(host, input.config(), council)).transpose()?;
    let goal = options.goal.as_ref().map(|path| Document::read(&host.dir, path)).transpose()?;

    let input = &*input;
    let ledger = &ledger;
    let goal = goal.as_ref().map(|goal| goal.text.as_str());
    let vote =
        board.as_ref().map(|board| move |blocking: &[&Finding]| board::vote(input, board, goal, blocking, ledger));
    let start = UsageMark::now(ledger);
    let mut report = conduct(input, &Reviewer::of(&chosen, ledger, input), vote.as_ref().map(|vote| vote as Vote<'_>));
    chosen.book(&start, &mut report);
    Ok(report)
}

/// Does every check, and puts the checklist through the gate.
pub fn conduct(input: &Input, reviewer: &Reviewer<'_>, vote: Option<Vote<'_>>) -> Report {
    let (mut report, subject) = parallel::both(|| check(input, reviewer, vote), || input.subject());
    report.audit.subject = Some(subject);
    report
}

fn check(input: &Input, reviewer: &Reviewer<'_>, vote: Option<Vote<'_>>) -> Report {
    let guidance = &input.setup.guidance;
    let is_model_due = !matches!(reviewer, Reviewer::Absent(None));
    let readings = if is_model_due { guidance.profiles.len() + usize::from(guidance.has_general_review) } else { 0 };
    // An empty change has nothing to judge.
    let vote = vote.filter(|_| !input.workspace.files.is_empty());

    let scanners = input.scans.due(!is_model_due).into_iter().map(|name| Source::Scanner(name.to_owned()));
    let others = [is_model_due.then_some(Source::Model), vote.map(|_| Source::Board)];
    let mut checklist = Checklist::new(
        &input.workspace.files,
        scanners.chain(others.into_iter().flatten()).collect(),
        readings,
        input.locale(),
    );

    let models = if let Reviewer::Model(models) = reviewer { Some(models) } else { None };
    if input.since.is_some() {
        // Following the earlier findings can take long, and a leaked token must be known by the time that runs out.
        input.scans.run_built_in();
    }
    let recall = Recall::new(input, models.map(|models| models.reviewer.facts.name.as_str()));
    recall.run_scanners();
    let mut reading = match reviewer {
        Reviewer::Model(models) if input.workspace.files_to_review().next().is_some() => {
            reading::with_model(input, &models.reviewer, &recall, &mut checklist)
        }
        Reviewer::Model(_) => reading::without_model(input, None, &mut checklist),
        Reviewer::Absent(missing) => reading::without_model(input, missing.as_ref(), &mut checklist),
    };
    let is_answered =
        reading.problems.is_empty() && (models.is_some() || input.workspace.files_to_review().next().is_none());
    let mut joined = recall.join(std::mem::take(&mut reading.found), is_answered);
    let findings = |joined: &Joined<'_>| joined.cases.iter().map(|case| case.finding.clone()).collect::<Vec<_>>();
    *input.model_findings() = findings(&joined);
    if let Some(models) = models.filter(|_| reading.breach().is_none()) {
        reading.effort.calls.extend(verifier::verify(input, &recall, models.verifier(), &mut joined.cases));
        *input.model_findings() = findings(&joined);
    }
    checklist.report(&Source::Model, Outcome::Finished(findings(&joined)));
    input.scans.done().for_each(|run| checklist.scanned(run));
    let council = vote.and_then(|vote| ask_board(input, vote, &reading, &mut checklist));
    let rules = input.rules_for(checklist.findings());
    record::write(input, checklist.decide(&rules), reading, reviewer, council, (&recall, &joined))
}

fn ask_board(input: &Input, vote: Vote<'_>, reading: &Reading, checklist: &mut Checklist<'_>) -> Option<Council> {
    // After a breach no model's prose may appear, so the board fails with it.
    if let Some(breach) = reading.breach() {
        checklist.report(&Source::Board, Outcome::failed(breach.clone()));
        return None;
    }
    let council = vote(&checklist.findings().filter(|finding| input.blocks(finding)).collect::<Vec<_>>());
    let outcome = board::outcome(input, &council);
    if let Some(problem) = outcome.problem().filter(|_| board::has_objection(&council)) {
        checklist.fail_firmly(problem.clone());
    }
    checklist.report(&Source::Board, outcome);
    Some(council)
}
