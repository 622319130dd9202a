//! Downloads one revision of a hub model, into the cache that Hugging Face's own clients use.

use std::path::PathBuf;

use hf_hub::{HFClient, HFError, HFRepositorySync, RepoTypeModel};

use super::Hub;
use super::source::is_plain_path;

pub struct Snapshot {
    /// The model's folder in the cache.
    pub root: PathBuf,
    revision: String,
    model: HFRepositorySync<RepoTypeModel>,
}

impl Snapshot {
    /// Opens the cached revision if there is one, so that vectors stay comparable. Otherwise opens the hub's newest.
    pub fn open(name: &str, hub: &Hub) -> Result<Self, String> {
        if !is_plain_path(name) || name.matches('/').count() > 1 {
            return Err("that is not a model name; write hf:OWNER/NAME".to_owned());
        }
        let cache = hub.cache.as_ref().ok_or("there is no folder to keep it in; set HF_HOME")?;
        let mut client = HFClient::builder().cache_dir(cache).retry_max_attempts(1);
        if let Some(endpoint) = &hub.endpoint {
            client = client.endpoint(endpoint);
        }
        if let Some(token) = &hub.token {
            client = client.token(token);
        }
        let client = client.build_sync().map_err(|error| format!("{error}; check HF_ENDPOINT"))?;
        let (owner, model) = hf_hub::split_id(name);
        let root = cache.join(format!("models--{}", name.replace('/', "--")));
        let newest = Self { root, revision: "main".to_owned(), model: client.model(owner, model) };

        let config = newest.fetch("config.json")?;
        let commit = config.as_ref().and_then(|path| path.parent()?.file_name()?.to_str());
        let commit = commit.ok_or("the hub has no such model, or the model has no config.json; check the name")?;
        Ok(Self { revision: commit.to_owned(), ..newest })
    }

    /// Returns the path of a file in the cache, downloading it if needed. Returns `None` if the model has no such file.
    pub fn fetch(&self, file: &str) -> Result<Option<PathBuf>, String> {
        let get =
            |cached| self.model.download_file().filename(file).revision(&self.revision).local_files_only(cached).send();
        let found = match get(true) {
            Err(HFError::LocalEntryNotFound { .. }) => get(false),
            cached => cached,
        };
        match found {
            Ok(path) => Ok(Some(path)),
            Err(HFError::EntryNotFound { .. } | HFError::RepoNotFound { .. }) => Ok(None),
            Err(HFError::AuthRequired { .. } | HFError::Forbidden { .. }) => {
                Err(format!("the hub refused {file}; check the name, and set HF_TOKEN if the model is private"))
            }
            Err(error) => Err(format!(
                "cannot download {file}: {error}; check the network, HF_ENDPOINT and HF_HOME, or name a local folder"
            )),
        }
    }
}
