//! What went wrong in a review, a council or a mission, the gravest first.

use assize_core::audit::Audit;
use assize_core::council::{Council, Decision};
use assize_core::finding::Status;
use assize_core::mission::{Run, RunOutcome, StepStatus};
use assize_core::{Finding, Redacted};

/// The findings that block, and what was not checked.
pub(crate) fn of_review(audit: &Audit) -> Vec<String> {
    let blocking = audit.findings.iter().filter(|finding| finding.blocking).map(of_finding);
    blocking.chain(audit.problems.iter().map(|problem| format!("{}: {}", problem.reason, problem.detail))).collect()
}

pub(crate) fn of_finding(Finding { file, line, severity, status, message, help, .. }: &Finding) -> String {
    let status = if *status == Status::Standing { String::new() } else { format!(" ({status})") };
    format!("{file}:{line} {severity}{status}: {message} {}", help.as_deref().unwrap_or_default()).trim_end().to_owned()
}

/// The votes against, lowest first, and every condition.
pub(crate) fn of_council(council: &Council) -> Vec<String> {
    let mut votes: Vec<_> = council.votes.iter().collect();
    votes.sort_by(|a, b| a.score.unwrap_or(1.0).total_cmp(&b.score.unwrap_or(1.0)));
    let mut points = Vec::new();
    for vote in votes {
        let against = vote.score.filter(|score| *score < council.thresholds.go);
        points.extend(against.map(|score| format!("{} {score}: {}", vote.member, vote.rationale)));
        points.extend(vote.conditions.iter().chain(&vote.error).map(|text| format!("{}: {text}", vote.member)));
    }
    let is_unheld = council.decision != Decision::Go && council.votes.is_empty();
    points.extend(council.notes.iter().filter(|_| is_unheld).map(Redacted::to_string));
    points
}

pub fn of_mission(run: &Run) -> Vec<String> {
    if run.ending() == RunOutcome::Refused {
        return of_council(&run.council);
    }
    let stopped = run.steps.iter().find(|step| !matches!(step.status, StepStatus::Done | StepStatus::Pending));
    let Some(step) = stopped else {
        let findings = run.review.iter().flat_map(of_review);
        return findings.chain(run.validation.iter().flat_map(of_council)).collect();
    };
    let what =
        format!("{} {} ({}): {}", step.name, step.status, step.note.as_deref().unwrap_or_default(), step.run.trim());
    [what].into_iter().chain(run.trace.outputs.get(&step.name).map(Redacted::to_string)).collect()
}
