//! Reading the operator's environment.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use assize_host::Host;
use assize_model::Settings;
use assize_secrets::known::{self, Candidates};
use assize_system::{close_to_others, create_private_folder, own_files, write_private};
use assize_workflows::attestation::SigningKey;

use crate::Global;
use crate::progress::Stderr;

/// Shorter values, such as the `x` that a local server takes for a key, turn up in other variables by chance.
const MIN_KEY_BYTES: usize = 8;
const SIGNING_KEY: &str = "ASSIZE_SIGNING_KEY";
/// Longer than the lines that begin and end every key.
const MIN_PEM_LINE_BYTES: usize = 40;

pub fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

/// Moves to the folder that `-C` names, so that every path in a flag counts from there, as in git.
pub fn host(global: &Global, deadline: Option<Instant>) -> anyhow::Result<Host> {
    for dir in &global.dir {
        std::env::set_current_dir(dir).with_context(|| format!("cannot enter {}", dir.display()))?;
    }
    let mut host = Host::new(".");
    host.repository = global.repo.clone().or_else(|| assize_forge::repository_in_ci(&variable));
    host.environment = without_keys(std::env::vars_os().collect());
    host.cache = own_folder("XDG_CACHE_HOME", ".cache");
    for folder in host.cache.iter().chain(&state_folder()) {
        // An earlier release may have left it open. If it is not there yet, it is made private when it is first written.
        let _ = close_to_others(folder);
    }
    if let Some(state) = state_folder() {
        own_files::keep_in(state.join("written"));
    }
    host.hub = assize_pack::retrieval::Hub::from_variables(variable);
    host.deadline = deadline;
    host.today = Some(jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date());
    host.progress = Arc::new(Stderr { quiet: global.quiet });
    Ok(host)
}

/// Makes a folder in the [state folder](state_folder) that only the user can read, and that git leaves alone.
pub fn make_state_folder(folder: &Path) -> std::io::Result<()> {
    create_private_folder(folder)?;
    let ignore = folder.join(".gitignore");
    if ignore.exists() { Ok(()) } else { write_private(&ignore, b"*\n") }
}

/// Where records and hooks' sessions are kept.
pub fn state_folder() -> Option<PathBuf> {
    own_folder("XDG_STATE_HOME", ".local/state")
}

fn own_folder(variable: &str, in_home: &str) -> Option<PathBuf> {
    let absolute = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(absolute(variable).or_else(|| Some(absolute("HOME")?.join(in_home)))?.join("assize"))
}

/// The central policy: the flag's, else the environment's.
pub fn policy(flag: Option<PathBuf>) -> anyhow::Result<Option<PathBuf>> {
    let policy = flag.or_else(|| std::env::var_os("ASSIZE_POLICY").map(PathBuf::from));
    // An empty variable is a policy that failed to arrive, and going on without it would loosen the gate.
    anyhow::ensure!(policy.as_ref().is_none_or(|path| !path.as_os_str().is_empty()), "ASSIZE_POLICY is set but empty");
    Ok(policy)
}

pub fn signing_key() -> anyhow::Result<SigningKey> {
    let pem = variable(SIGNING_KEY).filter(|pem| !pem.trim().is_empty());
    let pem = pem.with_context(|| format!("--attest needs {SIGNING_KEY}, a P-256 private key in PKCS #8 PEM"))?;
    SigningKey::from_pem(&pem).map_err(|fault| anyhow::anyhow!("{SIGNING_KEY} {fault}"))
}

/// Has the operator's keys, and all else in the environment that is secret, hidden wherever they turn up.
pub fn remember_secrets() {
    let mut candidates = Candidates::default();
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        candidates.add_variable(&name, &value);
        match name.as_ref() {
            "ASSIZE_BASE_URL" | "LLM_BASE_URL" => candidates.add_url(&value),
            "ASSIZE_HEADERS" => {
                for (name, value) in value.lines().filter_map(|line| line.split_once(':')) {
                    candidates.add_variable(name.trim(), value.trim());
                }
                assize_model::header_secrets(&variable).iter().for_each(|value| candidates.add_setting(value));
            }
            "ASSIZE_API_KEY_COMMAND" => {}
            _ if is_key(&name) => candidates.add_secret(&value),
            _ => {}
        }
    }
    known::remember(candidates);
}

fn is_key(name: &str) -> bool {
    assize_model::is_secret_variable(name) || assize_forge::is_secret_variable(name)
}

/// Keeps the signing key, and any variable that repeats it, even from git and from a mission's steps.
pub fn withhold_signing_key() {
    let Some(pem) = variable(SIGNING_KEY) else { return };
    // Line breaks differ from copy to copy.
    let lines: Vec<&str> = pem.lines().map(str::trim).filter(|line| line.len() >= MIN_PEM_LINE_BYTES).collect();
    let repeats = |value: &OsString| lines.iter().any(|line| value.to_string_lossy().contains(line));
    let copies = std::env::vars_os().filter(|(name, value)| name != "PATH" && repeats(value)).map(|(name, _)| name);
    assize_system::withhold(copies.chain([SIGNING_KEY.into()]).collect());
}

/// Who is at the controls, for a waiver's record: the person behind a CI run, else git's user.
pub fn operator() -> String {
    let in_ci = assize_forge::user_in_ci(&variable);
    let in_git = || assize_git::checkout::user(".".as_ref(), None);
    in_ci.or_else(in_git).or_else(|| variable("USER")).unwrap_or_else(|| "unknown".to_owned())
}

/// The operator's model settings, with `--model` on top.
pub fn models(model: Option<&str>) -> anyhow::Result<Settings> {
    let settings = Settings::from_variables(variable)?.with_environment(without_keys(std::env::vars_os().collect()));
    Ok(match model {
        Some(model) => settings.with_model(model),
        None => settings,
    })
}

/// Drops model keys and forge tokens, any other variable that repeats one, and what points git at the real repository.
fn without_keys(variables: Vec<(OsString, OsString)>) -> Vec<(OsString, OsString)> {
    let texts = || variables.iter().map(|(name, value)| (name.to_string_lossy(), value.to_string_lossy()));
    let keys: Vec<_> = texts().filter(|(name, value)| is_key(name) && value.len() >= MIN_KEY_BYTES).collect();
    // A header may hold a plain word, so only a variable with just that value goes.
    let in_headers = assize_model::header_secrets(&variable);
    let is_in_header = |value: &str| value.len() >= MIN_KEY_BYTES && in_headers.iter().any(|secret| secret == value);
    let is_kept = |name: &str, value: &str| {
        let is_ours = name.starts_with("ASSIZE_") || name.starts_with("LLM_");
        let is_location = matches!(name, "GIT_DIR" | "GIT_WORK_TREE" | "GIT_INDEX_FILE");
        let repeats_key = name != "PATH" && keys.iter().any(|(_, key)| value.contains(key.as_ref()));
        !(is_key(name) || is_ours || is_location || repeats_key || is_in_header(value))
    };
    let kept = variables.iter().zip(texts()).filter(|(_, (name, value))| is_kept(name, value));
    kept.map(|(variable, _)| variable.clone()).collect()
}
