//! Identifies the work that a record is about: the repository, the author and the time.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Redacted;

const MAX_NAME_BYTES: usize = 512;

/// The work that a record is about. A field that was not known is null.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    /// The repository as `OWNER/NAME`, or as a longer path on a forge that has nested groups.
    pub repository: Option<String>,
    pub pull_request: Option<u64>,
    /// The author of the pull request. Failing that, the author of the last commit, and then git's configured user.
    pub author: Option<Redacted>,
    pub base_tree: Option<String>,
    pub head_tree: Option<String>,
    /// A hash of every changed path, with its mode and object id before and after the change.
    pub change_sha256: Option<String>,
    pub time: Option<Timestamp>,
}

/// Extracts `OWNER/NAME` from a repository's URL or name. Returns `None` if `text` is neither.
pub fn repository_name(text: &str) -> Option<String> {
    let path = Remote::parse(text).map_or(text.trim(), |remote| remote.path);
    let name = path.strip_suffix(".git").unwrap_or(path);
    let is_valid = name.len() <= MAX_NAME_BYTES && name.contains('/') && name.split('/').all(is_valid_segment);
    is_valid.then(|| name.to_owned())
}

fn is_valid_segment(segment: &str) -> bool {
    !matches!(segment, "" | "." | "..") && segment.chars().all(|c| c.is_alphanumeric() || "-_.~%+".contains(c))
}

/// The parts of a repository's URL, which may be HTTP, SSH or scp-like (`git@host:owner/name.git`).
#[derive(Clone, Copy, Debug)]
pub struct Remote<'a> {
    pub scheme: &'a str,
    /// The host with its port, and without a user name.
    pub host: &'a str,
    /// The path without `.git`.
    pub path: &'a str,
}

impl<'a> Remote<'a> {
    /// Splits `url` into its parts. Returns `None` for a folder on this machine.
    pub fn parse(url: &'a str) -> Option<Self> {
        let url = url.trim();
        let (scheme, (authority, path)) = match url.split_once("://") {
            Some((scheme, rest)) => (scheme, rest.split_once('/')?),
            None => ("ssh", url.split_once(':').filter(|(host, _)| !host.contains('/'))?),
        };
        let host = authority.rsplit('@').next()?;
        if host.is_empty() || scheme == "file" {
            return None;
        }
        let path = path.trim_matches('/');
        Some(Self { scheme, host, path: path.strip_suffix(".git").unwrap_or(path) })
    }
}

#[cfg(test)]
mod tests {
    use super::repository_name;

    #[test]
    fn every_way_to_write_an_address_gives_one_name() {
        for text in [
            "acme/billing",
            " acme/billing.git\r\n",
            "https://ada:pw@example.invalid:8443/acme/billing.git/",
            "ssh://git@example.invalid:2222/acme/billing",
            "git@example.invalid:acme/billing.git",
        ] {
            assert_eq!(repository_name(text).as_deref(), Some("acme/billing"), "{text}");
        }
        for text in ["", "billing", "/srv/acme/billing", "../billing", "file:///acme/billing", "acme//billing", "a/b c"]
        {
            assert_eq!(repository_name(text), None, "{text}");
        }
    }
}
