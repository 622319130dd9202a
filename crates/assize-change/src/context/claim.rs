//! Chooses the code that a verifier needs in order to check a finding.

use std::collections::BTreeSet;
use std::sync::Arc;

use assize_core::finding::{Location, Side};
use assize_core::pack::Snippet;
use assize_git::GitError;
use assize_syntax::identifiers;

use super::callees::Callees;
use super::changed::ShownLines;
use super::heuristics::{is_common, is_distinctive};
use super::loader::Loader;
use super::reference::Reference;
use super::selection::Selection;
use super::source::ParsedFile;
use super::{Context, claim_support, enclosing};

/// How many lines are shown on each side of a location when its whole function cannot be shown.
const PLACE_MARGIN: u32 = 25;
const EVIDENCE_MARGIN: u32 = 12;
/// How many distinct words of a finding are considered, and how many of them are looked up as names.
const MAX_WORDS: usize = 400;
const MAX_NAMES: usize = 16;

/// The text of a finding, and the code that it refers to.
pub struct Claim<'c> {
    pub text: &'c str,
    /// The locations of the defect. There is at least one.
    pub places: &'c [Location],
    /// Other locations that the reviewer cited.
    pub evidence: &'c [Location],
}

impl Context {
    /// Returns the code around a finding's locations, its imports and callers, and the definitions of the names
    /// that the finding mentions.
    ///
    /// Lines that `hunks` already show are left out.
    pub fn of_claim(
        &self,
        claim: &Claim<'_>,
        hunks: &[ShownLines<'_>],
        max_bytes: usize,
    ) -> Result<Vec<Snippet>, GitError> {
        let parts: Vec<_> = hunks.iter().map(|shown| self.changed_part(shown)).collect();
        let mut loader = Loader::new(&self.workspace);
        let places = claim.places.iter().map(|place| (place, PLACE_MARGIN, "as it is now"));
        let evidence = claim.evidence.iter().map(|cited| (cited, EVIDENCE_MARGIN, "cited by the reviewer"));

        let mut narrow = Vec::new();
        let mut wide = Vec::new();
        let mut references = Vec::new();
        let mut accused = None;
        for (index, (location, margin, why)) in places.chain(evidence).enumerate() {
            let location = self.in_new_version(location);
            let Some(source) = loader.open(&location.file)? else { continue };
            let lines = location.line..=location.end_line;
            narrow.push(enclosing::narrow_excerpt(&source, lines.clone(), why));
            wide.push(enclosing::wide_excerpt(&source, lines, margin, why));
            // Names are resolved from the finding's main location.
            if index == 0 {
                references = mentioned_names(claim.text, &source, location.line);
                accused = Some((source, location.line));
            }
        }
        let mut selection = Selection::beside_diffs(&parts, max_bytes);
        selection.add(&narrow);
        // A quarter of the space is kept for the imports, the definitions and the callers.
        selection.add_within(&wide, max_bytes / 4 * 3);
        if let Some((source, line)) = &accused {
            selection.add_within(&claim_support::imports(source, *line, claim.text), selection.bytes() + max_bytes / 8);
        }

        let callees = Callees::new(references);
        let mentions = loader.search(callees.search_terms().collect(), |path| callees.may_be_defined_in(path))?;
        selection.add(&callees.find(&mentions, &mut loader, |_| true)?);
        if let Some((source, line)) = &accused {
            let callers = claim_support::callers(source, *line, &mut loader, &selection)?;
            selection.add(&callers);
        }
        Ok(selection.into_snippets())
    }

    /// Maps a location in removed lines to the line that replaced them. If the file was renamed, the result is the same
    /// line number in the renamed file.
    pub(super) fn in_new_version(&self, location: &Location) -> Location {
        if location.side != Side::Old {
            return location.clone();
        }
        let Some(file) = self.workspace.find(&location.file) else { return location.clone() };
        if let Some(new_path) = file.moved_to.as_deref() {
            return Location::new(new_path, Side::New, (location.line, location.line));
        }
        let edit = file.edits.iter().find(|edit| edit.old.end >= location.line);
        let line = edit.map_or(location.line, |edit| edit.new.start + 1);
        Location::new(file.path(), Side::New, (line, line))
    }
}

/// Returns references for the names in a finding's `text`. Names written as calls come first, then distinctive names.
///
/// Each name is resolved through its use in `source` that is nearest to `line`.
fn mentioned_names(text: &str, source: &Arc<ParsedFile>, line: u32) -> Vec<Reference> {
    let mut seen = BTreeSet::new();
    let mut names: Vec<&str> = identifiers(text).filter(|word| seen.insert(*word)).take(MAX_WORDS).collect();
    let is_called = |name: &str| text.contains(&format!("{name}("));
    names.retain(|name| is_called(name) || !is_common(name));
    names.sort_by_key(|name| (!is_called(name), !is_distinctive(name)));
    names.into_iter().filter_map(|name| nearest_reference(source, name, line)).take(MAX_NAMES).collect()
}

fn nearest_reference(source: &Arc<ParsedFile>, name: &str, line: u32) -> Option<Reference> {
    match source.code_lines_with(name).min_by_key(|(number, _)| number.abs_diff(line)) {
        Some((number, _)) => Reference::on_line(source, number, name),
        None => Reference::by_name_only(source, name),
    }
}
