//! The `council` tool, which has a board vote on a question.

use anyhow::ensure;
use assize_core::Reason;
use assize_core::council::{Council, Decision, DecisionBasis};
use assize_council::{FlatPack, council};

use super::answer::Answer;
use super::call::{Operator, Request};
use crate::commands::council::unfinished_record;
use crate::{log, render};

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct Question(FlatPack);

impl Request for Question {
    const NAME: &'static str = "council";
    const TITLE: &'static str = "Put a question to a board";
    const EXPENDABLE: &'static [&'static str] = &["/signals", "/constraints", "/framing"];
    const DESCRIPTION: &'static str = "Have a board with a contrarian decide a question on the evidence in `signals`. \
        Read `decision`: GO, PIVOT or NO_GO. Only GO is a go-ahead. A `reason` other than `score` means that the \
        board could not decide.";

    fn answer(self, operator: &Operator) -> anyhow::Result<Answer> {
        ensure!(!self.0.question.trim().is_empty(), "`question` is empty: say what is to be decided");
        let record = council(&operator.host, &self.0, &operator.council_options())?;
        let record = Council { subject: Some(operator.host.subject()), ..record };
        log::save(&operator.host, &record);
        to_answer(&record)
    }

    fn cut_short(reason: Reason, _: &assize_review::Interim) -> anyhow::Result<Answer> {
        to_answer(&unfinished_record(reason))
    }
}

fn to_answer(record: &Council) -> anyhow::Result<Answer> {
    let text = format!("{}\n\n{}", verdict_line(record), render::council::terminal(record));
    Ok(Answer::new(serde_json::to_value(record)?, &text))
}

/// Returns the first line of the answer. It is for the calling model, so it is never translated.
pub(super) fn verdict_line(record: &Council) -> &'static str {
    let consensus = record.consensus();
    match (consensus.basis, consensus.decision) {
        (DecisionBasis::Score, Decision::Go) => "GO",
        (DecisionBasis::Score, Decision::Pivot) => "PIVOT: do not go ahead as proposed.",
        (DecisionBasis::Score, Decision::NoGo) => "NO_GO: do not go ahead.",
        _ => "NO_GO: do not go ahead. The board could not decide.",
    }
}
