//! Gives findings their fingerprints and their source excerpts.

use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;
use std::sync::Arc;

use assize_change::{FileChange, Workspace};
use assize_core::finding::{Excerpt, Status};
use assize_core::text::{Lines, clip};
use assize_core::{Finding, Origin, Redacted, short_hash};

use super::source::Source;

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
/// A fingerprint hashes the rule, the path and the text of the lines, so it survives moved lines and new wording.
pub(crate) fn fingerprint(findings: &mut [Finding], workspace: &Workspace) {
    findings.sort_by(by_place);
    let mut new: Vec<&mut Finding> = findings.iter_mut().filter(|finding| finding.fingerprint.is_empty()).collect();
    new.sort_by(|a, b| (&a.file, a.side).cmp(&(&b.file, b.side)));
    for of_file in new.chunk_by_mut(|a, b| a.file == b.file && a.side == b.side) {
        let path = of_file[0].file.clone();
        let file = changed_file(of_file[0], workspace);
        let text = match file {
            Some(file) => Arc::clone(&file.version(of_file[0].side).raw),
            None => workspace.snapshot.read_raw(&path).unwrap_or_default(),
        };
        fingerprint_in(of_file.iter_mut().map(|finding| &mut **finding), &path, &text, file);
    }
}

/// Gives fingerprints to findings in one `text` of the file at `path`. They must be in line order.
///
/// Findings of one rule about equal code are numbered. If `text` is a version of a changed `file`, the numbers of new
/// copies start after those of the old ones. Otherwise a new copy would get the exception of an old one.
pub(crate) fn fingerprint_in<'f>(
    findings: impl IntoIterator<Item = &'f mut Finding>,
    path: &str,
    text: &Lines,
    file: Option<&FileChange>,
) {
    let mut source = None;
    let mut numbers = Numbers::default();
    let mut former_numbers = Numbers::default();
    // Hashing a long line again for each of its findings would be quadratic, and so would counting its copies.
    let mut hashes = HashMap::new();
    let mut old_copies = HashMap::new();
    for finding in findings {
        // An unverified finding has no real line, and a check may report on a file that is not read.
        // The message identifies those.
        if finding.status == Status::Unverified || (finding.origin == Origin::Scanner && text.count() == 0) {
            finding.fingerprint = numbers.fingerprint(finding, &short_hash(finding.message.as_bytes()), 0);
            continue;
        }
        let source = source.get_or_insert_with(|| Source::new(path, text));
        let (hash, first_line_hash) = hashes
            .entry((finding.line, finding.end_line, finding.rule.clone()))
            .or_insert_with(|| (source.hash(finding), source.first_line_hash(finding)));
        let first_number = match file {
            Some(file) if file.touches(finding.side, finding.line, finding.end_line) => {
                *old_copies.entry(hash.clone()).or_insert_with(|| source.old_copies(finding, file))
            }
            _ => 0,
        };
        finding.fingerprint = numbers.fingerprint(finding, hash, first_number);
        let former = former_numbers.fingerprint(finding, first_line_hash, 0);
        finding.former_fingerprint = (former != finding.fingerprint).then_some(former);
    }
}

/// Tells apart, by a number, the findings that one rule makes about the very same code.
#[derive(Default)]
struct Numbers(HashMap<String, usize>);

impl Numbers {
    /// The finding gets the next free number, and at least `first_number`.
    fn fingerprint(&mut self, finding: &Finding, content_hash: &str, first_number: usize) -> String {
        let identity = format!("{}\0{}\0{}\0{content_hash}", finding.rule, finding.file, finding.side);
        let next = self.0.entry(identity.clone()).or_default();
        let number = first_number.max(*next);
        *next = number + 1;
        short_hash(format!("{identity}\0{number}"))
    }
}

/// Returns the changed file that `finding` is in, if the text of the finding's side was loaded.
fn changed_file<'w>(finding: &Finding, workspace: &'w Workspace) -> Option<&'w FileChange> {
    workspace.find(&finding.file).filter(|file| file.version(finding.side).raw.count() > 0)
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
