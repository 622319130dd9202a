//! Builds the HTTP agent that every request goes through, with the operator's proxy and certificate authority.

use std::fmt::Display;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::Uri;
use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Proxy, ProxyProtocol};

use crate::files::read_at_most;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_CA_FILE_BYTES: u64 = 16 << 20;

/// A proxy or certificate setting that cannot be used. The message names the variable.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NetworkSettingsError(String);

/// The proxy variables and `ASSIZE_CA_FILE`.
#[derive(Clone, Default)]
pub struct NetworkSettings {
    http_proxy: Option<String>,
    https_proxy: Option<String>,
    no_proxy: Option<String>,
    ca_file: Option<String>,
}

impl NetworkSettings {
    /// Reads the settings with `lookup`, which returns the value of an environment variable.
    pub fn from_variables(lookup: &dyn Fn(&str) -> Option<String>) -> Self {
        let read = |name: &str| lookup(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let read_either_case = |name: &str| read(name).or_else(|| read(&name.to_uppercase()));
        Self {
            http_proxy: read_either_case("http_proxy").or_else(|| read_either_case("all_proxy")),
            https_proxy: read_either_case("https_proxy").or_else(|| read_either_case("all_proxy")),
            no_proxy: read_either_case("no_proxy"),
            ca_file: read("ASSIZE_CA_FILE"),
        }
    }

    /// Builds an agent for requests to `server`.
    /// The agent follows no redirects, and does not treat 4xx or 5xx as an error.
    ///
    /// This is cheap unless `ASSIZE_CA_FILE` is set, because the system's certificates are loaded on the
    /// first TLS connection.
    pub fn agent(&self, server: &Uri) -> Result<Agent, NetworkSettingsError> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let roots = match &self.ca_file {
            Some(path) => load_roots(path)?,
            None => RootCerts::PlatformVerifier,
        };
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(crypto).build())
            .proxy(self.proxy_for(server)?)
            .http_status_as_error(false)
            // A redirect would send the code, and any key in a custom header, to an address that the
            // operator did not name.
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .user_agent(concat!("assize/", env!("CARGO_PKG_VERSION")));
        Ok(config.build().new_agent())
    }

    fn proxy_for(&self, server: &Uri) -> Result<Option<Proxy>, NetworkSettingsError> {
        let (variable, url) = match server.scheme_str() {
            Some("https") => ("HTTPS_PROXY", &self.https_proxy),
            _ => ("HTTP_PROXY", &self.http_proxy),
        };
        let Some(url) = url else { return Ok(None) };
        let host = server.host().unwrap_or_default().to_ascii_lowercase();
        if is_loopback(&host) || self.is_in_no_proxy(&host) {
            return Ok(None);
        }
        match Proxy::new(url) {
            Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => Ok(Some(proxy)),
            _ => Err(NetworkSettingsError(format!(
                "{variable} (or ALL_PROXY) is not an http(s) proxy; write it as http://host:port, or add the server's host to NO_PROXY"
            ))),
        }
    }

    fn is_in_no_proxy(&self, host: &str) -> bool {
        let Some(list) = &self.no_proxy else { return false };
        list.split(',').any(|entry| no_proxy_entry_matches(entry.trim(), host))
    }
}

/// Whether an entry of `NO_PROXY` covers `host`, which must be in lower case.
///
/// `a.test`, `.a.test` and `*.a.test` each cover both `a.test` and its subdomains. ureq's own matching is narrower.
fn no_proxy_entry_matches(entry: &str, host: &str) -> bool {
    if entry == "*" {
        return true;
    }
    let domain = entry.trim_start_matches(['*', '.']).to_ascii_lowercase();
    if domain.is_empty() {
        return false;
    }
    host == domain || host.ends_with(&format!(".{domain}"))
}

fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Loads the certificates in the PEM file at `path`, followed by the system's root certificates.
fn load_roots(path: &str) -> Result<RootCerts, NetworkSettingsError> {
    let invalid = |cause: &dyn Display| NetworkSettingsError(format!("ASSIZE_CA_FILE ({path}): {cause}"));
    let bytes = read_at_most(path.as_ref(), MAX_CA_FILE_BYTES).map_err(|error| invalid(&error))?;
    // Decoding handles the byte order mark that editors on Windows add.
    let (pem, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut roots = Vec::new();
    for item in parse_pem(pem.as_bytes()) {
        if let PemItem::Certificate(certificate) = item.map_err(|error| invalid(&error))? {
            roots.push(certificate);
        }
    }
    if roots.is_empty() {
        return Err(invalid(&"it holds no certificate in PEM form"));
    }
    let system_roots = rustls_native_certs::load_native_certs().certs;
    roots.extend(system_roots.iter().map(|der| Certificate::from_der(der).to_owned()));
    Ok(RootCerts::Specific(Arc::new(roots)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn proxies_apply_except_to_loopback_and_exceptions() {
        let network = NetworkSettings::from_variables(&|name| match name {
            "HTTPS_PROXY" => Some("http://proxy.test:3128".into()),
            "no_proxy" => Some("other.test, .inner.test".into()),
            _ => None,
        });
        let proxied = |url: &str| network.proxy_for(&url.parse().unwrap()).unwrap().is_some();
        assert!(proxied("https://models.test") && proxied("https://winner.test"));
        for url in [
            "http://models.test",
            "https://a.inner.test",
            "https://a.other.test",
            "https://localhost:1",
            "https://[::1]:1",
        ] {
            assert!(!proxied(url), "{url}");
        }
    }
}
