//! Chooses the unchanged code that goes into a prompt beside a diff: callers, called definitions, the rest of the
//! edited functions, and tests. The choice is small, ranked and deterministic.
//!
//! Everything that depends on a particular language comes from `assize_syntax`.

mod accused;
mod arity;
mod callees;
mod callers;
mod changed;
mod claim;
mod claim_support;
mod enclosing;
mod footprint;
mod heuristics;
mod imported_tests;
mod loader;
mod lost_paths;
mod module_match;
mod paths;
mod receivers;
mod reference;
mod related;
mod related_tests;
mod selection;
mod signatures;
mod source;
mod usages;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use assize_core::pack::Snippet;
use assize_git::GitError;
use assize_system::parallel;
use callees::Callees;
use changed::ChangedPart;
pub use changed::ShownLines;
pub use claim::Claim;
pub use footprint::{Footprint, lost_names};
use loader::Loader;
use lost_paths::LostPath;
pub use related::{Block, RelatedCode};
use related_tests::EditedFunctions;
use selection::Selection;
use signatures::Symbol;
use source::{Excerpt, ParsedFile};

use crate::Workspace;

/// Gathers context for a change. Each changed file is analysed once, even if it is spread over several batches.
pub struct Context {
    workspace: Workspace,
    files: HashMap<String, FileCache>,
}

/// The limits on the size of the context, in bytes.
#[derive(Clone, Copy)]
pub struct ContextLimits {
    /// The limit for the unchanged lines of the edited functions.
    pub functions: usize,
    /// The limit for callers, called definitions and tests.
    pub others: usize,
    /// The limit for everything together.
    pub all: usize,
}

/// The results that are cached for one changed file.
#[derive(Default)]
struct FileCache {
    source: OnceLock<Arc<ParsedFile>>,
    changed_symbols: OnceLock<Vec<Symbol>>,
}

impl Context {
    pub fn new(workspace: &Workspace) -> Self {
        let files = workspace.files_to_review().map(|file| (file.path().to_owned(), FileCache::default())).collect();
        Self { workspace: workspace.clone(), files }
    }

    /// Returns the context for one batch of reviewed files, most relevant first.
    ///
    /// The snippets fit in `limits` once they are rendered, with a heading `# path:start-end (why)` and each line as
    /// `NUMBER  text`.
    pub fn gather(&self, batch: &[ShownLines<'_>], limits: ContextLimits) -> Result<Vec<Snippet>, GitError> {
        let bytes: usize = batch.iter().map(|shown| shown.file.new.raw.text().len()).sum();
        let threads = if bytes > source::MIN_PARALLEL_BYTES { parallel::cores() } else { 1 };
        let analysed = parallel::map(batch, threads, |shown| {
            let part = self.changed_part(shown);
            // Parse the file now, on this thread. The later steps read the cached outline on one thread.
            part.source.outline();
            let symbols = signatures::in_batch(&part, self.changed_symbols(&part));
            (part, symbols)
        });
        let (parts, symbols): (Vec<_>, Vec<_>) = analysed.into_iter().unzip();
        select(&self.workspace, &parts, &signatures::most_important(symbols.concat()), limits)
    }

    fn changed_part<'f>(&self, shown: &ShownLines<'f>) -> ChangedPart<'f> {
        let file = shown.file;
        let source =
            self.files[file.path()].source.get_or_init(|| ParsedFile::new(file.path(), file.new.shown().clone()));
        ChangedPart::new(shown, Arc::clone(source))
    }

    fn changed_symbols(&self, part: &ChangedPart<'_>) -> &[Symbol] {
        self.files[part.file.path()].changed_symbols.get_or_init(|| signatures::changed_symbols(part))
    }
}

fn select(
    workspace: &Workspace,
    parts: &[ChangedPart<'_>],
    symbols: &[Symbol],
    limits: ContextLimits,
) -> Result<Vec<Snippet>, GitError> {
    let callees = Callees::of_batch(parts);
    let edited = related_tests::edited_functions(parts);
    let lost = lost_paths::in_batch(parts);
    let mut loader = Loader::for_batch(workspace, parts);

    // One search of the repository serves callers, callees and tests together.
    let mut search_terms = BTreeSet::new();
    search_terms.extend(symbols.iter().flat_map(Symbol::search_terms));
    search_terms.extend(callees.search_terms());
    search_terms.extend(edited.iter().flat_map(EditedFunctions::names));
    search_terms.extend(lost.iter().map(LostPath::search_term));
    let mentions = loader.search(search_terms, |path| {
        // Any kind of file may name a path.
        !lost.is_empty()
            || symbols.iter().any(|symbol| symbol.is_visible_from(path))
            || callees.may_be_defined_in(path)
            || edited.iter().any(|functions| functions.may_be_tested_by(path))
    })?;

    let mut selection = Selection::beside_diffs(parts, limits.all);
    selection.add_within(&lost_paths::find(&lost, &mentions, &mut loader)?, limits.others / 2);
    let callers = callers::find(symbols, &mentions, &mut loader, &selection)?;
    // Callers first get seven eighths of their limit, so that a much-used function does not crowd out callees and tests.
    selection.add_within(&callers, limits.others.min(limits.all) / 8 * 7);
    let caller_bytes = selection.bytes();

    selection.add_within(&enclosing::edited_functions(parts), caller_bytes + limits.functions);
    let with_margins = (selection.bytes() + limits.functions / 4).min(caller_bytes + limits.functions);
    selection.add_within(&enclosing::around_unparsed_edits(parts), with_margins);
    let function_bytes = selection.bytes() - caller_bytes;

    let max_bytes = function_bytes + limits.others;
    let adds_lines = |excerpt: &Excerpt| excerpt.lines.clone().any(|line| !selection.shows(&excerpt.source.path, line));
    let definitions = callees.find(&mentions, &mut loader, adds_lines)?;
    selection.add_within(&definitions, max_bytes);
    selection.add_within(&related_tests::find(&edited, &mentions, &mut loader)?, max_bytes);
    // The remaining callers get the space that is left.
    selection.add_within(&callers, max_bytes);
    Ok(selection.into_snippets())
}
