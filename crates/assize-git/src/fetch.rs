//! Fetching the commits of a pull request that the repository lacks. No ref is written.

use crate::{GitError, Repository};

/// A server to fetch commits from.
#[derive(Clone, Copy)]
pub struct Remote<'a> {
    pub url: &'a str,
    /// An HTTP header that authorises the fetch. It goes to git through the environment, never as an argument.
    pub header: Option<&'a str>,
    /// Refs that lead to the commits, for a server that does not allow fetching by id.
    pub refs: &'a [String],
}

impl Repository {
    /// Makes sure that `base`, `head` and their merge base are present, fetching no more history than needed.
    pub fn fetch_range(&self, base: &str, head: &str, remote: Remote<'_>) -> Result<(), GitError> {
        let check = || self.merge_base(&self.commit(base)?, &self.commit(head)?).map(drop);
        let depths: &[Option<&str>] =
            if self.shallow_file.exists() { &[Some("--deepen=100"), Some("--unshallow")] } else { &[None] };
        for depth in depths {
            match check() {
                Err(GitError::UnknownRef { .. } | GitError::BadObject(_)) => {}
                Err(GitError::NoMergeBase { .. } | GitError::ShallowRange { .. }) => {}
                outcome => return outcome,
            }
            self.fetch_with_fallbacks(remote, *depth, &[base, head])?;
        }
        check()
    }

    /// Fetches `ids`. If that fails, fetches the remote's refs instead. If nothing works, returns the first error.
    fn fetch_with_fallbacks(&self, remote: Remote<'_>, depth: Option<&str>, ids: &[&str]) -> Result<(), GitError> {
        let first_error = match self.fetch(remote.url, remote.header, depth, ids) {
            Ok(()) => return Ok(()),
            Err(GitError::TimedOut) => return Err(GitError::TimedOut),
            Err(error) => error,
        };
        let refs: Vec<&str> = remote.refs.iter().map(String::as_str).collect();
        if self.fetch(remote.url, remote.header, depth, &refs).is_ok() {
            return Ok(());
        }
        // The user's own remote may have access, such as through SSH, where the token has none.
        self.fetch("origin", None, depth, &refs).map_err(|_| first_error)
    }

    fn fetch(&self, from: &str, header: Option<&str>, depth: Option<&str>, wanted: &[&str]) -> Result<(), GitError> {
        let options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--refmap="];
        let arguments: Vec<&str> =
            options.into_iter().chain(depth).chain(["--", from]).chain(wanted.iter().copied()).collect();
        let mut call = self.git.call("fetch", &arguments);
        if let Some(header) = header {
            // The empty value clears any header that a CI checkout left in the settings, since servers refuse two.
            let key = format!("http.{from}.extraHeader");
            call = call.env("GIT_CONFIG_COUNT", "2").env("GIT_CONFIG_KEY_0", &key).env("GIT_CONFIG_VALUE_0", "");
            call = call.env("GIT_CONFIG_KEY_1", &key).env("GIT_CONFIG_VALUE_1", header);
        }
        call.run(&[]).map(drop)
    }

    /// Returns the URL of the remote `origin`, if there is one.
    pub fn origin_url(&self) -> Option<String> {
        self.git.origin()
    }
}
