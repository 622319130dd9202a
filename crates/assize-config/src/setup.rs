//! Reads and validates everything that a team has configured for reviewing a change.

use assize_core::yaml::FileError;
use assize_host::Refusal;
use assize_scan::{RulePack, UserRules};

use crate::commit::Commit;
use crate::config::Config;
use crate::file::Layer;
use crate::guidance::Guidance;
use crate::load::{LoadedConfig, Overrides};
use crate::outside_scanner::OutsideScanner;
use crate::rule_ids;
use crate::source::FileSource;

pub(crate) const RULES_FOLDER: &str = ".assize/rules";

/// The configuration in force, together with all of the files that it refers to.
pub struct Setup {
    pub loaded: LoadedConfig,
    pub guidance: Guidance,
    /// The team's own rules, from `.assize/rules`.
    pub rules: UserRules,
    pub scanners: Vec<OutsideScanner>,
}

impl Setup {
    /// Reads the files that `loaded` refers to. If `profiles` is not empty, it replaces the repository's profiles.
    pub fn read(loaded: LoadedConfig, profiles: &[String]) -> Result<Self, Refusal> {
        let mut rule_files = Vec::new();
        for Layer { source, .. } in loaded.layers() {
            let files = source.read_yaml_below(RULES_FOLDER)?;
            rule_files.extend(files.into_iter().map(|(path, content)| (source.display_name(&path), content)));
        }
        let rules = UserRules::load(&rule_files)?;
        for layer in loaded.layers() {
            rule_ids::check(layer, &rules)?;
        }
        let guidance = Guidance::read(&loaded, profiles)?;
        let scanners = OutsideScanner::read_all(&loaded)?;
        Ok(Self { loaded, guidance, rules, scanners })
    }

    /// Reads the setup that is stored in `commit`. The operator's policy applies, but the operator's file is ignored.
    pub fn committed(commit: &Commit, overrides: &Overrides, profiles: &[String]) -> Result<Self, Refusal> {
        let policy_only = Overrides { file: None, policy: overrides.policy.clone() };
        Self::read(LoadedConfig::read(FileSource::Commit(commit.clone()), &policy_only)?, profiles)
    }

    pub fn config(&self) -> &Config {
        &self.loaded.config
    }

    /// Whether a review may run the change's code, for a scanner or for a test.
    pub fn runs_code(&self) -> bool {
        let has_command = self.scanners.iter().any(|scanner| !scanner.settings.options.command.is_empty());
        has_command || !self.config().review.tests.command.is_empty()
    }

    fn packs(&self) -> impl Iterator<Item = &RulePack> {
        self.scanners.iter().flat_map(OutsideScanner::packs)
    }

    /// Whether a scanner uses the file at `pack_path` as a Semgrep rule pack.
    pub fn has_pack(&self, pack_path: &str) -> bool {
        self.packs().any(|pack| matches!(pack, RulePack::File { path, .. } if path == pack_path))
    }

    /// Returns the first error in the Semgrep rule packs whose path `should_check` accepts.
    pub fn broken_pack(&self, should_check: impl Fn(&str) -> bool) -> Option<FileError> {
        self.packs()
            .filter(|pack| matches!(pack, RulePack::File { path, .. } if should_check(path)))
            .find_map(RulePack::parse_error)
    }
}
