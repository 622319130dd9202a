//! Fetching the commits of a pull request that the repository lacks. No ref is written.

use crate::{GitError, Repository};

/// Where commits can be had.
#[derive(Clone, Copy)]
pub struct Remote<'a> {
    pub url: &'a str,
    /// An HTTP header that authorises the fetch. It goes to git through the environment, never as an argument.
    pub header: Option<&'a str>,
    /// Refs that lead to the commits, for a server that gives none by its id.
    pub refs: &'a [String],
}

impl Repository {
    /// Makes sure that `base`, `head` and their merge base are here, fetching no more history than that takes.
    pub fn fetch_range(&self, base: &str, head: &str, remote: Remote<'_>) -> Result<(), GitError> {
        let check = || self.merge_base(&self.commit(base)?, &self.commit(head)?).map(drop);
        let depths: &[Option<&str>] =
            if self.shallow_file.exists() { &[Some("--deepen=100"), Some("--unshallow")] } else { &[None] };
        for depth in depths {
            match check() {
                Err(GitError::UnknownRef { .. } | GitError::NoMergeBase { .. } | GitError::BadObject(_)) => {}
                settled => return settled,
            }
            let refs: Vec<&str> = remote.refs.iter().map(String::as_str).collect();
            let by_id = self.fetch(remote.url, remote.header, *depth, &[base, head]);
            by_id.or_else(|first| match first {
                GitError::TimedOut => Err(first),
                // The user's own remote may have a way in, such as SSH, where the token has none.
                _ => self
                    .fetch(remote.url, remote.header, *depth, &refs)
                    .or_else(|_| self.fetch("origin", None, *depth, &refs))
                    .map_err(|_| first),
            })?;
        }
        check()
    }

    fn fetch(&self, from: &str, header: Option<&str>, depth: Option<&str>, wanted: &[&str]) -> Result<(), GitError> {
        let options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--refmap="];
        let arguments: Vec<&str> =
            options.into_iter().chain(depth).chain(["--", from]).chain(wanted.iter().copied()).collect();
        let mut call = self.git.call("fetch", &arguments);
        if let Some(header) = header {
            // The empty value drops a header that a CI checkout left in the settings: servers refuse two.
            let key = format!("http.{from}.extraHeader");
            call = call.env("GIT_CONFIG_COUNT", "2").env("GIT_CONFIG_KEY_0", &key).env("GIT_CONFIG_VALUE_0", "");
            call = call.env("GIT_CONFIG_KEY_1", &key).env("GIT_CONFIG_VALUE_1", header);
        }
        call.run(&[]).map(drop)
    }

    /// The address of the remote `origin`, if there is one.
    pub fn origin_url(&self) -> Option<String> {
        self.git.origin()
    }
}
