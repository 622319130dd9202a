//! Which files matter most for a brief.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use assize_index::terms;
use assize_process::parallel;
use assize_syntax::{Language, is_test_path};

use super::source::Source;

const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.6;
/// A word of the brief in a file's path says more than any number of uses in its text.
const PATH_WEIGHT: f64 = 2.5;

/// Puts the files that the caller named first, then the rest by BM25 against the brief, with code above tests and data.
pub(super) fn sort(sources: &mut Vec<Source>, brief: &str) {
    let mut asked = BTreeSet::new();
    terms(brief, |term| _ = asked.insert(term.to_owned()));
    let asked: Vec<String> = asked.into_iter().collect();
    let count = |text: &str| {
        let mut counts = vec![0.0_f64; asked.len()];
        terms(text, |term| {
            asked.binary_search_by(|known| known.as_str().cmp(term)).into_iter().for_each(|at| counts[at] += 1.0)
        });
        counts
    };
    let counts = parallel::map(sources, parallel::cores(), |source| count(source.text.as_deref().unwrap_or_default()));
    let length = |source: &Source| source.text.as_ref().map_or(0, String::len) as f64;
    let files = sources.len() as f64;
    let mean_length = (sources.iter().map(length).sum::<f64>() / files).max(1.0);
    let rarity =
        |term: usize| (1.0 + files / (1.0 + counts.iter().filter(|counts| counts[term] > 0.0).count() as f64)).ln();
    let rarities: Vec<f64> = (0..asked.len()).map(rarity).collect();

    let score = |source: &Source, in_text: &[f64]| {
        let path = &source.sealed.path;
        let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length(source) / mean_length);
        let matches = in_text.iter().zip(count(path)).zip(&rarities);
        let relevance: f64 = matches
            .map(|((uses, in_path), rarity)| {
                rarity * (uses * (SATURATION + 1.0) / (uses + damping) + PATH_WEIGHT * in_path.min(1.0))
            })
            .sum();
        // Rounded, so that the last bit of a logarithm cannot reorder files on another machine.
        ((relevance + 0.5) * standing(path) * 1000.0) as u64
    };
    let mut scored: Vec<_> =
        sources.drain(..).zip(&counts).map(|(source, counts)| (score(&source, counts), source)).collect();
    scored.sort_by(|(a, first), (b, second)| {
        (!first.named, Reverse(a), &first.sealed.path).cmp(&(!second.named, Reverse(b), &second.sealed.path))
    });
    sources.extend(scored.into_iter().map(|(_, source)| source));
}

/// How likely a file is to matter, whatever the brief.
fn standing(path: &str) -> f64 {
    let depth = path.matches('/').count() as f64;
    let kind = if path.to_lowercase().starts_with("readme") {
        1.3
    } else if is_test_path(path) || path.split('/').any(|part| part.starts_with('.') || part.starts_with("example")) {
        0.45
    } else if Language::of_path(path).is_some() {
        1.0
    } else {
        0.6
    };
    kind / (1.0 + 0.03 * depth)
}
