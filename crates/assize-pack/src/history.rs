//! Summarizes the saved records of earlier reviews, councils and missions for a pack.

use assize_core::pack::Precedent;
use assize_core::text::one_line;
use assize_core::{Record, Redacted};
use assize_host::Refusal;
use assize_host::files::read_record;
use assize_index::SourceFile;

use crate::failures;

const MAX_POINTS: usize = 10;
const MAX_POINT_BYTES: usize = 400;

/// Reads each of `files` as a saved record, and returns its subject, its decision and the main reasons.
pub(crate) fn read(files: &[SourceFile]) -> Result<Vec<Precedent>, Refusal> {
    files.iter().map(precedent).collect()
}

fn precedent(file: &SourceFile) -> Result<Precedent, Refusal> {
    let record = read_record(&file.location)?;
    let (subject, decision, points) = match &record {
        Record::Audit(audit) => {
            let commit = audit.change.head.as_deref().unwrap_or("new work");
            let mut points = failures::of_review(audit);
            points.extend(audit.findings.iter().filter(|finding| !finding.blocking).map(failures::describe_finding));
            (format!("review of {commit:.12}"), audit.gate.decision.to_string(), points)
        }
        Record::Council(council) => {
            (council.matter.question.to_string(), council.decision.to_string(), failures::of_council(council))
        }
        Record::Run(run) => {
            let mut points = failures::of_mission(run);
            points.extend(run.trace.feedback.iter().rev().map(Redacted::to_string));
            (format!("mission {}", run.goal.path), format!("{}, {}", run.decision, run.outcome), points)
        }
        Record::Pack(_) => {
            let message = format!("{} is no audit or council record, so it cannot be history", file.path);
            return Err(Refusal::Usage(message));
        }
    };
    let points = points.iter().take(MAX_POINTS).map(|point| Redacted::new(&elide_middle(&one_line(point)))).collect();
    Ok(Precedent { source: file.path.clone(), subject: Redacted::new(&subject), decision, points })
}

/// Shortens a long text by removing its middle.
///
/// Both ends are kept, because a finding says the most at its start, and a step's output at its end.
fn elide_middle(text: &str) -> String {
    if text.len() <= MAX_POINT_BYTES {
        return text.to_owned();
    }
    let half = MAX_POINT_BYTES / 2;
    let start = &text[..text.floor_char_boundary(half)];
    let end = &text[text.ceil_char_boundary(text.len() - half)..];
    format!("{start}…{end}")
}
