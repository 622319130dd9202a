//! Decides whether `assize verify` may start a scanner.
//!
//! A record could name any file, folder or commit as its configuration, and any tree as its change. So a program starts
//! only where `assize review` would start it now: with the operator's command, on the operator's tree.

use assize_config::{Commit, OutsideScanner, Overrides, Program, Setup};
use assize_host::Refusal;
use assize_review::Loaded;

use super::options::VerifyOptions;

/// Which inputs of a review are the operator's, and not only the record's.
pub(super) struct Consent<'a> {
    pub(super) options: &'a VerifyOptions,
    /// Whether the review's `--config`, if it had one, is the file that `assize verify` was given.
    pub(super) is_own_file: bool,
    /// Whether the name that chose the policy's entries is this repository's.
    pub(super) is_own_name: bool,
    /// Whether the reviewed tree is the one that is checked out, or that the operator named.
    pub(super) is_own_tree: bool,
}

impl Consent<'_> {
    /// Returns the key of a message that says why `scanner` may not start, or `None` if it may.
    pub(super) fn objection(&self, scanner: &OutsideScanner, loaded: &Loaded) -> Result<Option<&'static str>, Refusal> {
        if scanner.is_self_contained() {
            return Ok(None);
        }
        if scanner.is_of_policy {
            if self.options.policy.is_none() {
                return Ok(Some("unconfirmed-policy"));
            }
            if !self.is_own_name {
                return Ok(Some("unconfirmed-name"));
            }
        } else if loaded.settings.setup.loaded.operators_text.is_some() {
            if !self.is_own_file {
                return Ok(Some("unconfirmed-file"));
            }
        } else if !self.is_at_tip_of_base(scanner, loaded)? {
            return Ok(Some("unconfirmed-base"));
        }
        let may_run_the_trees_code = matches!(scanner.program, Program::Check(_));
        Ok((may_run_the_trees_code && !self.is_own_tree).then_some("unconfirmed-tree"))
    }

    /// Only the tip counts. The history also has commands that were retired, or that a merged branch added and took out.
    fn is_at_tip_of_base(&self, scanner: &OutsideScanner, loaded: &Loaded) -> Result<bool, Refusal> {
        let repository = loaded.change.repository();
        let overrides = Overrides { file: None, policy: loaded.settings.setup.loaded.policy.clone() };
        for tip in repository.tips_of_base(self.options.base.as_deref())? {
            let setup =
                Refusal::unless_invalid(Setup::committed(&Commit::new(repository, Some(tip)), &overrides, &[]))?;
            let mut scanners = setup.iter().flat_map(|setup| &setup.scanners);
            if scanners.any(|other| !other.is_of_policy && other.starts_the_same(scanner)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
