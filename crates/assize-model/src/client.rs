//! Posts one request to a model server with a timeout, and classifies network errors.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use assize_system::retry::time_left;
use ureq::http::Response;
use ureq::{Agent, Body, Error, Timeout};

use crate::credentials::Header;
use crate::endpoint::Endpoint;

pub(crate) struct Client {
    agent: Agent,
    /// The time limit for one request, including reading its response.
    timeout: Duration,
}

/// The reason why no complete response arrived. Each message is worded to follow the server's address.
pub(crate) enum TransportError {
    /// A retry may succeed.
    Transient(String),
    /// A retry would fail in the same way.
    Permanent(String),
    /// The deadline of the whole command has passed.
    Deadline,
}

impl Client {
    pub fn new(agent: Agent, timeout: Duration) -> Self {
        Self { agent, timeout }
    }

    /// Posts `json`, and passes the response to `read`, which runs under the same timeout.
    pub fn post<T>(
        &self,
        endpoint: &Endpoint,
        headers: &[Header],
        json: &str,
        deadline: Option<Instant>,
        read: impl FnOnce(Response<Body>) -> Result<T, Error>,
    ) -> Result<T, TransportError> {
        let time_left = time_left(deadline);
        if time_left.is_zero() {
            return Err(TransportError::Deadline);
        }
        let mut request = self.agent.post(&endpoint.uri);
        for (name, value) in headers {
            request = request.header(name, value);
        }
        let response = request.config().timeout_global(Some(self.timeout.min(time_left))).build().send(json);
        response.and_then(read).map_err(|error| self.classify(error, time_left))
    }

    /// `time_left` is the time that remained until the deadline when the request began.
    fn classify(&self, error: Error, time_left: Duration) -> TransportError {
        use TransportError::{Deadline, Permanent, Transient};
        match error {
            Error::Timeout(Timeout::Connect) => Transient("accepted no connection; check the address".into()),
            Error::Timeout(_) if time_left <= self.timeout => Deadline,
            Error::Timeout(_) => Permanent(format!(
                "gave no whole reply in {} s; raise ASSIZE_REQUEST_TIMEOUT",
                self.timeout.as_secs_f64()
            )),
            Error::BodyExceedsLimit(bytes) => {
                Permanent(format!("sent more than {} MiB; check ASSIZE_BASE_URL", bytes >> 20))
            }
            // rustls reports a failed handshake as invalid data.
            Error::Io(cause) if cause.kind() == ErrorKind::InvalidData => Permanent(format!(
                "failed: {cause}; check the address, or name your own certificate authority in ASSIZE_CA_FILE"
            )),
            Error::Io(_) | Error::ConnectionFailed | Error::HostNotFound | Error::Protocol(_) | Error::BodyStalled => {
                Transient(format!("failed: {error}; check the address and that the server is running"))
            }
            _ => Permanent(format!("failed: {error}; check the address and any proxy")),
        }
    }
}
