//! The reviewer's task: to give an answer whose issues can be found in the code, and that drops none of its objections.

use assize_change::Workspace;
use assize_config::Setup;
use assize_conversation::{DroppedObjection, ParsedReply, Task};
use assize_core::audit::Advice;
use assize_core::finding::Status;
use assize_core::{Finding, Severity};
use assize_model::Reply;

use super::answer::{Answer, Issue, UNDECIDED};
use super::dropped;
use super::objections::Objections;
use super::placement::{self, PlacedIssue};
use crate::findings::are_alike;

/// The model's answer to one prompt, with its issues located in the code.
pub(crate) struct Opinion {
    answer: Answer,
    /// One entry for each of the answer's issues, in the same order.
    pub(crate) placed: Vec<PlacedIssue>,
    pub(crate) advice: Advice,
}

impl Opinion {
    /// Whether the model neither approved nor listed an issue.
    pub(crate) fn is_undecided(&self) -> bool {
        self.answer.is_undecided()
    }
}

/// Parses the reviewer's answer, and says what the model should correct in it.
pub(super) struct ReviewTask<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) setup: &'a Setup,
    /// Tells whether the scanners have stopped the change already. The model may then merely comment on that.
    pub(super) is_stopped: &'a dyn Fn() -> bool,
}

impl ReviewTask<'_> {
    fn fail_on(&self) -> Severity {
        self.setup.config().gate.fail_on
    }
}

impl Task for ReviewTask<'_> {
    type Answer = Opinion;

    fn read(&self, text: &str) -> Result<Opinion, String> {
        let answer = Answer::parse(text)?;
        if answer.is_undecided() && !(self.is_stopped)() {
            return Err(UNDECIDED.to_owned());
        }
        let placed = answer.issues.iter().map(|issue| placement::place(issue, self.workspace, self.setup)).collect();
        Ok(Opinion { placed, advice: answer.advice(), answer })
    }

    /// Names the issues that would block, but whose quote was not found in the code.
    fn flaw(&self, opinion: &Opinion) -> Option<String> {
        let mut numbers = Vec::new();
        for (number, PlacedIssue { finding, .. }) in (1..).zip(&opinion.placed) {
            if finding.status == Status::Unverified && finding.severity >= self.fail_on() {
                numbers.push(format!("#{number}"));
            }
        }
        if numbers.is_empty() {
            return None;
        }
        Some(format!("the `quote` of issue {} is not in the `file` named; copy the code exactly", numbers.join(", ")))
    }

    fn dropped_objection(&self, reply: &ParsedReply, opinion: Option<&Opinion>) -> Option<DroppedObjection> {
        let min_severity_of = |rule: &str| {
            let (_, section) = self.setup.guidance.section(rule)?;
            section.min_severity
        };
        let objections = Objections::in_reply(reply, self.fail_on(), &min_severity_of);
        let answer = opinion.map(|opinion| (&opinion.answer, opinion.placed.as_slice()));
        dropped::find(&objections, answer, self.fail_on())
    }
}

/// For `assize verify`: whether `findings` include every issue of blocking severity in a conversation's answer.
pub fn keeps_blocking_issues(replies: &[Reply], findings: &[Finding], fail_on: Severity) -> bool {
    let without_calls = replies.iter().filter(|reply| reply.calls.is_empty());
    let answers: Vec<Answer> = without_calls.filter_map(|reply| Answer::parse(&reply.text).ok()).collect();
    // If the model was asked to correct its answer, the review may have used either one, but never the milder one.
    let max_blocking = answers.iter().map(|answer| blocking_issues(answer, fail_on).count()).max();
    answers
        .iter()
        .filter(|answer| Some(blocking_issues(answer, fail_on).count()) == max_blocking)
        .any(|answer| blocking_issues(answer, fail_on).all(|issue| has_finding_for(issue, findings)))
}

fn blocking_issues(answer: &Answer, fail_on: Severity) -> impl Iterator<Item = &Issue> {
    answer.issues.iter().filter(move |issue| issue.severity >= fail_on)
}

/// Whether one of the model's `findings` has a message like that of `issue`, and was reported with at least its severity.
fn has_finding_for(issue: &Issue, findings: &[Finding]) -> bool {
    findings.iter().any(|finding| {
        finding.is_from_model()
            && finding.lowered_from.unwrap_or(finding.severity) >= issue.severity
            && are_alike(&finding.message, &assize_conversation::clean_prose(&issue.message))
    })
}

/// For `assize verify`: whether every answer in a recorded conversation drops an objection that the model made in it.
///
/// `tools` are the names of the tools that were offered.
pub fn drops_an_objection(replies: &[Reply], tools: &[String], workspace: &Workspace, setup: &Setup) -> bool {
    let task = ReviewTask { workspace, setup, is_stopped: &|| false };
    let mut parsed_replies = Vec::new();
    let mut opinions = Vec::new();
    for reply in replies {
        let mut parsed = ParsedReply::new(reply, tools);
        // A reply that calls no tool is meant as the answer.
        if reply.calls.is_empty() {
            match task.read(&reply.text) {
                Ok(opinion) => opinions.push(opinion),
                Err(_) => parsed.is_unusable = true,
            }
        }
        parsed_replies.push(parsed);
    }
    let drops_an_objection = |opinion| {
        parsed_replies
            .iter()
            .any(|reply| task.dropped_objection(reply, Some(opinion)) == Some(DroppedObjection::Objection))
    };
    !opinions.is_empty() && opinions.iter().all(drops_an_objection)
}
