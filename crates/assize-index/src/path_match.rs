//! Matches a file's path against a query, to judge the file's subject and importance.

use crate::query_words::Word;
use crate::terms::{identifiers, parts, stem};

/// A file with one of these names takes its subject from its folder's name.
const ENTRY_FILES: [&str; 5] = ["mod", "index", "__init__", "init", "lib"];
/// Names that mark a file or folder as outside a project's main code.
const PERIPHERAL_NAMES: [&str; 17] = [
    "example",
    "examples",
    "sample",
    "samples",
    "demo",
    "demos",
    "bench",
    "benches",
    "benchmarks",
    "fixtures",
    "compat",
    "_compat",
    "legacy",
    "deprecated",
    "vendor",
    "third_party",
    "node_modules",
];

/// Returns the name that gives a file's subject, and the folder above it.
/// For `src/auth/mod.rs`, these are `auth` and `src`.
pub(crate) fn name_and_folder(path: &str) -> (&str, &str) {
    let mut upwards = path.rsplit('/');
    let file = upwards.next().unwrap_or_default();
    let name = file.rsplit_once('.').map(|(name, _)| name).filter(|name| !name.is_empty()).unwrap_or(file);
    let name = if ENTRY_FILES.contains(&name) { upwards.next().unwrap_or(name) } else { name };
    (name, upwards.next().unwrap_or_default())
}

/// How well a file's or folder's name matches a query.
pub(crate) struct NameMatch {
    /// For each word of the query, how well the name matches it, from 0 to 1.
    pub words: Vec<f64>,
    /// The share of the name's parts that occur in the query.
    pub covered: f64,
}

pub(crate) fn match_name(name: &str, words: &[Word]) -> NameMatch {
    let parts: Vec<&str> = identifiers(name).flat_map(parts).collect();
    let stems: Vec<String> = parts.iter().map(|part| stem(part)).collect();
    let whole = stem(&parts.concat());
    let is_whole = |word: &Word| !word.is_symbol && word.stem == whole;
    let word_score = |word: &Word| {
        if is_whole(word) { 1.0 } else { stems.iter().map(|part| similarity(part, word)).fold(0.0, f64::max) }
    };
    let part_score = |part: &String| words.iter().map(|word| similarity(part, word)).fold(0.0, f64::max);
    let covered = if words.iter().any(is_whole) {
        1.0
    } else {
        stems.iter().map(part_score).sum::<f64>() / stems.len().max(1) as f64
    };
    NameMatch { words: words.iter().map(word_score).collect(), covered }
}

/// Scores a part of a name against a word, from 0 to 1.
/// Names are often truncated (`config`) or lose their vowels (`msg`).
fn similarity(part: &str, word: &Word) -> f64 {
    let stem = word.stem.as_str();
    if word.is_symbol || part.chars().next() != stem.chars().next() {
        return 0.0;
    }
    if part == stem {
        return 1.0;
    }
    // A word that was derived from the query, and not typed, must match exactly.
    if word.weight < 1.0 {
        return 0.0;
    }
    if part.len().min(stem.len()) >= 3 && (stem.starts_with(part) || part.starts_with(stem)) {
        return 0.7;
    }
    if is_vowelless_abbreviation(part, stem) { 0.5 } else { 0.0 }
}

/// Whether `part` has no vowels, and its letters occur in `word` in the same order.
fn is_vowelless_abbreviation(part: &str, word: &str) -> bool {
    if part.len() < 2 || part.contains(['a', 'e', 'i', 'o', 'u']) {
        return false;
    }
    let mut letters = word.chars();
    part.chars().all(|letter| letters.any(|other| other == letter))
}

/// Whether the file is an example, vendored code or the like, and the query does not ask for that kind of file.
pub(crate) fn is_peripheral(path: &str, words: &[Word]) -> bool {
    let asked = |kind: &str| words.iter().any(|word| word.stem == stem(kind));
    let is_kind = |name: &str| PERIPHERAL_NAMES.iter().any(|kind| kind.eq_ignore_ascii_case(name) && !asked(kind));
    // Java packages are often called `com.example`.
    let above_package = path.split_once("com/example/").map_or(path, |(above, _)| above);
    path.ends_with(".d.ts") || path.contains(".min.") || above_package.split(['/', '.']).any(is_kind)
}
