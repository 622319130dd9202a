//! Gives findings their fingerprints and their source excerpts.

use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;

use assize_change::{FileChange, Workspace};
use assize_core::finding::{Excerpt, Status};
use assize_core::text::{Lines, clip, one_line};
use assize_core::{Finding, Redacted, short_hash};

const MAX_EXCERPT_LINES: u32 = 8;
const MAX_EXCERPT_LINE_BYTES: usize = 400;
/// Excerpts make up most of a record's size, so only this many of a checker's findings get one, the most severe first.
const MAX_EXCERPTS: usize = 1000;

/// Sorts the findings of one checker, and fills in their fingerprints and excerpts.
pub(crate) fn identify(findings: &mut [Finding], workspace: &Workspace) {
    fingerprint(findings, workspace);
    add_excerpts(findings, workspace);
}

/// Compares findings in the order that [`identify`] sorts them. That sort is stable.
pub(crate) fn by_place(a: &Finding, b: &Finding) -> Ordering {
    (&a.file, a.line, b.severity, &a.message).cmp(&(&b.file, b.line, a.severity, &b.message))
}

/// Sorts the findings by place, and gives a fingerprint to each that has none.
///
/// A fingerprint hashes the rule, the path and the text of the first line, so it survives moved lines and new wording.
/// Findings that have all three in common are told apart by a number, in the order of their lines.
pub(crate) fn fingerprint(findings: &mut [Finding], workspace: &Workspace) {
    findings.sort_by(by_place);
    assign_fingerprints(findings, |finding| line_hash(finding, workspace));
}

/// Gives fingerprints to findings in a `text` outside the change, such as an old commit's. They must be in line order.
pub(crate) fn fingerprint_in(findings: &mut [Finding], text: &Lines) {
    assign_fingerprints(findings, |finding| hash_of_line(text, finding));
}

fn assign_fingerprints(findings: &mut [Finding], line_hash: impl Fn(&Finding) -> String) {
    let mut occurrences: HashMap<String, u32> = HashMap::new();
    // The last line's hash is cached, because hashing a long line again for each of its findings would be quadratic.
    let mut cached_place = None;
    let mut cached_hash = String::new();
    for finding in findings.iter_mut().filter(|finding| finding.fingerprint.is_empty()) {
        // An unverified finding has no real line, so its message identifies it.
        let content_hash = if finding.status == Status::Unverified {
            short_hash(finding.message.as_bytes())
        } else {
            let place = Some((finding.file.clone(), finding.side, finding.line));
            if cached_place != place {
                cached_hash = line_hash(finding);
                cached_place = place;
            }
            cached_hash.clone()
        };
        let identity = format!("{}\0{}\0{}\0{content_hash}", finding.rule, finding.file, finding.side);
        let count = occurrences.entry(identity.clone()).or_default();
        finding.fingerprint = short_hash(format!("{identity}\0{count}"));
        *count += 1;
    }
}

/// Returns the changed file that `finding` is in, if the text of the finding's side was loaded.
fn changed_file<'w>(finding: &Finding, workspace: &'w Workspace) -> Option<&'w FileChange> {
    workspace.find(&finding.file).filter(|file| file.version(finding.side).raw.count() > 0)
}

/// Hashes the finding's first line before redaction, so that waiving one secret does not waive another on that line.
fn line_hash(finding: &Finding, workspace: &Workspace) -> String {
    match changed_file(finding, workspace) {
        Some(file) => hash_of_line(&file.version(finding.side).raw, finding),
        None => hash_of_line(&workspace.snapshot.read_raw(&finding.file).unwrap_or_default(), finding),
    }
}

fn hash_of_line(text: &Lines, finding: &Finding) -> String {
    short_hash(one_line(text.line(finding.line)))
}

/// Attaches the source lines to each finding.
/// A secret file gets no excerpt, because redaction may miss some of its secrets.
pub(crate) fn add_excerpts(findings: &mut [Finding], workspace: &Workspace) {
    let may_be_shown =
        |finding: &&mut Finding| finding.status != Status::Unverified && !workspace.is_secret(&finding.file);
    let mut eligible: Vec<&mut Finding> = findings.iter_mut().filter(may_be_shown).collect();
    eligible.sort_by_key(|finding| Reverse(finding.severity));
    for finding in eligible.into_iter().take(MAX_EXCERPTS) {
        finding.excerpt = Some(match changed_file(finding, workspace) {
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
