//! Finds the secrets in the environment, and keeps them out of all output and away from child processes.

use std::ffi::OsString;

use anyhow::{Context, anyhow};
use assize_secrets::known::{self, Candidates};
use assize_workflows::attestation::SigningKey;

use super::variable;

/// Shorter keys are not searched for in other variables. A dummy key such as `x` would match by chance.
const MIN_KEY_BYTES: usize = 8;
const SIGNING_KEY: &str = "ASSIZE_SIGNING_KEY";
/// A PEM line of this length is key material. The `BEGIN` and `END` lines, which all keys share, are shorter.
const MIN_PEM_LINE_BYTES: usize = 40;

/// Registers every secret in the environment, so that it is redacted wherever it appears later.
pub fn register_secrets() {
    let mut candidates = Candidates::default();
    for (name, value) in std::env::vars_os() {
        let name = name.to_string_lossy();
        let value = value.to_string_lossy();
        candidates.add_variable(&name, &value);
        match name.as_ref() {
            "ASSIZE_BASE_URL" | "LLM_BASE_URL" => candidates.add_url(&value),
            "ASSIZE_HEADERS" => add_headers(&mut candidates, &value),
            // The value is a command that prints the key, and not the key itself.
            "ASSIZE_API_KEY_COMMAND" => {}
            name if is_key_variable(name) => candidates.add_secret(&value),
            _ => {}
        }
    }
    known::remember(candidates);
}

/// Adds the secrets in `headers`, which has one `Name: value` on each line.
fn add_headers(candidates: &mut Candidates, headers: &str) {
    for (name, value) in headers.lines().filter_map(|line| line.split_once(':')) {
        candidates.add_variable(name.trim(), value.trim());
    }
    for value in assize_model::header_secrets(&variable) {
        candidates.add_setting(&value);
    }
}

/// Whether the variable `name` holds a model's API key or a forge's token.
fn is_key_variable(name: &str) -> bool {
    assize_model::is_secret_variable(name) || assize_forge::is_secret_variable(name)
}

/// Reads the private key that `--attest` signs with.
pub fn signing_key() -> anyhow::Result<SigningKey> {
    let pem = variable(SIGNING_KEY).filter(|pem| !pem.trim().is_empty());
    let pem = pem.with_context(|| format!("--attest needs {SIGNING_KEY}, a P-256 private key in PKCS #8 PEM"))?;
    SigningKey::from_pem(&pem).map_err(|problem| anyhow!("{SIGNING_KEY} {problem}"))
}

/// Hides the signing key, and any variable that holds a copy of it, from every child process.
///
/// That includes git and the steps of a mission, which do get the other secrets.
pub fn withhold_signing_key() {
    let Some(pem) = variable(SIGNING_KEY) else { return };
    // A copy may have other line breaks, so each line is searched for separately.
    let key_lines: Vec<&str> = pem.lines().map(str::trim).filter(|line| line.len() >= MIN_PEM_LINE_BYTES).collect();
    let mut withheld = Vec::new();
    for (name, value) in std::env::vars_os() {
        if name != "PATH" && key_lines.iter().any(|line| value.to_string_lossy().contains(line)) {
            withheld.push(name);
        }
    }
    withheld.push(SIGNING_KEY.into());
    assize_system::withhold_variables(withheld);
}

/// Returns the environment for scanners and model programs: this process's variables, minus the private ones.
pub(super) fn child_environment() -> Vec<(OsString, OsString)> {
    let mut variables: Vec<_> = std::env::vars_os().collect();
    let keys = Keys::in_variables(&variables);
    variables.retain(|(name, value)| {
        let name = name.to_string_lossy();
        !is_private_variable(&name) && !keys.are_copied_in(&name, &value.to_string_lossy())
    });
    variables
}

/// Whether the variable `name` holds a key, is one of Assize's own settings, or points git at the real repository.
fn is_private_variable(name: &str) -> bool {
    let is_own_setting = name.starts_with("ASSIZE_") || name.starts_with("LLM_");
    let locates_repository = matches!(name, "GIT_DIR" | "GIT_WORK_TREE" | "GIT_INDEX_FILE");
    is_key_variable(name) || is_own_setting || locates_repository
}

/// The secret values that other variables might repeat under a harmless name.
struct Keys {
    from_variables: Vec<String>,
    from_headers: Vec<String>,
}

impl Keys {
    fn in_variables(variables: &[(OsString, OsString)]) -> Self {
        let from_variables = variables
            .iter()
            .filter(|(name, _)| is_key_variable(&name.to_string_lossy()))
            .map(|(_, value)| value.to_string_lossy().into_owned())
            .filter(|value| value.len() >= MIN_KEY_BYTES)
            .collect();
        Self { from_variables, from_headers: assize_model::header_secrets(&variable) }
    }

    /// Whether the variable `name`, with this `value`, holds a copy of one of the keys.
    fn are_copied_in(&self, name: &str, value: &str) -> bool {
        if name != "PATH" && self.from_variables.iter().any(|key| value.contains(key.as_str())) {
            return true;
        }
        // The value of a header may be an ordinary word, so only an exact match counts.
        value.len() >= MIN_KEY_BYTES && self.from_headers.iter().any(|secret| secret == value)
    }
}
