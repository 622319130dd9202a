//! What proves who is calling: a key, a command that prints one, and the operator's own headers.

use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use assize_core::text::decode;
use assize_secrets::{hide_values, known};
use assize_system::{Limits, Scratch};
use ureq::http::{HeaderName, HeaderValue};

use crate::variable::{Lookup, Variable};
use crate::{SettingsError, lock};

const KEY_COMMAND_TIME: Duration = Duration::from_secs(60);
const MAX_KEY_BYTES: u64 = 32 << 10;
/// A shorter word of a header is a scheme or a field's name.
const MIN_SECRET_WORD_BYTES: usize = 8;
const FRAMING_HEADERS: [&str; 3] = ["content-length", "transfer-encoding", "accept-encoding"];

pub(crate) type Header = (HeaderName, String);

#[derive(Clone, Default)]
pub(crate) struct Credentials {
    pub key: Option<String>,
    /// Comes before `key`.
    pub command: Option<Arc<KeyCommand>>,
    pub headers: Vec<Header>,
}

/// Shared by all the models of one command, so that it runs once.
pub(crate) struct KeyCommand {
    script: String,
    /// Every key that it has printed, the newest last.
    printed: Mutex<Vec<String>>,
}

impl Credentials {
    /// The key to send. The command runs if it has not yet, or if its newest key is the `rejected` one.
    pub fn key(&self, rejected: Option<&str>, deadline: Option<Instant>) -> Result<Option<String>, String> {
        let Some(command) = &self.command else { return Ok(self.key.clone()) };
        let mut printed = lock(&command.printed);
        if printed.last().is_none_or(|newest| Some(newest.as_str()) == rejected) {
            printed.push(command.run(deadline)?);
        }
        Ok(printed.last().cloned())
    }

    /// Hides even a key that is too short or too common to be hidden everywhere. Some servers repeat what they were sent.
    pub fn hide_in(&self, message: &str) -> String {
        let printed = self.command.as_ref().map(|command| lock(&command.printed).clone()).unwrap_or_default();
        let keys = self.key.iter().chain(&printed).map(String::as_str);
        hide_values(keys.chain(self.headers.iter().flat_map(secrets_in)))(message)
    }
}

impl KeyCommand {
    pub fn new(script: &str) -> Arc<Self> {
        Arc::new(Self { script: script.to_owned(), printed: Mutex::default() })
    }

    fn run(&self, deadline: Option<Instant>) -> Result<String, String> {
        // In the repository, the change under review could supply the script or a module that it loads.
        let folder = Scratch::new().map_err(|error| format!("has no folder to run in: {error}"))?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", &self.script]).current_dir(folder.path());
        let own_deadline = Instant::now() + KEY_COMMAND_TIME;
        let deadline = Some(deadline.map_or(own_deadline, |deadline| deadline.min(own_deadline)));
        let limits = Limits { deadline, max_output: MAX_KEY_BYTES };
        let output = assize_system::run(command, &[], limits).map_err(|error| error.to_string())?;
        let key = decode(&output.stdout).trim().to_owned();
        known::remember_credential(&key);
        if !output.status.success() {
            // A shell's trace, or a complaint about the token, would repeat it.
            let said = decode(&output.stderr);
            let lines = said.lines().filter(|line| !line.starts_with('+') && (key.is_empty() || !line.contains(&key)));
            return Err(format!("ended with {}: {}", output.status, lines.collect::<Vec<_>>().join(" ")));
        }
        let is_key = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic());
        is_key.then_some(key).ok_or_else(|| "must print the key and nothing else".to_owned())
    }
}

/// Reads `ASSIZE_HEADERS`. An error names a line by its number, since any of it may be a secret.
pub(crate) fn read_headers(lookup: Lookup<'_>) -> Result<Vec<Header>, SettingsError> {
    let read = |line: &str| {
        let (name, value) = line.split_once(':')?;
        let name = name.trim().parse::<HeaderName>().ok().filter(|name| !FRAMING_HEADERS.contains(&name.as_str()))?;
        HeaderValue::from_str(value.trim()).is_ok().then(|| (name, value.trim().to_owned()))
    };
    let malformed = |number| {
        SettingsError(format!("line {number} of ASSIZE_HEADERS is no header to set; write one `Name: value` a line"))
    };
    let variable = Variable::read(lookup, &["ASSIZE_HEADERS"]);
    let lines = (1..).zip(variable.value().unwrap_or_default().lines()).filter(|(_, line)| !line.trim().is_empty());
    lines.map(|(number, line)| read(line).ok_or_else(|| malformed(number))).collect()
}

/// The values in `ASSIZE_HEADERS`, which must be kept from child processes.
pub fn header_secrets(lookup: &dyn Fn(&str) -> Option<String>) -> Vec<String> {
    read_headers(lookup).unwrap_or_default().iter().flat_map(secrets_in).map(str::to_owned).collect()
}

/// The value, and each long word in it: the token of `Bearer TOKEN`, of a cookie or in JSON.
fn secrets_in((_, value): &Header) -> impl Iterator<Item = &str> {
    let words = value.split([' ', ';', ',', '=', ':', '"', '\'']).filter(|word| word.len() >= MIN_SECRET_WORD_BYTES);
    [value.as_str()].into_iter().chain(words)
}
