//! One configuration file, and the place that its references are read from.

use std::path::Path;

use assize_core::yaml::{self, FileError, MAX_FILE_BYTES};
use assize_core::{Redacted, text};
use assize_host::Refusal;
use assize_host::files::read_file;

use crate::source::Source;
use crate::types::Config;

/// Where a project's configuration may be, in the order of preference.
pub(crate) const PLACES: [&str; 3] = [".assize/config.yml", ".assize/config.yaml", ".aurumcode/config.yml"];

/// A configuration file as it was read. With no file, it is empty and has no name.
#[derive(Clone, Default)]
pub struct ConfigFile {
    pub name: String,
    pub content: Vec<u8>,
}

impl ConfigFile {
    /// The operator's file, named as the operator named it.
    pub fn at(dir: &Path, path: &Path) -> Result<Self, Refusal> {
        Ok(Self { name: path.display().to_string(), content: read_file(&dir.join(path), MAX_FILE_BYTES)? })
    }

    pub fn redacted(&self) -> Redacted {
        Redacted::new(&text::decode(&self.content))
    }

    pub(crate) fn find(source: &Source) -> Result<Option<Self>, Refusal> {
        for place in PLACES {
            if let Some(content) = source.read(place)? {
                return Ok(Some(Self { name: source.label(place), content }));
            }
        }
        Ok(None)
    }

    fn parse(&self) -> Result<Config, Refusal> {
        let config = yaml::parse::<Option<Config>>(&self.name, &self.content)?.unwrap_or_default();
        for exception in config.exceptions.iter().chain(config.repositories.iter().flat_map(|entry| &entry.exceptions))
        {
            if let Some(fault) = exception.fault() {
                let own_words =
                    exception.fingerprint.as_ref().or(exception.sha256.as_ref()).or(exception.rule.as_ref());
                return Err(self.fault(own_words.map_or("reason", String::as_str), fault));
            }
        }
        Ok(config)
    }

    /// A fault that parsing could not see, placed at the line that holds `near`.
    pub(crate) fn fault(&self, near: &str, message: impl Into<String>) -> Refusal {
        FileError::near(&self.name, &self.content, near, message).into()
    }

    pub(crate) fn says_the_same_as(&self, other: &Self) -> bool {
        text::decode(&self.content).lines().eq(text::decode(&other.content).lines())
    }
}

/// What the repository says, or what the policy says.
#[derive(Clone)]
pub struct Layer {
    pub file: ConfigFile,
    pub config: Config,
    pub(crate) source: Source,
}

impl Layer {
    pub(crate) fn new(file: Option<ConfigFile>, source: Source) -> Result<Self, Refusal> {
        let config = file.as_ref().map(ConfigFile::parse).transpose()?.unwrap_or_default();
        Ok(Self { file: file.unwrap_or_default(), config, source })
    }
}
