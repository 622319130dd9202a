//! Scores chunks against a query, by their words, their file's words, their definitions and their path.

use std::collections::HashMap;

use crate::analyse::MAX_PROMINENCE;
use crate::path_match::{self, NameMatch};
use crate::query_words::Word;
use crate::store::{Chunk, FileRecord, Index};
use crate::vector::{self, Counts};

/// The weight of each signal. Measure any change to these with `bench/retrieval.py`.
const WEIGHTS: Signals = Signals {
    text: 0.8,
    names: 0.2,
    cosine: 0.2,
    symbol: 1.0,
    file_text: 1.0,
    file_names: 0.4,
    name: 1.4,
    folder: 0.3,
};
const EMBEDDING_WEIGHT: f64 = 1.5;
const TEXT_BM25: Bm25 = Bm25 { k1: 1.2, b: 0.5 };
const FILE_TEXT_BM25: Bm25 = Bm25 { k1: 4.0, b: 0.5 };
const NAMES_BM25: Bm25 = Bm25 { k1: 4.0, b: 0.3 };
/// Larger files get a bonus, since a project's logic tends to be there.
/// It is capped, since huge files are often generated.
const SIZE_WEIGHT: f64 = 0.05;
const LARGE_FILE_CHUNKS: usize = 64;
const DEMOTION_FACTOR: f64 = 0.5;

/// A chunk with its relevance.
#[derive(Clone, Copy)]
pub(crate) struct Scored<'a> {
    pub file: &'a FileRecord<'a>,
    pub chunk: &'a Chunk<'a>,
    pub score: f64,
}

/// For each chunk of a file, the query words that it contains: each word's index in the query, and its counts.
type Matches = Vec<Vec<(usize, Counts)>>;

/// Statistics of a query's words over the whole index.
struct Statistics<'a> {
    words: &'a [Word],
    /// Each word's weight, multiplied by its inverse document frequency among chunks.
    chunk_weights: Vec<f64>,
    /// Each word's weight, multiplied by its inverse document frequency among files.
    file_weights: Vec<f64>,
    mean_chunk_length: f64,
    mean_file_length: f64,
}

/// Scores the chunks that match, in the order of the index. `embedding` is the query's, if the family has an embedder.
pub(crate) fn score<'a>(index: &'a Index<'a>, words: &[Word], embedding: Option<&[u8]>) -> Vec<Scored<'a>> {
    let matches: Vec<Matches> = index.files.iter().map(|file| matches(file, words)).collect();
    let statistics = Statistics::of(index, words, &matches);
    let mut name_matches: HashMap<&str, NameMatch> = HashMap::new();
    let mut name_score = |name: &'a str| {
        statistics.name_score(name_matches.entry(name).or_insert_with(|| path_match::match_name(name, words)))
    };
    let mut rows: Vec<(Scored<'a>, Signals)> = Vec::new();
    for (file, matches) in index.files.iter().zip(&matches) {
        let (name, folder) = path_match::name_and_folder(file.path);
        let file_signals =
            Signals { name: name_score(name), folder: name_score(folder), ..statistics.file_signals(file, matches) };
        // A file that matches only by its name is represented by its first chunk.
        let matches_only_by_name = file_signals.name > 0.0 && matches.iter().all(Vec::is_empty);
        for (at, (chunk, found)) in file.chunks.iter().zip(matches).enumerate() {
            if !found.is_empty() || embedding.is_some() || (matches_only_by_name && at == 0) {
                rows.push((Scored { file, chunk, score: 0.0 }, statistics.chunk_signals(chunk, found, file_signals)));
            }
        }
    }
    let mut scored = combine_signals(rows);
    if let Some(embedding) = embedding {
        add_embedding_scores(&mut scored, embedding);
    }
    demote(&mut scored, words);
    scored
}

/// Sets each chunk's score to the weighted sum of its signals. Unbounded signals are first divided by their maximum.
fn combine_signals(rows: Vec<(Scored<'_>, Signals)>) -> Vec<Scored<'_>> {
    let max_of =
        |signal: fn(&Signals) -> f64| rows.iter().map(|(_, row)| signal(row)).fold(f64::MIN_POSITIVE, f64::max);
    let max_text = max_of(|signals| signals.text);
    let max_cosine = max_of(|signals| signals.cosine);
    let max_names = max_of(|signals| signals.names);
    let max_file_text = max_of(|signals| signals.file_text);
    let max_file_names = max_of(|signals| signals.file_names);
    let mut combined = Vec::with_capacity(rows.len());
    for (scored, signals) in rows {
        let score = WEIGHTS.text * signals.text / max_text
            + WEIGHTS.cosine * signals.cosine / max_cosine
            + WEIGHTS.names * signals.names / max_names
            + WEIGHTS.file_text * signals.file_text / max_file_text
            + WEIGHTS.file_names * signals.file_names / max_file_names
            + WEIGHTS.name * signals.name
            + WEIGHTS.folder * signals.folder
            + WEIGHTS.symbol * signals.symbol;
        let size = (scored.file.chunks.len().min(LARGE_FILE_CHUNKS) as f64).ln();
        combined.push(Scored { score: score * (1.0 + SIZE_WEIGHT * size), ..scored });
    }
    combined
}

/// The separate measures of how well a chunk matches a query.
#[derive(Clone, Copy, Default)]
struct Signals {
    /// BM25 of the chunk's text.
    text: f64,
    /// BM25 of the names that the chunk defines.
    names: f64,
    /// The cosine similarity of the chunk's terms to the query's, up to a constant factor.
    cosine: f64,
    /// A bonus for defining a name that is in the query, spelt exactly the same.
    symbol: f64,
    /// BM25 of the whole file's text.
    file_text: f64,
    /// BM25 of the names that the whole file defines.
    file_names: f64,
    /// How well the file's name matches the query.
    name: f64,
    /// How well the folder's name matches the query.
    folder: f64,
}

fn matches(file: &FileRecord<'_>, words: &[Word]) -> Matches {
    let of_chunk = |chunk: &Chunk<'_>| {
        words.iter().enumerate().filter_map(|(at, word)| Some((at, vector::find(&chunk.terms, word.term)?))).collect()
    };
    file.chunks.iter().map(of_chunk).collect()
}

fn length(file: &FileRecord<'_>) -> f64 {
    file.chunks.iter().map(|chunk| f64::from(chunk.length)).sum()
}

/// The parameters of BM25: `k1` sets how fast repeats stop counting, and `b` how much a long text is penalised.
struct Bm25 {
    k1: f64,
    b: f64,
}

impl Bm25 {
    fn value(&self, count: f64, relative_length: f64) -> f64 {
        count / (count + self.k1 * (1.0 - self.b + self.b * relative_length))
    }
}

impl<'a> Statistics<'a> {
    fn of(index: &Index<'_>, words: &'a [Word], matches: &[Matches]) -> Self {
        let mut chunks_with_word = vec![0.0; words.len()];
        let mut files_with_word = vec![0.0; words.len()];
        let mut last_file = vec![usize::MAX; words.len()];
        for (file, matches) in matches.iter().enumerate() {
            for &(word, _) in matches.iter().flatten() {
                chunks_with_word[word] += 1.0;
                if last_file[word] != file {
                    last_file[word] = file;
                    files_with_word[word] += 1.0;
                }
            }
        }
        let chunk_count = matches.iter().map(Vec::len).sum::<usize>().max(1) as f64;
        let file_count = matches.iter().filter(|chunks| !chunks.is_empty()).count().max(1) as f64;
        let total_length = index.files.iter().map(length).sum::<f64>().max(1.0);
        Self {
            words,
            chunk_weights: idf_weights(words, &chunks_with_word, chunk_count),
            file_weights: idf_weights(words, &files_with_word, file_count),
            mean_chunk_length: total_length / chunk_count,
            mean_file_length: total_length / file_count,
        }
    }

    /// Scores a file's or folder's name. The score is high if the name contains much of the query and little else.
    fn name_score(&self, found: &NameMatch) -> f64 {
        let mut matched = 0.0;
        let mut total = 0.0;
        for (index, word) in self.words.iter().enumerate() {
            if !word.is_symbol {
                let weight = self.chunk_weights[index] + word.weight * 0.5;
                matched += weight * found.words[index];
                total += weight;
            }
        }
        let share = matched / total.max(f64::MIN_POSITIVE);
        share.sqrt() * (0.2 + 0.8 * found.covered * found.covered)
    }

    /// Computes the signals of a whole file. Its test modules do not count.
    fn file_signals(&self, file: &FileRecord<'_>, matches: &Matches) -> Signals {
        let mut sums = vec![(0.0, 0.0); self.words.len()];
        for (_, found) in file.chunks.iter().zip(matches).filter(|(chunk, _)| !chunk.is_test) {
            for &(word, counts) in found {
                sums[word].0 += f64::from(counts.in_text);
                sums[word].1 += f64::from(counts.in_names);
            }
        }
        let relative = length(file) / self.mean_file_length;
        let mut signals = Signals::default();
        for (word, (in_text, in_names)) in sums.into_iter().enumerate() {
            let weight = self.file_weights[word].midpoint(self.chunk_weights[word]);
            signals.file_text += weight * FILE_TEXT_BM25.value(in_text + in_names / 2.0, relative);
            signals.file_names += weight * NAMES_BM25.value(in_names, relative);
        }
        signals
    }

    /// Adds a chunk's own signals to those of its file, which are in `signals`.
    fn chunk_signals(&self, chunk: &Chunk<'_>, found: &[(usize, Counts)], mut signals: Signals) -> Signals {
        let length = f64::from(chunk.length.max(1));
        for &(word, counts) in found {
            let weight = self.chunk_weights[word];
            let in_names = f64::from(counts.in_names);
            signals.text += weight * TEXT_BM25.value(counts.in_text.into(), length / self.mean_chunk_length);
            signals.names += weight * NAMES_BM25.value(in_names, 1.0);
            signals.cosine += weight * vector::damped(counts.in_text) / length.sqrt();
            if self.words[word].is_symbol {
                signals.symbol += self.words[word].weight * in_names / f64::from(MAX_PROMINENCE);
            }
        }
        signals
    }
}

/// Multiplies each word's weight by its inverse document frequency.
/// `frequencies` has how many documents contain each word.
fn idf_weights(words: &[Word], frequencies: &[f64], document_count: f64) -> Vec<f64> {
    let weigh = |(word, &frequency): (&Word, &f64)| {
        if word.is_symbol || frequency == 0.0 {
            return 0.0;
        }
        word.weight * ((document_count + 1.0) / (frequency + 0.5)).ln()
    };
    words.iter().zip(frequencies).map(weigh).collect()
}

/// Adds the similarity of embeddings. Models differ in their range, so the mean chunk is scaled to 0 and the best to 1.
fn add_embedding_scores(scored: &mut Vec<Scored<'_>>, embedding: &[u8]) {
    let cosines: Vec<f64> =
        scored.iter().map(|item| vector::embedding_cosine(&item.chunk.embedding, embedding)).collect();
    let mean = cosines.iter().sum::<f64>() / cosines.len().max(1) as f64;
    let range = cosines.iter().map(|cosine| cosine - mean).fold(f64::EPSILON, f64::max);
    for (item, cosine) in scored.iter_mut().zip(cosines) {
        item.score += EMBEDDING_WEIGHT * ((cosine - mean) / range).max(0.0);
    }
    scored.retain(|item| item.score > 0.0);
}

/// Lowers the scores of tests, examples and the like, unless the query asks for them.
fn demote(scored: &mut [Scored<'_>], words: &[Word]) {
    let wants_tests = words.iter().any(|word| word.stem == "test");
    for file in scored.chunk_by_mut(|a, b| std::ptr::eq(a.file, b.file)) {
        let path = file[0].file.path;
        let is_test = assize_syntax::is_test_path(path);
        let is_peripheral = path_match::is_peripheral(path, words);
        for item in file {
            if is_peripheral || (!wants_tests && (is_test || item.chunk.is_test)) {
                item.score *= DEMOTION_FACTOR;
            }
        }
    }
}
