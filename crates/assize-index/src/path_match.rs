//! What a path says about a file's subject and importance.

use crate::question::Word;
use crate::terms::{identifiers, parts, stem};

/// Files that stand for their folder.
const ENTRY_FILES: [&str; 5] = ["mod", "index", "__init__", "init", "lib"];
const ASIDE: [&str; 17] = [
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

/// The name that says what a file is about, and the folder above that name.
pub(crate) fn name_and_folder(path: &str) -> (&str, &str) {
    let mut upwards = path.rsplit('/');
    let file = upwards.next().unwrap_or_default();
    let name = file.rsplit_once('.').map(|(name, _)| name).filter(|name| !name.is_empty()).unwrap_or(file);
    let name = if ENTRY_FILES.contains(&name) { upwards.next().unwrap_or(name) } else { name };
    (name, upwards.next().unwrap_or_default())
}

/// How a name matches a query.
pub(crate) struct NameMatch {
    /// For each word of the query, how well the name has it, from 0 to 1.
    pub words: Vec<f64>,
    /// The share of the name's parts that the query has.
    pub covered: f64,
}

pub(crate) fn match_name(name: &str, words: &[Word]) -> NameMatch {
    let parts: Vec<&str> = identifiers(name).flat_map(parts).collect();
    let stems: Vec<String> = parts.iter().map(|part| stem(part)).collect();
    let whole = stem(&parts.concat());
    let is_whole = |word: &Word| !word.is_symbol && word.stem == whole;
    let best = |scores: &mut dyn Iterator<Item = f64>| scores.fold(0.0, f64::max);
    let of_word = |word| if is_whole(word) { 1.0 } else { best(&mut stems.iter().map(|part| likeness(part, word))) };
    let of_parts: f64 = stems.iter().map(|part| best(&mut words.iter().map(|word| likeness(part, word)))).sum();
    let covered = if words.iter().any(is_whole) { 1.0 } else { of_parts / stems.len().max(1) as f64 };
    NameMatch { words: words.iter().map(of_word).collect(), covered }
}

/// Names are often cut short (`config`) or lose their vowels (`msg`).
fn likeness(part: &str, word: &Word) -> f64 {
    let stem = word.stem.as_str();
    let mut letters = stem.chars();
    if word.is_symbol || part.chars().next() != stem.chars().next() {
        0.0
    } else if part == stem {
        1.0
    } else if word.weight < 1.0 {
        0.0
    } else if part.len().min(stem.len()) >= 3 && (stem.starts_with(part) || part.starts_with(stem)) {
        0.7
    } else if part.len() >= 2
        && !part.contains(['a', 'e', 'i', 'o', 'u'])
        && part.chars().all(|letter| letters.any(|other| other == letter))
    {
        0.5
    } else {
        0.0
    }
}

/// Whether the file is an example, a copy of other people's code or the like, of a kind that the query does not name.
pub(crate) fn is_aside(path: &str, words: &[Word]) -> bool {
    let asked = |kind: &str| words.iter().any(|word| word.stem == stem(kind));
    let is_kind = |name: &str| ASIDE.iter().any(|kind| kind.eq_ignore_ascii_case(name) && !asked(kind));
    // Java packages are often called `com.example`.
    let above_package = path.split_once("com/example/").map_or(path, |(above, _)| above);
    path.ends_with(".d.ts") || path.contains(".min.") || above_package.split(['/', '.']).any(is_kind)
}
