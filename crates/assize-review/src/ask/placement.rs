//! Turns a model's issue into a finding at a place that exists in the code.
//!
//! Models often get line numbers wrong, so the quoted code decides the place.
//! The line number only chooses among matches.

use assize_change::quote::{QuoteMatch, interpretations};
use assize_change::{FileChange, Treatment, Version, Workspace, encoded};
use assize_config::Setup;
use assize_conversation::clean_prose;
use assize_core::finding::{Location, Side, Status};
use assize_core::text::Lines;
use assize_core::{Finding, Origin, Redacted};

use super::answer::{Citation, Issue};

const MAX_FIX_BYTES: usize = 8000;

/// One of the model's issues, located in the code.
#[derive(Clone)]
pub(crate) struct PlacedIssue {
    /// The finding at the issue's own place.
    pub(crate) finding: Finding,
    /// The same finding at each further place that the issue names.
    pub(crate) others: Vec<Finding>,
    /// The code that the issue cites in support.
    pub(crate) evidence: Vec<Location>,
    /// The messages of like issues that were merged into it.
    pub(crate) other_wordings: Vec<Redacted>,
}

/// A file to search for a quote.
enum Candidate<'c> {
    Changed(&'c FileChange),
    Unchanged(String, Box<Version>),
}

impl Candidate<'_> {
    fn path(&self) -> &str {
        match self {
            Self::Changed(file) => file.path(),
            Self::Unchanged(path, _) => path,
        }
    }

    fn version(&self, side: Side) -> Option<&Version> {
        match self {
            Self::Changed(file) => Some(file.version(side)),
            Self::Unchanged(_, version) => (side == Side::New).then_some(version),
        }
    }

    /// Whether the change adds any of the matched lines or, on the old side, removes any.
    fn touches(&self, side: Side, found: &QuoteMatch) -> bool {
        matches!(self, Self::Changed(file) if file.touches(side, found.line, found.end_line))
    }

    /// Finds the match of `quote` that is nearest to `line`, using the most literal interpretation that has a match.
    fn nearest(&self, quote: &str, line: Option<u32>) -> Option<(Side, QuoteMatch)> {
        let new_needles = interpretations(quote, Side::New);
        let old_needles = interpretations(quote, Side::Old);
        for (new_needle, old_needle) in new_needles.iter().zip(&old_needles) {
            let mut matches = self.matches(Side::New, new_needle);
            // The old side counts only for code that the change removes. Moved or re-indented code was not removed.
            let is_added = matches.iter().any(|(side, found)| self.touches(*side, found));
            if !is_added {
                let in_old = self.matches(Side::Old, old_needle);
                matches.extend(in_old.into_iter().filter(|(side, found)| self.touches(*side, found)));
            }
            let nearest = matches.into_iter().min_by_key(|(side, found)| {
                let distance = line.map_or(0, |line| found.line.abs_diff(line));
                (distance, *side, !self.touches(*side, found), found.line)
            });
            if nearest.is_some() {
                return nearest;
            }
        }
        None
    }

    fn matches(&self, side: Side, needle: &str) -> Vec<(Side, QuoteMatch)> {
        let Some(version) = self.version(side) else { return Vec::new() };
        version.squeezed().find(needle, version.shown()).into_iter().map(|found| (side, found)).collect()
    }

    /// Finds a quote that has gaps (`...` or `…`). Every piece of it has to be in the file.
    ///
    /// The match starts at the first piece, and extends to the end of the last, because the issue is about all of them.
    fn nearest_with_gaps(&self, quote: &str, line: Option<u32>) -> Option<(Side, QuoteMatch)> {
        let pieces = quote.split("...").flat_map(|piece| piece.split('…'));
        let mut pieces = pieces.filter(|piece| piece.contains(char::is_alphanumeric));
        let (side, mut whole) = self.nearest(pieces.next()?, line)?;
        for piece in pieces {
            let (piece_side, found) = self.nearest(piece, line)?;
            if piece_side == side {
                whole.end_line = whole.end_line.max(found.end_line);
            }
        }
        Some((side, whole))
    }
}

/// Finds the file that a model means by `name`.
///
/// If no file has that path, it may be a renamed file's old path, or a path with too many or too few leading folders.
fn resolve_file<'c>(name: &str, workspace: &'c Workspace) -> Option<Candidate<'c>> {
    let name = name.trim().trim_start_matches("./");
    if let Some(file) = workspace.find(name).filter(|file| file.treatment == Treatment::Review) {
        return Some(Candidate::Changed(file));
    }
    if let Ok(lines) = workspace.snapshot.read(name) {
        return Some(Candidate::Unchanged(name.to_owned(), Box::new(Version::of_redacted(lines))));
    }
    let ends_with_path = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|start| start.ends_with('/'));
    let similar = workspace.files_to_review().filter(|file| {
        file.git.renamed_from.as_deref() == Some(name)
            || ends_with_path(name, file.path())
            || ends_with_path(file.path(), name)
    });
    only_item(similar).map(Candidate::Changed)
}

/// Returns the item of an iterator that has exactly one.
fn only_item<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    if items.next().is_some() { None } else { Some(first) }
}

/// Finds `quote` in the file that the issue names or, failing that, in the only changed file that contains it.
fn locate<'c>(issue: &Issue, quote: &str, workspace: &'c Workspace) -> Option<(Candidate<'c>, Side, QuoteMatch)> {
    let search = |file: Candidate<'c>| {
        let (side, found) = file.nearest(quote, issue.line).or_else(|| file.nearest_with_gaps(quote, issue.line))?;
        Some((file, side, found))
    };
    if let Some(name) = &issue.file
        && let Some(located) = resolve_file(name, workspace).and_then(search)
    {
        return Some(located);
    }
    only_item(workspace.files_to_review().map(Candidate::Changed).filter_map(search))
}

/// Locates every place that `issue` points to. Evidence that cannot be found is dropped.
pub(super) fn place(issue: &Issue, workspace: &Workspace, setup: &Setup) -> PlacedIssue {
    let finding_at = |citation: &Citation| to_finding(&issue_at(issue, citation), workspace, setup);
    let evidence = issue.evidence.iter().map(finding_at).filter(|cited| cited.status == Status::Standing);
    PlacedIssue {
        finding: to_finding(issue, workspace, setup),
        others: issue.places.iter().map(finding_at).collect(),
        evidence: evidence.map(|cited| Location::of(&cited)).collect(),
        other_wordings: Vec::new(),
    }
}

/// Returns `issue` as if the model had reported it at `citation`.
fn issue_at(issue: &Issue, citation: &Citation) -> Issue {
    Issue {
        file: citation.file.clone().or_else(|| issue.file.clone()),
        line: citation.line,
        end_line: None,
        severity: issue.severity,
        message: issue.message.clone(),
        quote: citation.quote.clone(),
        rule: issue.rule.clone(),
        fix: None,
        places: Vec::new(),
        evidence: Vec::new(),
    }
}

/// Makes the finding for the issue's own place. Its status is `Unverified` if the place cannot be found.
fn to_finding(issue: &Issue, workspace: &Workspace, setup: &Setup) -> Finding {
    let file = clean_prose(issue.file.as_deref().unwrap_or_default());
    let line = issue.line.unwrap_or(1);
    let mut finding =
        Finding::new(Origin::Model, "model", issue.severity, &file, (line, line), &clean_prose(&issue.message));
    finding.status = Status::Unverified;
    match issue.quote.as_deref().map(encoded::with_gaps) {
        Some(quote) if !is_blank(&quote) => place_by_quote(&mut finding, issue, &quote, workspace),
        _ => place_by_line_number(&mut finding, issue, workspace),
    }
    if finding.status == Status::Unverified {
        place_at_changed_path(&mut finding, issue, workspace);
    }

    // An issue that cites one of the team's rules takes that rule's id and its minimum severity.
    let text = workspace.find(&finding.file).map_or("", FileChange::latest_text);
    if let Some(section) = issue.rule.as_ref().and_then(|rule| setup.guidance.cited(rule, &finding.file, text)) {
        finding.origin = Origin::Skills;
        finding.rule = section.id.clone();
        finding.severity = finding.severity.max(section.min_severity.unwrap_or(finding.severity));
    }
    finding
}

/// Whether a quote has nothing to search for: it is empty, or it has a gap and no letters.
fn is_blank(quote: &str) -> bool {
    quote.trim().is_empty() || (quote.contains('…') && !quote.contains(char::is_alphabetic))
}

/// Moves `finding` to where `quote` is, if it can be found, and attaches the issue's fix.
fn place_by_quote(finding: &mut Finding, issue: &Issue, quote: &str, workspace: &Workspace) {
    let Some((file, side, found)) = locate(issue, &Redacted::new(quote), workspace) else { return };
    finding.file = file.path().to_owned();
    finding.line = found.line;
    finding.end_line = found.end_line;
    finding.side = side;
    finding.status = Status::Standing;

    // A fix replaces the quote, so the quote has to be complete, and in the new version of the file.
    let has_gaps = quote.contains("...") || quote.contains('…');
    if side == Side::New
        && !has_gaps
        && let Some(fix) = &issue.fix
        && let Some(version) = file.version(side)
        && let Some(fixed) = fixed_lines(fix, &found, version.shown())
    {
        finding.set_fix(fixed, version.shown());
    }
}

/// Places a finding that has no quote. Its line number is accepted only if a changed file has such a line.
fn place_by_line_number(finding: &mut Finding, issue: &Issue, workspace: &Workspace) {
    let Some(Candidate::Changed(file)) = resolve_file(&finding.file, workspace) else { return };
    let Some(line) = issue.line else { return };
    let line_count = file.new.raw.count();
    if line <= line_count {
        finding.file = file.path().to_owned();
        finding.end_line = issue.end_line.unwrap_or(line).clamp(line, line_count);
        finding.status = Status::Standing;
    }
}

/// Places a finding about a rename, a deletion, a mode or a submodule. That has no line to quote, so line 1 stands for it.
fn place_at_changed_path(finding: &mut Finding, issue: &Issue, workspace: &Workspace) {
    let name = finding.file.trim().trim_start_matches("./").trim_end_matches('/');
    let mut files = workspace.files_to_review().filter(|file| file.has_path_changed());
    let is_named =
        |file: &&FileChange| [file.path(), file.old_path()].contains(&name) || file.moved_to.as_deref() == Some(name);
    let Some(file) = files.find(is_named) else { return };
    // Where the model was shown code, a quote that is neither there nor from the heading is still made up.
    let quote = issue.quote.as_deref().unwrap_or_default().trim();
    if !file.is_notice() && !quote.contains(file.old_path()) && !file.status().contains(quote) {
        return;
    }
    finding.file = file.path().to_owned();
    finding.line = 1;
    finding.end_line = 1;
    finding.side = if file.is_deleted() { Side::Old } else { Side::New };
    finding.status = Status::Standing;
}

/// Returns the whole lines of the match `found`, with `fix` in place of the quote.
///
/// Returns `None` if the fix is empty or too long, changes nothing, or would write a redaction mark into the file.
fn fixed_lines(fix: &str, found: &QuoteMatch, lines: &Lines) -> Option<Redacted> {
    let (before, after) = found.surroundings(lines)?;
    let fix = fix.replace("\r\n", "\n");
    let fix = fix.trim_start_matches('\n').trim_end();
    let indent = &before[..before.len() - before.trim_start().len()];
    // A fix that was written from the left margin has lines that are less indented than the code it goes into.
    let needs_indent = !fix.starts_with(char::is_whitespace)
        && fix.lines().skip(1).any(|line| !line.trim().is_empty() && !line.starts_with(indent));
    let indented = if needs_indent { fix.replace('\n', &format!("\n{indent}")) } else { fix.to_owned() };
    let fixed = Redacted::new(&format!("{before}{}{after}", indented.trim_start()));

    let changes_nothing = fixed.lines().eq(lines.span(found.line, found.end_line).lines());
    if changes_nothing || fix.is_empty() || fix.len() > MAX_FIX_BYTES || assize_secrets::has_mark(&fixed) {
        return None;
    }
    Some(fixed)
}
