//! Lists what went wrong in a review, a council or a mission as short texts, the most serious first.

use assize_core::audit::Audit;
use assize_core::council::{Council, Decision};
use assize_core::finding::Status;
use assize_core::mission::{Run, RunOutcome, StepStatus};
use assize_core::{Finding, Redacted};

/// Lists the blocking findings, and then the problems that kept something from being checked.
pub(crate) fn of_review(audit: &Audit) -> Vec<String> {
    let blocking = audit.findings.iter().filter(|finding| finding.blocking).map(describe_finding);
    let problems = audit.problems.iter().map(|problem| format!("{}: {}", problem.reason, problem.detail));
    blocking.chain(problems).collect()
}

/// Describes a finding as `file:line severity: message help`.
pub(crate) fn describe_finding(finding: &Finding) -> String {
    let Finding { file, line, severity, status, message, help, .. } = finding;
    let status = if *status == Status::Standing { String::new() } else { format!(" ({status})") };
    let help = help.as_deref().unwrap_or_default();
    format!("{file}:{line} {severity}{status}: {message} {help}").trim_end().to_owned()
}

/// Lists the votes against, lowest score first, together with every member's conditions and errors.
pub(crate) fn of_council(council: &Council) -> Vec<String> {
    let mut votes: Vec<_> = council.votes.iter().collect();
    votes.sort_by(|a, b| a.score.unwrap_or(1.0).total_cmp(&b.score.unwrap_or(1.0)));
    let mut points = Vec::new();
    for vote in votes {
        if let Some(score) = vote.score
            && score < council.thresholds.go
        {
            points.push(format!("{} {score}: {}", vote.member, vote.rationale));
        }
        points.extend(vote.conditions.iter().chain(&vote.error).map(|text| format!("{}: {text}", vote.member)));
    }
    // If the council never voted, only its notes say why.
    if council.decision != Decision::Go && council.votes.is_empty() {
        points.extend(council.notes.iter().map(Redacted::to_string));
    }
    points
}

/// Lists what stopped a mission: the council that refused it, the step that failed, or the final review and validation.
pub fn of_mission(run: &Run) -> Vec<String> {
    if run.computed_outcome() == RunOutcome::Refused {
        return of_council(&run.council);
    }
    let stopped_at = run.steps.iter().find(|step| !matches!(step.status, StepStatus::Done | StepStatus::Pending));
    let Some(step) = stopped_at else {
        let from_review = run.review.iter().flat_map(of_review);
        return from_review.chain(run.validation.iter().flat_map(of_council)).collect();
    };
    let note = step.note.as_deref().unwrap_or_default();
    let mut points = vec![format!("{} {} ({note}): {}", step.name, step.status, step.run.trim())];
    if let Some(output) = run.trace.outputs.get(&step.name) {
        points.push(output.to_string());
    }
    points
}
