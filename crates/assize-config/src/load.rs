//! Finding the configuration that is in force.

use std::path::{Path, PathBuf};

use assize_core::audit::{ConfigRecord, PolicyRecord};
use assize_core::{Locale, Redacted, say, sha256_hex};
use assize_host::files::real_path;
use assize_host::{Host, Refusal};

use crate::file::{ConfigFile, Layer};
use crate::floor;
use crate::policy::Policy;
use crate::source::{Commit, Source};
use crate::types::Config;

/// What the operator puts in the place of the repository's configuration, or over it.
#[derive(Clone, Default)]
pub struct Overrides {
    pub file: Option<ConfigFile>,
    pub policy: Option<Policy>,
}

impl Overrides {
    /// `config` and `policy` count from the host's folder. The policy has to be outside `work_tree`.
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

/// The configuration in force.
#[derive(Clone)]
pub struct LoadedConfig {
    pub config: Config,
    pub own: Layer,
    pub policy: Option<Policy>,
    pub record: ConfigRecord,
    /// The text of the operator's file.
    pub operators_text: Option<Redacted>,
    pub notes: Vec<String>,
}

impl LoadedConfig {
    /// Takes the operator's file if there is one, and otherwise only what `trusted` holds.
    pub fn for_change(trusted: &Commit, overrides: &Overrides) -> Result<Self, Refusal> {
        let work_tree = trusted.work_tree().map_or(Source::Nothing, |root| Source::Folder(root.to_owned()));
        if overrides.file.is_some() {
            return Self::from(work_tree, overrides);
        }
        let mut loaded = Self::from(Source::Commit(trusted.clone()), overrides)?;
        // The work tree's copy is only ever mentioned, so a failure to read it is no reason to stop.
        let stale = ConfigFile::find(&work_tree).ok().flatten().filter(|copy| !copy.says_the_same_as(&loaded.own.file));
        loaded.notes.extend(stale.map(|copy| say!(loaded.config.review.language, "config-differs", file = copy.name)));
        Ok(loaded)
    }

    /// As [`Self::for_change`], where there is no commit to trust and only the disk is left.
    pub fn outside_git(dir: &Path, overrides: &Overrides) -> Result<Self, Refusal> {
        Self::from(Source::Folder(project_root(dir)?), overrides)
    }

    /// The configuration on disk, for commands that judge no change: that of the project which holds `dir`.
    pub fn on_disk(dir: &Path) -> Result<Self, Refusal> {
        Self::outside_git(dir, &Overrides::default())
    }

    pub(crate) fn from(source: Source, overrides: &Overrides) -> Result<Self, Refusal> {
        let file = overrides.file.clone().map_or_else(|| ConfigFile::find(&source), |file| Ok(Some(file)))?;
        let record = record_of(file.as_ref(), &source);
        let own = Layer::new(file, source)?;
        if let Some(key) = own.config.key_of_a_policy() {
            return Err(own
                .file
                .fault(key, format!("`{key}` counts only in a central policy; pass its folder as --policy")));
        }
        let operators_text = overrides.file.as_ref().map(ConfigFile::redacted);
        let mut loaded =
            Self { config: own.config.clone(), own, policy: None, record, operators_text, notes: Vec::new() };
        if let Some(policy) = &overrides.policy {
            loaded.obey(policy)?;
        }
        Ok(loaded)
    }

    fn obey(&mut self, policy: &Policy) -> Result<(), Refusal> {
        let (config, replaced) = floor::merge(policy, &self.own)?;
        if !replaced.is_empty() {
            self.notes.push(say!(config.review.language, "policy-replaces", sections = replaced.join(", ")));
        }
        let sha256 = sha256_hex(&policy.layer.file.content);
        self.record.policy = Some(PolicyRecord { source: policy.folder.clone(), sha256, replaced });
        self.policy = Some(policy.clone());
        self.config = config;
        Ok(())
    }

    /// One hash of each layer's configuration, rules, skills and profiles.
    pub fn sha256(&self) -> Result<String, Refusal> {
        let mut hashes: Vec<String> = self.policy.iter().flat_map(|policy| policy.matches.clone()).collect();
        for layer in self.layers() {
            hashes.push(sha256_hex(&layer.file.content));
            for folder in [".assize/rules", ".assize/skills", ".assize/profiles"] {
                for path in layer.source.list(folder)? {
                    hashes.extend([sha256_hex(layer.source.read(&path)?.unwrap_or_default()), path]);
                }
            }
        }
        Ok(sha256_hex(hashes.join("\0")))
    }

    /// The policy's layer, if there is one, and then the repository's.
    pub(crate) fn layers(&self) -> impl Iterator<Item = &Layer> + Clone {
        self.policy.iter().map(|policy| &policy.layer).chain([&self.own])
    }
}

pub(crate) fn record_of(file: Option<&ConfigFile>, source: &Source) -> ConfigRecord {
    let name = match (file, source) {
        (None, _) => "default".to_owned(),
        (Some(file), Source::Commit(Commit { id: Some(commit), .. })) => format!("{commit}:{}", file.name),
        (Some(file), _) => file.name.clone(),
    };
    ConfigRecord { source: name, sha256: file.map(|file| sha256_hex(&file.content)), policy: None }
}

/// The nearest folder, from `dir` upwards, that is a repository's root or holds configuration; else `dir`.
pub fn project_root(dir: &Path) -> Result<PathBuf, Refusal> {
    let dir = real_path(dir)?;
    let is_root = |folder: &&Path| [".git", ".assize", ".aurumcode"].iter().any(|mark| folder.join(mark).exists());
    Ok(dir.ancestors().find(is_root).unwrap_or(&dir).to_owned())
}

/// The language of the project that holds `dir`. A broken configuration is for the command itself to refuse.
pub fn language(dir: &Path) -> Locale {
    LoadedConfig::on_disk(dir).map(|loaded| loaded.config.review.language).unwrap_or_default()
}
