//! The unchanged code that goes into a prompt with a change: little, ranked, and the same every time.

mod callees;
mod callers;
mod changed;
mod claim;
mod covering;
mod dependence;
mod imports;
mod library;
mod module;
mod reading;
mod receivers;
mod reference;
mod selection;
mod signatures;
mod source;
mod surroundings;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use assize_core::pack::Snippet;
use assize_git::GitError;
use assize_system::parallel;
use changed::Changed;
pub use changed::Shown;
pub use claim::Claim;
pub use dependence::{Footprint, lost_names};
use library::Library;
pub use reading::is_import;
use selection::Selection;
use signatures::Symbol;
use source::{Excerpt, Source};

use super::{FileChange, Workspace};

/// What is known of each changed file. It is worked out once, however many batches the file is spread over.
pub struct Context {
    workspace: Workspace,
    files: HashMap<String, Known>,
}

/// The bytes that context may take.
#[derive(Clone, Copy)]
pub struct Room {
    /// For the rest of the edited functions.
    pub functions: usize,
    /// For callers, definitions and tests.
    pub others: usize,
    /// For both together.
    pub all: usize,
}

#[derive(Default)]
struct Known {
    source: OnceLock<Arc<Source>>,
    symbols: OnceLock<Vec<Symbol>>,
}

impl Context {
    pub fn new(workspace: &Workspace) -> Self {
        let files = workspace.files_to_review().map(|file| (file.path().to_owned(), Known::default())).collect();
        Self { workspace: workspace.clone(), files }
    }

    /// The context for one batch of reviewed files.
    ///
    /// Ranked, best first, and within `room` as rendered: a heading `# path:start-end (why)` and each line as
    /// `NUMBER  text`.
    pub fn gather(&self, batch: &[Shown<'_>], room: Room) -> Result<Vec<Snippet>, GitError> {
        let bytes: usize = batch.iter().map(|shown| shown.file.new.raw.text().len()).sum();
        let threads = if bytes > source::PARALLEL_BYTES { parallel::cores() } else { 1 };
        let parsed = parallel::map(batch, threads, |shown| {
            let (changed, known) = (self.changed(shown), &self.files[shown.file.path()]);
            changed.new.outline();
            let symbols = signatures::in_batch(&changed, known.symbols.get_or_init(|| signatures::of_file(&changed)));
            (changed, symbols)
        });
        let (changed, symbols): (Vec<_>, Vec<_>) = parsed.into_iter().unzip();
        select(&self.workspace, &changed, &signatures::ranked(symbols.concat()), room)
    }

    fn changed<'f>(&self, shown: &Shown<'f>) -> Changed<'f> {
        Changed::new(shown, Arc::clone(self.source(shown.file)))
    }

    fn source(&self, file: &FileChange) -> &Arc<Source> {
        self.files[file.path()].source.get_or_init(|| Source::new(file.path(), file.new.shown().clone()))
    }
}

fn select(
    workspace: &Workspace,
    changed: &[Changed<'_>],
    symbols: &[Symbol],
    room: Room,
) -> Result<Vec<Snippet>, GitError> {
    let callees = callees::called(changed);
    let subjects = covering::subjects(changed);
    let mut library = Library::of_batch(workspace, changed);

    let needles = symbols.iter().flat_map(Symbol::needles);
    let needles = needles.chain(callees.needles()).chain(subjects.iter().flat_map(covering::Subject::needles));
    let mentions = library.search(needles.collect(), |path| {
        symbols.iter().any(|symbol| symbol.reaches(path))
            || callees.may_be_in(path)
            || subjects.iter().any(|subject| subject.is_tested_by(path))
    })?;

    let mut selection = Selection::beside(changed, room.all);
    let callers = callers::find(symbols, &mentions, &mut library, &selection)?;
    // A busy function's callers leave some room for the rest, and get back what it does not use.
    selection.take_within(&callers, room.others.min(room.all) / 8 * 7);
    let of_callers = selection.bytes();
    selection.take_within(&surroundings::find(changed), of_callers + room.functions);
    let most = selection.bytes() - of_callers + room.others;
    let is_unseen = |excerpt: &Excerpt| excerpt.lines.clone().any(|line| !selection.shows(&excerpt.source.path, line));
    selection.take_within(&callees.find(&mentions, &mut library, is_unseen)?, most);
    selection.take_within(&covering::find(&subjects, &mentions, &mut library)?, most);
    selection.take_within(&callers, most);
    Ok(selection.finish())
}
