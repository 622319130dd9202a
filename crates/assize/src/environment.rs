//! Reading the operator's environment.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Context;
use assize_engine::Host;
use assize_model::Settings;

use crate::Global;
use crate::progress::Stderr;

const FORGE_TOKENS: [&str; 14] = [
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "ASSIZE_FORGE_TOKEN",
    "CI_JOB_JWT",
    "CI_JOB_TOKEN",
    "FORGEJO_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GH_TOKEN",
    "GITEA_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITHUB_TOKEN",
    "GITLAB_API_TOKEN",
    "GITLAB_PRIVATE_TOKEN",
    "GITLAB_TOKEN",
];
/// Shorter values, such as the `x` that a local server takes for a key, turn up in other variables by chance.
const MIN_KEY_BYTES: usize = 8;

pub fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

/// Moves to the folder that `-C` names, so that every path in a flag counts from there, as in git.
pub fn host(global: &Global, deadline: Option<Instant>) -> anyhow::Result<Host> {
    for dir in &global.dir {
        std::env::set_current_dir(dir).with_context(|| format!("cannot enter {}", dir.display()))?;
    }
    let mut host = Host::new(".");
    host.environment = without_keys(std::env::vars_os().collect());
    host.deadline = deadline;
    host.progress = Arc::new(Stderr { quiet: global.quiet });
    Ok(host)
}

/// The operator's model settings, with `--model` on top.
pub fn models(model: Option<&str>) -> anyhow::Result<Settings> {
    let settings = Settings::from_variables(variable)?;
    Ok(match model {
        Some(model) => settings.with_model(model),
        None => settings,
    })
}

/// Drops model keys and forge tokens, any other variable that repeats one, and what points git at the real repository.
fn without_keys(variables: Vec<(OsString, OsString)>) -> Vec<(OsString, OsString)> {
    let is_key = |name: &str| assize_model::is_secret_variable(name) || FORGE_TOKENS.contains(&name);
    let texts = || variables.iter().map(|(name, value)| (name.to_string_lossy(), value.to_string_lossy()));
    let keys: Vec<_> = texts().filter(|(name, value)| is_key(name) && value.len() >= MIN_KEY_BYTES).collect();
    let is_kept = |name: &str, value: &str| {
        let is_ours = name.starts_with("ASSIZE_") || name.starts_with("LLM_");
        let is_location = matches!(name, "GIT_DIR" | "GIT_WORK_TREE" | "GIT_INDEX_FILE");
        let repeats_key = name != "PATH" && keys.iter().any(|(_, key)| value.contains(key.as_ref()));
        !(is_key(name) || is_ours || is_location || repeats_key)
    };
    let kept = variables.iter().zip(texts()).filter(|(_, (name, value))| is_kept(name, value));
    kept.map(|(variable, _)| variable.clone()).collect()
}
