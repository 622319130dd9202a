//! Finding the configuration that is in force.

use std::path::Path;

use assize_core::audit::ConfigRecord;
use assize_core::yaml::{self, FileError, MAX_FILE_BYTES};
use assize_core::{Locale, Redacted, say, sha256_hex, text};
use assize_git::{ObjectId, Repository};
use assize_scan::UserRules;

use super::policy::Policy;
use super::{Config, Source, read_file, real_path};
use crate::Refusal;

const PLACES: [&str; 3] = [".assize/config.yml", ".assize/config.yaml", ".aurumcode/config.yml"];

/// A configuration file as it was read. With no file, it is empty and has no name.
#[derive(Clone, Default)]
pub(crate) struct Document {
    pub(super) name: String,
    pub(super) content: Vec<u8>,
}

impl Document {
    pub(crate) fn new(path: &Path, content: Vec<u8>) -> Self {
        Self { name: path.display().to_string(), content }
    }

    /// The operator's file, named as the operator named it.
    pub(crate) fn at(dir: &Path, path: &Path) -> Result<Self, Refusal> {
        Ok(Self::new(path, read_file(&dir.join(path), MAX_FILE_BYTES)?))
    }

    pub(crate) fn redacted(&self) -> Redacted {
        Redacted::new(&text::decode(&self.content))
    }

    pub(super) fn find(source: &Source<'_>) -> Result<Option<Self>, Refusal> {
        for place in PLACES {
            if let Some(content) = source.read(place)? {
                return Ok(Some(Self { name: source.label(place), content }));
            }
        }
        Ok(None)
    }

    pub(super) fn parse(&self) -> Result<Config, Refusal> {
        let config = yaml::parse::<Option<Config>>(&self.name, &self.content)?.unwrap_or_default();
        for exception in &config.exceptions {
            if let Some(fault) = exception.fault() {
                let own_words = exception.fingerprint.as_ref().or(exception.rule.as_ref());
                return Err(self.fault(own_words.map_or("reason", String::as_str), fault));
            }
        }
        Ok(config)
    }

    /// A fault that parsing could not see, placed at the line that holds `near`.
    pub(crate) fn fault(&self, near: &str, message: impl Into<String>) -> Refusal {
        FileError::near(&self.name, &self.content, near, message).into()
    }

    fn says_the_same_as(&self, other: &Self) -> bool {
        text::decode(&self.content).lines().eq(text::decode(&other.content).lines())
    }
}

/// A configuration file, and the place that its references are read from.
pub(crate) struct Layer<'r> {
    pub(crate) document: Document,
    pub(crate) source: Source<'r>,
}

/// The configuration in force.
pub(crate) struct Loaded<'r> {
    pub(crate) config: Config,
    pub(crate) own: Layer<'r>,
    policy: Option<Policy>,
    pub(crate) record: ConfigRecord,
    pub(crate) notes: Vec<String>,
}

impl<'r> Loaded<'r> {
    /// Reads the operator's file if there is one, and otherwise only what `trusted` holds.
    pub(crate) fn for_change(
        repository: &'r Repository,
        trusted: Option<ObjectId>,
        operators: Option<Document>,
        policy: Option<&Path>,
    ) -> Result<Self, Refusal> {
        let work_tree = repository.work_tree().map_or(Source::Nothing, |root| Source::Folder(root.to_owned()));
        if operators.is_some() {
            return Self::of(operators, work_tree)?.under(policy, repository.work_tree());
        }
        let source = trusted.map_or(Source::Nothing, |commit| Source::Commit(repository, commit));
        let mut loaded = Self::of(Document::find(&source)?, source)?.under(policy, repository.work_tree())?;
        // The work tree's copy is only ever mentioned, so a failure to read it is no reason to stop.
        let stale =
            Document::find(&work_tree).ok().flatten().filter(|copy| !copy.says_the_same_as(&loaded.own.document));
        loaded.notes.extend(stale.map(|copy| say!(loaded.config.review.language, "config-differs", file = copy.name)));
        Ok(loaded)
    }

    /// As [`Self::for_change`], where there is no commit to trust and only the disk is left.
    pub(crate) fn outside_git(dir: &Path, operators: Option<Document>, policy: Option<&Path>) -> Result<Self, Refusal> {
        let source = Source::Folder(project_root(dir)?);
        let document = operators.map_or_else(|| Document::find(&source), |document| Ok(Some(document)))?;
        Self::of(document, source)?.under(policy, None)
    }

    fn under(mut self, policy: Option<&Path>, work_tree: Option<&Path>) -> Result<Self, Refusal> {
        let Some(folder) = policy else { return Ok(self) };
        let policy = Policy::read(folder, work_tree)?;
        let (config, record) = policy.overlay(self.config, &self.own.document)?;
        if !record.replaced.is_empty() {
            self.notes.push(say!(config.review.language, "policy-replaces", sections = record.replaced.join(", ")));
        }
        (self.config, self.record.policy, self.policy) = (config, Some(record), Some(policy));
        Ok(self)
    }

    /// The configuration on disk, for commands that judge no change: that of the project which holds `dir`.
    pub(crate) fn on_disk(dir: &Path) -> Result<Self, Refusal> {
        Self::outside_git(dir, None, None)
    }

    fn of(document: Option<Document>, source: Source<'r>) -> Result<Self, Refusal> {
        let record = ConfigRecord {
            source: match (&document, &source) {
                (None, _) => "default".to_owned(),
                (Some(document), Source::Commit(_, commit)) => format!("{commit}:{}", document.name),
                (Some(document), _) => document.name.clone(),
            },
            sha256: document.as_ref().map(|document| sha256_hex(&document.content)),
            policy: None,
        };
        let config = document.as_ref().map(Document::parse).transpose()?.unwrap_or_default();
        let own = Layer { document: document.unwrap_or_default(), source };
        Ok(Self { config, own, policy: None, record, notes: Vec::new() })
    }

    /// The layer whose top-level `section` is in force.
    pub(crate) fn declaring(&self, section: &str) -> &Layer<'r> {
        self.policy
            .as_ref()
            .filter(|policy| policy.declared.contains(section))
            .map_or(&self.own, |policy| &policy.layer)
    }

    /// The places that hold skills, profiles and rules, the policy first.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source<'_>> {
        self.policy.iter().map(|policy| &policy.layer.source).chain([&self.own.source])
    }

    /// The structural rules under `.assize/rules/`.
    pub(crate) fn user_rules(&self) -> Result<UserRules, Refusal> {
        let mut files = Vec::new();
        for source in self.sources() {
            files.extend(
                source
                    .read_yaml_below(".assize/rules")?
                    .into_iter()
                    .map(|(path, content)| (source.label(&path), content)),
            );
        }
        Ok(UserRules::load(&files)?)
    }
}

/// The nearest folder, from `dir` upwards, that is a repository's root or holds configuration; else `dir`.
pub(crate) fn project_root(dir: &Path) -> Result<std::path::PathBuf, Refusal> {
    let dir = real_path(dir)?;
    let is_root = |folder: &&Path| [".git", ".assize", ".aurumcode"].iter().any(|mark| folder.join(mark).exists());
    Ok(dir.ancestors().find(is_root).unwrap_or(&dir).to_owned())
}

/// The language of the project that holds `dir`. A broken configuration is for the command itself to refuse.
pub fn language(dir: &Path) -> Locale {
    Loaded::on_disk(dir).map(|loaded| loaded.config.review.language).unwrap_or_default()
}
