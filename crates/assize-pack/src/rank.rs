//! Which files and functions matter most for a brief.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use assize_index::Vocabulary;
use assize_syntax::{Language, is_test_path};
use assize_system::parallel;

use crate::source::Source;

const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.6;
/// A word of the brief in a file's path, or in a function's name, says more than any number of uses in its text.
const NAME_WEIGHT: f64 = 2.5;
/// How much of a function's worth is that of its file. A brief often names the module, and no word of the function.
const FILE_WEIGHT: f64 = 1.0;
const TEST_STANDING: f64 = 0.45;

/// Something to rank.
struct Entry<'a> {
    name: &'a str,
    text: &'a str,
}

/// The BM25 of each entry against the brief.
fn relevance(entries: &[Entry<'_>], brief: &str) -> Vec<f64> {
    let asked = Vocabulary::of(brief);
    let groups: Vec<_> = entries.chunks(entries.len().div_ceil(parallel::cores() * 4).max(1)).collect();
    let count = |group: &&[Entry<'_>]| {
        let mut counter = asked.counter();
        group.iter().map(|entry| (counter.count(entry.text), counter.count(entry.name))).collect::<Vec<_>>()
    };
    let counts: Vec<(Vec<u32>, Vec<u32>)> =
        parallel::map(&groups, parallel::cores(), count).into_iter().flatten().collect();
    let total = entries.len() as f64;
    let mean_length = (entries.iter().map(|entry| entry.text.len() as f64).sum::<f64>() / total).max(1.0);
    let rarity =
        |term: usize| (1.0 + total / (1.0 + counts.iter().filter(|(uses, _)| uses[term] > 0).count() as f64)).ln();
    let rarities: Vec<f64> = (0..asked.len()).map(rarity).collect();
    let score = |(entry, (in_text, in_name)): (&Entry<'_>, &(Vec<u32>, Vec<u32>))| {
        let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * entry.text.len() as f64 / mean_length);
        let of_term = |((uses, in_name), rarity): ((&u32, &u32), &f64)| {
            let uses = f64::from(*uses);
            rarity * (uses * (SATURATION + 1.0) / (uses + damping) + NAME_WEIGHT * f64::from(*in_name.min(&1)))
        };
        in_text.iter().zip(in_name).zip(&rarities).map(of_term).sum()
    };
    entries.iter().zip(&counts).map(score).collect()
}

/// Rounded, so that the last bit of a logarithm cannot change an order on another machine.
fn rounded(score: f64) -> u64 {
    (score * 1000.0) as u64
}

/// Puts the files that the caller named first, then the rest by their relevance, with code above tests and data.
pub(crate) fn sort(sources: &mut [Source], brief: &str) {
    let entries: Vec<Entry<'_>> = sources
        .iter()
        .map(|source| Entry { name: &source.sealed.path, text: source.text.as_deref().unwrap_or_default() })
        .collect();
    let scores = relevance(&entries, brief);
    for (source, score) in sources.iter_mut().zip(scores) {
        source.worth = rounded((score + 0.5) * standing(&source.sealed.path));
    }
    sources.sort_by(|a, b| {
        (!a.named, Reverse(a.worth), &a.sealed.path).cmp(&(!b.named, Reverse(b.worth), &b.sealed.path))
    });
}

/// The functions of `sources`, the one that matters most first, each as the positions of its file and of its part.
pub(crate) fn functions(sources: &[&Source], brief: &str) -> Vec<(usize, usize)> {
    parallel::map(sources, parallel::cores(), |source| source.parts().len());
    let (mut places, mut entries) = (Vec::new(), Vec::new());
    for (file, source) in sources.iter().enumerate() {
        for (position, part) in source.parts().iter().enumerate() {
            places.extend(part.body.as_ref().map(|_| (file, position)));
            entries.extend(part.body.as_ref().map(|text| Entry { name: &part.name, text }));
        }
    }
    let scores = relevance(&entries, brief);
    let best_score = scores.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let best_worth = sources.iter().map(|source| source.worth).max().unwrap_or(0).max(1) as f64;
    let worth = |((file, position), score): ((usize, usize), f64)| {
        let source = sources[file];
        let own = score / best_score * standing(&source.sealed.path);
        let of_file = if source.named { 1.0 } else { source.worth as f64 / best_worth };
        let standing = if source.parts()[position].is_test { TEST_STANDING } else { 1.0 };
        (Reverse(rounded((own + FILE_WEIGHT * of_file) * standing)), file, position)
    };
    let ranked: BTreeSet<_> = places.into_iter().zip(scores).map(worth).collect();
    ranked.into_iter().map(|(_, file, position)| (file, position)).collect()
}

/// How likely a file is to matter, whatever the brief.
fn standing(path: &str) -> f64 {
    let depth = path.matches('/').count() as f64;
    let kind = if path.to_lowercase().starts_with("readme") {
        1.3
    } else if is_test_path(path) || path.split('/').any(|part| part.starts_with('.') || part.starts_with("example")) {
        TEST_STANDING
    } else if Language::of_path(path).is_some() {
        1.0
    } else {
        0.6
    };
    kind / (1.0 + 0.03 * depth)
}
