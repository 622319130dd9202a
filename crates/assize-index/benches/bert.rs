//! Compares the speed of our encoder with the BERT of `candle-transformers`, on this crate's own source.
//!
//! `cargo bench -p assize-index --features bert-race -- FOLDER`, where the folder holds all-MiniLM-L6-v2.
#![allow(clippy::print_stdout, reason = "the figures are its result")]

use std::fs;
use std::path::Path;
use std::time::Instant;

use assize_index::embedder::{Embedder, Hub};
use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::BertModel;
use rayon::prelude::*;
use tokenizers::{PaddingParams, Result, Tokenizer, TruncationParams};

const LINES_PER_TEXT: usize = 24;
const TEXTS: usize = 64;
const MAX_TOKENS: usize = 256;
const ROUNDS: usize = 3;

type Vectors = Vec<Vec<f32>>;

struct Library {
    model: BertModel,
    tokenizer: Tokenizer,
}

impl Library {
    fn load(folder: &Path) -> Result<Self> {
        let weights = fs::read(folder.join("model.safetensors"))?;
        let weights = VarBuilder::from_buffered_safetensors(weights, DType::F32, &Device::Cpu)?;
        let model = BertModel::load(weights, &serde_json::from_slice(&fs::read(folder.join("config.json"))?)?)?;
        let mut tokenizer = Tokenizer::from_file(folder.join("tokenizer.json"))?;
        tokenizer.with_padding(Some(PaddingParams::default()));
        tokenizer.with_truncation(Some(TruncationParams { max_length: MAX_TOKENS, ..TruncationParams::default() }))?;
        Ok(Self { model, tokenizer })
    }

    fn embed(&self, texts: &[&str], batch: usize) -> Result<Vectors> {
        let batches = texts.par_chunks(batch).map(|texts| self.embed_batch(texts));
        Ok(batches.collect::<Result<Vec<_>>>()?.concat())
    }

    fn embed_batch(&self, texts: &[&str]) -> Result<Vectors> {
        let encoded = self.tokenizer.encode_batch_fast(texts.iter().map(|text| text.trim()).collect(), true)?;
        let ids = Tensor::new(encoded.iter().map(|text| text.get_ids()).collect::<Vec<_>>(), &Device::Cpu)?;
        let mask = Tensor::new(encoded.iter().map(|text| text.get_attention_mask()).collect::<Vec<_>>(), &Device::Cpu)?;
        let states = self.model.forward(&ids, &ids.zeros_like()?, Some(&mask))?;
        let sums = states.broadcast_mul(&mask.to_dtype(DType::F32)?.unsqueeze(2)?)?.sum(1)?;
        Ok(sums.broadcast_div(&sums.sqr()?.sum_keepdim(1)?.sqrt()?)?.to_vec2()?)
    }
}

fn excerpts() -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for file in assize_index::walk(Path::new(env!("CARGO_MANIFEST_DIR")), &["src".into()])? {
        let text = fs::read_to_string(file.location)?;
        texts.extend(text.lines().collect::<Vec<_>>().chunks(LINES_PER_TEXT).map(|lines| lines.join("\n")));
    }
    texts.truncate(TEXTS);
    Ok(texts)
}

/// Prints the best rate of a few rounds, and how far the vectors are from `expected`.
fn race(name: &str, expected: &Vectors, embed: impl Fn() -> Result<Vectors>) -> Result<()> {
    let (mut seconds, mut difference) = (f64::MAX, 0.0);
    for _ in 0..ROUNDS {
        let started = Instant::now();
        let vectors = embed()?;
        seconds = seconds.min(started.elapsed().as_secs_f64());
        let pairs = vectors.iter().flatten().zip(expected.iter().flatten());
        difference = pairs.map(|(found, expected)| (found - expected).abs()).fold(0.0, f32::max);
    }
    println!(
        "{name}: {:.1} texts a second; values differ by at most {difference:.0e}",
        expected.len() as f64 / seconds
    );
    Ok(())
}

fn main() -> Result<()> {
    let folder =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).ok_or("name the model's folder")?;
    let (ours, library) = (Embedder::load(&folder, &Hub::default())?, Library::load(Path::new(&folder))?);
    let texts = excerpts()?;
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let expected = ours.embed(&texts)?;
    race("Assize", &expected, || Ok(ours.embed(&texts)?))?;
    race("candle-transformers, one at a time", &expected, || library.embed(&texts, 1))?;
    race("candle-transformers, in batches of 8", &expected, || library.embed(&texts, 8))
}
