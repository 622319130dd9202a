//! What the operator decides about the sandbox. A repository has no say in any of it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

pub(crate) type Variables = BTreeMap<OsString, OsString>;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Shell words that confine the command after them, in place of the built-in sandbox.
    pub wrapper: Option<String>,
    /// More paths that commands may read. A relative one is in the project, and appears in the copy too.
    pub readable: Vec<PathBuf>,
    /// The names of more variables that commands get.
    pub passed_variables: Vec<String>,
    /// By default, half of the machine's memory.
    pub max_memory_mb: Option<u64>,
    /// The most processes and threads. The default grows with the machine's cores.
    pub max_processes: Option<u64>,
    /// The operator's environment, in which toolchains are looked for. Commands get only a few of its variables.
    pub environment: Variables,
    /// The program that calls [`crate::run_stage`]. By default, the running one.
    pub stage_program: Option<PathBuf>,
    /// Leaves newer versions of Landlock unused, so that tests can cover older kernels.
    pub max_landlock_version: Option<i32>,
}

impl Settings {
    /// Reads the `ASSIZE_SANDBOX_…` variables. `environment` must hold no key or token. The error is a message.
    pub fn from_variables(
        variable: impl Fn(&str) -> Option<String>,
        environment: &[(OsString, OsString)],
    ) -> Result<Self, String> {
        let given = |name: &str| variable(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let number = |name: &str| match given(name).map(|value| value.parse::<u32>()) {
            None => Ok(None),
            Some(Ok(number @ 1..)) => Ok(Some(u64::from(number))),
            Some(_) => Err(format!("{name} must be a whole number above 0")),
        };
        let readable = given("ASSIZE_SANDBOX_READ").unwrap_or_default();
        let names = given("ASSIZE_SANDBOX_ENV").unwrap_or_default();
        Ok(Self {
            wrapper: given("ASSIZE_SANDBOX_COMMAND"),
            readable: std::env::split_paths(&readable).filter(|path| !path.as_os_str().is_empty()).collect(),
            passed_variables: names.replace(',', " ").split_whitespace().map(str::to_owned).collect(),
            max_memory_mb: number("ASSIZE_SANDBOX_MEMORY_MB")?,
            max_processes: number("ASSIZE_SANDBOX_PROCESSES")?,
            environment: environment.iter().cloned().collect(),
            ..Self::default()
        })
    }

    /// The absolute paths in a variable that lists some, as `PATH` does.
    pub(crate) fn paths_in(&self, name: &str) -> Vec<PathBuf> {
        let value = self.environment.get(&OsString::from(name)).cloned().unwrap_or_default();
        std::env::split_paths(&value).filter(|path| path.is_absolute()).collect()
    }

    pub(crate) fn path_in(&self, name: &str) -> Option<PathBuf> {
        self.paths_in(name).into_iter().next()
    }

    pub(crate) fn in_home(&self, path: &str) -> Option<PathBuf> {
        Some(self.path_in("HOME")?.join(path))
    }
}
