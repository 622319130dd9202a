//! Ranks files and functions by their relevance to the brief.

use std::cmp::Reverse;

use assize_index::Vocabulary;
use assize_syntax::{Language, is_test_path};
use assize_system::parallel;

use crate::file::{PackFile, parse_in_parallel};

/// BM25's `k1`: how quickly further uses of a term stop adding to the score.
const SATURATION: f64 = 1.2;
/// BM25's `b`: how much a long text is penalized.
const LENGTH_WEIGHT: f64 = 0.6;
/// A term in a file's path or in a function's name counts for more than any number of uses in its text.
const NAME_WEIGHT: f64 = 2.5;
/// How much a function's file adds to its score. A brief often names the module but no word of the function.
const FILE_WEIGHT: f64 = 1.0;
/// The factor on the score of tests, examples and hidden files.
const TEST_WEIGHT: f64 = 0.45;

/// Identifies a function by the index of its file and its index among that file's parts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FunctionIndex {
    pub(crate) file: usize,
    pub(crate) part: usize,
}

/// Scores `files`, and sorts them: the files that the caller named come first, and then the most relevant.
pub(crate) fn sort(files: &mut [PackFile], brief: &str) {
    let documents: Vec<Document<'_>> = files
        .iter()
        .map(|file| Document { name: file.path(), text: file.text.as_deref().unwrap_or_default() })
        .collect();
    let scores = bm25(&documents, brief);
    for (file, score) in files.iter_mut().zip(scores) {
        // The constant lets the path weight order even the files that match no term.
        file.score = to_fixed_point((score + 0.5) * path_weight(file.path()));
    }
    files.sort_by(|a, b| b.is_named.cmp(&a.is_named).then(b.score.cmp(&a.score)).then_with(|| a.path().cmp(b.path())));
}

/// Returns the functions in `files`, the most relevant first.
pub(crate) fn functions(files: &[&PackFile], brief: &str) -> Vec<FunctionIndex> {
    parse_in_parallel(files);
    let mut indexes = Vec::new();
    let mut documents = Vec::new();
    for (file_index, file) in files.iter().enumerate() {
        for (part_index, part) in file.parts().iter().enumerate() {
            if let Some(body) = &part.body {
                indexes.push(FunctionIndex { file: file_index, part: part_index });
                documents.push(Document { name: &part.name, text: body });
            }
        }
    }
    let scores = bm25(&documents, brief);
    let best_function_score = scores.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let best_file_score = files.iter().map(|file| file.score).max().unwrap_or(0).max(1) as f64;

    let mut ranked = Vec::with_capacity(indexes.len());
    for (index, score) in indexes.into_iter().zip(scores) {
        let file = files[index.file];
        let function_score = score / best_function_score * path_weight(file.path());
        let file_score = if file.is_named { 1.0 } else { file.score as f64 / best_file_score };
        let weight = if file.parts()[index.part].is_test { TEST_WEIGHT } else { 1.0 };
        ranked.push((Reverse(to_fixed_point((function_score + FILE_WEIGHT * file_score) * weight)), index));
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, index)| index).collect()
}

/// Keeps three decimals, so that the last bit of a logarithm cannot change the order on another machine.
fn to_fixed_point(score: f64) -> u64 {
    (score * 1000.0) as u64
}

/// Estimates from its path alone how likely a file is to matter. Code ranks above data and tests, and shallow paths
/// rank above deep ones.
fn path_weight(path: &str) -> f64 {
    let is_hidden_or_example = |part: &str| part.starts_with('.') || part.starts_with("example");
    let weight = if path.to_lowercase().starts_with("readme") {
        1.3
    } else if is_test_path(path) || path.split('/').any(is_hidden_or_example) {
        TEST_WEIGHT
    } else if Language::of_path(path).is_some() {
        1.0
    } else {
        0.6
    };
    let depth = path.matches('/').count() as f64;
    weight / (1.0 + 0.03 * depth)
}

/// A file or a function to score.
struct Document<'a> {
    name: &'a str,
    text: &'a str,
}

/// How often each term of the brief occurs in one document, by the term's index.
struct TermCounts {
    in_text: Vec<u32>,
    in_name: Vec<u32>,
}

/// Returns the BM25 score of each document for `brief`, with a bonus for each term in the document's name.
fn bm25(documents: &[Document<'_>], brief: &str) -> Vec<f64> {
    let terms = Vocabulary::of(brief);
    let counts = count_terms(documents, &terms);
    let total = documents.len() as f64;
    let mean_length = (documents.iter().map(|document| document.text.len() as f64).sum::<f64>() / total).max(1.0);
    let inverse_frequency = |term: usize| {
        let documents_with_term = counts.iter().filter(|counts| counts.in_text[term] > 0).count() as f64;
        (1.0 + total / (1.0 + documents_with_term)).ln()
    };
    let inverse_frequencies: Vec<f64> = (0..terms.len()).map(inverse_frequency).collect();

    let mut scores = Vec::with_capacity(documents.len());
    for (document, counts) in documents.iter().zip(&counts) {
        let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * document.text.len() as f64 / mean_length);
        let mut score = 0.0;
        for (term, inverse_frequency) in inverse_frequencies.iter().enumerate() {
            let uses = f64::from(counts.in_text[term]);
            let name_bonus = if counts.in_name[term] > 0 { NAME_WEIGHT } else { 0.0 };
            score += inverse_frequency * (uses * (SATURATION + 1.0) / (uses + damping) + name_bonus);
        }
        scores.push(score);
    }
    scores
}

fn count_terms(documents: &[Document<'_>], terms: &Vocabulary) -> Vec<TermCounts> {
    let chunks: Vec<_> = documents.chunks(documents.len().div_ceil(parallel::cores() * 4).max(1)).collect();
    let by_chunk = parallel::map(&chunks, parallel::cores(), |chunk| {
        let mut counter = terms.counter();
        let counts = chunk.iter().map(|document| TermCounts {
            in_text: counter.count(document.text),
            in_name: counter.count(document.name),
        });
        counts.collect::<Vec<_>>()
    });
    by_chunk.into_iter().flatten().collect()
}
