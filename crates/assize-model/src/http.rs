//! One HTTP exchange, bounded in size and time.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use ureq::http::HeaderMap;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Error, Proxy, Timeout};

use crate::SettingsError;
use crate::endpoint::{Endpoint, Proxies};

const MAX_REPLY_BYTES: u64 = 16 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub(crate) type Headers = Vec<(&'static str, String)>;

pub(crate) struct Client {
    agent: Agent,
    pub endpoint: Endpoint,
    headers: Headers,
    timeout: Duration,
}

pub(crate) struct Response {
    pub status: u16,
    pub retry_after: Option<Duration>,
    pub body: Vec<u8>,
}

/// Why no whole response arrived.
pub(crate) enum Fault {
    /// Another attempt may succeed.
    Passing(String),
    Lasting(String),
    Deadline,
}

impl Client {
    /// Cheap: certificates are loaded by the first TLS connection.
    pub fn new(endpoint: Endpoint, headers: Headers, proxy: Option<Proxy>, timeout: Duration) -> Self {
        Self { agent: agent(proxy), endpoint, headers, timeout }
    }

    pub fn post(&self, json: &str, deadline: Option<Instant>) -> Result<Response, Fault> {
        let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        if left.is_zero() {
            return Err(Fault::Deadline);
        }
        self.exchange(json, self.timeout.min(left)).map_err(|error| match error {
            Error::Timeout(Timeout::Connect) => Fault::Passing("accepted no connection; check the address".into()),
            Error::Timeout(_) if left <= self.timeout => Fault::Deadline,
            Error::Timeout(_) => Fault::Lasting(format!(
                "gave no whole reply in {} s; raise ASSIZE_REQUEST_TIMEOUT",
                self.timeout.as_secs_f64()
            )),
            Error::BodyExceedsLimit(_) => {
                Fault::Lasting(format!("sent more than {} MiB; check ASSIZE_BASE_URL", MAX_REPLY_BYTES >> 20))
            }
            // rustls reports a failed handshake as invalid data.
            Error::Io(cause) if cause.kind() == ErrorKind::InvalidData => {
                Fault::Lasting(format!("failed: {cause}; check the address and the system's trusted certificates"))
            }
            Error::Io(_) | Error::ConnectionFailed | Error::HostNotFound | Error::Protocol(_) | Error::BodyStalled => {
                Fault::Passing(format!("failed: {error}; check the address and that the server is running"))
            }
            _ => Fault::Lasting(format!("failed: {error}; check the address and any proxy")),
        })
    }

    fn exchange(&self, json: &str, timeout: Duration) -> Result<Response, Error> {
        let mut request = self.agent.post(&self.endpoint.uri).content_type("application/json");
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let mut response = request.config().timeout_global(Some(timeout)).build().send(json)?;
        let body = response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?;
        let retry_after = retry_after(response.headers(), SystemTime::now());
        Ok(Response { status: response.status().as_u16(), retry_after, body })
    }
}

/// An HTTP agent for the server at `url`: the system's certificates, the operator's proxy, and no redirects.
pub fn agent_towards(url: &str, lookup: &dyn Fn(&str) -> Option<String>) -> Result<Agent, SettingsError> {
    Ok(agent(Proxies::from_variables(lookup).towards(&Endpoint::new(url, str::to_owned)?)?))
}

fn agent(proxy: Option<Proxy>) -> Agent {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with a C compiler alone")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(crypto);
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy)
        .http_status_as_error(false)
        // A redirect would take the code, and a key in a custom header, to an address that the operator did not name.
        .max_redirects(0)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .user_agent(concat!("assize/", env!("CARGO_PKG_VERSION")));
    config.build().new_agent()
}

/// How long a response's `Retry-After` header asks the client to wait.
pub fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let value = headers.get("retry-after")?.to_str().ok()?.trim();
    match value.parse::<f64>() {
        Ok(seconds) => (seconds >= 0.0).then(|| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        Err(_) => Some(httpdate::parse_http_date(value).ok()?.duration_since(now).unwrap_or_default()),
    }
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
