//! What a record is about: which repository, whose work, and when.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Redacted;

const MAX_NAME_BYTES: usize = 512;

/// What a record is about. What was not known is null.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Subject {
    /// `OWNER/NAME`, or a longer path where the forge has groups.
    pub repository: Option<String>,
    pub pull_request: Option<u64>,
    /// Of the pull request, else of the last commit, else git's user.
    pub author: Option<Redacted>,
    pub base_tree: Option<String>,
    pub head_tree: Option<String>,
    /// Of each changed path, with its mode and object id before and after.
    pub change_sha256: Option<String>,
    pub time: Option<Timestamp>,
}

/// The name of a repository, from that name or from its address.
pub fn repository_name(text: &str) -> Option<String> {
    let path = Remote::parse(text).map_or(text.trim(), |remote| remote.path);
    let name = path.strip_suffix(".git").unwrap_or(path);
    let is_part = |part: &str| {
        !matches!(part, "" | "." | "..") && part.chars().all(|c| c.is_alphanumeric() || "-_.~%+".contains(c))
    };
    (name.len() <= MAX_NAME_BYTES && name.contains('/') && name.split('/').all(is_part)).then(|| name.to_owned())
}

/// The parts of an HTTP, SSH or scp-like address of a repository.
#[derive(Clone, Copy, Debug)]
pub struct Remote<'a> {
    pub scheme: &'a str,
    /// With its port, and without a user.
    pub host: &'a str,
    /// Without `.git`.
    pub path: &'a str,
}

impl<'a> Remote<'a> {
    /// None for a folder on this machine.
    pub fn parse(url: &'a str) -> Option<Self> {
        let (scheme, (authority, path)) = match url.trim().split_once("://") {
            Some((scheme, rest)) => (scheme, rest.split_once('/')?),
            None => ("ssh", url.trim().split_once(':').filter(|(host, _)| !host.contains('/'))?),
        };
        let (host, path) = (authority.rsplit('@').next()?, path.trim_matches('/'));
        let path = path.strip_suffix(".git").unwrap_or(path);
        (!host.is_empty() && scheme != "file").then_some(Self { scheme, host, path })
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
