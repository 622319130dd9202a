//! Finds and parses one configuration file.

use std::path::Path;

use assize_core::yaml::{self, FileError, MAX_FILE_BYTES};
use assize_core::{Redacted, text};
use assize_host::Refusal;
use assize_host::files::read_file;

use crate::config::Config;
use crate::source::FileSource;

/// The paths at which a project's configuration file may be. The first one that exists is used.
pub(crate) const CONFIG_PATHS: [&str; 3] = [".assize/config.yml", ".assize/config.yaml", ".aurumcode/config.yml"];

/// The name and the unparsed content of a configuration file. Both are empty if there is no file.
#[derive(Clone, Default)]
pub struct ConfigFile {
    pub name: String,
    pub content: Vec<u8>,
}

impl ConfigFile {
    /// Reads the file that the operator named. `path` is relative to `dir`, and becomes the file's name as given.
    pub fn at(dir: &Path, path: &Path) -> Result<Self, Refusal> {
        Ok(Self { name: path.display().to_string(), content: read_file(&dir.join(path), MAX_FILE_BYTES)? })
    }

    /// Returns the file's text with its secrets redacted.
    pub fn redacted(&self) -> Redacted {
        Redacted::new(&text::decode(&self.content))
    }

    /// Reads the first of [`CONFIG_PATHS`] that exists in `source`.
    pub(crate) fn find(source: &FileSource) -> Result<Option<Self>, Refusal> {
        for path in CONFIG_PATHS {
            if let Some(content) = source.read(path)? {
                return Ok(Some(Self { name: source.display_name(path), content }));
            }
        }
        Ok(None)
    }

    fn parse(&self) -> Result<Config, Refusal> {
        let config = yaml::parse::<Option<Config>>(&self.name, &self.content)?.unwrap_or_default();
        let per_repository = config.repositories.iter().flat_map(|entry| &entry.exceptions);
        for exception in config.exceptions.iter().chain(per_repository) {
            if let Some(message) = exception.validation_error() {
                let identifier =
                    exception.fingerprint.as_ref().or(exception.sha256.as_ref()).or(exception.rule.as_ref());
                return Err(self.error_near(identifier.map_or("reason", String::as_str), message));
            }
        }
        Ok(config)
    }

    /// Creates an error for a problem that was found after parsing. It points to the line that contains `text`.
    pub(crate) fn error_near(&self, text: &str, message: impl Into<String>) -> Refusal {
        FileError::near(&self.name, &self.content, text, message).into()
    }

    /// Whether the two files have the same text, ignoring their encoding and their line endings.
    pub(crate) fn has_same_text(&self, other: &Self) -> bool {
        text::decode(&self.content).lines().eq(text::decode(&other.content).lines())
    }
}

/// The configuration of either the repository or the central policy, before the two are merged.
#[derive(Clone)]
pub struct Layer {
    pub file: ConfigFile,
    pub config: Config,
    /// Where this layer's rules, skills, profiles and rule packs are read from.
    pub(crate) source: FileSource,
}

impl Layer {
    /// Parses `file`. With no file, the layer has the default configuration.
    pub(crate) fn new(file: Option<ConfigFile>, source: FileSource) -> Result<Self, Refusal> {
        match file {
            Some(file) => Ok(Self { config: file.parse()?, file, source }),
            None => Ok(Self { config: Config::default(), file: ConfigFile::default(), source }),
        }
    }
}
