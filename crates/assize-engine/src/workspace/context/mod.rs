//! The unchanged code that goes into a prompt with a change: little, ranked, and the same every time.

mod callees;
mod callers;
mod changed;
mod covering;
mod library;
mod reading;
mod selection;
mod signatures;
mod source;
mod surroundings;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use assize_core::pack::Snippet;
use assize_git::GitError;
use assize_process::parallel;
use assize_syntax::is_test_path;

use super::Workspace;
use changed::Changed;
pub(crate) use changed::Shown;
use library::{Library, Mentions};
use selection::Selection;
use signatures::Symbol;
use source::Source;

/// The most names that are taken from a finding.
const MAX_MENTIONED: usize = 16;
const MAX_DEFINITIONS: usize = 2;
const DEFINITION_LINES: u32 = 40;

/// What is known of each changed file. It is worked out once, however many batches the file is spread over.
pub(crate) struct Context {
    workspace: Workspace,
    files: HashMap<String, Known>,
}

#[derive(Default)]
struct Known {
    source: OnceLock<Arc<Source>>,
    symbols: OnceLock<Vec<Symbol>>,
}

impl Context {
    pub(crate) fn new(workspace: &Workspace) -> Self {
        let files = workspace.readable().map(|file| (file.path().to_owned(), Known::default())).collect();
        Self { workspace: workspace.clone(), files }
    }

    /// The context for one batch of reviewed files.
    ///
    /// Ranked, best first, and within `most_bytes` as rendered: a heading `# path:start-end (why)` and each line as
    /// `NUMBER  text`.
    pub(crate) fn gather(&self, batch: &[Shown<'_>], most_bytes: usize) -> Result<Vec<Snippet>, GitError> {
        let bytes: usize = batch.iter().map(|shown| shown.file.new.raw.text().len()).sum();
        let threads = if bytes > source::PARALLEL_BYTES { parallel::cores() } else { 1 };
        let parsed = parallel::map(batch, threads, |shown| {
            let (file, known) = (shown.file, &self.files[shown.file.path()]);
            let source = known.source.get_or_init(|| Source::new(file.path(), file.new.shown().clone()));
            source.outline();
            let changed = Changed::new(shown, Arc::clone(source));
            let symbols = signatures::in_batch(&changed, known.symbols.get_or_init(|| signatures::of_file(&changed)));
            (changed, symbols)
        });
        let (changed, symbols): (Vec<_>, Vec<_>) = parsed.into_iter().unzip();
        select(&self.workspace, &changed, &signatures::ranked(symbols.concat()), most_bytes)
    }
}

fn select(
    workspace: &Workspace,
    changed: &[Changed<'_>],
    symbols: &[Symbol],
    most_bytes: usize,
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

    let mut selection = Selection::beside(changed, most_bytes);
    let callers = callers::find(symbols, &mentions, &mut library, &selection)?;
    // A busy function's callers leave some room for the rest, and get back what it does not use.
    selection.take_within(&callers, most_bytes / 8 * 7);
    selection.take(&surroundings::find(changed));
    selection.take(&callees.find(&mentions, &mut library)?);
    selection.take(&covering::find(&subjects, &mentions, &mut library)?);
    selection.take(&callers);
    Ok(selection.finish())
}

/// The definitions of the names that `text` mentions, nearest to `path` first.
pub(crate) fn definitions(
    workspace: &Workspace,
    path: &str,
    text: &str,
    most_bytes: usize,
) -> Result<Vec<Snippet>, GitError> {
    let mut library = Library::whole(workspace);
    let home = library.open(path)?;
    // A word of prose counts as a name only if the file's code has it too.
    let is_name = |word: &&str| {
        !reading::is_common(word)
            && (reading::is_distinctive(word) || home.as_ref().is_some_and(|home| home.has_in_code(word)))
    };
    let mut seen = BTreeSet::new();
    let mut names: Vec<&str> =
        reading::words(text).filter(|word| seen.insert(*word)).take(400).filter(is_name).collect();
    names.sort_by_key(|name| (!text.contains(&format!("{name}(")), !reading::is_distinctive(name)));
    names.truncate(MAX_MENTIONED);

    let is_at_home = |name: &str| home.as_ref().is_some_and(|home| home.defining(name).next().is_some());
    let foreign = names.iter().copied().filter(|name| !is_at_home(name));
    let mentions: Mentions<'_> = library.search(foreign.collect(), |other| source::are_related(path, other))?;
    let mut excerpts = Vec::new();
    for name in names {
        let mut paths: Vec<&str> = if is_at_home(name) { vec![path] } else { mentions.of(name).collect() };
        let distance = |other: &str| {
            let imported = home.as_ref().is_some_and(|home| home.imports(source::module(other)));
            (other != path, is_test_path(other), !imported, source::distance(path, other))
        };
        paths.sort_by_cached_key(|other| (source::module(other) != name, distance(other)));
        for source in library.definers(name, &paths)?.iter().take(MAX_DEFINITIONS) {
            let found = source.defining(name).take(MAX_DEFINITIONS);
            excerpts
                .extend(found.map(|found| (distance(&source.path), Source::opening(source, found, DEFINITION_LINES))));
        }
    }
    excerpts.sort_by_key(|(distance, _)| *distance);
    let mut selection = Selection::beside(&[], most_bytes);
    selection.take(&excerpts.into_iter().map(|(_, excerpt)| excerpt).collect::<Vec<_>>());
    Ok(selection.finish())
}
