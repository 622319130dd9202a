//! The environment of a command. It starts empty, since any variable might hold a secret.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::PathBuf;

use super::Folders;
use super::paths::Relocation;
use crate::Settings;
use crate::settings::Variables;

/// Passed on as they are.
const PLAIN: &str = "CI LANG LANGUAGE LC_ALL LC_CTYPE LOGNAME TZ USER \
    CGO_ENABLED GOFLAGS GOTOOLCHAIN PYENV_VERSION RBENV_VERSION RUSTFLAGS RUSTUP_TOOLCHAIN";

/// Each names a toolchain's folder, which becomes readable.
pub(super) const TOOLCHAIN_HOMES: [&str; 8] =
    ["CONDA_PREFIX", "GEM_HOME", "GOROOT", "JAVA_HOME", "PYENV_ROOT", "RBENV_ROOT", "RUSTUP_HOME", "VIRTUAL_ENV"];

/// Each lists folders of libraries, which become readable.
pub(super) const PATH_LISTS: [&str; 4] = ["GEM_PATH", "LD_LIBRARY_PATH", "NODE_PATH", "PYTHONPATH"];

const PROXIES: [&str; 3] = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"];
const CERTIFICATES: [&str; 5] =
    ["CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE"];

pub(super) fn for_commands(
    settings: &Settings,
    folders: &Folders,
    relocation: &Relocation,
    search_path: &[PathBuf],
) -> io::Result<Variables> {
    let names = PLAIN.split_whitespace().chain(settings.passed_variables.iter().map(String::as_str));
    let mut variables = copied(settings, names);
    let mut set_paths = |name: &str, paths: &[PathBuf]| -> io::Result<()> {
        if !paths.is_empty() {
            variables.insert(name.into(), std::env::join_paths(paths).map_err(io::Error::other)?);
        }
        Ok(())
    };
    for name in TOOLCHAIN_HOMES.into_iter().chain(PATH_LISTS) {
        set_paths(name, &relocated_paths(settings, name, relocation))?;
    }
    set_paths("PATH", search_path)?;
    let python_path = [vec![folders.python.clone()], relocated_paths(settings, "PYTHONPATH", relocation)].concat();
    set_paths("PYTHONPATH", &python_path)?;

    let single_paths = [
        ("HOME", Some(folders.home.clone())),
        ("PWD", Some(folders.tree.clone())),
        ("TMPDIR", Some(folders.temp.clone())),
        ("CARGO_BUILD_BUILD_DIR", Some(folders.cache.join("cargo"))),
        ("GOCACHE", Some(folders.cache.join("go"))),
        ("GOMODCACHE", go_modules(settings)),
        // For `sitecustomize.py`.
        ("SANDBOX_WORK_TREE", relocation.work_tree.clone()),
        ("SANDBOX_COPY", Some(folders.tree.clone())),
    ];
    variables.extend(single_paths.into_iter().filter_map(|(name, path)| Some((name.into(), path?.into()))));
    variables.extend(fixed([("NO_COLOR", "1"), ("TERM", "dumb"), ("GIT_CONFIG_NOSYSTEM", "1")]));
    // Java heeds neither `HOME` nor `TMPDIR`.
    let java = format!(r#"-Duser.home="{}" -Djava.io.tmpdir="{}""#, folders.home.display(), folders.temp.display());
    variables.entry("JAVA_TOOL_OPTIONS".into()).or_insert(java.into());
    Ok(variables)
}

/// The paths that a variable lists, with those in the work tree moved to its copy. A relative one is in the copy anyway.
pub(super) fn relocated_paths(settings: &Settings, name: &str, relocation: &Relocation) -> Vec<PathBuf> {
    let Some(value) = settings.environment.get(OsStr::new(name)) else { return Vec::new() };
    let paths = std::env::split_paths(value).filter(|path| !path.as_os_str().is_empty());
    paths.map(|path| relocation.apply(&path)).collect()
}

/// The folder of Go's downloaded modules, if there is one.
pub(super) fn go_modules(settings: &Settings) -> Option<PathBuf> {
    let in_go_path = || Some(settings.path_in("GOPATH").or_else(|| settings.in_home("go"))?.join("pkg/mod"));
    settings.path_in("GOMODCACHE").or_else(in_go_path).filter(|folder| folder.is_dir())
}

pub(super) fn for_network(settings: &Settings, network: bool) -> Variables {
    if !network {
        // These tools would otherwise retry for a long time before they say what is missing.
        return fixed([
            ("CARGO_NET_OFFLINE", "true"),
            ("GOPROXY", "off"),
            ("npm_config_offline", "true"),
            ("UV_OFFLINE", "1"),
            // `uv run` would install the project again, since the copy is at another path.
            ("UV_NO_SYNC", "1"),
        ]);
    }
    let lower_case = PROXIES.map(str::to_lowercase);
    copied(settings, PROXIES.into_iter().chain(lower_case.iter().map(String::as_str)).chain(CERTIFICATES))
}

pub(super) fn certificates(settings: &Settings) -> Vec<PathBuf> {
    CERTIFICATES.iter().flat_map(|name| settings.paths_in(name)).collect()
}

fn copied<'n>(settings: &Settings, names: impl Iterator<Item = &'n str>) -> Variables {
    let with_value = |name: &str| Some((OsString::from(name), settings.environment.get(OsStr::new(name))?.clone()));
    names.filter_map(with_value).collect()
}

fn fixed<const N: usize>(variables: [(&str, &str); N]) -> Variables {
    variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
}
