//! `review --council`: a board votes on the change, and its vote counts in the gate.

use assize_change::Workspace;
use assize_core::council::{BoardQuestion, Council, Decision, DecisionBasis};
use assize_core::gate::Outcome;
use assize_core::{Finding, Locale, Origin, Problem, Reason, Redacted, Severity, say, short_hash};
use assize_council::{Board, Evidence, describe_change};

use crate::ask::Answers;
use crate::load::GateRules;
use crate::reconcile::Reconciled;
use crate::reviewers::BoardSource;
use crate::scan::ScanRun;

/// What came of asking the board.
pub(crate) struct BoardResult {
    /// None if the board could not be asked.
    pub(crate) council: Option<Council>,
    pub(crate) outcome: Outcome,
    /// Whether any member voted against a GO, with a valid vote or not.
    pub(crate) has_objection: bool,
}

/// Puts the change to the board, with the findings that block it. Returns None if there is no board, or no change.
pub(crate) fn ask_board(
    board: Option<&BoardSource<'_>>,
    model: &Reconciled<'_>,
    scans: &[&ScanRun],
    answers: &Answers<'_>,
    workspace: &Workspace,
    gate: &GateRules,
) -> Option<BoardResult> {
    let board = board?;
    if workspace.files.is_empty() {
        return None;
    }
    // After a breach no model's words may be shown, so the board fails for the same reason.
    if let Some(breach) = answers.breach() {
        return Some(BoardResult { council: None, outcome: Outcome::failed(breach.clone()), has_objection: false });
    }
    let council = match board {
        BoardSource::Recorded(council) => (*council).clone(),
        BoardSource::Live { board, goal, ledger } => {
            let of_model = model.tracked.iter().map(|tracked| &tracked.finding);
            let of_scanners = scans.iter().flat_map(|run| run.outcome.findings());
            let blocking: Vec<&Finding> = of_model.chain(of_scanners).filter(|finding| gate.blocks(finding)).collect();
            board.vote(evidence(board, *goal, workspace, &blocking, gate.locale()), Some(workspace), ledger)
        }
    };
    Some(BoardResult {
        outcome: board_outcome(&council, workspace, gate.locale()),
        has_objection: has_objection(&council),
        council: Some(council),
    })
}

fn evidence(
    board: &Board<'_>,
    goal: Option<&str>,
    workspace: &Workspace,
    blocking: &[&Finding],
    locale: Locale,
) -> Evidence {
    let question = Redacted::new(&say!(locale, if goal.is_some() { "question-validation" } else { "question-merge" }));
    let mut evidence = Evidence::new(BoardQuestion { question, ..BoardQuestion::default() }, locale);
    if let Some(goal) = goal {
        evidence.signal(&say!(locale, "signal-goal", text = goal.trim()));
    }
    let max_bytes = board.max_evidence_bytes().saturating_sub(goal.map_or(0, str::len)) / 4 * 3;
    describe_change(&mut evidence, workspace, blocking, max_bytes);
    evidence
}

fn has_objection(council: &Council) -> bool {
    let mut counting = council.votes.iter().filter(|vote| vote.weight * vote.trust > 0.0);
    counting.any(|vote| vote.score.is_some_and(|score| score < council.thresholds.go))
}

/// What a board's votes mean for the gate: NO_GO and PIVOT block, no decision is inconclusive, and GO clears nothing.
pub fn board_outcome(council: &Council, workspace: &Workspace, locale: Locale) -> Outcome {
    let consensus = council.consensus();
    let reason = match consensus.basis {
        DecisionBasis::Score if consensus.decision == Decision::Go => return Outcome::Finished(Vec::new()),
        DecisionBasis::Score => return Outcome::Finished(vec![objection(council, workspace, locale)]),
        DecisionBasis::NoEvidence => Reason::NoEvidence,
        DecisionBasis::NoQuorum => Reason::NoQuorum,
        DecisionBasis::NoContrarian => Reason::NoContrarian,
        DecisionBasis::ModelUnavailable => Reason::ModelUnavailable,
        DecisionBasis::Timeout => Reason::Timeout,
        DecisionBasis::InternalError => Reason::InternalError,
    };
    let detail = say!(locale, "council-undecided", valid = consensus.valid_votes, quorum = council.quorum);
    Outcome::failed(Problem::new(reason, detail))
}

/// The finding for a NO_GO or a PIVOT.
fn objection(council: &Council, workspace: &Workspace, locale: Locale) -> Finding {
    let consensus = council.consensus();
    let decision = consensus.decision.as_str();
    let score = format!("{:.2}", consensus.score.unwrap_or_default());
    let message = say!(locale, "council-objects", decision = decision, score = score, go = council.thresholds.go);
    let rule = format!("council/{}", decision.to_lowercase().replace('_', "-"));
    // The objection is to the whole change. It is shown at the first file, and its fingerprint covers all the evidence.
    let file = workspace.files.first().map_or("", |file| file.path());
    Finding {
        fingerprint: short_hash(serde_json::json!([decision, council.matter.signals]).to_string()),
        ..Finding::new(Origin::Council, &rule, Severity::Error, file, (1, 1), &message)
    }
}
