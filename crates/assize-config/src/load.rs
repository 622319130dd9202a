//! Finds the configuration that is in force for a command.

use std::path::{Path, PathBuf};

use assize_core::audit::{ConfigRecord, PolicyRecord};
use assize_core::{Locale, Redacted, say, sha256_hex};
use assize_host::files::real_path;
use assize_host::{Host, Refusal};

use crate::commit::Commit;
use crate::config::Config;
use crate::file::{ConfigFile, Layer};
use crate::policy::Policy;
use crate::policy::merge::{Merged, merge};
use crate::source::FileSource;

/// The configuration that the operator supplies.
#[derive(Clone, Default)]
pub struct Overrides {
    /// The file from `--config`, which is used instead of the repository's configuration file.
    pub file: Option<ConfigFile>,
    /// The policy from `--policy`, which limits what the repository's configuration may do.
    pub policy: Option<Policy>,
}

impl Overrides {
    /// Reads `config` and `policy`, which are relative to the host's folder. The policy must be outside `work_tree`.
    pub fn read(
        host: &Host,
        config: Option<&Path>,
        policy: Option<&Path>,
        work_tree: Option<&Path>,
    ) -> Result<Self, Refusal> {
        Ok(Self {
            file: config.map(|path| ConfigFile::at(&host.dir, path)).transpose()?,
            policy: policy.map(|folder| Policy::read(host, &host.dir.join(folder), work_tree)).transpose()?,
        })
    }
}

/// The configuration in force, with the layers that it was merged from.
#[derive(Clone)]
pub struct LoadedConfig {
    /// The result of merging `own` with `policy`.
    pub config: Config,
    /// The repository's layer. Its file is the operator's, if the operator gave one.
    pub own: Layer,
    pub policy: Option<Policy>,
    /// Where the configuration came from, for the audit record.
    pub record: ConfigRecord,
    /// The text of the file that the operator gave with `--config`.
    pub operators_text: Option<Redacted>,
    /// Messages for the user, such as the sections that the policy overrides.
    pub notes: Vec<String>,
}

impl LoadedConfig {
    /// Loads the configuration for reviewing a change: the operator's file if there is one, else the one in `trusted`.
    pub fn for_change(trusted: &Commit, overrides: &Overrides) -> Result<Self, Refusal> {
        let work_tree = trusted.work_tree().map_or(FileSource::Empty, |root| FileSource::Folder(root.to_owned()));
        if overrides.file.is_some() {
            return Self::read(work_tree, overrides);
        }
        let mut loaded = Self::read(FileSource::Commit(trusted.clone()), overrides)?;
        // The work tree's copy is only used for this note, so a failure to read it is ignored.
        if let Ok(Some(copy)) = ConfigFile::find(&work_tree)
            && !copy.has_same_text(&loaded.own.file)
        {
            loaded.notes.push(say!(loaded.config.review.language, "config-differs", file = copy.name));
        }
        Ok(loaded)
    }

    /// Loads the configuration from disk, for when there is no commit to trust. The operator's overrides apply.
    pub fn outside_git(dir: &Path, overrides: &Overrides) -> Result<Self, Refusal> {
        Self::read(FileSource::Folder(project_root(dir)?), overrides)
    }

    /// Loads the configuration of the project that contains `dir` from disk, for commands that review no change.
    pub fn on_disk(dir: &Path) -> Result<Self, Refusal> {
        Self::outside_git(dir, &Overrides::default())
    }

    pub(crate) fn read(source: FileSource, overrides: &Overrides) -> Result<Self, Refusal> {
        let file = match &overrides.file {
            Some(file) => Some(file.clone()),
            None => ConfigFile::find(&source)?,
        };
        let record = config_record(file.as_ref(), &source);
        let own = Layer::new(file, source)?;
        if let Some(key) = own.config.policy_only_key() {
            let message = format!("`{key}` counts only in a central policy; pass its folder as --policy");
            return Err(own.file.error_near(key, message));
        }
        let operators_text = overrides.file.as_ref().map(ConfigFile::redacted);
        let mut loaded =
            Self { config: own.config.clone(), own, policy: None, record, operators_text, notes: Vec::new() };
        if let Some(policy) = &overrides.policy {
            loaded.apply_policy(policy)?;
        }
        Ok(loaded)
    }

    fn apply_policy(&mut self, policy: &Policy) -> Result<(), Refusal> {
        let Merged { config, overridden_sections } = merge(policy, &self.own)?;
        if !overridden_sections.is_empty() {
            self.notes.push(say!(config.review.language, "policy-replaces", sections = overridden_sections.join(", ")));
        }
        self.record.policy = Some(PolicyRecord {
            source: policy.folder.clone(),
            sha256: sha256_hex(&policy.layer.file.content),
            replaced: overridden_sections,
        });
        self.policy = Some(policy.clone());
        self.config = config;
        Ok(())
    }

    /// Returns one hash that covers the configuration file, the rules, the skills and the profiles of every layer.
    pub fn sha256(&self) -> Result<String, Refusal> {
        let mut parts = self.policy.as_ref().map_or_else(Vec::new, |policy| policy.matches.clone());
        for layer in self.layers() {
            parts.push(sha256_hex(&layer.file.content));
            for folder in [".assize/rules", ".assize/skills", ".assize/profiles"] {
                for path in layer.source.list(folder)? {
                    parts.push(sha256_hex(layer.source.read(&path)?.unwrap_or_default()));
                    parts.push(path);
                }
            }
        }
        Ok(sha256_hex(parts.join("\0")))
    }

    /// Returns the policy's layer, if there is a policy, and then the repository's layer.
    pub(crate) fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.policy.iter().map(|policy| &policy.layer).chain([&self.own])
    }
}

/// Describes where `file` came from, for the audit record.
pub(crate) fn config_record(file: Option<&ConfigFile>, source: &FileSource) -> ConfigRecord {
    let name = match (file, source) {
        (None, _) => "default".to_owned(),
        (Some(file), FileSource::Commit(Commit { id: Some(commit), .. })) => format!("{commit}:{}", file.name),
        (Some(file), _) => file.name.clone(),
    };
    ConfigRecord { source: name, sha256: file.map(|file| sha256_hex(&file.content)), policy: None }
}

/// Returns the nearest folder at or above `dir` that is a repository's root or has a configuration folder.
///
/// If there is no such folder, returns `dir` itself.
pub fn project_root(dir: &Path) -> Result<PathBuf, Refusal> {
    let dir = real_path(dir)?;
    let is_root = |folder: &&Path| [".git", ".assize", ".aurumcode"].iter().any(|marker| folder.join(marker).exists());
    Ok(dir.ancestors().find(is_root).unwrap_or(&dir).to_owned())
}

/// Returns the output language of the project that contains `dir`.
///
/// A broken configuration gives the default language here. The command reports the error when it loads the file.
pub fn language(dir: &Path) -> Locale {
    LoadedConfig::on_disk(dir).map(|loaded| loaded.config.review.language).unwrap_or_default()
}
