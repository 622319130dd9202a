//! What git's settings say about remotes and branches.

use std::path::Path;

use crate::GitError;
use crate::command::{Git, error_message, fields, split_once, text};

const KEYS: &str = r"^(remote\..*\.(url|fetch)|branch\..*\.(remote|merge)|init\.defaultbranch)$";

/// Each key with its value, in git's order.
pub(crate) struct BranchSettings(Vec<(String, String)>);

/// The branch that another branch tracks.
pub(crate) struct Upstream<'s> {
    /// `None` if it is a local branch.
    pub remote: Option<&'s str>,
    pub branch: &'s str,
}

impl BranchSettings {
    pub fn read(git: &Git) -> Result<Self, GitError> {
        let output = git.call("config", &["-z", "--get-regexp", KEYS]).output(&[])?;
        // Git exits with 1 if no key matches.
        if !matches!(output.status.code(), Some(0 | 1)) {
            return Err(GitError::failed("config", error_message(&output)));
        }
        let settings = fields(&output.stdout, 0).filter_map(|setting| split_once(setting, b'\n'));
        Ok(Self(settings.map(|(key, value)| (text(key), text(value))).collect()))
    }

    fn values(&self, key: String) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(name, _)| *name == key).map(|(_, value)| value.as_str())
    }

    /// Returns the remote that the repository was cloned from: `origin`, unless the only remote has another name.
    pub fn main_remote(&self) -> &str {
        let mut remotes = self.0.iter().filter_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".url"));
        match remotes.next() {
            Some(first) if remotes.all(|other| other == first) => first,
            _ => "origin",
        }
    }

    /// Returns the name that the user gives to the first branch of a new repository.
    pub fn initial_branch(&self) -> Option<&str> {
        self.values("init.defaultbranch".to_owned()).last()
    }

    pub fn upstream(&self, branch: &str) -> Option<Upstream<'_>> {
        let remote = self.values(format!("branch.{branch}.remote")).last()?;
        let branch = self.values(format!("branch.{branch}.merge")).next()?.strip_prefix("refs/heads/")?;
        Some(Upstream { remote: (remote != ".").then_some(remote), branch })
    }

    /// Whether the HEAD of `remote` may be just the branch that someone was working on, and not a default branch.
    ///
    /// That is so in a clone of another checkout, and in a clone of one branch of any folder. A server's HEAD is chosen.
    pub fn has_accidental_head(&self, remote: &str, root: &Path) -> bool {
        let Some(url) = self.values(format!("remote.{remote}.url")).next() else { return false };
        if assize_core::subject::Remote::parse(url).is_some() {
            return false;
        }
        let folder = root.join(url.strip_prefix("file://").unwrap_or(url));
        let is_checkout = folder.ends_with(".git") || folder.join(".git").exists();
        let has_all_branches = self.values(format!("remote.{remote}.fetch")).any(|refspec| refspec.contains('*'));
        is_checkout || !has_all_branches
    }
}
