//! One attempt to get a reply from a server.

use std::time::Duration;

use assize_core::Redacted;
use assize_core::text::{clip, one_line, printable_line};
use serde_json::Value;
use ureq::http::HeaderName;

use crate::credentials::Credentials;
use crate::endpoint::Endpoint;
use crate::form::Form;
use crate::http::{Client, Fault};
use crate::stream::{Ending, Receiver};
use crate::wire::Options;
use crate::{Call, SettingsError};

const QUOTED_BYTES: usize = 400;
/// A key of this length is in no request by chance.
const LONG_KEY_BYTES: usize = 16;

pub(crate) struct Server {
    pub base_url: String,
    pub client: Client,
    pub credentials: Credentials,
    /// How long a call goes on after its first failure.
    pub retry_time: Duration,
}

impl Server {
    pub fn endpoint(&self, form: &Form, model: &str) -> Result<Endpoint, SettingsError> {
        Endpoint::new(&self.base_url, |base| form.wire.url(base, model, form))
    }

    /// How the response ended, and as much of the reply as came.
    pub fn attempt(
        &self,
        endpoint: &Endpoint,
        call: &Call<'_>,
        form: &Form,
        options: &Options,
        key: Option<&str>,
    ) -> (Result<Ending, Fault>, Value) {
        let own = &self.credentials.headers;
        let usual = form.wire.headers(key).into_iter().chain([("content-type", "application/json".to_owned())]);
        let usual = usual.filter(|(name, _)| own.iter().all(|(own, _)| own != name));
        let headers: Vec<_> =
            usual.map(|(name, value)| (HeaderName::from_static(name), value)).chain(own.clone()).collect();
        let mut body = form.wire.body(&call.request, options, form).to_string();
        // A command prints its key only now, after the prompt was redacted.
        if let Some(key) = key.filter(|key| self.credentials.command.is_some() && key.len() >= LONG_KEY_BYTES) {
            body = body.replace(key, assize_secrets::MARK);
        }
        let mut receiver = Receiver::new(form.wire, call.on_event);
        let ending =
            self.client.post(endpoint, &headers, &body, call.request.deadline, |response| receiver.read(response));
        (ending, receiver.reply)
    }

    /// Words from outside: short, on one line, and without any secret.
    pub fn quote(&self, words: &str) -> String {
        let words = one_line(&Redacted::new(&clip(&self.credentials.hide_in(words), 16 * QUOTED_BYTES)));
        if words.is_empty() { "no message".into() } else { printable_line(&clip(&words, QUOTED_BYTES)) }
    }
}
