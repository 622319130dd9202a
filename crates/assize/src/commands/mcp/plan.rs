//! The `judge_plan` tool, which has a board judge a plan without running it.

use assize_core::council::Decision;
use assize_core::mission::Run;
use assize_workflows::mission::{Proposal, judge};
use serde_json::{Map, Value, json};

use super::answer::Answer;
use super::call::{Operator, Request};
use super::council::verdict_line;
use crate::{log, render};

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct Plan(Proposal);

impl Request for Plan {
    const NAME: &'static str = "judge_plan";
    const TITLE: &'static str = "Judge a plan";
    const DESCRIPTION: &'static str = "Have a board judge a plan before you carry it out. Nothing is run. Read \
        `decision`: only GO is a go-ahead. If `irreversible` names a command, a person has to approve that first.";
    const EXPENDABLE: &'static [&'static str] = &["/council/signals"];

    fn answer(self, operator: &Operator) -> anyhow::Result<Answer> {
        let (run, irreversible) = judge(&operator.host, &self.0, &operator.council_options())?;
        let verdict = if run.decision == Decision::Go && irreversible.is_some() {
            "PARKED: the board said GO, but a person has to approve what is irreversible."
        } else {
            verdict_line(&run.council)
        };
        let text = format!("{verdict}\n\n{}{}", render::council::terminal(&run.council), render::mission::steps(&run));
        let run = Run { subject: Some(operator.host.subject()), ..run };
        log::save(&operator.host, &run);

        // The two fields that the caller has to act on come first, and the mission's record follows them.
        let mut record = Map::new();
        record.insert("decision".to_owned(), json!(run.decision));
        record.insert("irreversible".to_owned(), json!(irreversible));
        if let Value::Object(fields) = serde_json::to_value(&run)? {
            record.extend(fields);
        }
        Ok(Answer::new(Value::Object(record), &text))
    }
}
