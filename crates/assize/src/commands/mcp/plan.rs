//! The `judge_plan` tool.

use assize_core::council::Decision;
use assize_core::mission::Run;
use assize_workflows::mission::{Proposal, judge};
use serde_json::json;

use super::answer::Answer;
use super::call::{Operator, Request};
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
        let lead = match &irreversible {
            Some(_) if run.decision == Decision::Go => {
                "PARKED: the board said GO, but a person has to approve what is irreversible."
            }
            _ => super::council::lead(&run.council),
        };
        let view = format!("{lead}\n\n{}{}", render::council::terminal(&run.council), render::mission::steps(&run));
        let run = Run { subject: Some(operator.host.subject()), ..run };
        log::keep(&operator.host, &run);
        let mut record = json!({"decision": run.decision, "irreversible": irreversible});
        if let (Some(fields), serde_json::Value::Object(rest)) = (record.as_object_mut(), serde_json::to_value(&run)?) {
            fields.extend(rest);
        }
        Ok(Answer::new(record, &view))
    }
}
