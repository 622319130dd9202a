//! Finds irreversible commands in shell scripts, taking account of the branches and files in the host's folder.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::time::Instant;

use assize_change::is_secret;
use assize_git::checkout;
use assize_host::Host;
use assize_syntax::shell::{self, Surroundings};

/// Returns the first clearly irreversible command of a script that would run in the host's folder.
pub fn irreversible(host: &Host, script: &str) -> Option<String> {
    irreversible_among(host, &[script])
}

/// Returns the first clearly irreversible command of several scripts that would run one after another.
pub(super) fn irreversible_among(host: &Host, scripts: &[&str]) -> Option<String> {
    let folder = HostFolder { host, current_branches: RefCell::default(), default_branches: RefCell::default() };
    shell::irreversible_in(scripts, &folder)
}

/// The branch name that git gave for each folder.
type BranchCache = RefCell<HashMap<String, Option<String>>>;
type BranchQuery = fn(&Path, Option<Instant>) -> Option<String>;

/// Answers the shell analysis's questions about the folder in which a script would run.
struct HostFolder<'a> {
    host: &'a Host,
    current_branches: BranchCache,
    default_branches: BranchCache,
}

impl HostFolder<'_> {
    fn cached_branch(&self, cache: &BranchCache, folder: &str, query: BranchQuery) -> Option<String> {
        let ask_git = || {
            let dir = self.host.dir.join(folder);
            if dir.is_dir() { query(&dir, self.host.deadline) } else { None }
        };
        cache.borrow_mut().entry(folder.to_owned()).or_insert_with(ask_git).clone()
    }
}

impl Surroundings for HostFolder<'_> {
    fn current_branch(&self, folder: &str) -> Option<String> {
        self.cached_branch(&self.current_branches, folder, checkout::current_branch)
    }

    fn default_branch(&self, folder: &str) -> Option<String> {
        self.cached_branch(&self.default_branches, folder, checkout::declared_default_branch)
    }

    fn is_secret(&self, path: &str) -> bool {
        is_secret(path)
    }

    fn exists(&self, path: &str) -> bool {
        self.host.dir.join(path).symlink_metadata().is_ok()
    }
}
