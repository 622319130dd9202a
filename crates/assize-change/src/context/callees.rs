//! Finds the definitions that added code calls.

use assize_git::GitError;
use assize_syntax::is_test_path;

use super::changed::ChangedPart;
use super::loader::{Loader, Mentions};
use super::reference::Reference;
use super::source::Excerpt;

const MAX_REFERENCES: usize = 64;
const MAX_REFERENCES_PER_FILE: usize = 24;
/// How many of a file's added calls are resolved.
const MAX_CALLS_PER_FILE: usize = 80;
/// The search stops once it has found this many definitions.
const MAX_EXCERPTS: usize = 12;

/// The names whose definitions should be shown, most important first.
pub(super) struct Callees {
    references: Vec<Reference>,
    /// The indexes of the references that may be defined in another file.
    to_search: Vec<usize>,
}

impl Callees {
    pub fn new(mut references: Vec<Reference>) -> Self {
        references.truncate(MAX_REFERENCES);
        let to_search = (0..references.len()).filter(|index| references[*index].needs_search()).collect();
        Self { references, to_search }
    }

    /// Collects the calls on a batch's added lines. Every file's first call ranks before any file's second call, and
    /// test files rank last.
    pub fn of_batch(batch: &[ChangedPart<'_>]) -> Self {
        let mut ranked = Vec::new();
        for part in batch {
            let is_test = is_test_path(part.file.path());
            for (position, reference) in added_calls(part).into_iter().take(MAX_REFERENCES_PER_FILE).enumerate() {
                ranked.push(((is_test, position), reference));
            }
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        Self::new(ranked.into_iter().map(|(_, reference)| reference).collect())
    }

    /// Returns the names to search the repository for.
    pub fn search_terms(&self) -> impl Iterator<Item = &str> {
        self.to_search.iter().map(|index| self.references[*index].name.as_str())
    }

    pub fn may_be_defined_in(&self, path: &str) -> bool {
        self.to_search.iter().any(|index| self.references[*index].may_be_defined_in(path))
    }

    /// Returns excerpts of the definitions, leaving out each excerpt that `is_wanted` rejects.
    pub fn find(
        &self,
        mentions: &Mentions<'_>,
        loader: &mut Loader<'_>,
        is_wanted: impl Fn(&Excerpt) -> bool,
    ) -> Result<Vec<Excerpt>, GitError> {
        let mut excerpts = Vec::new();
        for reference in &self.references {
            excerpts.extend(reference.find_definitions(mentions, loader)?.into_iter().filter(&is_wanted));
            if excerpts.len() >= MAX_EXCERPTS {
                break;
            }
        }
        Ok(excerpts)
    }
}

/// Returns a reference for each distinct thing that the added lines call, in source order.
fn added_calls(part: &ChangedPart<'_>) -> Vec<Reference> {
    let calls = &part.source.outline().calls;
    let span = part.edited_span();
    let first = calls.partition_point(|call| call.line < span.start);
    let added = calls[first..].iter().take_while(|call| call.line < span.end).filter(|call| part.adds(call.line));
    let mut references: Vec<Reference> = Vec::new();
    for call in added.take(MAX_CALLS_PER_FILE) {
        if let Some(reference) = Reference::on_line(&part.source, call.line, &call.name)
            && !references.iter().any(|known| known.has_same_target(&reference))
        {
            references.push(reference);
        }
    }
    references
}
