//! Runs a sentence-transformer in this process. Without the cargo feature `dense`, only the interface is compiled.

mod hub;

#[cfg(feature = "dense")]
mod bert;
#[cfg(feature = "dense")]
mod download;
#[cfg(feature = "dense")]
mod kernels;
#[cfg(feature = "dense")]
mod model;
#[cfg(feature = "dense")]
mod recipe;
#[cfg(feature = "dense")]
mod source;
#[cfg(test)]
mod tests;

pub use hub::Hub;
use model::Model;

/// Why a model could not be loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum EmbedderError {
    /// This build has no `dense` feature.
    #[error(
        "the embedding model {spec} needs a build of Assize with dense retrieval; \
         install one with `cargo install --locked --path crates/assize --features dense`"
    )]
    NotBuilt { spec: String },
    /// The model is missing, damaged or of a kind that is not supported.
    #[error("cannot load the embedding model {spec}: {cause}")]
    Load { spec: String, cause: String },
    /// The model gave no usable vector.
    #[error("the embedding model {spec} failed: {cause}; check its files or choose another model")]
    Run { spec: String, cause: String },
}

/// A loaded sentence-transformer.
pub struct Embedder {
    spec: String,
    identity: String,
    model: Model,
}

impl Embedder {
    /// Loads `hf:NAME` or a local folder. Only files that are missing from the hub's cache are downloaded.
    #[cfg(feature = "dense")]
    pub fn load(spec: &str, hub: &Hub) -> Result<Self, EmbedderError> {
        let load_error = |cause| EmbedderError::Load { spec: spec.to_owned(), cause };
        let source = source::ModelLocation::open(spec, hub).map_err(load_error)?;
        let (model, identity) = Model::load(&source).map_err(load_error)?;
        Ok(Self { spec: source.spec, identity, model })
    }

    /// Always fails, with a message that says how to get a build that can load a model.
    #[cfg(not(feature = "dense"))]
    pub fn load(spec: &str, _hub: &Hub) -> Result<Self, EmbedderError> {
        Err(EmbedderError::NotBuilt { spec: spec.to_owned() })
    }

    /// Returns the string that loads this model again, from any working folder.
    pub fn spec(&self) -> &str {
        &self.spec
    }

    /// Returns a hash of everything that determines the vectors: weights, tokenizer, pooling and length limit.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// Returns a unit vector for each text.
    /// Texts are truncated at the model's token limit, and do not affect each other.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, EmbedderError> {
        self.model.embed(texts).map_err(|cause| EmbedderError::Run { spec: self.spec.clone(), cause })
    }
}

#[cfg(not(feature = "dense"))]
mod model {
    /// No model can exist in this build.
    pub enum Model {}

    impl Model {
        pub fn embed(&self, _texts: &[&str]) -> Result<Vec<Vec<f32>>, String> {
            match *self {}
        }
    }
}
