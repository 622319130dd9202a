//! Finds what a verifier needs besides the accused function: its imports, its callers and the lines removed from it.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::Arc;

use assize_core::finding::{Location, Side};
use assize_git::{Edit, GitError};
use assize_syntax::{identifiers, is_import, is_test_path};

use super::accused::is_imported;
use super::heuristics::searchable_part;
use super::loader::Loader;
use super::selection::Selection;
use super::source::{Excerpt, ParsedFile, is_function};
use super::{Context, callers, signatures};

/// Outside functions, the code of a place is this many lines on each side.
const MARGIN: u32 = 25;
const MAX_CALLERS: usize = 3;
/// What guards a call is usually just above it.
const LINES_ABOVE_CALL: u32 = 6;

impl Context {
    /// Returns the first line of each removal from the function around `place`, nearest first.
    pub fn removals_near(&self, place: &Location) -> Vec<Location> {
        let place = self.in_new_version(place);
        let Some(file) = self.workspace.find(&place.file) else { return Vec::new() };
        let Some(source) = self.open(&place.file) else { return Vec::new() };
        let lines = lines_around(&source, place.line);
        let is_near = |edit: &&Edit| edit.new.start <= *lines.end() && edit.new.end + 1 >= *lines.start();
        let mut removals: Vec<&Edit> = file.edits.iter().filter(|edit| !edit.old.is_empty()).filter(is_near).collect();
        removals.sort_by_key(|edit| edit.new.start.abs_diff(place.line));
        let first_lines = removals.into_iter().map(|edit| edit.old.start + 1);
        first_lines.map(|line| Location::new(file.path(), Side::Old, (line, line))).collect()
    }
}

fn lines_around(source: &ParsedFile, line: u32) -> RangeInclusive<u32> {
    match source.definitions_at(line).filter(|found| is_function(found)).last() {
        Some(function) => function.start_line..=function.end_line,
        None => line.saturating_sub(MARGIN).max(1)..=line.saturating_add(MARGIN).min(source.lines.count()),
    }
}

/// Returns the import statements that have a name which the code around `line`, or the finding's `text`, uses.
pub(super) fn imports(source: &Arc<ParsedFile>, line: u32, text: &str) -> Vec<Excerpt> {
    let code = lines_around(source, line).map(|number| searchable_part(source.lines.line(number)));
    let mut used: BTreeSet<&str> = code.chain([text]).flat_map(identifiers).collect();
    used.retain(|name| is_imported(source, name));

    let mut excerpts = Vec::new();
    let mut first = 1;
    while first <= source.lines.count() {
        let opening = source.lines.line(first).trim();
        let mut last = first;
        if is_import(opening) && source.function_at(first).is_none() {
            if opening.ends_with(['{', '(']) && !identifiers(opening).any(|word| word == "mod") {
                let closes = |number: &u32| source.lines.line(*number).starts_with(['}', ')']);
                last = (first..=source.lines.count()).find(closes).unwrap_or(source.lines.count());
            }
            if identifiers(source.lines.span(first, last)).any(|name| used.contains(name)) {
                excerpts.push(source.excerpt(first..=last, "imports".to_owned()));
            }
        }
        first = last + 1;
    }
    excerpts
}

/// Returns a few calls of the function around `line`, each with the lines that lead to it. Tests guard nothing.
pub(super) fn callers(
    source: &ParsedFile,
    line: u32,
    loader: &mut Loader<'_>,
    selection: &Selection,
) -> Result<Vec<Excerpt>, GitError> {
    let Some(function) = source.function_at(line) else { return Ok(Vec::new()) };
    let symbols = [signatures::unchanged_symbol(source, function)];
    let is_wanted = |path: &str| symbols[0].is_visible_from(path) && !is_test_path(path);
    let mentions = loader.search(symbols[0].search_terms().into_iter().collect(), is_wanted)?;
    let calls = callers::find(&symbols, &mentions, loader, selection)?;
    Ok(calls.into_iter().take(MAX_CALLERS).map(with_lines_above).collect())
}

fn with_lines_above(call: Excerpt) -> Excerpt {
    let (first, last) = call.lines.clone().into_inner();
    let top = call.source.function_at(first).map_or(1, |function| function.name_line);
    call.source
        .excerpt(first.saturating_sub(LINES_ABOVE_CALL).max(top.min(first))..=last, call.why.clone())
        .with_fallback(call)
}
