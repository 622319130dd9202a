//! Finds the code that a changed signature may break, and ranks it.
//!
//! Names are matched as text, so a match may be something else with the same name. Each match therefore gets a score:
//! this module scores the file as a whole, and `usages` adds the evidence from the line itself.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use assize_git::GitError;
use assize_syntax::{Conventions, occurrences};

use super::heuristics::is_distinctive;
use super::loader::{Loader, Mentions};
use super::paths::{folder_distance, module_name};
use super::selection::Selection;
use super::signatures::{Breakage, Symbol};
use super::source::{Excerpt, ParsedFile};
use super::usages::{self, CONVINCING_SCORE, PLAUSIBLE_SCORE, Usage};

/// The limits on reading and parsing, for all symbols together.
const MAX_READ_FILES: usize = 160;
const MAX_PARSED_FILES: usize = 48;
const MAX_PARSED_BYTES: usize = 2 << 20;
/// The limits on the usages that are shown for each symbol.
const MAX_USAGES_PER_FILE: usize = 6;
const MAX_USAGES_PER_SYMBOL: usize = 24;
/// The limit on the calls that only the method's name links to the symbol.
const MAX_GUESSES: usize = 3;
/// If such calls are made on more different receivers than this, many types have a method of that name.
const MAX_UNKNOWN_RECEIVERS: usize = 2;
/// How many places a usage drops in the ranking if the change may not break it, and if its score is not convincing.
const MILD_CHANGE_PENALTY: usize = 2;
const LOW_SCORE_PENALTY: usize = 4;

/// A file that may use one of the symbols.
struct Candidate {
    symbol_index: usize,
    source: Arc<ParsedFile>,
    file_score: i32,
}

/// Returns the usages of `symbols` that the selection does not show yet, best first.
pub(super) fn find(
    symbols: &[Symbol],
    mentions: &Mentions<'_>,
    loader: &mut Loader<'_>,
    selection: &Selection,
) -> Result<Vec<Excerpt>, GitError> {
    let candidates = worth_parsing(symbols, read_candidates(symbols, mentions, loader)?);
    ParsedFile::parse_in_parallel(&candidates.iter().map(|candidate| &*candidate.source).collect::<Vec<_>>());

    // Each usage is stored with its rank within its file.
    let mut by_symbol: Vec<Vec<(usize, Usage)>> = symbols.iter().map(|_| Vec::new()).collect();
    for Candidate { symbol_index, source, file_score } in &candidates {
        let mut usages = usages::find(&symbols[*symbol_index], source, *file_score, selection);
        usages.retain(|usage| usage.score >= PLAUSIBLE_SCORE);
        usages.sort_by_key(|usage| Reverse(usage.score));
        by_symbol[*symbol_index].extend(usages.into_iter().take(MAX_USAGES_PER_FILE).enumerate());
    }
    Ok(interleave(symbols, by_symbol))
}

/// Ranks the usages for variety: every file's best usage comes before any file's second, and the symbols take turns.
fn interleave(symbols: &[Symbol], by_symbol: Vec<Vec<(usize, Usage)>>) -> Vec<Excerpt> {
    let mut ranked = Vec::new();
    for (symbol, mut usages) in symbols.iter().zip(by_symbol) {
        usages.sort_by_key(|(rank_in_file, usage)| (*rank_in_file, Reverse(usage.score)));
        drop_namesakes(&mut usages);
        for (mut rank_in_symbol, (rank_in_file, usage)) in usages.into_iter().take(MAX_USAGES_PER_SYMBOL).enumerate() {
            if symbol.breakage == Breakage::Possible {
                rank_in_symbol += MILD_CHANGE_PENALTY;
            }
            if usage.score < CONVINCING_SCORE {
                rank_in_symbol += LOW_SCORE_PENALTY;
            }
            ranked.push(((rank_in_file, rank_in_symbol, Reverse(usage.score)), usage.excerpt));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, excerpt)| excerpt).collect()
}

/// Keeps only the first few calls that match by name alone, or none if the name is a common one in this repository.
fn drop_namesakes(usages: &mut Vec<(usize, Usage)>) {
    let receivers: BTreeSet<&str> = usages.iter().filter_map(|(_, usage)| usage.unknown_receiver.as_deref()).collect();
    let max_guesses = if receivers.len() > MAX_UNKNOWN_RECEIVERS { 0 } else { MAX_GUESSES };
    let mut guesses = 0;
    usages.retain(|(_, usage)| {
        if usage.unknown_receiver.is_none() {
            return true;
        }
        guesses += 1;
        guesses <= max_guesses
    });
}

/// Reads the files that mention the symbols, and keeps each file whose text may contain a usage.
fn read_candidates(
    symbols: &[Symbol],
    mentions: &Mentions<'_>,
    loader: &mut Loader<'_>,
) -> Result<Vec<Candidate>, GitError> {
    // Sorting by position makes the symbols take turns, so that one symbol cannot use up the limit.
    let mut queue = Vec::new();
    for (symbol_index, symbol) in symbols.iter().enumerate() {
        for (position, path) in paths_to_read(symbol, mentions).into_iter().enumerate() {
            queue.push((position, symbol_index, path));
        }
    }
    queue.sort_unstable();

    let mut read_paths = BTreeSet::new();
    let mut candidates = Vec::new();
    for (_, symbol_index, path) in queue {
        if read_paths.len() >= MAX_READ_FILES && !read_paths.contains(path) {
            continue;
        }
        read_paths.insert(path);
        let symbol = &symbols[symbol_index];
        if let Some(source) = loader.open(path)?.filter(|source| may_use(symbol, source)) {
            candidates.push(Candidate { symbol_index, file_score: file_score(symbol, &source), source });
        }
    }
    Ok(candidates)
}

/// Returns the symbol's own file, then the files that also mention its container, then the rest. Near files come first.
fn paths_to_read<'a>(symbol: &'a Symbol, mentions: &'a Mentions<'_>) -> Vec<&'a str> {
    let with_container: BTreeSet<&str> = mentions.files_with(symbol.container()).collect();
    let mut paths: Vec<&str> =
        mentions.files_with(&symbol.name).filter(|path| *path != symbol.path && symbol.is_visible_from(path)).collect();
    paths.sort_by_cached_key(|path| (!with_container.contains(path), folder_distance(&symbol.path, path)));
    paths.insert(0, &symbol.path);
    paths.truncate(MAX_READ_FILES);
    paths
}

/// Keeps the candidates with the best scores, as far as the limits on parsing allow.
fn worth_parsing(symbols: &[Symbol], mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.sort_by_key(|candidate| Reverse(candidate.file_score.min(CONVINCING_SCORE)));
    // A file may be a candidate for several symbols, and counts against the limits only once.
    let mut is_admitted = BTreeMap::new();
    let mut bytes = 0;
    candidates.retain(|Candidate { symbol_index, source, file_score }| {
        // A symbol's own file is already parsed.
        if source.path == symbols[*symbol_index].path {
            return true;
        }
        if *file_score <= 0 {
            return false;
        }
        let is_within_limits = is_admitted.len() < MAX_PARSED_FILES && bytes < MAX_PARSED_BYTES;
        *is_admitted.entry(source.path.clone()).or_insert_with(|| {
            bytes += source.lines.text().len();
            is_within_limits
        })
    });
    candidates
}

/// Whether the symbol's name appears in a position that looks like a call. For a removed symbol, any mention counts.
fn may_use(symbol: &Symbol, source: &ParsedFile) -> bool {
    if symbol.breakage == Breakage::Removed || Conventions::of_path(&source.path).has_optional_parentheses {
        return source.mentions(&symbol.name);
    }
    let mut uses = source.code_lines_with(&symbol.name).flat_map(|(_, line)| occurrences(line, &symbol.name));
    uses.any(|(before, after)| {
        after.trim_start().starts_with(['(', '<', '{', '!', ':', '=', '?']) || before.ends_with(['<', '@', ':'])
    })
}

/// Scores the evidence that the symbol's name, anywhere in this file, refers to the symbol.
fn file_score(symbol: &Symbol, source: &ParsedFile) -> i32 {
    if source.path == symbol.path {
        return CONVINCING_SCORE;
    }
    let names_symbol = match &symbol.owner {
        Some(owner) => source.mentions(owner),
        None => source.imports_word(&symbol.name),
    };
    let module = module_name(&symbol.path);
    let is_in_same_folder = folder_distance(&symbol.path, &source.path) == 0;
    let evidence = [
        (3, names_symbol),
        (2, source.imports_word(module)),
        (1, source.mentions(module)),
        (1, is_in_same_folder),
        (2, is_in_same_folder && Conventions::of_path(&symbol.path).shares_names_in_folder()),
        (2, is_distinctive(&symbol.name)),
    ];
    evidence.into_iter().filter(|(_, applies)| *applies).map(|(points, _)| points).sum()
}
