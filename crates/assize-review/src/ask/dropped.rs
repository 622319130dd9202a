//! Checks that the model's final answer keeps the objections that it made in a reply.

use assize_conversation::DroppedObjection;
use assize_core::Severity;

use super::answer::{Answer, Issue, Stance};
use super::objections::Objections;
use super::placement::PlacedIssue;
use super::raised::{RaisedIssue, Rating};

/// The parts of the final answer that objections are compared with. It is empty if there is no answer.
#[derive(Default)]
struct FinalAnswer<'a> {
    requests_changes: bool,
    issues: Vec<&'a Issue>,
    /// The subset of `issues` whose findings have a blocking severity.
    blocking: Vec<&'a Issue>,
}

impl<'a> FinalAnswer<'a> {
    fn new(answer: &'a Answer, placed: &[PlacedIssue], fail_on: Severity) -> Self {
        let blocking = answer.issues.iter().zip(placed).filter(|(_, placed)| placed.finding.severity >= fail_on);
        Self {
            requests_changes: answer.verdict == Stance::RequestChanges,
            issues: answer.issues.iter().collect(),
            blocking: blocking.map(|(issue, _)| issue).collect(),
        }
    }

    fn has_unchanged(&self, raised: &RaisedIssue) -> bool {
        self.issues.iter().any(|issue| raised.is_same_as(issue))
    }
}

/// Says what `answer` leaves out of a reply's `objections`, if anything. With no answer, every objection is lost.
///
/// The answer comes with the placed form of each of its issues.
pub(super) fn find(
    objections: &Objections,
    answer: Option<(&Answer, &[PlacedIssue])>,
    fail_on: Severity,
) -> Option<DroppedObjection> {
    let answer = match answer {
        Some((answer, placed)) => FinalAnswer::new(answer, placed, fail_on),
        None => FinalAnswer::default(),
    };
    if !keeps_issues(objections, &answer) || !keeps_verdict(objections, &answer) {
        return Some(DroppedObjection::Objection);
    }
    if objections.is_unclear && answer.blocking.is_empty() {
        return Some(DroppedObjection::Unclear);
    }
    None
}

/// Whether the answer still has every issue of the reply that could block, perhaps reworded.
fn keeps_issues(objections: &Objections, answer: &FinalAnswer<'_>) -> bool {
    // An issue without a severity has to block only if the reply's verdict was against the change.
    let must_block = |rating: Rating| match rating {
        Rating::Serious => true,
        Rating::Missing => objections.is_against,
        Rating::Lesser => false,
    };
    let mut reworded_blocking = 0;
    for raised in &objections.issues {
        if raised.rating == Rating::Lesser || answer.has_unchanged(raised) {
            continue;
        }
        let candidates = if must_block(raised.rating) {
            reworded_blocking += 1;
            &answer.blocking
        } else {
            &answer.issues
        };
        if !candidates.iter().any(|issue| raised.could_have_become(issue)) {
            return false;
        }
    }
    // One blocking issue must not stand in for several. Issues in prose can be compared only by their number.
    let blocking_in_prose = objections.ratings_in_prose.iter().filter(|rating| must_block(**rating)).count();
    reworded_blocking <= answer.blocking.len() && blocking_in_prose <= answer.blocking.len()
}

/// Whether the answer keeps the reply's verdict against the change, if the reply had one.
///
/// The gate looks at findings and not at verdicts, so the answer needs issues that account for the verdict.
fn keeps_verdict(objections: &Objections, answer: &FinalAnswer<'_>) -> bool {
    if !objections.is_against {
        return true;
    }
    if !answer.blocking.is_empty() {
        return true;
    }
    if !answer.requests_changes {
        return false;
    }
    // Nothing blocks, so the verdict has to rest on the reply's own issues, and the answer must list as many.
    let lesser_issues = objections.count_lesser_issues();
    if lesser_issues > 0 {
        return answer.issues.len() >= lesser_issues;
    }
    objections.issues.iter().any(|raised| answer.has_unchanged(raised))
}
