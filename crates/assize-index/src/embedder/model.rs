//! Turns a text into a vector: tokenizes it, encodes the tokens, and pools the result.

use std::borrow::Cow;

use rayon::prelude::*;
use sha2::{Digest, Sha256};
use tokenizers::{PostProcessor, Tokenizer, TruncationParams};

use super::bert::Bert;
use super::recipe::{Pooling, Recipe};
use super::source::ModelLocation;

const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";

pub struct Model {
    tokenizer: Tokenizer,
    encoder: Bert,
    recipe: Recipe,
}

impl Model {
    /// Loads the model, and returns it with its identity hash.
    pub fn load(source: &ModelLocation) -> Result<(Self, String), String> {
        // The settings are read first, so that an unsupported model is refused before its weights are downloaded.
        let recipe = Recipe::read(source)?;
        let vocabulary = source.required(TOKENIZER)?;
        let vocabulary = assize_core::text::decode(&vocabulary);
        let weights = source.required(WEIGHTS)?;
        let (encoder, (tokenizer, identity)) = rayon::join(
            || Bert::load(&weights, &recipe.shape),
            || (tokenizer(&vocabulary, recipe.max_tokens), identity(&weights, &vocabulary, &recipe)),
        );
        let tokenizer = tokenizer.map_err(|error| source.damaged(TOKENIZER, error))?;
        let encoder = encoder.map_err(|error| source.damaged(WEIGHTS, error))?;
        Ok((Self { tokenizer, encoder, recipe }, identity))
    }

    /// Embeds each text separately. No work is spent on padding, and other texts cannot change a vector's rounding.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, String> {
        texts.par_iter().map(|text| self.embed_one(text).map_err(|error| error.to_string())).collect()
    }

    fn embed_one(&self, text: &str) -> tokenizers::Result<Vec<f32>> {
        let text = if self.recipe.lower_case { Cow::Owned(text.to_lowercase()) } else { Cow::Borrowed(text) };
        let tokens = self.tokenizer.encode_fast(text.trim(), true)?;
        if tokens.is_empty() {
            return Err("its tokenizer gave no tokens".into());
        }
        let states = self.encoder.forward(tokens.get_ids())?;
        let pooled = match self.recipe.pooling {
            Pooling::Mean => states.mean(0),
            Pooling::First => states.get(0),
            Pooling::Max => states.max(0),
        };
        let vector: Vec<f32> = pooled?.to_vec1()?;
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        if !length.is_normal() {
            return Err("it gave a vector that is zero or not finite".into());
        }
        Ok(vector.into_iter().map(|value| value / length).collect())
    }
}

fn tokenizer(json: &str, max_tokens: usize) -> tokenizers::Result<Tokenizer> {
    let mut tokenizer: Tokenizer = json.parse()?;
    if max_tokens <= tokenizer.get_post_processor().map_or(0, |processor| processor.added_tokens(false)) {
        return Err(format!("a max_seq_length of {max_tokens} leaves no room for text").into());
    }
    // The file's own padding and truncation are left over from training.
    tokenizer.with_padding(None);
    tokenizer.with_truncation(Some(TruncationParams { max_length: max_tokens, ..TruncationParams::default() }))?;
    Ok(tokenizer)
}

fn identity(weights: &[u8], vocabulary: &str, recipe: &Recipe) -> String {
    let mut hash = Sha256::new();
    for part in [weights, vocabulary.as_bytes(), recipe.summary().as_bytes()] {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    format!("{:x}", hash.finalize())
}
