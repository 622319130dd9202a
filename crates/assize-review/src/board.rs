//! `review --council`: a board's say in the gate.

use assize_core::council::{BoardQuestion, Council, Decision, DecisionBasis};
use assize_core::gate::Outcome;
use assize_core::{Finding, Origin, Problem, Reason, Redacted, Severity, say, short_hash};
use assize_council::{Board, Evidence, describe_change};
use assize_model::Ledger;

use crate::input::Input;

/// Puts the change to the board, with the findings that block it.
pub(crate) fn vote(
    input: &Input,
    board: &Board<'_>,
    goal: Option<&str>,
    blocking: &[&Finding],
    ledger: &Ledger,
) -> Council {
    let locale = input.locale();
    let question = Redacted::new(&say!(locale, if goal.is_some() { "question-validation" } else { "question-merge" }));
    let mut evidence = Evidence::new(BoardQuestion { question, ..BoardQuestion::default() }, locale);
    goal.iter().for_each(|goal| evidence.signal(&say!(locale, "signal-goal", text = goal.trim())));
    let room = board.room().saturating_sub(goal.map_or(0, str::len)) / 4 * 3;
    describe_change(&mut evidence, &input.workspace, blocking, room);
    board.vote(evidence, Some(&input.workspace), ledger)
}

/// Whether any member, with a valid vote or without, was against a GO.
pub(crate) fn has_objection(council: &Council) -> bool {
    council
        .votes
        .iter()
        .any(|vote| vote.weight * vote.trust > 0.0 && vote.score.is_some_and(|score| score < council.thresholds.go))
}

/// NO_GO and PIVOT block, a board that could not decide is inconclusive, and GO clears nothing.
pub fn outcome(input: &Input, council: &Council) -> Outcome {
    let (locale, consensus) = (input.locale(), council.consensus());
    let reason = match consensus.ground {
        DecisionBasis::Score if consensus.decision == Decision::Go => return Outcome::Finished(Vec::new()),
        DecisionBasis::Score => {
            let decision = consensus.decision.as_str();
            let score = consensus.score.unwrap_or_default();
            let message = say!(
                locale,
                "council-objects",
                decision = decision,
                score = format!("{score:.2}"),
                go = council.thresholds.go
            );
            // The objection is to the change as a whole. Its first file stands for it, and no other change shares its id.
            let file = input.workspace.files.first().map_or("", |file| file.path());
            let fingerprint = short_hash(serde_json::json!([decision, council.matter.signals]).to_string());
            let rule = format!("council/{}", decision.to_lowercase().replace('_', "-"));
            return Outcome::Finished(vec![Finding {
                fingerprint,
                ..Finding::new(Origin::Council, &rule, Severity::Error, file, (1, 1), &message)
            }]);
        }
        DecisionBasis::NoEvidence => Reason::NoEvidence,
        DecisionBasis::NoQuorum => Reason::NoQuorum,
        DecisionBasis::NoContrarian => Reason::NoContrarian,
        DecisionBasis::ModelUnavailable => Reason::ModelUnavailable,
        DecisionBasis::Timeout => Reason::Timeout,
        DecisionBasis::InternalError => Reason::InternalError,
    };
    Outcome::failed(Problem::new(
        reason,
        say!(locale, "council-undecided", valid = consensus.valid_votes, quorum = council.quorum),
    ))
}
