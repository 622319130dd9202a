//! Giving findings their fingerprints and source excerpts.

use std::collections::HashMap;

use assize_core::finding::{Excerpt, Status};
use assize_core::text::{Lines, clip, one_line};
use assize_core::{Finding, Redacted, short_hash};

use crate::change::{self, FileChange};
use crate::tools::Workspace;

const MAX_EXCERPT_LINES: u32 = 8;
const MAX_EXCERPT_LINE_BYTES: usize = 400;

/// Fills in the fingerprint and the excerpt of each of one source's findings.
///
/// A fingerprint hashes the rule, the path and the text of the first line, so it survives moved lines and new wording.
/// Findings that agree on all three are numbered in the order of their lines.
pub(super) fn identify(findings: &mut [Finding], workspace: &Workspace) {
    findings.sort_by(|a, b| (&a.file, a.line, b.severity, &a.message).cmp(&(&b.file, b.line, a.severity, &b.message)));
    let mut seen: HashMap<String, u32> = HashMap::new();
    // Hashing a long line once for each of its findings would be quadratic.
    let mut last_line = None;
    for finding in findings {
        let file = change::find(&workspace.files, &finding.file);
        let changed = file.map(|file| file.version(finding.side));
        let unchanged;
        let (raw, shown) = match changed.filter(|version| version.raw.count() > 0) {
            Some(version) => (&version.raw, version.shown()),
            None => {
                unchanged = workspace.snapshot.read(&finding.file).unwrap_or_default();
                (&unchanged, &unchanged)
            }
        };
        let anchor = if finding.status == Status::Unverified {
            short_hash(finding.message.as_bytes())
        } else {
            finding.excerpt = Some(excerpt(shown, file, finding));
            let place = (finding.file.clone(), finding.side, finding.line);
            // Before redaction, so that waiving one secret does not waive the next one put on that line.
            let known = last_line.take().filter(|(last, _)| *last == place);
            last_line.insert(known.unwrap_or_else(|| (place, short_hash(one_line(raw.line(finding.line)))))).1.clone()
        };
        let identity = format!("{}\0{}\0{}\0{anchor}", finding.rule, finding.file, finding.side);
        let repeats = seen.entry(identity.clone()).or_default();
        finding.fingerprint = short_hash(format!("{identity}\0{repeats}"));
        *repeats += 1;
    }
}

fn excerpt(lines: &Lines, file: Option<&FileChange>, finding: &Finding) -> Excerpt {
    let last = finding.end_line.min(finding.line.saturating_add(MAX_EXCERPT_LINES - 1)).min(lines.count());
    let shown: Vec<_> = (finding.line..=last).map(|number| clip(lines.line(number), MAX_EXCERPT_LINE_BYTES)).collect();
    let diff = file.map(|file| file.diff_around(finding.side, finding.line, last)).unwrap_or_default();
    Excerpt { start_line: finding.line, text: Redacted::new(&shown.join("\n")), diff }
}
