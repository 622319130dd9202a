//! One revision of a hub model, kept in the cache layout of Hugging Face's own clients.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ureq::config::RedirectAuthHeaders;
use ureq::http::{Method, Request, Response};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::Hub;
use super::source::is_plain_path;

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const MAX_FILE_BYTES: u64 = 4 << 30;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// A mirror may fetch the whole file before it answers.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(300);
const BODY_TIMEOUT: Duration = Duration::from_secs(3600);

pub struct Snapshot {
    /// The model's folder in the cache.
    pub root: PathBuf,
    commit: String,
    remote: Remote,
}

impl Snapshot {
    /// The cached revision if there is one, so that vectors stay comparable; else the hub's newest.
    pub fn open(name: &str, hub: &Hub) -> Result<Self, String> {
        if !is_plain_path(name) || name.matches('/').count() > 1 {
            return Err("that is not a model name; write hf:OWNER/NAME".to_owned());
        }
        let cache = hub.cache.as_ref().ok_or("there is no folder to keep it in; set HF_HOME")?;
        let root = cache.join(format!("models--{}", name.replace('/', "--")));
        let remote = Remote::new(name, hub);
        let reference = root.join("refs/main");
        let commit = match fs::read(&reference).ok().and_then(|bytes| commit_in(&bytes)) {
            Some(commit) => commit,
            None => {
                let commit = remote.newest_commit()?;
                store(&reference, commit.as_bytes())?;
                commit
            }
        };
        Ok(Self { root, commit, remote })
    }

    /// The path of a file in the cache, downloaded if need be; `None` if the model has no such file.
    pub fn fetch(&self, file: &str) -> Result<Option<PathBuf>, String> {
        let under = |folder| self.root.join(folder).join(&self.commit).join(file);
        let (path, absence) = (under("snapshots"), under(".no_exist"));
        if path.exists() {
            return Ok(Some(path));
        }
        if absence.exists() {
            return Ok(None);
        }
        match self.remote.request(Method::GET, &self.commit, file)? {
            Some(response) => {
                store(&path, response.into_body().into_with_config().limit(MAX_FILE_BYTES).reader())?;
                Ok(Some(path))
            }
            None => store(&absence, io::empty()).map(|()| None),
        }
    }
}

struct Remote {
    agent: Agent,
    url: String,
    token: Option<String>,
}

impl Remote {
    fn new(name: &str, hub: &Hub) -> Self {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let tls =
            TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(crypto);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            // The hub redirects both to itself, which needs the token, and to storage hosts, which must not see it.
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_recv_response(Some(RESPONSE_TIMEOUT))
            .timeout_recv_body(Some(BODY_TIMEOUT))
            .user_agent(concat!("assize/", env!("CARGO_PKG_VERSION")));
        let endpoint = hub.endpoint.as_deref().unwrap_or(DEFAULT_ENDPOINT).trim_end_matches('/');
        Self { agent: config.build().new_agent(), url: format!("{endpoint}/{name}/resolve"), token: hub.token.clone() }
    }

    fn newest_commit(&self) -> Result<String, String> {
        let response = self
            .request(Method::HEAD, "main", "config.json")?
            .ok_or("the hub has no such model, or the model has no config.json; check the name")?;
        let commit = response.headers().get("x-repo-commit").and_then(|value| commit_in(value.as_bytes()));
        commit.ok_or_else(|| "the hub did not name the model's revision; check HF_ENDPOINT".to_owned())
    }

    fn request(&self, method: Method, revision: &str, file: &str) -> Result<Option<Response<Body>>, String> {
        let mut request = Request::builder().method(method).uri(format!("{}/{revision}/{file}", self.url));
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let request = request.body(()).map_err(|error| format!("{error}; check HF_ENDPOINT and HF_TOKEN"))?;
        let response = self.agent.run(request).map_err(|error| {
            format!("cannot download {file}: {error}; check the network and HF_ENDPOINT, or name a local folder")
        })?;
        match response.status().as_u16() {
            200 => Ok(Some(response)),
            404 => Ok(None),
            status @ (401 | 403) => Err(format!(
                "the hub refused {file} (HTTP {status}); check the name, and set HF_TOKEN if the model is private"
            )),
            status => Err(format!("the hub answered HTTP {status} for {file}; try again, or name a local folder")),
        }
    }
}

fn commit_in(bytes: &[u8]) -> Option<String> {
    let text = assize_core::text::decode(bytes);
    let commit = text.trim();
    (commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| commit.to_owned())
}

/// Writes a whole file or none, so that a broken download is never taken for a cached one.
fn store(path: &Path, mut content: impl Read) -> Result<(), String> {
    let mut write = || -> io::Result<()> {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut partial = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
        io::copy(&mut content, &mut partial)?;
        partial.as_file().sync_all()?;
        partial.persist(path)?;
        Ok(())
    };
    write().map_err(|error| {
        format!("cannot download to {}: {error}; try again, or set HF_HOME to a writable folder", path.display())
    })
}
