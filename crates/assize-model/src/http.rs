//! One HTTP exchange, bounded in time, and the way to the server.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use assize_core::text::decode;
use ureq::http::{HeaderMap, Response};
use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Body, Error, Timeout};

use crate::SettingsError;
use crate::credentials::Header;
use crate::endpoint::{Endpoint, Proxies};
use crate::variable::{Lookup, Variable};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_CA_BYTES: u64 = 16 << 20;

pub(crate) struct Client {
    agent: Agent,
    timeout: Duration,
}

/// Why no whole response arrived.
pub(crate) enum Fault {
    /// Another attempt may succeed.
    Passing(String),
    Lasting(String),
    Deadline,
}

impl Client {
    pub fn new(agent: Agent, timeout: Duration) -> Self {
        Self { agent, timeout }
    }

    /// Posts `json`, and has `read` take the response under the same time limit.
    pub fn post<T>(
        &self,
        endpoint: &Endpoint,
        headers: &[Header],
        json: &str,
        deadline: Option<Instant>,
        read: impl FnOnce(Response<Body>) -> Result<T, Error>,
    ) -> Result<T, Fault> {
        let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        if left.is_zero() {
            return Err(Fault::Deadline);
        }
        let request = self.agent.post(&endpoint.uri);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let response = request.config().timeout_global(Some(self.timeout.min(left))).build().send(json);
        response.and_then(read).map_err(|error| match error {
            Error::Timeout(Timeout::Connect) => Fault::Passing("accepted no connection; check the address".into()),
            Error::Timeout(_) if left <= self.timeout => Fault::Deadline,
            Error::Timeout(_) => Fault::Lasting(format!(
                "gave no whole reply in {} s; raise ASSIZE_REQUEST_TIMEOUT",
                self.timeout.as_secs_f64()
            )),
            Error::BodyExceedsLimit(bytes) => {
                Fault::Lasting(format!("sent more than {} MiB; check ASSIZE_BASE_URL", bytes >> 20))
            }
            // rustls reports a failed handshake as invalid data.
            Error::Io(cause) if cause.kind() == ErrorKind::InvalidData => Fault::Lasting(format!(
                "failed: {cause}; check the address, or name your own certificate authority in ASSIZE_CA_FILE"
            )),
            Error::Io(_) | Error::ConnectionFailed | Error::HostNotFound | Error::Protocol(_) | Error::BodyStalled => {
                Fault::Passing(format!("failed: {error}; check the address and that the server is running"))
            }
            _ => Fault::Lasting(format!("failed: {error}; check the address and any proxy")),
        })
    }
}

/// An HTTP agent for the server at `url`: the operator's proxy and certificates, and no redirects.
pub fn agent_towards(url: &str, lookup: &dyn Fn(&str) -> Option<String>) -> Result<Agent, SettingsError> {
    Network::from_variables(lookup).agent(&Endpoint::new(url, str::to_owned)?)
}

/// The operator's proxies and certificate authority.
#[derive(Clone, Default)]
pub(crate) struct Network {
    proxies: Proxies,
    ca_file: Variable,
}

impl Network {
    pub fn from_variables(lookup: Lookup<'_>) -> Self {
        Self { proxies: Proxies::from_variables(lookup), ca_file: Variable::read(lookup, &["ASSIZE_CA_FILE"]) }
    }

    /// Cheap without an added authority: the system's certificates are loaded by the first TLS connection.
    pub fn agent(&self, endpoint: &Endpoint) -> Result<Agent, SettingsError> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let roots = self.ca_file.value().map_or(Ok(RootCerts::PlatformVerifier), system_roots_and)?;
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(crypto).build())
            .proxy(self.proxies.towards(endpoint)?)
            .http_status_as_error(false)
            // A redirect would take the code, and a key in a custom header, to an address that the operator did not name.
            .max_redirects(0)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .user_agent(concat!("assize/", env!("CARGO_PKG_VERSION")));
        Ok(config.build().new_agent())
    }
}

fn system_roots_and(path: &str) -> Result<RootCerts, SettingsError> {
    let refuse = |cause: &dyn std::fmt::Display| SettingsError(format!("ASSIZE_CA_FILE ({path}): {cause}"));
    let pem = assize_system::read_at_most(path.as_ref(), MAX_CA_BYTES).map_err(|error| refuse(&error))?;
    let mut roots = Vec::new();
    for item in parse_pem(decode(&pem).as_bytes()) {
        if let PemItem::Certificate(certificate) = item.map_err(|error| refuse(&error))? {
            roots.push(certificate);
        }
    }
    if roots.is_empty() {
        return Err(refuse(&"it holds no certificate in PEM form"));
    }
    let system = rustls_native_certs::load_native_certs().certs;
    roots.extend(system.iter().map(|der| Certificate::from_der(der).to_owned()));
    Ok(RootCerts::Specific(Arc::new(roots)))
}

/// How long a response's `Retry-After-Ms` or `Retry-After` header asks the client to wait.
pub fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let value = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let until = |date| Some(httpdate::parse_http_date(date).ok()?.duration_since(now).unwrap_or_default());
    let milliseconds = value("retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
    milliseconds.or_else(|| value("retry-after").and_then(|value| seconds(value).or_else(|| until(value))))
}

pub(crate) fn seconds(number: &str) -> Option<Duration> {
    let seconds = number.parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let wait = |value: &str| {
            let headers = HeaderMap::from_iter([("retry-after".parse().unwrap(), value.parse().unwrap())]);
            retry_after(&headers, SystemTime::UNIX_EPOCH + Duration::from_secs(10)).map(|wait| wait.as_secs_f64())
        };
        assert_eq!((wait("2"), wait("0.5")), (Some(2.0), Some(0.5)));
        assert_eq!(wait("Thu, 01 Jan 1970 00:00:40 GMT"), Some(30.0));
        assert_eq!(wait("Thu, 01 Jan 1970 00:00:01 GMT"), Some(0.0));
        assert_eq!((wait("-1"), wait("NaN"), wait("soon")), (None, None, None));
    }
}
