//! Works out which forge, server and repository are meant, and which token may be sent there.

use assize_core::subject::Remote;
use ureq::http::Uri;

use crate::ci::kind_in_ci;
use crate::error::{ForgeError, Result};
use crate::kind::{Kind, Site};
use crate::variables::{Lookup, first_set};

/// What the command line and the repository say about the forge.
#[derive(Default)]
pub struct Address {
    /// The value of `--forge`.
    pub kind: Option<Kind>,
    /// The value of `--repo`.
    pub repo: Option<String>,
    /// The URL of git's `origin`, which is the last resort.
    ///
    /// No token is sent to a server that only this URL names, unless it is a public service such as github.com.
    pub remote_url: Option<String>,
}

/// Finds the site from the flags, the `ASSIZE_FORGE_*` variables, the CI's variables and `origin`, in that
/// order of preference.
pub(crate) fn resolve(address: Address, lookup: Lookup<'_>) -> Result<Site> {
    let configured_url = first_set(lookup, &["ASSIZE_FORGE_URL"]);
    let sources = Sources {
        lookup,
        configured_server: configured_url.map(|url| normalize_root(&url, "ASSIZE_FORGE_URL")).transpose()?,
        ci_kind: kind_in_ci(lookup),
        origin: address.remote_url.as_deref().and_then(Origin::parse),
    };
    let Some(kind) = address.kind.or_else(|| sources.kind()) else {
        return Err(invalid(&format!("the kind of forge is unknown; pass --forge {}", Kind::list_names())));
    };
    let token = sources.token(kind)?;
    let server = sources.server(kind, token.is_some())?;
    let api = sources.api_root(kind, &server)?;
    let Some(repo) = address.repo.or_else(|| sources.repo(kind, &server)) else {
        return Err(invalid("the forge's repository is unknown; pass --repo OWNER/NAME"));
    };
    if !is_valid_repo(kind, &repo) {
        return Err(invalid("the forge's repository is malformed; pass --repo OWNER/NAME"));
    }
    Ok(Site { kind, server, api, repo, token })
}

/// The sources of information about the forge, other than the flags.
struct Sources<'a> {
    lookup: Lookup<'a>,
    /// The server in `ASSIZE_FORGE_URL`.
    configured_server: Option<String>,
    /// The forge whose CI this job runs in.
    ci_kind: Option<Kind>,
    origin: Option<Origin>,
}

impl Sources<'_> {
    /// Reads CI variables, which are valid only inside the CI of that kind of forge.
    fn ci_variable(&self, kind: Kind, names: &[&str]) -> Option<String> {
        if self.ci_kind == Some(kind) { first_set(self.lookup, names) } else { None }
    }

    fn kind(&self) -> Option<Kind> {
        match &self.configured_server {
            Some(server) => kind_of_public_server(server).or(self.ci_kind),
            None => self.ci_kind.or_else(|| kind_of_public_server(&self.origin.as_ref()?.server)),
        }
    }

    fn token(&self, kind: Kind) -> Result<Option<String>> {
        let token = first_set(self.lookup, &["ASSIZE_FORGE_TOKEN"])
            .or_else(|| first_set(self.lookup, kind.0.token_variables))
            .or_else(|| self.ci_variable(kind, kind.0.ci.token));
        if token.as_ref().is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(invalid(
                "the forge's token holds a space or a character outside ASCII; set ASSIZE_FORGE_TOKEN",
            ));
        }
        Ok(token)
    }

    fn server(&self, kind: Kind, has_token: bool) -> Result<String> {
        if let Some(server) = &self.configured_server {
            return Ok(server.clone());
        }
        if let Some(url) = self.ci_variable(kind, kind.0.ci.server) {
            return normalize_root(&url, "the CI's server URL");
        }
        let server = match &self.origin {
            // `origin` may point anywhere, so it is not trusted with the token.
            Some(origin) if has_token && kind_of_public_server(&origin.server) != Some(kind) => None,
            Some(origin) => Some(origin.server.clone()),
            None => kind.0.public_server.map(str::to_owned),
        };
        server.ok_or_else(|| {
            invalid("the forge's server is not named; set ASSIZE_FORGE_URL to its root, as https://host")
        })
    }

    fn api_root(&self, kind: Kind, server: &str) -> Result<String> {
        if self.configured_server.is_none()
            && let Some(variable) = kind.0.ci.api_root
            && let Some(url) = self.ci_variable(kind, &[variable])
        {
            return normalize_root(&url, variable);
        }
        Ok((kind.0.api_root)(server))
    }

    fn repo(&self, kind: Kind, server: &str) -> Option<String> {
        if let Some(repo) = self.ci_variable(kind, kind.0.ci.repository) {
            return Some(repo);
        }
        let path = &self.origin.as_ref()?.path;
        // A server may be installed in a folder, as in `https://host/git`.
        // That folder is not part of the repository's path.
        let folder = server.splitn(4, '/').nth(3).map(|folder| format!("{folder}/")).unwrap_or_default();
        Some(path.strip_prefix(&folder).unwrap_or(path).to_owned())
    }
}

/// The server and the repository's path that git's `origin` points to.
struct Origin {
    server: String,
    path: String,
}

impl Origin {
    /// Parses an HTTP, SSH or scp-like address.
    fn parse(url: &str) -> Option<Self> {
        let Remote { scheme, host, path, .. } = Remote::parse(url)?;
        let server = match scheme {
            "http" | "https" => format!("{scheme}://{host}"),
            _ => format!("https://{}", host.split(':').next()?),
        };
        Some(Self { server: parse_root(&server)?, path: path.to_owned() })
    }
}

fn kind_of_public_server(server: &str) -> Option<Kind> {
    Kind::ALL.iter().copied().find(|kind| kind.0.public_server == Some(server))
}

fn is_valid_repo(kind: Kind, repo: &str) -> bool {
    let has_valid_depth = match repo.split('/').count() {
        0 | 1 => false,
        2 => true,
        _ => kind.0.has_nested_repos,
    };
    has_valid_depth && repo.split('/').all(is_valid_segment)
}

fn is_valid_segment(segment: &str) -> bool {
    !matches!(segment, "" | "." | "..") && segment.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

/// Parses a root URL from `source`. The error does not repeat the URL, because it may contain a password.
fn normalize_root(url: &str, source: &str) -> Result<String> {
    parse_root(url)
        .ok_or_else(|| invalid(&format!("{source} is not a plain http(s) URL; write it as https://host, with no user")))
}

/// Returns `url` with its host in lower case and no trailing slash, if it is an http(s) URL without user,
/// query or fragment.
fn parse_root(url: &str) -> Option<String> {
    if url.contains(['@', '?', '#']) {
        return None;
    }
    let uri: Uri = url.parse().ok()?;
    let scheme = uri.scheme_str()?;
    let authority = uri.authority()?;
    let has_invalid_port = authority.as_str() != authority.host() && authority.port().is_none();
    if !matches!(scheme, "http" | "https") || authority.host().is_empty() || has_invalid_port {
        return None;
    }
    Some(format!("{scheme}://{}{}", authority.as_str().to_lowercase(), uri.path().trim_end_matches('/')))
}

fn invalid(message: &str) -> ForgeError {
    ForgeError::Settings(message.to_owned())
}
