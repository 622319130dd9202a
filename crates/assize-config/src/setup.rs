//! All that a team has set up to judge a change, read and checked.

use assize_core::yaml::FileError;
use assize_host::Refusal;
use assize_scan::{RulePack, UserRules};

use crate::guidance::Guidance;
use crate::load::{LoadedConfig, Overrides};
use crate::programs::OutsideScanner;
use crate::source::{Commit, Source};
use crate::types::Config;

pub(crate) const RULES_FOLDER: &str = ".assize/rules";

pub struct Setup {
    pub loaded: LoadedConfig,
    pub guidance: Guidance,
    pub rules: UserRules,
    pub scanners: Vec<OutsideScanner>,
}

impl Setup {
    /// `profiles`, if there are any, take the place of the repository's.
    pub fn read(loaded: LoadedConfig, profiles: &[String]) -> Result<Self, Refusal> {
        let mut rule_files = Vec::new();
        for source in loaded.layers().map(|layer| &layer.source) {
            let files = source.read_yaml_below(RULES_FOLDER)?;
            rule_files.extend(files.into_iter().map(|(path, content)| (source.label(&path), content)));
        }
        let rules = UserRules::load(&rule_files)?;
        loaded.layers().try_for_each(|layer| super::rule_ids::check(layer, &rules))?;
        Ok(Self {
            guidance: Guidance::read(&loaded, profiles)?,
            rules,
            scanners: OutsideScanner::read_all(&loaded)?,
            loaded,
        })
    }

    /// What `commit` sets up by itself, under the operator's policy but not the operator's file.
    pub fn committed(commit: &Commit, overrides: &Overrides, profiles: &[String]) -> Result<Self, Refusal> {
        let overrides = Overrides { file: None, policy: overrides.policy.clone() };
        Self::read(LoadedConfig::from(Source::Commit(commit.clone()), &overrides)?, profiles)
    }

    pub fn config(&self) -> &Config {
        &self.loaded.config
    }

    fn packs(&self) -> impl Iterator<Item = &RulePack> {
        self.scanners.iter().flat_map(OutsideScanner::packs)
    }

    pub fn has_pack(&self, wanted: &str) -> bool {
        self.packs().any(|pack| matches!(pack, RulePack::File { path, .. } if path == wanted))
    }

    /// The first fault in a Semgrep pack at one of the paths that `is_touched` names.
    pub fn broken_pack(&self, is_touched: impl Fn(&str) -> bool) -> Option<FileError> {
        let is_due = |pack: &&RulePack| matches!(pack, RulePack::File { path, .. } if is_touched(path));
        self.packs().filter(is_due).find_map(RulePack::fault)
    }
}
