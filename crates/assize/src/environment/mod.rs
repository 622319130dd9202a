//! Reads settings from environment variables, and builds the [`Host`] that the library crates run in.

mod secrets;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use assize_core::overrule::Date;
use assize_host::Host;
use assize_model::Settings;
use assize_system::{create_private_folder, make_private, own_files, write_private};
pub use secrets::{register_secrets, signing_key, withhold_signing_key};

use crate::global_flags::GlobalFlags;
use crate::progress::StderrProgress;

/// Returns the value of an environment variable. Bytes that are not valid UTF-8 are replaced.
pub fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

/// Enters each folder that `-C` names, in order. As in git, paths in other flags are then relative to the last one.
pub fn change_directory(dirs: &[PathBuf]) -> anyhow::Result<()> {
    for dir in dirs {
        std::env::set_current_dir(dir).with_context(|| format!("cannot enter {}", dir.display()))?;
    }
    Ok(())
}

/// Builds the host for the current folder, and sets up the user's cache and state folders.
///
/// The host has no model yet. A command that needs one sets `host.models` from [`models`].
pub fn host(global: &GlobalFlags, deadline: Option<Instant>) -> anyhow::Result<Host> {
    let mut host = Host::new(".");
    host.repository = global.repo.clone().or_else(|| assize_forge::repository_in_ci(&variable));
    host.environment = secrets::child_environment();
    host.sandbox = assize_sandbox::Settings::from_variables(variable, &host.environment).map_err(anyhow::Error::msg)?;
    host.cache = xdg_folder("XDG_CACHE_HOME", ".cache");
    host.hub = assize_pack::retrieval::Hub::from_variables(variable);
    host.deadline = deadline;
    host.today = Some(today());
    host.progress = Arc::new(StderrProgress { quiet: global.quiet });

    // An earlier release may have left these folders readable by other users. Errors are ignored: a folder that does
    // not exist yet is made private when it is created.
    if let Some(cache) = &host.cache {
        let _ = make_private(cache);
    }
    if let Some(state) = state_folder() {
        let _ = make_private(&state);
        own_files::keep_in(state.join("written"));
    }
    Ok(host)
}

/// Returns the current date in UTC.
pub fn today() -> Date {
    jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
}

/// Returns the folder that holds the log of records and the sessions of hooks, usually `~/.local/state/assize`.
pub fn state_folder() -> Option<PathBuf> {
    xdg_folder("XDG_STATE_HOME", ".local/state")
}

/// Creates a folder inside the [state folder](state_folder). Only the user can read it, and git ignores it.
pub fn make_state_folder(folder: &Path) -> std::io::Result<()> {
    create_private_folder(folder)?;
    let gitignore = folder.join(".gitignore");
    if gitignore.exists() { Ok(()) } else { write_private(&gitignore, b"*\n") }
}

/// Returns `$VARIABLE/assize`, or else `$HOME/default_in_home/assize`. A variable with a relative path is ignored.
fn xdg_folder(variable: &str, default_in_home: &str) -> Option<PathBuf> {
    let absolute_path = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = match absolute_path(variable) {
        Some(folder) => folder,
        None => absolute_path("HOME")?.join(default_in_home),
    };
    Some(base.join("assize"))
}

/// Returns the folder of the central policy: the value of `--policy` if given, and otherwise `ASSIZE_POLICY`.
pub fn policy(flag: Option<PathBuf>) -> anyhow::Result<Option<PathBuf>> {
    let policy = flag.or_else(|| std::env::var_os("ASSIZE_POLICY").map(PathBuf::from));
    // An empty value means that a policy was intended but is missing. Running without it would loosen the gate.
    ensure!(policy.as_ref().is_none_or(|path| !path.as_os_str().is_empty()), "ASSIZE_POLICY is set but empty");
    Ok(policy)
}

/// Returns the name that a waiver is recorded under: whoever triggered the CI run, else git's user, else `$USER`.
pub fn operator() -> String {
    assize_forge::user_in_ci(&variable)
        .or_else(|| assize_git::checkout::user(".".as_ref(), None))
        .or_else(|| variable("USER"))
        .unwrap_or_else(|| "unknown".to_owned())
}

/// Reads the model settings from the environment. `model`, the value of `--model`, overrides the model's name.
pub fn models(model: Option<&str>) -> anyhow::Result<Settings> {
    let settings = Settings::from_variables(variable)?.with_environment(secrets::child_environment());
    Ok(match model {
        Some(model) => settings.with_model(model),
        None => settings,
    })
}
