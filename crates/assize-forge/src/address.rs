//! Which server and repository are meant, and which token may go there.

use assize_core::subject::Remote;
use ureq::http::Uri;

use crate::ci::{self, Lookup, first};
use crate::{ForgeError, Kind, Result};

const PUBLIC: [(Kind, &str); 2] = [(Kind::GitHub, "https://github.com"), (Kind::GitLab, "https://gitlab.com")];

/// What the command line and the repository say about the forge.
#[derive(Default)]
pub struct Address {
    pub kind: Option<Kind>,
    pub repo: Option<String>,
    /// Git's `origin`, a last resort. No token goes to a server that only this names, except github.com and gitlab.com.
    pub remote_url: Option<String>,
}

pub(crate) struct Site {
    pub kind: Kind,
    /// The root of the web pages, without a last slash.
    pub server: String,
    pub api: String,
    pub repo: String,
    pub token: Option<String>,
}

impl Site {
    pub fn find(address: Address, lookup: Lookup<'_>) -> Result<Self> {
        let refuse = |message: &str| ForgeError::Settings(message.to_owned());
        let named = first(lookup, &["ASSIZE_FORGE_URL"]).map(|url| root(&url, "ASSIZE_FORGE_URL")).transpose()?;
        let remote = address.remote_url.as_deref().and_then(split_remote);
        let public = |server: &String| PUBLIC.iter().find(|(_, url)| url == server).map(|(kind, _)| *kind);
        let kind = (address.kind.or_else(|| named.as_ref().and_then(public)).or_else(|| ci::kind(lookup)))
            .or_else(|| remote.as_ref().filter(|_| named.is_none()).and_then(|(server, _)| public(server)))
            .ok_or_else(|| refuse("the kind of forge is unknown; pass --forge github, gitlab or gitea"))?;

        let in_ci = ci::kind(lookup) == Some(kind);
        let of_ci = |names: &[&str]| first(lookup, names).filter(|_| in_ci);
        let (servers, repos, tokens): (&[&str], &[&str], &[&str]) = match kind {
            Kind::GitHub => (&["GITHUB_SERVER_URL"], &["GITHUB_REPOSITORY"], &["GITHUB_TOKEN", "GH_TOKEN"]),
            Kind::GitLab => (&["CI_SERVER_URL"], &ci::GITLAB_REPOSITORY, &["GITLAB_TOKEN"]),
            Kind::Gitea => {
                (&["FORGEJO_SERVER_URL", "GITHUB_SERVER_URL"], &ci::GITEA_REPOSITORY, &["GITEA_TOKEN", "FORGEJO_TOKEN"])
            }
        };
        let token = (first(lookup, &["ASSIZE_FORGE_TOKEN"]).or_else(|| first(lookup, tokens)))
            .or_else(|| of_ci(&["GITHUB_TOKEN"]).filter(|_| kind == Kind::Gitea));
        if token.as_ref().is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(refuse("the forge's token holds a space or a character outside ASCII; set ASSIZE_FORGE_TOKEN"));
        }

        let ci_api = of_ci(&["GITHUB_API_URL"]).filter(|_| named.is_none() && kind == Kind::GitHub);
        let unnamed = || refuse("the forge's server is not named; set ASSIZE_FORGE_URL to its root, as https://host");
        let server = match (named, of_ci(servers), &remote) {
            (Some(server), ..) => server,
            (None, Some(server), _) => root(&server, "the CI's server URL")?,
            (None, None, Some((server, _))) if token.is_none() || public(server) == Some(kind) => server.clone(),
            (None, None, Some(_)) => return Err(unnamed()),
            (None, None, None) => PUBLIC.iter().find(|(known, _)| *known == kind).ok_or_else(unnamed)?.1.to_owned(),
        };
        let api = match (kind, server.strip_prefix("https://"), ci_api) {
            (.., Some(api)) => root(&api, "GITHUB_API_URL")?,
            (Kind::GitHub, Some(host), _) if host == "github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}")
            }
            (Kind::GitHub, ..) => format!("{server}/api/v3"),
            (Kind::GitLab, ..) => format!("{server}/api/v4"),
            (Kind::Gitea, ..) => format!("{server}/api/v1"),
        };

        let of_remote = || {
            let (_, path) = remote?;
            // A server may live in a folder of its host.
            let folder = server.splitn(4, '/').nth(3).map(|folder| format!("{folder}/")).unwrap_or_default();
            Some(path.strip_prefix(&folder).unwrap_or(&path).to_owned())
        };
        let repo = (address.repo.or_else(|| of_ci(repos)).or_else(of_remote))
            .ok_or_else(|| refuse("the forge's repository is unknown; pass --repo OWNER/NAME"))?;
        let is_name = |name: &str| {
            !matches!(name, "" | "." | "..") && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let depth = repo.split('/').count();
        if !repo.split('/').all(is_name) || depth < 2 || (depth > 2 && kind != Kind::GitLab) {
            return Err(refuse("the forge's repository is malformed; pass --repo OWNER/NAME"));
        }
        Ok(Self { kind, server, api, repo, token })
    }
}

/// The error leaves the value out: it may hold a password.
fn root(url: &str, source: &str) -> Result<String> {
    let parsed = url.parse::<Uri>().ok().filter(|_| !url.contains(['@', '?', '#'])).and_then(|uri| {
        let (scheme, authority) = (uri.scheme_str()?, uri.authority()?);
        let has_valid_port = authority.as_str() == authority.host() || authority.port().is_some();
        (matches!(scheme, "http" | "https") && !authority.host().is_empty() && has_valid_port)
            .then(|| format!("{scheme}://{}{}", authority.as_str().to_lowercase(), uri.path().trim_end_matches('/')))
    });
    parsed.ok_or_else(|| {
        ForgeError::Settings(format!("{source} is not a plain http(s) URL; write it as https://host, with no user"))
    })
}

/// The server and the repository's path, from an HTTP, SSH or scp-like address.
fn split_remote(url: &str) -> Option<(String, String)> {
    let Remote { scheme, host, path, .. } = Remote::parse(url)?;
    let server = match scheme {
        "http" | "https" => format!("{scheme}://{host}"),
        _ => format!("https://{}", host.split(':').next()?),
    };
    Some((root(&server, "origin").ok()?, path.to_owned()))
}
