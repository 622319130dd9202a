//! Reads the files of a model, from a local folder or from the hub.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use serde::de::DeserializeOwned;

use super::Hub;
use super::download::Snapshot;

pub struct ModelLocation {
    /// A string that names this model from any working folder.
    pub spec: String,
    storage: Storage,
}

enum Storage {
    Folder(PathBuf),
    Hub(Snapshot),
}

impl ModelLocation {
    pub fn open(spec: &str, hub: &Hub) -> Result<Self, String> {
        if let Some(name) = spec.strip_prefix("hf:") {
            return Ok(Self { spec: spec.to_owned(), storage: Storage::Hub(Snapshot::open(name, hub)?) });
        }
        let advice = "name a folder that holds a sentence-transformer, or write hf:OWNER/NAME";
        let folder = fs::canonicalize(spec).map_err(|error| format!("{error}; {advice}"))?;
        if !folder.is_dir() {
            return Err(format!("it is not a folder; {advice}"));
        }
        let spec = folder.to_str().ok_or("its full path is not UTF-8; move it")?.to_owned();
        Ok(Self { spec, storage: Storage::Folder(folder) })
    }

    pub fn required(&self, file: &str) -> Result<Vec<u8>, String> {
        self.optional(file)?.ok_or_else(|| missing(file))
    }

    pub fn required_json<T: DeserializeOwned>(&self, file: &str) -> Result<T, String> {
        self.optional_json(file)?.ok_or_else(|| missing(file))
    }

    pub fn optional_json<T: DeserializeOwned>(&self, file: &str) -> Result<Option<T>, String> {
        let Some(bytes) = self.optional(file)? else { return Ok(None) };
        serde_json::from_str(&assize_core::text::decode(&bytes)).map(Some).map_err(|error| self.damaged(file, error))
    }

    /// Returns the error message for a file that exists but cannot be used.
    pub fn damaged(&self, file: &str, cause: impl std::fmt::Display) -> String {
        match &self.storage {
            Storage::Folder(_) => format!("{file} is not valid ({cause}); get a whole copy of it"),
            Storage::Hub(snapshot) => {
                format!("{file} is not valid ({cause}); delete {} to download it again", snapshot.root.display())
            }
        }
    }

    fn optional(&self, file: &str) -> Result<Option<Vec<u8>>, String> {
        let path = match &self.storage {
            Storage::Folder(folder) => Some(folder.join(file)),
            Storage::Hub(snapshot) => snapshot.fetch(file)?,
        };
        let Some(path) = path else { return Ok(None) };
        match fs::read(&path) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(format!("cannot read {}: {error}", path.display())),
        }
    }
}

fn missing(file: &str) -> String {
    format!("it has no {file}; choose a sentence-transformer with config.json, tokenizer.json and model.safetensors")
}

/// Whether a path stays inside the folder that it is joined to, and needs no escaping in a URL.
pub fn is_plain_path(path: &str) -> bool {
    path.split('/').all(|part| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    })
}
