//! Holds the credentials for a model server: an API key or a command that prints one, and the custom headers.

use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use assize_core::text::decode;
use assize_secrets::{hide_values, known};
use assize_system::{Limits, Scratch};
use ureq::http::{HeaderName, HeaderValue};

use crate::variable::{Lookup, Variable};
use crate::{SettingsError, lock};

const KEY_COMMAND_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_KEY_BYTES: u64 = 32 << 10;
/// A shorter word in a header's value is a scheme, such as `Bearer`, or the name of a field. It is not a secret.
const MIN_SECRET_WORD_BYTES: usize = 8;
/// The HTTP client sets these headers itself, and overriding them would corrupt the exchange.
const RESERVED_HEADERS: [&str; 3] = ["content-length", "transfer-encoding", "accept-encoding"];

pub(crate) type Header = (HeaderName, String);

#[derive(Clone, Default)]
pub(crate) struct Credentials {
    pub key: Option<String>,
    /// The command that prints the key. It overrides `key`.
    pub command: Option<Arc<KeyCommand>>,
    /// The headers from `ASSIZE_HEADERS`.
    pub headers: Vec<Header>,
}

/// The shell command in `ASSIZE_API_KEY_COMMAND`. All the models in a run share it, so that it runs only once.
pub(crate) struct KeyCommand {
    script: String,
    /// Every key that the command has printed, with the newest last. The old keys still have to be redacted.
    printed_keys: Mutex<Vec<String>>,
}

impl Credentials {
    /// Returns the key to send. The command runs if it has not run yet, or if its newest key is the `rejected` one.
    pub fn key(&self, rejected: Option<&str>, deadline: Option<Instant>) -> Result<Option<String>, String> {
        let Some(command) = &self.command else { return Ok(self.key.clone()) };
        let mut keys = lock(&command.printed_keys);
        if keys.last().is_none_or(|newest| Some(newest.as_str()) == rejected) {
            keys.push(command.run(deadline)?);
        }
        Ok(keys.last().cloned())
    }

    /// Redacts these credentials in a server's message, because some servers echo what they were sent.
    ///
    /// This also covers a key that is too short or too common for the general redaction.
    pub fn redact(&self, message: &str) -> String {
        let printed_keys = self.command.as_ref().map(|command| lock(&command.printed_keys).clone()).unwrap_or_default();
        let keys = self.key.iter().chain(&printed_keys).map(String::as_str);
        hide_values(keys.chain(self.headers.iter().flat_map(secrets_in)))(message)
    }
}

impl KeyCommand {
    pub fn new(script: &str) -> Arc<Self> {
        Arc::new(Self { script: script.to_owned(), printed_keys: Mutex::default() })
    }

    fn run(&self, deadline: Option<Instant>) -> Result<String, String> {
        // The command runs in an empty folder.
        // In the repository, the change under review could supply code that it loads.
        let folder = Scratch::new().map_err(|error| format!("has no folder to run in: {error}"))?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", &self.script]).current_dir(folder.path());
        let own_deadline = Instant::now() + KEY_COMMAND_TIMEOUT;
        let deadline = Some(deadline.map_or(own_deadline, |deadline| deadline.min(own_deadline)));
        let limits = Limits { deadline, max_output: MAX_KEY_BYTES };
        let output = assize_system::run(command, &[], limits).map_err(|error| error.to_string())?;
        let key = decode(&output.stdout).trim().to_owned();
        known::remember_credential(&key);
        if !output.status.success() {
            return Err(format!("ended with {}: {}", output.status, stderr_without_key(&decode(&output.stderr), &key)));
        }
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err("must print the key and nothing else".to_owned());
        }
        Ok(key)
    }
}

/// Joins the lines of `stderr`, except those that contain `key` and those of a `set -x` trace, which may contain it.
fn stderr_without_key(stderr: &str, key: &str) -> String {
    let contains_key = |line: &str| !key.is_empty() && line.contains(key);
    stderr.lines().filter(|line| !line.starts_with('+') && !contains_key(line)).collect::<Vec<_>>().join(" ")
}

/// Reads `ASSIZE_HEADERS`. An error gives only the line's number, because any part of the line may be a secret.
pub(crate) fn read_headers(lookup: Lookup<'_>) -> Result<Vec<Header>, SettingsError> {
    let variable = Variable::read(lookup, &["ASSIZE_HEADERS"]);
    let mut headers = Vec::new();
    for (number, line) in (1..).zip(variable.value().unwrap_or_default().lines()) {
        if line.trim().is_empty() {
            continue;
        }
        headers.push(parse_header(line).ok_or_else(|| {
            SettingsError(format!(
                "line {number} of ASSIZE_HEADERS is no header to set; write one `Name: value` a line"
            ))
        })?);
    }
    Ok(headers)
}

fn parse_header(line: &str) -> Option<Header> {
    let (name, value) = line.split_once(':')?;
    let name: HeaderName = name.trim().parse().ok()?;
    let value = value.trim();
    if RESERVED_HEADERS.contains(&name.as_str()) || HeaderValue::from_str(value).is_err() {
        return None;
    }
    Some((name, value.to_owned()))
}

/// Returns the secrets in `ASSIZE_HEADERS`, which must be kept from child processes.
pub fn header_secrets(lookup: &dyn Fn(&str) -> Option<String>) -> Vec<String> {
    read_headers(lookup).unwrap_or_default().iter().flat_map(secrets_in).map(str::to_owned).collect()
}

/// Returns a header's whole value and each long word in it, such as the token in `Bearer TOKEN`, in a
/// cookie or in JSON.
fn secrets_in((_, value): &Header) -> impl Iterator<Item = &str> {
    let words = value.split([' ', ';', ',', '=', ':', '"', '\'']).filter(|word| word.len() >= MIN_SECRET_WORD_BYTES);
    [value.as_str()].into_iter().chain(words)
}
