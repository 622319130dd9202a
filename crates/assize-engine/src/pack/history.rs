//! Earlier decisions, from their records.

use assize_core::Redacted;
use assize_core::council::Council;
use assize_core::pack::Precedent;
use assize_core::text::{clip, one_line};
use assize_index::SourceFile;

use crate::{Record, Refusal};

const MAX_POINTS: usize = 10;
const MAX_POINT_BYTES: usize = 300;

pub(super) fn read(files: &[SourceFile]) -> Result<Vec<Precedent>, Refusal> {
    files.iter().map(precedent).collect()
}

fn precedent(file: &SourceFile) -> Result<Precedent, Refusal> {
    let (subject, decision, points): (String, String, Vec<String>) = match Record::open(&file.location)? {
        Record::Audit(audit) => {
            let commit = audit.change.head.as_deref().unwrap_or("new work");
            let problems = audit.problems.iter().map(|problem| format!("{}: {}", problem.reason, problem.detail));
            let findings = audit
                .findings
                .iter()
                .map(|f| format!("{}:{} {} ({}): {}", f.file, f.line, f.severity, f.status, f.message));
            (format!("review of {commit:.12}"), audit.gate.decision.to_string(), findings.chain(problems).collect())
        }
        Record::Council(council) => of_council(&council),
        Record::Run(run) => {
            let (_, decision, votes) = of_council(&run.council);
            (format!("mission {}", run.goal.path), format!("{decision}, {}", run.outcome), votes)
        }
        Record::Pack(_) => {
            return Err(Refusal::Usage(format!(
                "{} is no audit or council record, so it cannot be history",
                file.path
            )));
        }
    };
    let point = |point: &String| Redacted::new(&clip(&one_line(point), MAX_POINT_BYTES));
    let points = points.iter().take(MAX_POINTS).map(point).collect();
    Ok(Precedent { source: file.path.clone(), subject: Redacted::new(&subject), decision, points })
}

fn of_council(council: &Council) -> (String, String, Vec<String>) {
    let votes =
        council.votes.iter().filter_map(|vote| Some(format!("{} {}: {}", vote.member, vote.score?, vote.rationale)));
    (council.matter.question.to_string(), council.decision.to_string(), votes.collect())
}
