//! The operator's settings for the Hugging Face hub.

use std::path::{Path, PathBuf};

/// Where `hf:` models are downloaded from, and where they are cached.
#[derive(Clone, Default)]
pub struct Hub {
    /// The hub cache folder, shared with Hugging Face's own clients.
    pub cache: Option<PathBuf>,
    /// The hub's address, if not `https://huggingface.co`.
    pub endpoint: Option<String>,
    /// An access token, for private and gated models.
    pub token: Option<String>,
}

impl Hub {
    /// Reads the variables that Hugging Face's own clients read, in their order of precedence.
    pub fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Self {
        let read = |name: &str| lookup(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let folder = |name: &str| {
            read(name).map(|value| match (value.strip_prefix("~/"), read("HOME")) {
                (Some(rest), Some(home)) => Path::new(&home).join(rest),
                _ => PathBuf::from(value),
            })
        };
        let cache = folder("HF_HUB_CACHE")
            .or_else(|| folder("HUGGINGFACE_HUB_CACHE"))
            .or_else(|| Some(folder("HF_HOME")?.join("hub")))
            .or_else(|| Some(folder("XDG_CACHE_HOME")?.join("huggingface/hub")))
            .or_else(|| Some(folder("HOME")?.join(".cache/huggingface/hub")));
        Self { cache, endpoint: read("HF_ENDPOINT"), token: read("HF_TOKEN") }
    }
}
