//! The definitions that added code calls.

use assize_git::GitError;
use assize_syntax::is_test_path;

use super::changed::Changed;
use super::library::{Library, Mentions};
use super::reference::Reference;
use super::source::Excerpt;

const MAX_REFERENCES: usize = 64;
const MAX_REFERENCES_PER_FILE: usize = 24;
/// How many of a file's calls are resolved.
const MAX_CALLS_PER_FILE: usize = 80;
const MAX_SHOWN: usize = 12;

/// Names whose definitions are wanted, from the most wanted.
pub(super) struct Callees {
    references: Vec<Reference>,
    /// Indexes of those that have to be searched for.
    foreign: Vec<usize>,
}

/// What a batch's added lines call. Each file has its turn before any has a second, and tests come last.
pub(super) fn called(batch: &[Changed<'_>]) -> Callees {
    let mut ranked = Vec::new();
    for changed in batch {
        let (all, span) = (&changed.new.outline().calls, changed.span());
        let in_batch =
            all[all.partition_point(|call| call.line < span.start)..].iter().take_while(|call| call.line < span.end);
        let mut own: Vec<Reference> = Vec::new();
        for call in in_batch.filter(|call| changed.adds(call.line)).take(MAX_CALLS_PER_FILE) {
            let is_new = |found: &Reference| !own.iter().any(|known| known.is_like(found));
            own.extend(Reference::at(&changed.new, call.line, &call.name).filter(is_new));
        }
        let is_test = is_test_path(changed.file.path());
        ranked.extend((0..MAX_REFERENCES_PER_FILE).map(|turn| (is_test, turn)).zip(own));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    Callees::new(ranked.into_iter().map(|(_, reference)| reference))
}

impl Callees {
    pub fn new(references: impl Iterator<Item = Reference>) -> Self {
        let references: Vec<Reference> = references.take(MAX_REFERENCES).collect();
        let foreign = (0..references.len()).filter(|index| references[*index].is_foreign()).collect();
        Self { references, foreign }
    }

    pub fn needles(&self) -> impl Iterator<Item = &str> {
        self.foreign.iter().map(|index| self.references[*index].name.as_str())
    }

    pub fn may_be_in(&self, path: &str) -> bool {
        self.foreign.iter().any(|index| self.references[*index].may_be_in(path))
    }

    /// The definitions that `is_wanted`.
    pub fn find(
        &self,
        mentions: &Mentions<'_>,
        library: &mut Library<'_>,
        is_wanted: impl Fn(&Excerpt) -> bool,
    ) -> Result<Vec<Excerpt>, GitError> {
        let mut excerpts = Vec::new();
        for reference in &self.references {
            excerpts.extend(reference.find(mentions, library)?.into_iter().filter(&is_wanted));
            if excerpts.len() >= MAX_SHOWN {
                break;
            }
        }
        Ok(excerpts)
    }
}
