//! Scoring chunks against a query by their words, their file's words, their definitions and their path.

use std::collections::HashMap;

use crate::analyse::MOST_PROMINENT;
use crate::place::{self, NameMatch};
use crate::question::Word;
use crate::store::{Chunk, FileRecord, Index};
use crate::vector::{self, Counts};

/// What each signal is worth at its best. `bench/retrieval.py` measures a change.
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
const TEXT: Bm25 = Bm25 { k1: 1.2, b: 0.5 };
const FILE_TEXT: Bm25 = Bm25 { k1: 4.0, b: 0.5 };
const NAMES: Bm25 = Bm25 { k1: 4.0, b: 0.3 };
/// A project's logic tends to be in its larger files, up to a size past which they are more likely generated.
const SIZE_WEIGHT: f64 = 0.05;
const LARGE_FILE_CHUNKS: usize = 64;
const DEMOTION: f64 = 0.5;

/// A chunk with its relevance.
#[derive(Clone, Copy)]
pub(crate) struct Scored<'a> {
    pub file: &'a FileRecord<'a>,
    pub chunk: &'a Chunk<'a>,
    pub score: f64,
}

/// Which of the query's words, by their place in it, each chunk of a file has.
type Matches = Vec<Vec<(usize, Counts)>>;

/// What is known of a query across the whole index.
struct Statistics<'a> {
    words: &'a [Word],
    /// Each word's weight times its rarity among chunks, and among files.
    in_chunks: Vec<f64>,
    in_files: Vec<f64>,
    chunk_length: f64,
    file_length: f64,
}

/// The chunks that match, in the order of the index. `embedding` is the query's, if the family has an embedder.
pub(crate) fn score<'a>(index: &'a Index<'a>, words: &[Word], embedding: Option<&[u8]>) -> Vec<Scored<'a>> {
    let matches: Vec<Matches> = index.files.iter().map(|file| matches(file, words)).collect();
    let statistics = Statistics::of(index, words, &matches);
    let mut names: HashMap<&str, NameMatch> = HashMap::new();
    let mut rows: Vec<(Scored<'a>, Signals)> = Vec::new();
    for (file, matches) in index.files.iter().zip(&matches) {
        let (name, folder) = place::name_and_folder(file.path);
        let [name, folder] = [name, folder]
            .map(|name| statistics.name(names.entry(name).or_insert_with(|| place::match_name(name, words))));
        let of_file = Signals { name, folder, ..statistics.file(file, matches) };
        let named_only = name > 0.0 && matches.iter().all(Vec::is_empty);
        for (at, (chunk, found)) in file.chunks.iter().zip(matches).enumerate() {
            if !found.is_empty() || embedding.is_some() || (named_only && at == 0) {
                rows.push((Scored { file, chunk, score: 0.0 }, statistics.chunk(chunk, found, of_file)));
            }
        }
    }
    let best = |signal: fn(&Signals) -> f64| rows.iter().map(|(_, row)| signal(row)).fold(f64::MIN_POSITIVE, f64::max);
    let text = best(|it| it.text);
    let cosine = best(|it| it.cosine);
    let file_text = best(|it| it.file_text);
    let file_names = best(|it| it.file_names);
    let chunk_names = best(|it| it.names);
    let combined = |(scored, it): (Scored<'a>, Signals)| {
        let score = WEIGHTS.text * it.text / text
            + WEIGHTS.cosine * it.cosine / cosine
            + WEIGHTS.names * it.names / chunk_names
            + WEIGHTS.file_text * it.file_text / file_text
            + WEIGHTS.file_names * it.file_names / file_names
            + WEIGHTS.name * it.name
            + WEIGHTS.folder * it.folder
            + WEIGHTS.symbol * it.symbol;
        let size = (scored.file.chunks.len().min(LARGE_FILE_CHUNKS) as f64).ln();
        Scored { score: score * (1.0 + SIZE_WEIGHT * size), ..scored }
    };
    let mut scored: Vec<_> = rows.into_iter().map(combined).collect();
    if let Some(embedding) = embedding {
        fuse(&mut scored, embedding);
    }
    demote(&mut scored, words);
    scored
}

#[derive(Clone, Copy, Default)]
struct Signals {
    /// BM25 of the chunk's text, and of the names that it defines.
    text: f64,
    names: f64,
    cosine: f64,
    /// For defining exactly a name that the query has.
    symbol: f64,
    /// BM25 of the whole file's text, and of the names that it defines.
    file_text: f64,
    file_names: f64,
    /// How well the file, and its folder, are named after the query.
    name: f64,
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
        let mut with_chunks = vec![0.0; words.len()];
        let mut with_files = vec![0.0; words.len()];
        let mut last_file = vec![usize::MAX; words.len()];
        for (file, matches) in matches.iter().enumerate() {
            for &(word, _) in matches.iter().flatten() {
                with_chunks[word] += 1.0;
                with_files[word] += f64::from(std::mem::replace(&mut last_file[word], file) != file);
            }
        }
        let chunks = matches.iter().map(Vec::len).sum::<usize>().max(1) as f64;
        let files = matches.iter().filter(|chunks| !chunks.is_empty()).count().max(1) as f64;
        let total = index.files.iter().map(length).sum::<f64>().max(1.0);
        let weigh = |with: &[f64], all: f64| {
            let rarity = |with: f64| if with == 0.0 { 0.0 } else { ((all + 1.0) / (with + 0.5)).ln() };
            words
                .iter()
                .zip(with)
                .map(|(word, &with)| if word.is_symbol { 0.0 } else { word.weight * rarity(with) })
                .collect()
        };
        let in_chunks = weigh(&with_chunks, chunks);
        let in_files = weigh(&with_files, files);
        Self { words, in_chunks, in_files, chunk_length: total / chunks, file_length: total / files }
    }

    /// High for a name that holds much of the query and little else.
    fn name(&self, found: &NameMatch) -> f64 {
        let weights = || {
            self.words.iter().zip(&self.in_chunks).map(
                |(word, rarity)| {
                    if word.is_symbol { 0.0 } else { rarity + word.weight * 0.5 }
                },
            )
        };
        let held: f64 = weights().zip(&found.words).map(|(weight, likeness)| weight * likeness).sum();
        let share = held / weights().sum::<f64>().max(f64::MIN_POSITIVE);
        share.sqrt() * (0.2 + 0.8 * found.covered * found.covered)
    }

    fn file(&self, file: &FileRecord<'_>, matches: &Matches) -> Signals {
        let mut sums = vec![(0.0, 0.0); self.words.len()];
        for (_, found) in file.chunks.iter().zip(matches).filter(|(chunk, _)| !chunk.is_test) {
            for &(word, counts) in found {
                sums[word].0 += f64::from(counts.in_text);
                sums[word].1 += f64::from(counts.in_names);
            }
        }
        let relative = length(file) / self.file_length;
        let mut signals = Signals::default();
        for (word, (in_text, in_names)) in sums.into_iter().enumerate() {
            let weight = self.in_files[word].midpoint(self.in_chunks[word]);
            signals.file_text += weight * FILE_TEXT.value(in_text + in_names / 2.0, relative);
            signals.file_names += weight * NAMES.value(in_names, relative);
        }
        signals
    }

    fn chunk(&self, chunk: &Chunk<'_>, found: &[(usize, Counts)], mut signals: Signals) -> Signals {
        let length = f64::from(chunk.length.max(1));
        for &(word, counts) in found {
            let weight = self.in_chunks[word];
            let in_names = f64::from(counts.in_names);
            signals.text += weight * TEXT.value(counts.in_text.into(), length / self.chunk_length);
            signals.names += weight * NAMES.value(in_names, 1.0);
            signals.cosine += weight * vector::damped(counts.in_text) / length.sqrt();
            if self.words[word].is_symbol {
                signals.symbol += self.words[word].weight * in_names / f64::from(MOST_PROMINENT);
            }
        }
        signals
    }
}

/// Adds the likeness of embeddings, scaled from the mean chunk to the best because models differ in their range.
fn fuse(scored: &mut Vec<Scored<'_>>, embedding: &[u8]) {
    let cosines: Vec<f64> = scored.iter().map(|it| vector::embedding_cosine(&it.chunk.embedding, embedding)).collect();
    let mean = cosines.iter().sum::<f64>() / cosines.len().max(1) as f64;
    let range = cosines.iter().map(|cosine| cosine - mean).fold(f64::EPSILON, f64::max);
    for (it, cosine) in scored.iter_mut().zip(cosines) {
        it.score += EMBEDDING_WEIGHT * ((cosine - mean) / range).max(0.0);
    }
    scored.retain(|it| it.score > 0.0);
}

/// Lowers tests, examples and the like, unless the query asks for them.
fn demote(scored: &mut [Scored<'_>], words: &[Word]) {
    let wants_tests = words.iter().any(|word| word.stem == "test");
    for file in scored.chunk_by_mut(|a, b| std::ptr::eq(a.file, b.file)) {
        let path = file[0].file.path;
        let is_test = assize_syntax::is_test_path(path);
        let is_aside = place::is_aside(path, words);
        for it in file {
            if is_aside || (!wants_tests && (is_test || it.chunk.is_test)) {
                it.score *= DEMOTION;
            }
        }
    }
}
