//! Sends one request to a model server, and reads the response.

use std::time::Duration;

use assize_core::Redacted;
use assize_core::text::{clip, one_line, printable_line};
use serde_json::Value;
use ureq::http::HeaderName;

use crate::client::{Client, TransportError};
use crate::credentials::{Credentials, Header};
use crate::endpoint::Endpoint;
use crate::stream::{ResponseReader, StreamEnding};
use crate::wire::{Options, RequestShape};
use crate::{Call, SettingsError};

/// An error message quotes at most this much of what a server said.
const MAX_QUOTE_BYTES: usize = 400;
/// A key of at least this length does not appear in a request by chance, so it is safe to replace.
const MIN_UNIQUE_KEY_BYTES: usize = 16;

pub(crate) struct Server {
    pub base_url: String,
    pub client: Client,
    pub credentials: Credentials,
    /// How long a call keeps retrying after its first failure.
    pub retry_time: Duration,
}

impl Server {
    pub fn endpoint(&self, shape: &RequestShape, model: &str) -> Result<Endpoint, SettingsError> {
        Endpoint::new(&self.base_url, |base| shape.format.url(base, model, shape))
    }

    /// Sends the request once. Returns how the response ended, and as much of its body as arrived.
    pub fn send(
        &self,
        endpoint: &Endpoint,
        call: &Call<'_>,
        shape: &RequestShape,
        options: &Options,
        key: Option<&str>,
    ) -> (Result<StreamEnding, TransportError>, Value) {
        let headers = self.headers(shape, key);
        let mut body = shape.format.body(&call.request, options, shape).to_string();
        // The key command may have printed this key after the prompt was redacted, so the prompt can still contain it.
        if self.credentials.command.is_some()
            && let Some(key) = key
            && key.len() >= MIN_UNIQUE_KEY_BYTES
        {
            body = body.replace(key, assize_secrets::MARK);
        }
        let mut reader = ResponseReader::new(shape.format, call.on_event);
        let ending =
            self.client.post(endpoint, &headers, &body, call.request.deadline, |response| reader.read(response));
        (ending, reader.body)
    }

    /// Returns the wire format's headers and the operator's custom headers.
    /// A custom header overrides one of the same name.
    fn headers(&self, shape: &RequestShape, key: Option<&str>) -> Vec<Header> {
        let custom = &self.credentials.headers;
        let mut standard = shape.format.headers(key);
        standard.push(("content-type", "application/json".to_owned()));
        standard.retain(|(name, _)| custom.iter().all(|(custom_name, _)| custom_name != name));
        let standard = standard.into_iter().map(|(name, value)| (HeaderName::from_static(name), value));
        standard.chain(custom.iter().cloned()).collect()
    }

    /// Prepares text from the server or the key command for an error message: one short line without secrets.
    pub fn quote(&self, text: &str) -> String {
        let without_credentials = self.credentials.redact(text);
        // The general redaction gets more text than is shown, so that it sees the whole of a secret at the
        // end of the quote.
        let line = one_line(&Redacted::new(&clip(&without_credentials, 16 * MAX_QUOTE_BYTES)));
        if line.is_empty() { "no message".into() } else { printable_line(&clip(&line, MAX_QUOTE_BYTES)) }
    }
}
