//! The code that a verifier needs to check a finding.

use std::collections::BTreeSet;
use std::sync::Arc;

use assize_core::finding::{Location, Side};
use assize_core::pack::Snippet;
use assize_git::GitError;

use super::callees::Callees;
use super::library::Library;
use super::reference::Reference;
use super::selection::Selection;
use super::source::Source;
use super::{Context, Shown, reading, surroundings};

const AROUND_PLACE_LINES: u32 = 25;
const AROUND_EVIDENCE_LINES: u32 = 12;
/// The most words of a finding that are weighed, and the most that are taken for names.
const MAX_WORDS: usize = 400;
const MAX_NAMES: usize = 16;

/// What a finding says, and of which code.
pub struct Claim<'c> {
    pub text: &'c str,
    /// Where the defect is. There is at least one.
    pub places: &'c [Location],
    pub evidence: &'c [Location],
}

impl Context {
    /// The code around a finding's places and evidence, and the definitions that it names, beside the `hunks` shown.
    pub fn of_claim(
        &self,
        claim: &Claim<'_>,
        hunks: &[Shown<'_>],
        most_bytes: usize,
    ) -> Result<Vec<Snippet>, GitError> {
        let changed: Vec<_> = hunks.iter().map(|shown| self.changed(shown)).collect();
        let mut library = Library::whole(&self.workspace);
        let places = claim.places.iter().map(|place| (place, AROUND_PLACE_LINES, "as it is now"));
        let evidence = claim.evidence.iter().map(|cited| (cited, AROUND_EVIDENCE_LINES, "cited by the reviewer"));
        let (mut close, mut wide, mut references) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (location, around, why)) in places.chain(evidence).enumerate() {
            let now = self.as_it_is_now(location);
            let Some(source) = library.open(&now.file)? else { continue };
            let [near, whole] = surroundings::widening(&source, now.line..=now.end_line, around, why);
            close.push(near);
            wide.push(whole);
            references.extend((index == 0).then(|| named(claim.text, &source, &now)).into_iter().flatten());
        }
        let mut selection = Selection::beside(&changed, most_bytes);
        selection.take(&close);
        selection.take_within(&wide, most_bytes / 4 * 3);

        let callees = Callees::new(references.into_iter());
        let mentions = library.search(callees.needles().collect(), |path| callees.may_be_in(path))?;
        selection.take(&callees.find(&mentions, &mut library, |_| true)?);
        Ok(selection.finish())
    }

    /// For removed lines, where they were. Those that moved to another name have their successor there.
    fn as_it_is_now(&self, location: &Location) -> Location {
        let Some(file) = self.workspace.find(&location.file).filter(|_| location.side == Side::Old) else {
            return location.clone();
        };
        let edit = file.edits.iter().find(|edit| edit.old.end >= location.line).filter(|_| file.moved_to.is_none());
        let line = edit.map_or(location.line, |edit| edit.new.start + 1);
        Location::new(file.moved_to.as_deref().unwrap_or(file.path()), Side::New, (line, line))
    }
}

/// The names that `text` mentions, each as the use of it that is nearest to `place` means it.
fn named(text: &str, home: &Arc<Source>, place: &Location) -> Vec<Reference> {
    let mut seen = BTreeSet::new();
    let mut names: Vec<&str> = reading::words(text).filter(|word| seen.insert(*word)).take(MAX_WORDS).collect();
    let is_called = |name: &str| text.contains(&format!("{name}("));
    names.retain(|name| is_called(name) || !reading::is_common(name));
    names.sort_by_key(|name| (!is_called(name), !reading::is_distinctive(name)));
    let reference = |name: &str| match home.code_with(name).min_by_key(|(line, _)| line.abs_diff(place.line)) {
        Some((line, _)) => Reference::at(home, line, name),
        None => Reference::by_name(home, name),
    };
    names.into_iter().filter_map(reference).take(MAX_NAMES).collect()
}
