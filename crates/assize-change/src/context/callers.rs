//! The code that a changed signature may break, ranked by the evidence that it means the same symbol.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use assize_git::GitError;
use assize_syntax::{Kind, Language, is_test_path};

use super::library::{Library, Mentions};
use super::reading;
use super::selection::{MAX_LINE_BYTES, Selection};
use super::signatures::{Harm, Symbol};
use super::source::{self, Excerpt, Source, is_function, signature_lines};

/// How many files are read, and how much of them is parsed, for all symbols together.
const MAX_READ: usize = 160;
const MAX_PARSED: usize = 48;
const MAX_PARSED_BYTES: usize = 2 << 20;
/// How many places in one file are weighed, and how many of them shown, for each symbol.
const MAX_WEIGHED: usize = 40;
const MAX_SITES_PER_FILE: usize = 6;
const MAX_SITES_PER_SYMBOL: usize = 24;
const CALL_LINES: u32 = 6;
/// The score from which a place is taken to mean the symbol, and that from which there is little doubt.
const PLAUSIBLE: i32 = 3;
const CONVINCING: i32 = 6;

struct Site {
    score: i32,
    excerpt: Excerpt,
}

/// The places that use `symbols` and are not shown yet, best first.
pub(super) fn find(
    symbols: &[Symbol],
    mentions: &Mentions<'_>,
    library: &mut Library<'_>,
    selection: &Selection,
) -> Result<Vec<Excerpt>, GitError> {
    let suspects = suspects(symbols, mentions, library)?;
    Source::parse_all(&suspects.iter().map(|(_, source, _)| &**source).collect::<Vec<_>>());
    let mut by_symbol: Vec<Vec<(usize, Site)>> = symbols.iter().map(|_| Vec::new()).collect();
    for (index, source, ties) in &suspects {
        let mut sites = sites(&symbols[*index], source, *ties, selection);
        sites.retain(|site| site.score >= PLAUSIBLE);
        sites.sort_by_key(|site| Reverse(site.score));
        by_symbol[*index].extend(sites.into_iter().take(MAX_SITES_PER_FILE).enumerate());
    }
    // Each file has its turn before any has a second, and each symbol likewise.
    let mut ranked = Vec::new();
    for (symbol, mut sites) in symbols.iter().zip(by_symbol) {
        sites.sort_by_key(|(repeat, site)| (*repeat, Reverse(site.score)));
        for (turn, (repeat, site)) in sites.into_iter().take(MAX_SITES_PER_SYMBOL).enumerate() {
            let is_doubtful = site.score < CONVINCING;
            let wait = turn + if symbol.harm == Harm::Possible { 2 } else { 0 } + if is_doubtful { 4 } else { 0 };
            ranked.push(((repeat, wait, Reverse(site.score)), site.excerpt));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    Ok(ranked.into_iter().map(|(_, excerpt)| excerpt).collect())
}

/// The files worth parsing, each with the index of a symbol that it names and its ties to that symbol.
fn suspects(
    symbols: &[Symbol],
    mentions: &Mentions<'_>,
    library: &mut Library<'_>,
) -> Result<Vec<(usize, Arc<Source>, i32)>, GitError> {
    let mut queue = Vec::new();
    for (index, symbol) in symbols.iter().enumerate() {
        let knowing: BTreeSet<&str> = mentions.of(symbol.holder()).collect();
        let mut paths: Vec<&str> =
            mentions.of(&symbol.name).filter(|path| *path != symbol.path && symbol.reaches(path)).collect();
        paths.sort_by_cached_key(|path| (!knowing.contains(path), source::distance(&symbol.path, path)));
        let paths = std::iter::once(symbol.path.as_str()).chain(paths).take(MAX_READ);
        queue.extend(paths.enumerate().map(|(turn, path)| (turn, index, path)));
    }
    queue.sort_unstable();

    let (mut read, mut suspects) = (BTreeSet::new(), Vec::new());
    for (_, index, path) in queue {
        if read.len() >= MAX_READ && !read.contains(path) {
            continue;
        }
        read.insert(path);
        let symbol = &symbols[index];
        if let Some(source) = library.open(path)?.filter(|source| may_use(symbol, source)) {
            suspects.push((index, ties(symbol, &source), source));
        }
    }
    suspects.sort_by_key(|(_, ties, _)| Reverse(*ties.min(&CONVINCING)));
    let (mut parsed, mut bytes) = (BTreeMap::new(), 0);
    suspects.retain(|(index, ties, source)| {
        // A symbol's own file is parsed already.
        source.path == symbols[*index].path
            || *ties > 0 && {
                let has_room = parsed.len() < MAX_PARSED && bytes < MAX_PARSED_BYTES;
                *parsed.entry(source.path.clone()).or_insert_with(|| {
                    bytes += source.lines.text().len();
                    has_room
                })
            }
    });
    Ok(suspects.into_iter().map(|(index, ties, source)| (index, source, ties)).collect())
}

/// Whether the name stands anywhere as a call would, or at all once it is gone.
fn may_use(symbol: &Symbol, source: &Source) -> bool {
    let needs_no_brackets = symbol.harm == Harm::Gone || Language::of_path(&source.path) == Some(Language::Ruby);
    source.code_with(&symbol.name).any(|(_, line)| {
        needs_no_brackets
            || reading::around(line, &symbol.name).any(|(before, after)| {
                after.trim_start().starts_with(['(', '<', '{', '!', ':', '=', '?']) || before.ends_with(['<', '@', ':'])
            })
    })
}

/// The evidence that a file as a whole knows the symbol.
fn ties(symbol: &Symbol, source: &Source) -> i32 {
    if source.path == symbol.path {
        return CONVINCING;
    }
    let is_beside = source::distance(&symbol.path, &source.path) == 0;
    let evidence = [
        (3, symbol.owner.as_ref().map_or_else(|| source.imports(&symbol.name), |owner| source.has_in_code(owner))),
        (2, source.imports(source::module(&symbol.path))),
        (1, source.has_in_code(source::module(&symbol.path))),
        (1, is_beside),
        (2, is_beside && source::shares_folder_scope(&symbol.path)),
        (2, reading::is_distinctive(&symbol.name)),
    ];
    weigh(evidence)
}

fn weigh(evidence: impl IntoIterator<Item = (i32, bool)>) -> i32 {
    evidence.into_iter().filter(|(_, holds)| *holds).map(|(weight, _)| weight).sum()
}

fn sites(symbol: &Symbol, source: &Arc<Source>, ties: i32, selection: &Selection) -> Vec<Site> {
    let (name, outline) = (symbol.name.as_str(), source.outline());
    let is_home = source.path == symbol.path;
    let calls: BTreeMap<u32, u32> =
        outline.calls.iter().filter(|call| call.name == name).map(|call| (call.line, call.end_line)).collect();
    let namesakes: BTreeMap<u32, _> = source.defining(name).map(|found| (found.name_line, found)).collect();
    let is_shadowed = !is_home && !namesakes.is_empty();
    let base = ties - i32::from(is_test_path(&source.path) && ties > CONVINCING);

    let site = |(number, line): (u32, &str)| {
        let (before, _) = reading::around(line, name)
            .take(8)
            .min_by_key(|(_, after)| !after.starts_with('('))
            .filter(|(before, _)| before.len() < MAX_LINE_BYTES)?;
        if let Some(namesake) = namesakes.get(&number) {
            let owner = symbol.owner.as_deref()?;
            let holder = source.parent(namesake);
            let inherits = holder.is_some_and(|holder| {
                holder.name != owner && reading::words(&holder.signature).any(|word| word == owner)
            });
            // Go's interfaces and anonymous classes are implemented without a named heir.
            let is_implicit = !is_home
                && holder.is_none_or(is_function)
                && source.has_in_code(owner)
                && !reading::is_common(name)
                && reading::arity(&namesake.signature, name) == symbol.old_arity;
            let excerpt = source.excerpt(signature_lines(namesake), format!("implements {owner}.{name}"));
            return (inherits || is_implicit).then_some(Site { score: base + if inherits { 4 } else { 0 }, excerpt });
        }
        let end = calls.get(&number).copied();
        let after = source.lines.span(number, end.unwrap_or(number)).get(before.len() + name.len()..)?;
        let is_call = end.is_some() || !outline.parsed && after.starts_with('(');
        let is_quoted = before.matches('"').count() % 2 == 1 || before.ends_with(['\'', '`']);
        let is_reference = symbol.harm == Harm::Gone && !is_quoted && (is_home || ties >= CONVINCING - 1);
        if !is_call && !is_reference {
            return None;
        }
        let fit = if is_call { arguments_fit(symbol, after) } else { -2 };
        let score = base + fit + qualifier_fits(symbol, source, before, is_shadowed);
        let last = end.unwrap_or(number).min(number + CALL_LINES - 1);
        let why = format!("{} {name}", if is_call { "calls" } else { "uses" });
        Some(Site { score, excerpt: source.excerpt(number..=last, why) })
    };
    let fresh = source.code_with(name).filter(|(number, _)| !selection.shows(&source.path, *number));
    fresh.take(10 * MAX_WEIGHED).filter_map(site).take(MAX_WEIGHED).collect()
}

/// A call that the old signature took is likely the symbol's, and matters most if no new signature takes it.
fn arguments_fit(symbol: &Symbol, after: &str) -> i32 {
    let (Some(count), Some(old)) = (reading::argument_count(after), &symbol.old_arity) else { return 0 };
    match (old.contains(&count), symbol.new_arities.iter().any(|arity| arity.contains(&count))) {
        (true, false) => 3,
        (true, true) => 1,
        // JavaScript lets a caller leave out any argument.
        (false, _) if count < *old.start() && Language::of_path(&symbol.path) == Some(Language::JavaScript) => 1,
        (false, _) => -3,
    }
}

/// Whether the name is reached in the way that the symbol would be.
fn qualifier_fits(symbol: &Symbol, source: &Source, before: &str, is_shadowed: bool) -> i32 {
    let is_method = symbol.kind == Kind::Method;
    let is_home = source.path == symbol.path;
    let has_implicit_this = source::shares_folder_scope(&source.path) && !source.path.ends_with(".go");
    match reading::qualifier(before) {
        Some(word) if word.eq_ignore_ascii_case(symbol.holder()) => 4,
        None | Some("self" | "Self" | "this") if is_shadowed && !source.imports(&symbol.name) => -9,
        None if is_method && symbol.owner.is_some() && !has_implicit_this => -9,
        None => 0,
        Some("self" | "Self" | "this" | "cls" | "super" | "crate") => i32::from(is_home),
        // Another type's member.
        Some(word) if word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase) => -6,
        Some(_) if is_method && reading::is_common(&symbol.name) => -4,
        Some(_) if is_method => 0,
        // A package may pass on what one of its modules defines.
        Some(word) if symbol.path.split('/').any(|part| part == word) => 2,
        Some(word) if source.imports(word) => -2,
        Some(_) => -5,
    }
}
