//! Checks the quote that a verifier has to give for its refutation to count.

use std::collections::BTreeSet;

use assize_change::context::RelatedCode;
use assize_change::quote::{interpretations, squeeze};
use assize_change::{Version, Workspace};
use assize_core::finding::{Location, Side};
use assize_core::memory::Anchor;
use assize_core::text::escape_controls;
use assize_syntax::{FileType, code_lines, is_prose, lines_with_values};

use crate::load::LoadedChange;
use crate::reconcile::TrackedFinding;

/// Finds the code that `quote` cites against a finding. Returns `None` if the quote proves nothing.
///
/// The quote has to contain a whole line of code that exists now, bears on the finding, is not one of the lines that it
/// accuses, and passes `may_refute`. It is searched for in the changed files, the finding's files and the verifier's
/// `shown_files`.
pub(super) fn quoted_code(
    quote: &str,
    found: &TrackedFinding<'_>,
    shown_files: &[String],
    change: &LoadedChange,
    may_refute: &dyn Fn(&str) -> bool,
) -> Option<Location> {
    let workspace = &change.workspace;
    let accused_places = found.places();
    let search = QuoteSearch {
        needles: interpretations(quote, Side::New).into_iter().collect(),
        finding_file: &found.finding.file,
        kind: LineKind::for_finding(found),
        accused_code: accused_places.iter().flat_map(|place| code_at(place, workspace)).collect(),
        accused_places: &accused_places,
        related: found.related_code(&change.context),
        may_refute,
    };

    // Only new versions are searched, because code that was removed no longer guards against anything.
    for file in workspace.files_to_review() {
        if let Some(place) = search.in_file(file.path(), &file.new) {
            return Some(place);
        }
    }
    let places = found.places_to_check();
    let other_paths: BTreeSet<&String> = shown_files.iter().chain(places.iter().map(|place| &place.file)).collect();
    for path in other_paths {
        let was_searched = workspace.files_to_review().any(|file| file.path() == path && !file.is_notice());
        if let Ok(lines) = workspace.snapshot.read(path)
            && !was_searched
            && let Some(place) = search.in_file(path, &Version::of_redacted(lines))
        {
            return Some(place);
        }
    }
    None
}

/// Which lines count as code in a refutation.
#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    Code,
    /// A finding that has stood may be fixed in a setting, a query or markup too.
    Values,
    /// One that is about prose or a comment may be fixed in the words of its own file.
    Words,
}

impl LineKind {
    fn for_finding(found: &TrackedFinding<'_>) -> Self {
        let Some(earlier) = found.earlier else { return Self::Code };
        let is_about_comments = !earlier.places.is_empty() && earlier.places.iter().all(Anchor::is_of_comments);
        if is_about_comments || found.places_to_check().iter().all(|place| is_prose(&place.file)) {
            Self::Words
        } else {
            Self::Values
        }
    }
}

struct QuoteSearch<'a> {
    /// The interpretations of the quote, without white space.
    needles: BTreeSet<String>,
    finding_file: &'a str,
    kind: LineKind,
    accused_places: &'a [Location],
    /// The lines of code at those places. A copy of such a line elsewhere proves no more than the line itself.
    accused_code: BTreeSet<String>,
    related: RelatedCode<'a>,
    may_refute: &'a dyn Fn(&str) -> bool,
}

impl QuoteSearch<'_> {
    fn in_file(&self, path: &str, version: &Version) -> Option<Location> {
        // In a file of unknown type, code cannot be told from prose.
        let is_unknown = path != self.finding_file && FileType::of_file(path, version.shown().text()).is_empty();
        if is_unknown && self.kind == LineKind::Code {
            return None;
        }
        self.needles.iter().find_map(|needle| self.find_needle(needle, path, version))
    }

    /// Returns the first match of `needle` that covers a line which can refute the finding.
    fn find_needle(&self, needle: &str, path: &str, version: &Version) -> Option<Location> {
        let matches = version.squeezed().find(needle, version.shown());
        let matched_lines: BTreeSet<u32> = matches.iter().flat_map(|found| found.line..=found.end_line).collect();
        if matched_lines.is_empty() {
            return None;
        }
        let related_lines = self.related.lines_in(path);
        let is_candidate =
            |line| matched_lines.contains(&line) && related_lines.contains(&line) && !self.is_accused(path, line);
        let text = version.shown().text();
        let mut candidates = code_lines(path, text, is_candidate);
        if self.kind == LineKind::Words && (path == self.finding_file || is_prose(path)) {
            let lines = matched_lines.iter().filter(|line| is_candidate(**line));
            let lines = lines.map(|line| (*line, version.shown().line(*line).to_owned()));
            candidates.extend(lines.filter(|(_, words)| words.contains(char::is_alphanumeric)));
        } else if self.kind != LineKind::Code && !is_prose(path) {
            candidates.extend(lines_with_values(path, text, is_candidate));
        }
        let (line, _) = candidates.into_iter().find(|(_, code)| self.can_refute(needle, code))?;
        let found = matches.iter().find(|found| (found.line..=found.end_line).contains(&line))?;
        Some(Location::new(path, Side::New, (found.line, found.end_line)))
    }

    fn is_accused(&self, path: &str, line: u32) -> bool {
        self.accused_places.iter().any(|place| place.file == path && place.side == Side::New && has_line(place, line))
    }

    /// Whether the line `code` is quoted in full, is not a copy of an accused line, and may refute the finding.
    fn can_refute(&self, needle: &str, code: &str) -> bool {
        let squeezed_code = squeezed(code);
        needle.contains(&squeezed_code) && !self.accused_code.contains(&squeezed_code) && (self.may_refute)(code)
    }
}

fn has_line(place: &Location, line: u32) -> bool {
    (place.line..=place.end_line).contains(&line)
}

/// Puts code in the form of a needle: as the model was shown it, and without white space.
fn squeezed(code: &str) -> String {
    squeeze(&escape_controls(code)).collect()
}

/// Returns the lines of code at `place`, each in the form of a needle.
fn code_at(place: &Location, workspace: &Workspace) -> BTreeSet<String> {
    let lines = match workspace.find(&place.file).filter(|file| !file.treatment.is_unchanged()) {
        Some(file) => file.version(place.side).shown().clone(),
        None => workspace.snapshot.read(&place.file).unwrap_or_default(),
    };
    let code = code_lines(&place.file, lines.text(), |line| has_line(place, line));
    let values = lines_with_values(&place.file, lines.text(), |line| has_line(place, line));
    code.iter().chain(&values).map(|(_, code)| squeezed(code)).collect()
}
