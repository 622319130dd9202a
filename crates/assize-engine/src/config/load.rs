//! Finding the configuration that is in force.

use std::path::Path;

use assize_core::audit::ConfigRecord;
use assize_core::yaml::{self, FileError, MAX_FILE_BYTES};
use assize_core::{say, sha256_hex, text};
use assize_git::{ObjectId, Repository};

use super::{Config, Source, read_file};
use crate::Refusal;

const PLACES: [&str; 3] = [".assize/config.yml", ".assize/config.yaml", ".aurumcode/config.yml"];

/// A configuration file as it was read.
#[derive(Clone, Default)]
pub(crate) struct Document {
    name: String,
    content: Vec<u8>,
}

impl Document {
    fn find(source: &Source<'_>) -> Result<Option<Self>, Refusal> {
        for place in PLACES {
            if let Some(content) = source.read(place)? {
                return Ok(Some(Self { name: place.to_owned(), content }));
            }
        }
        Ok(None)
    }

    fn parse(&self) -> Result<Config, FileError> {
        Ok(yaml::parse::<Option<Config>>(&self.name, &self.content)?.unwrap_or_default())
    }

    /// A fault that parsing could not see, placed at the line that holds `near`.
    pub(crate) fn fault(&self, near: &str, message: impl Into<String>) -> Refusal {
        FileError::near(&self.name, &self.content, near, message).into()
    }

    fn says_the_same_as(&self, other: &Self) -> bool {
        text::decode(&self.content).lines().eq(text::decode(&other.content).lines())
    }
}

/// The configuration in force, and the place that its references are read from.
pub(crate) struct Loaded<'r> {
    pub(crate) config: Config,
    pub(crate) document: Document,
    pub(crate) source: Source<'r>,
    pub(crate) record: ConfigRecord,
    pub(crate) notes: Vec<String>,
}

impl<'r> Loaded<'r> {
    /// Reads the operator's file if there is one, and otherwise only what `trusted` holds.
    pub(crate) fn read(
        repository: &'r Repository,
        trusted: Option<ObjectId>,
        operators: Option<&Path>,
    ) -> Result<Self, Refusal> {
        let work_tree = repository.work_tree().map_or(Source::Nothing, |root| Source::Folder(root.to_owned()));
        if let Some(path) = operators {
            let document = Document { name: path.display().to_string(), content: read_file(path, MAX_FILE_BYTES)? };
            return Self::of(Some(document), work_tree);
        }
        let source = trusted.map_or(Source::Nothing, |commit| Source::Commit(repository, commit));
        // The work tree's copy is only ever mentioned, so a failure to read it is no reason to stop.
        let on_disk = Document::find(&work_tree).ok().flatten();
        let mut loaded = Self::of(Document::find(&source)?, source)?;
        if let Some(on_disk) = on_disk.filter(|on_disk| !on_disk.says_the_same_as(&loaded.document)) {
            loaded.notes.push(say!(loaded.config.review.language, "config-differs", file = on_disk.name));
        }
        Ok(loaded)
    }

    fn of(document: Option<Document>, source: Source<'r>) -> Result<Self, Refusal> {
        let record = ConfigRecord {
            source: match (&document, &source) {
                (None, _) => "default".to_owned(),
                (Some(document), Source::Commit(_, commit)) => format!("{commit}:{}", document.name),
                (Some(document), _) => document.name.clone(),
            },
            sha256: document.as_ref().map(|document| sha256_hex(&document.content)),
        };
        let config = document.as_ref().map(Document::parse).transpose()?.unwrap_or_default();
        Ok(Self { config, document: document.unwrap_or_default(), source, record, notes: Vec::new() })
    }
}
