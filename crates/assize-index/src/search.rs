//! Answers a query: ranks the chunks, spreads the hits over files, and reads the excerpts.

use std::collections::HashMap;

use assize_core::Redacted;
use assize_core::text::{Lines, clip};

use crate::analyse::Content;
use crate::embedder::{Embedder, Hub};
use crate::rank::{self, Scored};
use crate::store::{Chunk, Index};
use crate::{Family, IndexError, query_words, vector};

const MAX_QUERY_BYTES: usize = 16 << 10;
const MAX_TOP: usize = 1000;
/// A hit is truncated to this size. Only a chunk that is one very long line can exceed it.
const MAX_HIT_BYTES: usize = 8 << 10;
const REPEAT_PENALTY: f64 = 0.6;
/// Maximal marginal relevance (MMR) chooses among this many more chunks than the query asks for.
const MMR_EXTRA_CANDIDATES: usize = 100;

/// A search request.
pub struct Query<'a> {
    pub text: &'a str,
    /// The maximum number of hits to return.
    pub top: usize,
    /// If set, turns on maximal marginal relevance. It is the weight of relevance against novelty, from 0 to 1.
    pub mmr_lambda: Option<f64>,
    pub hub: &'a Hub,
}

/// The answer to a search.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchResults {
    /// Best first.
    pub hits: Vec<Hit>,
    /// Files that would have been hits, but changed or vanished since they were indexed. Sorted.
    pub stale: Vec<String>,
}

/// An excerpt of a file. Lines are one-based and inclusive.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub path: String,
    pub start_line: u32,
    pub end_line: u32,
    pub text: Redacted,
    /// The relevance, scaled so that the best chunk has 1.
    pub score: f64,
}

impl Family {
    /// Returns the chunks that best answer a query. Ties are ordered by path, then by line.
    pub fn search(&self, query: &Query<'_>) -> Result<SearchResults, IndexError> {
        validate(query)?;
        let stored = self.load()?;
        let index = Index::decode(&stored).map_err(|cause| self.unusable(cause))?;
        let embedding = self.embed(&index, query)?;
        let mut ranked = rank::score(&index, &query_words::words(query.text), embedding.as_deref());
        sort_with_repeat_penalty(&mut ranked);

        let mut selector = MmrSelector::new(ranked, query);
        let mut texts: HashMap<&str, Option<Lines>> = HashMap::new();
        let mut found = SearchResults::default();
        while found.hits.len() < query.top
            && let Some(Scored { file, chunk, score }) = selector.take_best()
        {
            let lines = texts.entry(file.path).or_insert_with(|| {
                let content = Content::read(&self.root.join(file.path)).ok();
                content.filter(|content| content.sha256 == file.sha256).map(|content| content.lines(file.path))
            });
            if let Some(lines) = lines {
                let Chunk { start_line, end_line, .. } = *chunk;
                let text = Redacted::new(&clip(lines.span(start_line, end_line), MAX_HIT_BYTES));
                found.hits.push(Hit { path: file.path.into(), start_line, end_line, text, score });
                selector.record_hit(chunk);
            }
        }
        found.stale = texts.into_iter().filter(|(_, lines)| lines.is_none()).map(|(path, _)| path.into()).collect();
        found.stale.sort();
        Ok(found)
    }

    fn embed(&self, index: &Index<'_>, query: &Query<'_>) -> Result<Option<Vec<u8>>, IndexError> {
        let Some(model) = &index.model else { return Ok(None) };
        let embedder = Embedder::load(&model.spec, query.hub)?;
        if embedder.identity() != model.identity {
            return Err(self.unusable("was built with other weights than its embedder has now"));
        }
        Ok(embedder.embed(&[query.text])?.first().map(|embedding| vector::pack_embedding(embedding)))
    }
}

fn validate(query: &Query<'_>) -> Result<(), IndexError> {
    if query.text.len() > MAX_QUERY_BYTES {
        return Err(IndexError::BadQuery("the query is longer than 16 KiB: shorten it"));
    }
    if !query.text.contains(char::is_alphanumeric) {
        return Err(IndexError::BadQuery("the query has no word: give a name or a few words"));
    }
    if query.top > MAX_TOP {
        return Err(IndexError::BadQuery("a search returns at most 1000 hits: lower --top"));
    }
    if query.mmr_lambda.is_some_and(|lambda| !(0.0..=1.0).contains(&lambda)) {
        return Err(IndexError::BadQuery("--mmr-lambda must be from 0 to 1"));
    }
    Ok(())
}

/// Sorts best first. Each further chunk of the same file scores less, so that one file does not fill the results.
fn sort_with_repeat_penalty(ranked: &mut [Scored<'_>]) {
    let best_first = |a: &Scored<'_>, b: &Scored<'_>| b.score.total_cmp(&a.score);
    let best = ranked.iter().map(|scored| scored.score).fold(f64::MIN_POSITIVE, f64::max);
    for file in ranked.chunk_by_mut(|a, b| std::ptr::eq(a.file, b.file)) {
        file.sort_by(best_first);
        for (earlier, scored) in file.iter_mut().enumerate() {
            scored.score /= best * (1.0 + REPEAT_PENALTY * earlier as f64);
        }
    }
    ranked.sort_by(best_first);
}

/// Selects chunks by maximal marginal relevance. With a lambda of 1, that is simply the order of relevance.
struct MmrSelector<'a> {
    waiting: std::vec::IntoIter<Scored<'a>>,
    /// The candidates, each with its highest similarity to a hit so far.
    pool: Vec<(Scored<'a>, f64)>,
    pool_size: usize,
    hits: Vec<&'a Chunk<'a>>,
    lambda: f64,
}

impl<'a> MmrSelector<'a> {
    fn new(ranked: Vec<Scored<'a>>, query: &Query<'_>) -> Self {
        let lambda = query.mmr_lambda.unwrap_or(1.0);
        let pool_size = if lambda < 1.0 { query.top + MMR_EXTRA_CANDIDATES } else { 1 };
        Self { waiting: ranked.into_iter(), pool: Vec::new(), pool_size, hits: Vec::new(), lambda }
    }

    fn take_best(&mut self) -> Option<Scored<'a>> {
        for scored in self.waiting.by_ref().take(self.pool_size - self.pool.len()) {
            self.pool.push((scored, self.hits.iter().map(|hit| similarity(hit, scored.chunk)).fold(0.0, f64::max)));
        }
        let loss = |&at: &usize| (1.0 - self.lambda) * self.pool[at].1 - self.lambda * self.pool[at].0.score;
        let best = (0..self.pool.len()).min_by(|a, b| loss(a).total_cmp(&loss(b)))?;
        Some(self.pool.remove(best).0)
    }

    /// Records a hit, so that similar chunks are less likely to be selected next.
    fn record_hit(&mut self, hit: &'a Chunk<'a>) {
        if self.lambda < 1.0 {
            for (candidate, max_similarity) in &mut self.pool {
                *max_similarity = max_similarity.max(similarity(hit, candidate.chunk));
            }
            self.hits.push(hit);
        }
    }
}

fn similarity(a: &Chunk<'_>, b: &Chunk<'_>) -> f64 {
    if a.embedding.is_empty() {
        vector::term_cosine(&a.terms, &b.terms)
    } else {
        vector::embedding_cosine(&a.embedding, &b.embedding)
    }
}
