//! Giving findings their fingerprints and source excerpts.

use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;

use assize_change::{FileChange, Workspace};
use assize_core::finding::{Excerpt, Status};
use assize_core::text::{Lines, clip, one_line};
use assize_core::{Finding, Redacted, short_hash};

const MAX_EXCERPT_LINES: u32 = 8;
const MAX_EXCERPT_LINE_BYTES: usize = 400;
/// Excerpts are most of a record's size, so of one source's findings only the gravest get one.
const MAX_EXCERPTS: usize = 1000;

/// Fills in the fingerprint and the excerpt of each of one source's findings.
pub(crate) fn identify(findings: &mut [Finding], workspace: &Workspace) {
    fingerprint(findings, workspace);
    add_excerpts(findings, workspace);
}

/// The order that [`identify`] puts findings in. Its sort is stable.
pub(crate) fn by_place(a: &Finding, b: &Finding) -> Ordering {
    (&a.file, a.line, b.severity, &a.message).cmp(&(&b.file, b.line, a.severity, &b.message))
}

/// Sorts the findings by place, and gives a fingerprint to each that has none.
///
/// A fingerprint hashes the rule, the path and the text of the first line, so it survives moved lines and new wording.
/// Findings that agree on all three are numbered in the order of their lines.
pub(crate) fn fingerprint(findings: &mut [Finding], workspace: &Workspace) {
    findings.sort_by(by_place);
    number(findings, |finding| line_hash(finding, workspace));
}

/// As [`fingerprint`], for findings in the order of their lines in a text that is not the change's.
pub(crate) fn fingerprint_in(findings: &mut [Finding], text: &Lines) {
    number(findings, |finding| hash_of_line(text, finding));
}

fn number(findings: &mut [Finding], line_hash: impl Fn(&Finding) -> String) {
    let mut seen: HashMap<String, u32> = HashMap::new();
    // Hashing a long line once for each of its findings would be quadratic.
    let mut last_line = None;
    for finding in findings.iter_mut().filter(|finding| finding.fingerprint.is_empty()) {
        let anchor = if finding.status == Status::Unverified {
            short_hash(finding.message.as_bytes())
        } else {
            let place = (finding.file.clone(), finding.side, finding.line);
            let known = last_line.take().filter(|(last, _)| *last == place);
            last_line.insert(known.unwrap_or_else(|| (place, line_hash(finding)))).1.clone()
        };
        let identity = format!("{}\0{}\0{}\0{anchor}", finding.rule, finding.file, finding.side);
        let repeats = seen.entry(identity.clone()).or_default();
        finding.fingerprint = short_hash(format!("{identity}\0{repeats}"));
        *repeats += 1;
    }
}

/// The changed file that a finding is in, if the version that it names has been read.
fn changed<'w>(finding: &Finding, workspace: &'w Workspace) -> Option<&'w FileChange> {
    workspace.find(&finding.file).filter(|file| file.version(finding.side).raw.count() > 0)
}

/// Of the line before redaction, so that waiving one secret does not waive the next one put on that line.
fn line_hash(finding: &Finding, workspace: &Workspace) -> String {
    match changed(finding, workspace) {
        Some(file) => hash_of_line(&file.version(finding.side).raw, finding),
        None => hash_of_line(&workspace.snapshot.read_raw(&finding.file).unwrap_or_default(), finding),
    }
}

fn hash_of_line(text: &Lines, finding: &Finding) -> String {
    short_hash(one_line(text.line(finding.line)))
}

/// A secret file gets no excerpt: the redactor knows only some of what is in it.
pub(crate) fn add_excerpts(findings: &mut [Finding], workspace: &Workspace) {
    let may_be_shown =
        |finding: &&mut Finding| finding.status != Status::Unverified && !workspace.is_secret(&finding.file);
    let mut due: Vec<&mut Finding> = findings.iter_mut().filter(may_be_shown).collect();
    due.sort_by_key(|finding| Reverse(finding.severity));
    for finding in due.into_iter().take(MAX_EXCERPTS) {
        finding.excerpt = Some(match changed(finding, workspace) {
            Some(file) => excerpt(file.version(finding.side).shown(), Some(file), finding),
            None => excerpt(&workspace.snapshot.read(&finding.file).unwrap_or_default(), None, finding),
        });
    }
}

fn excerpt(lines: &Lines, file: Option<&FileChange>, finding: &Finding) -> Excerpt {
    let last = finding.end_line.min(finding.line.saturating_add(MAX_EXCERPT_LINES - 1)).min(lines.count());
    let shown: Vec<_> = (finding.line..=last).map(|number| clip(lines.line(number), MAX_EXCERPT_LINE_BYTES)).collect();
    let diff = file.map(|file| file.diff_around(finding.side, finding.line, last)).unwrap_or_default();
    Excerpt { start_line: finding.line, text: Redacted::new(&shown.join("\n")), diff }
}
