//! What the reviewer is asked for: an answer whose issues have places, and that keeps all that it objected to.

use assize_change::Workspace;
use assize_config::Setup;
use assize_conversation::{Lost, ParsedReply, Task};
use assize_core::audit::Advice;
use assize_core::finding::Status;
use assize_core::{Finding, Severity};
use assize_model::Reply;

use super::answer::Answer;
use super::objections::Objections;
use super::placement::{self, PlacedIssue};
use crate::findings::are_alike;

/// What the model said of one prompt.
pub(crate) struct Opinion {
    answer: Answer,
    /// One for each of the answer's issues.
    pub(crate) placed: Vec<PlacedIssue>,
    pub(crate) advice: Advice,
}

/// Reads the reviewer's answer, and says what is wrong with it.
pub(super) struct ReviewTask<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) setup: &'a Setup,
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
        let placed = answer.issues.iter().map(|issue| placement::place(issue, self.workspace, self.setup)).collect();
        Ok(Opinion { placed, advice: answer.advice(), answer })
    }

    /// Names the issues that would block but have no place.
    fn flaw(&self, opinion: &Opinion) -> Option<String> {
        let is_unplaced =
            |finding: &Finding| finding.status == Status::Unverified && finding.severity >= self.fail_on();
        let unplaced = (1..).zip(&opinion.placed).filter(|(_, placed)| is_unplaced(&placed.finding));
        let numbers: Vec<String> = unplaced.map(|(number, _)| format!("#{number}")).collect();
        (!numbers.is_empty()).then(|| {
            format!("the `quote` of issue {} is not in the `file` named; copy the code exactly", numbers.join(", "))
        })
    }

    fn lost(&self, said: &ParsedReply, opinion: Option<&Opinion>) -> Option<Lost> {
        let floor = |rule: &str| self.setup.guidance.section(rule)?.1.floor;
        let objections = Objections::of(said, self.fail_on(), &floor);
        objections.lost_by(opinion.map(|opinion| (&opinion.answer, opinion.placed.as_slice())))
    }
}

/// Whether `findings` hold every issue of blocking severity that one of a conversation's answers has.
pub fn keeps_blocking_issues(replies: &[Reply], findings: &[Finding], fail_on: Severity) -> bool {
    let is_found = |message: &str, severity| {
        let is_it = |finding: &Finding| {
            finding.severity >= severity && are_alike(&finding.message, &assize_conversation::prose(message))
        };
        severity < fail_on || findings.iter().filter(|finding| finding.is_from_model()).any(is_it)
    };
    let answered = replies.iter().filter(|reply| reply.calls.is_empty());
    // Where the first answer was sent back, either may be the one that was used, but never the milder.
    let answers: Vec<Answer> = answered.filter_map(|reply| Answer::parse(&reply.text).ok()).collect();
    let serious = |answer: &Answer| answer.issues.iter().filter(|issue| issue.severity >= fail_on).count();
    let most = answers.iter().map(serious).max();
    answers.iter().any(|answer| {
        Some(serious(answer)) == most && answer.issues.iter().all(|issue| is_found(&issue.message, issue.severity))
    })
}

/// Whether a recorded conversation, in which `tools` were offered, holds an objection that none of its answers keeps.
pub fn withdraws_an_objection(replies: &[Reply], tools: &[String], workspace: &Workspace, setup: &Setup) -> bool {
    let task = ReviewTask { workspace, setup };
    let (mut said, mut opinions) = (Vec::new(), Vec::new());
    for reply in replies {
        let mut words = ParsedReply::new(reply, tools);
        let opinion = reply.calls.is_empty().then(|| task.read(&reply.text));
        words.is_unusable = opinion.as_ref().is_some_and(Result::is_err);
        said.push(words);
        opinions.extend(opinion.and_then(Result::ok));
    }
    let loses = |opinion| said.iter().any(|said| task.lost(said, Some(opinion)) == Some(Lost::Objection));
    !opinions.is_empty() && opinions.iter().all(loses)
}
